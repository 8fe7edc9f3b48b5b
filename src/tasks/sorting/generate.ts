import { written } from "./lists.ts";
import { seeded } from "./random.ts";

/** A question for the sorting task: `length` random digits. */
export function sortingQuestion(length: number, seed = 0): string {
  const below = seeded("sorting", length, seed);
  return written(Array.from({ length }, () => below(10)));
}
