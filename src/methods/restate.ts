import { FOREIGN_NEGATION, isForeign } from "../answers/reading/wording.ts";
import { linesOf } from "../answers/text.ts";
import { inDigits } from "../answers/values/quantity.ts";
import { statedOf } from "../answers/voting/vote.ts";
import type { Context, Step } from "../core/method.ts";
import type { Solution } from "../core/result.ts";
import { type Problem, questionOf } from "../core/task.ts";
import { clip, ONE_LINE } from "./prompts.ts";

const NO_ANSWER = "NO ANSWER";

/** Asks what a reply's answer is. The reply stays the model's own, with its working. */
export function restatement(
  cx: Context,
  problem: Problem,
  reply: Solution["reply"],
  error: string,
): Step<unknown, Solution> {
  const type = cx.task.answer;
  const question = questionOf(problem);
  const room = Math.min(8_000, Math.floor((cx.model.contextTokens ?? 32_000) / 2));
  const rules = `You restate the final answer that a reply gives, in one line. Never solve the question yourself, and never change the answer. Keep its unit, sign and any bound. Write numbers in digits, with no thousands separator and with a full stop for decimals. ${type.format} If the reply gives no final answer, write "Answer: ${NO_ANSWER}".`;
  const content = `Question:\n${clip(question, room)}\n\nReply:\n${clip(reply.text, room)}\n\nWhat final answer does this reply give?`;
  return {
    name: "restate",
    prompt: () => ({
      messages: [
        { role: "system", content: rules },
        { role: "user", content },
      ],
      temperature: 0,
      grammar: ONE_LINE,
    }),
    async parse({ text }) {
      const reading = text.toUpperCase().includes(NO_ANSWER) ? { error } : await type.read(text, question);
      if ("error" in reading || type.isOpen?.(reading.answer)) throw new Error(error);
      // Whatever it is told, a small model solves the question where the reply has not.
      if (type.kind !== "label" && addsNumber(String(reading.answer), reply.text)) throw new Error(error);
      return [{ ...statedOf(reading), reply }];
    },
  };
}

/** Whether the answer has a number that the reply lacks. Separators and scale vary by language, so they do not count. */
function addsNumber(answer: string, reply: string): boolean {
  // Code cannot tell what a number comes to in other digits, in another language's words, or in several of ours.
  const last = linesOf(reply).at(-1) ?? "";
  const isSpelled = isForeign(reply)
    ? !/\d/.test(last) && !FOREIGN_NEGATION.test(last)
    : /\b(?:hundred|thousand|dozen|a half)\b/.test(last);
  if (isSpelled || /[^\P{Nd}0-9]/u.test(reply)) return false;
  const figuresOf = (number: string) => number.replace(/\D/g, "").replace(/^0+|0+$/g, "");
  const written = [/\d+(?:[.,'’]\d+|\s\d{3}\b)*/g, /\d+(?:[.,]\d+)*/g, /\d+/g].flatMap(
    (number) => inDigits(reply).match(number)?.map(figuresOf) ?? [],
  );
  return (answer.match(/\d+(?:\.\d+)?/g) ?? []).some((one) => !written.includes(figuresOf(one)));
}
