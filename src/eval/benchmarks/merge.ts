import { questionOf } from "../../methods/prompts.ts";
import { tagged } from "../../tasks/merge/documents.ts";
import { rateMerge } from "../../tasks/merge/rating.ts";
import type { Benchmark } from "../benchmark.ts";

const isDocument = (column: string): boolean => /^document\d+$/.test(column);

/** There is no right answer, so `correct` only says that there is a document. The measure is the judge's `score`. */
export const mergeBenchmark: Benchmark = {
  task: "merge",
  needsLabel: false,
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
  grade: ({ answer }) => ({ correct: typeof answer === "string" && answer !== "" }),
  async judge(cx, problem, answer): Promise<Record<string, number>> {
    if (typeof answer !== "string") return { score: 0 };
    return (await rateMerge(cx, problem, questionOf(problem.value), answer)) ?? {};
  },
};
