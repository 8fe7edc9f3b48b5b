import { stringOrJson } from "../../core/json.ts";
import { intersectionErrors, posed } from "../../tasks/intersection/problem.ts";
import { type Counts, countCountries, countErrors, readCounts, tallied } from "../../tasks/keywords/counts.ts";
import { bracketsIn, type List, written } from "../../tasks/sorting/lists.ts";
import { listIn, sortingErrors } from "../../tasks/sorting/problem.ts";
import type { Benchmark } from "../benchmark.ts";
import { COUNT } from "../measures.ts";

/** What the three counting tasks of Graph of Thoughts share: code can count an answer's errors from its question. */
const BY_ERRORS = {
  needsLabel: false,
  main: { name: "errors", better: "lower", rightWhen: "it has no error" },
  ranges: { errors: COUNT },
} as const;

export const intersectionBenchmark: Benchmark = {
  task: "intersection",
  ...BY_ERRORS,
  formats: [
    {
      name: "the Graph of Thoughts intersection set",
      task: "intersection",
      matches: (columns) => ["SET1", "SET2", "INTERSECTION"].every((name) => columns.includes(name)),
      row: (fields) => ({
        question: posed(listCell(fields.SET1, "SET1"), listCell(fields.SET2, "SET2")),
        label: listCell(fields.INTERSECTION, "INTERSECTION"),
      }),
    },
  ],
  grade({ question, answer }) {
    const errors = intersectionErrors(isList(answer) ? answer : [], question);
    return { correct: isList(answer) && errors === 0, metrics: { errors } };
  },
};

/** No answer counts as the empty list, so a failed run stays in the average with every number missing. */
export const sortingBenchmark: Benchmark = {
  task: "sorting",
  ...BY_ERRORS,
  ranges: { errors: COUNT, clippedErrors: COUNT },
  formats: [
    {
      name: "the Graph of Thoughts sorting set",
      task: "sorting",
      matches: (columns) => ["Unsorted", "Sorted"].every((name) => columns.includes(name)),
      row: (fields) => ({
        question: written(listCell(fields.Unsorted, "Unsorted")),
        label: listCell(fields.Sorted, "Sorted"),
      }),
    },
  ],
  grade({ question, answer }) {
    const source = listIn(question);
    const errors = sortingErrors(isList(answer) ? answer : [], source);
    // The paper's plots clip the error at the list's length.
    return { correct: errors === 0, metrics: { errors, clippedErrors: Math.min(errors, source.length) } };
  },
};

/** Counts as JSON, or a list of mentions. The published list has no quotes, so it is not JSON. */
function countsOf(value: unknown): Counts | undefined {
  if (value === undefined || value === null) return undefined;
  const text = stringOrJson(value).trim();
  if (!/^\[.*\]$/s.test(text)) return readCounts(text);
  const names = text.slice(1, -1).replaceAll('"', "").split(",");
  return tallied(names.filter((name) => name.trim()).map((name) => [name.trim(), 1]));
}

/** A row's label is the truth where it has one. Otherwise the passage is counted. */
export const keywordsBenchmark: Benchmark = {
  task: "keywords",
  ...BY_ERRORS,
  formats: [
    {
      name: "the Graph of Thoughts keyword set",
      task: "keywords",
      matches: (columns) => ["Text", "Countries"].every((name) => columns.includes(name)),
      row({ Text, Countries }) {
        const label = countsOf(Countries);
        if (!label) throw new Error("Countries is not a list of names in square brackets");
        return { question: String(Text ?? ""), label };
      },
    },
  ],
  grade({ question, label, answer }) {
    const given = countsOf(answer);
    const errors = countErrors(given ?? {}, countsOf(label) ?? countCountries(question));
    return { correct: given !== undefined && errors === 0, metrics: { errors } };
  },
};

/** A list in a file: JSON, or the text of one. */
function listCell(cell: unknown, column: string): List {
  const [list] = bracketsIn(typeof cell === "string" ? cell : JSON.stringify(cell ?? null));
  if (!list) throw new Error(`${column} is not a list of numbers`);
  return list;
}

function isList(answer: unknown): answer is List {
  return Array.isArray(answer) && answer.every((value) => typeof value === "number");
}
