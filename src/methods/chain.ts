import { z } from "zod";
import { askForAnswer } from "./answer-step.ts";
import { defineMethod, option } from "./define.ts";

const options = {
  /** 0 is greedy decoding. The default is the model's own. */
  temperature: option.temperature.optional(),
  /** How many of the task's worked examples to show. The default is all. */
  examples: z.int().min(0).optional(),
};

/** One call, straight to the answer. */
export const io = defineMethod(
  "io",
  options,
  (settings) => (cx, problem) => askForAnswer(cx, problem, { name: "io", reason: false, ...settings }),
);

/** Chain of thought: one call that reasons first. */
export const cot = defineMethod(
  "cot",
  options,
  (settings) => (cx, problem) => askForAnswer(cx, problem, { name: "cot", reason: true, ...settings }),
);

/** Whether a spec names `io` or `cot`. */
export function isChain(spec: string): boolean {
  return /^(?:cot|io)(?:\(|$)/.test(spec);
}
