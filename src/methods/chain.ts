import { z } from "zod";
import { askForAnswer } from "./answer-step.ts";
import { defineMethod, option } from "./define.ts";

const options = z.object({
  /** 0 is greedy decoding. The default is the model's own. */
  temperature: option.temperature.optional(),
  /** How many of the task's worked examples to show. The default is all. */
  examples: z.int().min(0).optional(),
  /** Asks for the reply's log-probability, which a tuned recipe scores the answer by. */
  logprobs: z.boolean().optional(),
});

const chain = (name: string, reason: boolean) =>
  defineMethod({
    name,
    options,
    traits: () => ({ baseline: "chain" }),
    async run(cx, problem, { logprobs, ...settings }) {
      const found = await askForAnswer(logprobs ? await cx.with({ logprobs }) : cx, problem, {
        name,
        reason,
        ...settings,
      });
      if (!found || !logprobs) return found;
      return { ...found, value: { ...found.value, reply: { ...found.value.reply, logprob: cx.logprob(found) } } };
    },
  });

/** One call, straight to the answer. */
export const io = chain("io", false);

/** Chain of thought: one call that reasons first. */
export const cot = chain("cot", true);

/** Whether this step of a stored or finished run asked for a whole reply to the problem. */
export function isChainStep(step: string): boolean {
  return [io, cot].some(({ definition }) => definition.name === step);
}
