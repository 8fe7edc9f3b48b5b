import { textOf } from "../../data/columns.ts";
import type { Benchmark } from "../benchmark.ts";
import { SHARE } from "../measures.ts";

const ASCII_PUNCTUATION = /[!-/:-@[-`{-~]/g;
/** The official scorer's word boundary is Python's, to which "é" is a letter. JavaScript's would split "théa". */
const ARTICLES = /(?<![\p{L}\p{N}])(?:an?|the)(?![\p{L}\p{N}])/gu;
/** These earn no part marks, as an answer or as a label. */
const ALL_OR_NOTHING = ["yes", "no", "noanswer"];

/** Exact match and F1, by the rules of HotpotQA's own scorer. */
export const hotpotqaBenchmark: Benchmark = {
  task: "hotpotqa",
  needsLabel: true,
  ranges: { f1: SHARE },
  formats: [
    {
      name: "HotpotQA",
      task: "hotpotqa",
      // The test set has no supporting facts. Read as a plain table, either would show the model its contexts.
      matches: (columns) =>
        (columns.includes("question") && columns.includes("supporting_facts")) ||
        columns.toSorted().join() === "_id,context,question",
      row: ({ question, answer }) => ({ question: textOf(question), label: textOf(answer) || undefined }),
    },
  ],
  grade({ label, answer }) {
    if (label === undefined) throw new Error("it has no answer. For rows without labels, use batch.");
    if (typeof answer !== "string") return { correct: false, metrics: { f1: 0 } };
    const given = normalised(answer);
    const truths = [label].flat().map((one) => normalised(textOf(one)));
    return { correct: truths.includes(given), metrics: { f1: Math.max(0, ...truths.map((one) => f1(given, one))) } };
  },
};

function normalised(answer: string): string {
  return answer.toLowerCase().replace(ASCII_PUNCTUATION, "").replace(ARTICLES, " ").replace(/\s+/g, " ").trim();
}

function f1(given: string, truth: string): number {
  if (given !== truth && (ALL_OR_NOTHING.includes(given) || ALL_OR_NOTHING.includes(truth))) return 0;
  const [said, wanted] = [given.split(" "), truth.split(" ")];
  const unmatched = [...wanted];
  for (const word of said) {
    if (word && unmatched.includes(word)) unmatched.splice(unmatched.indexOf(word), 1);
  }
  return (2 * (wanted.length - unmatched.length)) / (said.length + wanted.length);
}
