import type { State } from "../../methods/got/hints.ts";
import { chunks } from "../../methods/got/split.ts";
import { differences, type List, surplus, written } from "./lists.ts";
import { descents, listIn, sortingErrors } from "./problem.ts";

// A model that rewrites a long list to mend one slip makes new ones, so it is shown only the stretch that is at fault.
// Code cuts by position, counts and joins. It never puts a number in its place, and every edit is the model's.

/** With more miscounts than this share of its numbers, a list is better written again than mended. */
const MOST_MISCOUNTED = 1 / 8;

/** Whether a list's only faults are a few miscounts that its stretches can be told of. */
export function isMendable(answer: List, input: string): boolean {
  const source = listIn(input);
  const held = new Set(answer);
  return (
    descents(answer) === 0 &&
    source.every((value) => held.has(value)) &&
    differences(answer, source) <= source.length * MOST_MISCOUNTED
  );
}

/**
 * Cuts a faulty attempt into at most `count` stretches. The input of each is the numbers that it should hold, so the
 * check scores it alone. A miscount falls to the first stretch with that number. One that no stretch has falls to none.
 */
export function stretchesOf({ input, answer = [] }: State<List>, count: number): State<List>[] {
  const source = listIn(input);
  if (answer.length === 0 || sortingErrors(answer, source) === 0) return [];
  const miscounts = surplus(answer, source);
  return chunks(answer, Math.ceil(answer.length / count)).map((stretch) => {
    const wanted: number[] = [];
    for (const value of stretch) {
      const extra = miscounts.get(value) ?? 0;
      const copies = Math.max(0, 1 - extra);
      wanted.push(...Array<number>(copies).fill(value));
      miscounts.set(value, extra + copies - 1);
    }
    // There is no asking for an empty list, so a stretch that should go altogether is left to a whole correction.
    return { input: written(wanted.length > 0 ? wanted : stretch), answer: stretch };
  });
}

/** The first state with its stretches, which follow it, in place of its answer. */
export function rejoined([whole, ...stretches]: readonly State<List>[]): State<List>[] {
  if (!whole || stretches.length === 0) return [];
  return [{ ...whole, answer: stretches.flatMap(({ answer = [] }) => answer) }];
}
