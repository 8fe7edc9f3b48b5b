import { type Counts, countCountries, countErrors, readCounts, tallied } from "../../tasks/keywords/counts.ts";
import type { Benchmark } from "../benchmark.ts";
import { COUNT } from "../measures.ts";

/** Counts as JSON, or a list of mentions. The published list has no quotes, so it is not JSON. */
function countsOf(value: unknown): Counts | undefined {
  if (value === undefined || value === null) return undefined;
  const text = typeof value === "string" ? value.trim() : JSON.stringify(value);
  if (!/^\[.*\]$/s.test(text)) return readCounts(text);
  const names = text.slice(1, -1).replaceAll('"', "").split(",");
  return tallied(names.filter((name) => name.trim()).map((name) => [name.trim(), 1]));
}

/** A row's label is the truth where it has one. Otherwise the passage is counted. */
export const keywordsBenchmark: Benchmark = {
  task: "keywords",
  needsLabel: false,
  main: { name: "errors", better: "lower", rightWhen: "it has no error" },
  ranges: { errors: COUNT },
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
