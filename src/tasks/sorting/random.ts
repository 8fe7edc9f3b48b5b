import { CoppiceError } from "../../core/errors.ts";
import { digest } from "../../core/json.ts";

const LONGEST = 100_000;

/** Whole numbers below a bound, which are the same for the same arguments on every machine. */
export function seeded(name: string, length: number, seed: number): (bound: number) => number {
  if (!Number.isInteger(length) || length < 1 || length > LONGEST) {
    throw new CoppiceError("input", `The length must be a whole number from 1 to ${LONGEST}, not ${length}.`);
  }
  let drawn = 0;
  return (bound) => Number.parseInt(digest(`${name} ${length} ${seed} ${drawn++}`).slice(0, 12), 16) % bound;
}
