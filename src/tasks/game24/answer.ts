import { markedAnswers } from "../../answers/reading/markers.ts";
import { withoutThinking } from "../../answers/reading/reply.ts";
import { linesOf } from "../../answers/text.ts";
import type { AnswerType } from "../../core/task.ts";
import { plainSigns } from "./arithmetic.ts";

const EXPRESSION = /^(?=.*\d)(?=.*[-+*/])[-+*/\d.() ]+$/;
const LABEL = /^.*\b(?:answer|solution|expression)\b(?: is)?\**:?\**/i;

/** An arithmetic expression, without its "= 24". The task's check decides whether it is right. */
export const expressionAnswer: AnswerType<string> = {
  kind: "expression",
  format: 'End with a line that has "Answer:" and then one expression that uses all four numbers.',
  read(reply) {
    const text = plainSigns(withoutThinking(reply).slice(-10_000));
    const lines = linesOf(text);
    const [marked] = markedAnswers(text);
    const labelled = lines.findLast((line) => LABEL.test(line) && /\d/.test(line));
    const places = [marked?.by === "box" ? marked.text : undefined, labelled?.replace(LABEL, ""), lines.at(-1)];
    const answer = places.map((place) => place && expressionIn(place)).find(Boolean);
    return answer ? { answer } : { error: 'The reply gives no expression. End with "Answer:" and the expression.' };
  },
  write: (expression) => `Answer: ${expression} = 24`,
  same: (a, b) => a.replaceAll(" ", "") === b.replaceAll(" ", ""),
};

function expressionIn(line: string): string | undefined {
  const sides = line
    .trim()
    .replace(/^\*\*|\*\*\.?$|\.$/g, "")
    .split("=", 2);
  const side = sides.map((text) => text.trim()).find((text) => EXPRESSION.test(text));
  return side
    ?.replace(/(?<=[\d)]) *([-+*/]) */g, " $1 ")
    .replace(/\( +/g, "(")
    .replace(/ +\)/g, ")");
}
