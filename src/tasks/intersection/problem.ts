import { CoppiceError } from "../../core/errors.ts";
import { bracketsIn, differences, type List, written } from "../sorting/lists.ts";
import { seeded } from "../sorting/random.ts";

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

/** A question for the intersection task: two sets of `size` numbers below twice that, which share 25% to 75%. */
export function intersectionQuestion(size: number, seed = 0): string {
  const below = seeded("intersection", size, seed);
  const shuffled = (list: List) =>
    list
      .map((value) => ({ value, place: below(2 ** 40) }))
      .sort((x, y) => x.place - y.place)
      .map(({ value }) => value);
  const pool = shuffled(Array.from({ length: 2 * size }, (_, i) => i));
  const fewest = Math.ceil(size / 4);
  const shared = fewest + below(Math.max(1, Math.floor(size * 0.75) - fewest + 1));
  return posed(pool.slice(0, size), shuffled(pool.slice(size - shared, 2 * size - shared)));
}
