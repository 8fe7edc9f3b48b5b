import { CoppiceError } from "../../core/errors.ts";
import { bracketsIn, differences, type List, written } from "../sorting/lists.ts";

export const posed = (a: List, b: List): string => `A: ${written(a)}\nB: ${written(b)}`;

export function setsIn(question: string): [a: List, b: List] {
  const [a, b, ...others] = bracketsIn(question);
  if (a && b && others.length === 0) return [[...new Set(a)], [...new Set(b)]];
  throw new CoppiceError(
    "input",
    `The intersection task needs two lists of numbers, such as "[1, 2, 3] and [2, 3, 4]", not "${question.slice(0, 80)}".`,
  );
}

/** Wrong, missing and repeated numbers. It works out the true intersection, so it is an oracle. */
export function intersectionErrors(answer: List, question: string): number {
  const [a, b] = setsIn(question);
  const inA = new Set(a);
  return differences(
    answer,
    b.filter((value) => inA.has(value)),
  );
}
