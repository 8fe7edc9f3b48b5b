import type { Json } from "../../core/json.ts";
import { textOf } from "../../data/columns.ts";
import { quote } from "../../files/problem.ts";
import { VERDICTS } from "../../tasks/fever.ts";
import type { Benchmark } from "../benchmark.ts";

/** Accuracy of the verdict. Evidence is neither shown nor scored. */
export const feverBenchmark: Benchmark = {
  task: "fever",
  needsLabel: true,
  formats: [
    {
      name: "FEVER",
      task: "fever",
      matches: (columns) => ["claim", "label", "verifiable"].every((name) => columns.includes(name)),
      row: ({ claim, label }) => ({ question: textOf(claim), label: verdictOf(label) }),
    },
  ],
  grade: ({ label, answer }) => ({ correct: answer === verdictOf(label) }),
};

function verdictOf(label: Json | undefined): string {
  const written = textOf(label)
    .toUpperCase()
    .replace(/[\s_]+/g, " ");
  if (VERDICTS.some((verdict) => verdict === written)) return written;
  throw new Error(`its label is ${quote(textOf(label))}, which is not one of ${VERDICTS.join(", ")}.`);
}
