import { markedAnswers } from "../../answers/reading/markers.ts";
import { withoutThinking } from "../../answers/reading/reply.ts";
import { linesOf } from "../../answers/text.ts";
import { CoppiceError, messageOf } from "../../core/errors.ts";
import type { AnswerType } from "../../core/task.ts";
import { evaluate, plainSigns } from "./arithmetic.ts";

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

export const TARGET = 24;

/** The four numbers of a puzzle. */
export function puzzleOf(question: string): string[] {
  const numbers = question.trim().split(/[\s,]+/);
  if (numbers.length === 4 && numbers.every((number) => /^\d{1,6}$/.test(number))) {
    return numbers.map((number) => String(Number(number)));
  }
  throw new CoppiceError(
    "input",
    `A Game of 24 puzzle is four whole numbers under a million, such as "4 5 6 10", not ${JSON.stringify(question.slice(0, 60))}.`,
  );
}

/** Whether the expression uses exactly the puzzle's numbers and equals 24. */
export function checkExpression(expression: string, question: string): { pass: boolean; feedback?: string } {
  const puzzle = puzzleOf(question);
  const fail = (reason: string) => ({ pass: false, feedback: reason });
  try {
    const { value, numbers } = evaluate(expression);
    if (numbers.toSorted().join() !== puzzle.toSorted().join()) {
      return fail(`It uses ${numbers.join(" ")}, and must use each of ${puzzle.join(" ")} exactly once.`);
    }
    return value.equals(TARGET) ? { pass: true } : fail(`It equals ${value.toFraction()}, not ${TARGET}.`);
  } catch (error) {
    return fail(messageOf(error));
  }
}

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
