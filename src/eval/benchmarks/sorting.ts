import { bracketsIn, type List, written } from "../../tasks/sorting/lists.ts";
import { listIn, sortingErrors } from "../../tasks/sorting/problem.ts";
import type { Benchmark } from "../benchmark.ts";
import { COUNT } from "../measures.ts";

/** A list in a file: JSON, or the text of one. */
export function listCell(cell: unknown, column: string): List {
  const [list] = bracketsIn(typeof cell === "string" ? cell : JSON.stringify(cell ?? null));
  if (!list) throw new Error(`${column} is not a list of numbers`);
  return list;
}

export const isList = (answer: unknown): answer is List =>
  Array.isArray(answer) && answer.every((value) => typeof value === "number");

/** No answer counts as the empty list, so a failed run stays in the average with every number missing. */
export const sortingBenchmark: Benchmark = {
  task: "sorting",
  needsLabel: false,
  main: { name: "errors", better: "lower", rightWhen: "it has no error" },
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
