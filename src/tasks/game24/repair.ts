import Fraction from "fraction.js";
import type { Fault } from "../../methods/correction/hints.ts";
import type { Path } from "../../methods/tot/hints.ts";
import { apply } from "./arithmetic.ts";
import { asOperand, checkMove, numbersLeft, partsOf } from "./moves.ts";
import { TARGET } from "./rules.ts";

type Move = readonly [a: Fraction, sign: string, b: Fraction];

/**
 * Makes an illegal move legal, with no thought for the target. A missing number becomes the nearest that is left, a
 * division by zero becomes a product, and the result is worked out again.
 */
export function repairMove(line: string, { question, steps }: { question: string; steps?: readonly string[] }) {
  if (!steps) return undefined;
  const path = { question, steps };
  const checked = checkMove(line, path);
  if (typeof checked !== "object" || !("error" in checked)) return undefined;
  const fault: Fault = { cause: checked.error };
  const [first, sign, second] = partsOf(line);
  const left = numbersLeft(path).map((number) => new Fraction(number));
  if (!first || !sign || !second || left.length < 2) return fault;
  // An operand that is there is taken first, so that the other cannot use it up.
  const kept = left.some((number) => number.equals(first)) ? undefined : takeNearest(left, second);
  const a = takeNearest(left, first);
  const b = kept ?? takeNearest(left, second);
  return { ...fault, repaired: played([a, sign === "/" && b.equals(0) ? "*" : sign, b], path) };
}

/** With two numbers left: the move that makes 24, or else their sum, which shows that the path is dead. */
export function lastMove(path: Path): string | undefined {
  const [a, b, ...others] = numbersLeft(path).map((number) => new Fraction(number));
  if (!a || !b || others.length > 0) return undefined;
  const moves = [..."+-*/"].flatMap((sign): Move[] => [
    [a, sign, b],
    [b, sign, a],
  ]);
  const winning = moves.find(([x, sign, y]) => !(sign === "/" && y.equals(0)) && apply(x, sign, y).equals(TARGET));
  return played(winning ?? [a, "+", b], path);
}

function played([a, sign, b]: Move, path: Path): string | undefined {
  const line = `${asOperand(a.toFraction())} ${sign} ${asOperand(b.toFraction())} = ${apply(a, sign, b).toFraction()}`;
  const checked = checkMove(line, path);
  return typeof checked === "object" && "step" in checked ? checked.step : undefined;
}

function takeNearest(numbers: Fraction[], wanted: string): Fraction {
  const distances = numbers.map((number) => number.sub(wanted).abs().valueOf());
  return numbers.splice(distances.indexOf(Math.min(...distances)), 1)[0] as Fraction;
}
