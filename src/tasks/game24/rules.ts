import { CoppiceError, messageOf } from "../../core/errors.ts";
import { evaluate } from "./arithmetic.ts";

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
