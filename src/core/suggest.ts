import { closest, distance } from "fastest-levenshtein";
import { CoppiceError } from "./errors.ts";

const LISTED = 20;

/** The valid name that `name` is most likely a slip for. */
export function nearest(name: string, valid: readonly string[]): string | undefined {
  const typed = name.toLowerCase().slice(0, 200);
  const letters = (word: string): string => [...word.toLowerCase()].sort().join("");
  // Edit distance counts two letters swapped as two slips, which in a short name ties with unrelated ones.
  const best: string | undefined = valid.find((one) => letters(one) === letters(typed)) ?? closest(typed, valid);
  if (best !== undefined && distance(typed, best.toLowerCase()) <= Math.max(2, typed.length / 3)) return best;
  return valid.find((candidate) => typed.length > 2 && candidate.toLowerCase().includes(typed));
}

/** For example `Unknown task "maths". Did you mean "math"? Choose from: general, math.` */
export function unknownName(what: string, name: string, valid: readonly string[]): CoppiceError {
  const guess = nearest(name, valid);
  const hint = guess === undefined ? "" : ` Did you mean "${guess}"?`;
  const choices = valid.length > 0 && valid.length <= LISTED ? ` Choose from: ${valid.join(", ")}.` : "";
  return new CoppiceError("input", `Unknown ${what} "${name.slice(0, 200)}".${hint}${choices}`);
}

/** Refuses the first of `names` that is not valid, since a misspelt option must not pass for no option. */
export function refuseUnknown(what: string, names: readonly string[], valid: readonly string[]): void {
  for (const name of names) if (!valid.includes(name)) throw unknownName(what, name, valid);
}
