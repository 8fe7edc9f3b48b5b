import { questionOf } from "../../core/task.ts";
import { tagged } from "../../tasks/merge/documents.ts";
import { rateMerge } from "../../tasks/merge/rating.ts";
import type { Benchmark } from "../benchmark.ts";

const isDocument = (column: string): boolean => /^document\d+$/.test(column);

/** There is no right answer, so `correct` only says that there is a document. The measure is the judge's `score`. */
export const mergeBenchmark: Benchmark = {
  task: "merge",
  needsLabel: false,
  main: { name: "score", better: "higher", rightWhen: "there is a document at all" },
  ranges: { concision: [0, 10], retention: [0, 10], score: [0, 10] },
  formats: [
    {
      name: "the Graph of Thoughts document set",
      task: "merge",
      matches: (columns) => columns.filter(isDocument).length > 1,
      row(fields) {
        const documents = Object.entries(fields).flatMap(([column, text]) =>
          isDocument(column) && text ? [String(text)] : [],
        );
        if (documents.length < 2) throw new Error("it has fewer than two documents");
        return { question: tagged(documents) };
      },
    },
  ],
  // No document scores 0, or a method would gain by giving up on the hard rows.
  grade: ({ answer }) =>
    typeof answer === "string" && answer !== "" ? { correct: true } : { correct: false, metrics: { score: 0 } },
  async judge(cx, problem, answer): Promise<Record<string, number>> {
    if (typeof answer !== "string") return { score: 0 };
    return (await rateMerge(cx, problem, questionOf(problem.value), answer)) ?? {};
  },
};
