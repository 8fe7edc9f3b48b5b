import { Fraction } from "fraction.js";
import { inexact, type Num, rational, realPart } from "./arithmetic.ts";

/**
 * Two formulas in variables are equal when they agree at each of these points. The points differ in sign and size, so
 * that |x| is not x, and some are whole, for factorials.
 */
const RANGES = [
  { from: 1_100, spread: 1_900, over: 1_009 },
  { from: 100, spread: 800, over: 1_013 },
  { from: -3_000, spread: 2_800, over: 1_019 },
  { from: -6_000, spread: 12_000, over: 1_021 },
  { from: 5, spread: 23, over: 1 },
  { from: 30, spread: 41, over: 1 },
  { from: 3_000_000, spread: 900_000, over: 7 },
  { from: -3_000_000, spread: 900_000, over: 11 },
];

export const POINTS = RANGES.map((_, point) => point);

/** FNV-1a with a final mix, so that neighbouring letters get unrelated values. */
function scramble(text: string): number {
  let hash = 0x811c9dc5;
  for (const letter of `${text}..`) hash = Math.imul(hash ^ (hash >>> 15) ^ letter.charCodeAt(0), 0x01000193);
  return hash >>> 0;
}

export function variableAt(name: string, point: number): Num {
  const { from = 0, spread = 1, over = 1 } = RANGES[point] ?? {};
  return rational(new Fraction(from + (scramble(`${point}${name}`) % spread), over));
}

/** A stand-in for an unknown function such as f(x): its value depends on its name and argument, and on nothing else. */
export function unknownFunctionAt(name: string, argument: Num, point: number): Num {
  const shift = (scramble(`${point}${name}()`) % 1_000) / 97;
  return inexact(2 + Math.sin(shift + 3 * Math.asinh(realPart(argument) + shift * argument.im)));
}
