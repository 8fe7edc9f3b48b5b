import { readRating } from "../../answers/reading/judgements.ts";
import type { Step } from "../../core/method.ts";
import { found } from "../../methods/judges.ts";
import { mean } from "../../methods/statistics.ts";
import { endingsKept, faultsOf } from "../../tasks/writing.ts";
import type { Benchmark } from "../benchmark.ts";
import { SHARE } from "../measures.ts";

const MARKS = 5;

const rateCoherence: Step<string, number> = {
  name: "coherence",
  prompt: (passage) => ({
    messages: [
      {
        role: "user",
        content: `${passage}\n\nHow coherent is that passage as one piece of writing? Say why in one sentence. Then write a last line with "Score:" and a whole number from 1 (unrelated parts) to 10 (seamless).`,
      },
    ],
    grammar: String.raw`root ::= ([^\n]{1,400} "\n"{1,2})? "Score: " ([1-9] | "10")`,
  }),
  parse: ({ text }) => found(readRating(text, 1, 10)),
};

/** A passage is correct when it keeps to its end sentences. How well it reads is a model's opinion. */
export const writingBenchmark: Benchmark = {
  task: "writing",
  needsLabel: false,
  main: { name: "coherence", better: "higher", rightWhen: "its paragraphs keep to their end sentences" },
  ranges: { endings: SHARE, coherence: [1, 10] },
  grade({ question, answer }) {
    const passage = typeof answer === "string" ? answer : "";
    const kept = endingsKept(passage, question);
    const endings = kept.filter(Boolean).length / kept.length;
    // No passage gets the lowest mark, or a method would gain by giving up on the hard rows.
    const metrics = { endings, ...(answer === null && { coherence: 1 }) };
    return { correct: faultsOf(passage, question).length === 0, metrics };
  },
  async judge(cx, problem, answer): Promise<Record<string, number>> {
    if (typeof answer !== "string") return {};
    const marks = await cx.generate(cx.derive(problem, "passage", answer), rateCoherence, { n: MARKS });
    const coherence = mean(marks.map(({ value }) => value));
    return coherence === undefined ? {} : { coherence };
  },
};
