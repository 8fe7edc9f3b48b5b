import { memo } from "../memo.ts";
import { attempt, divide } from "./arithmetic.ts";
import { commaReadings, withPlainNumbers } from "./notation.ts";
import { sameRelation } from "./relations.ts";
import { sameSamples, sameScalar } from "./scalar.ts";
import { readValue } from "./structure.ts";
import { plain, tokenize } from "./tokens.ts";
import type { Value } from "./value.ts";

const LONGEST = 10_000;
const LONGEST_UNORDERED = 100;
const INTEGER = /^(?:0|-?[1-9]\d*)$/;

const parse = memo((answer) => {
  const text = plain(answer);
  const values = commaReadings(text).map((reading) => attempt(() => readValue(tokenize(withPlainNumbers(reading)))));
  return { text, values: values.filter((value) => value !== undefined) };
});

/**
 * Whether two mathematical answers mean the same. What cannot be read as maths is equal only to the same text. A bare
 * list is a set of solutions, unless `isOrdered`.
 */
export function sameMath(a: string, b: string, isOrdered = false): boolean {
  if (a === b) return true;
  if (a.length > LONGEST || b.length > LONGEST || (INTEGER.test(a) && INTEGER.test(b))) return false;
  const [left, right] = [parse(a), parse(b)];
  if (left.text === right.text) return left.text !== "";
  // Two answers that are both ambiguous are each taken in their likeliest sense.
  const readings = left.values.length > 1 && right.values.length > 1 ? 1 : 2;
  const match = (x: Value, y: Value) =>
    isOrdered && x.kind === "list" && y.kind === "list" ? inOrder(x.items, y.items) : same(x, y);
  return left.values.slice(0, readings).some((x) => right.values.slice(0, readings).some((y) => match(x, y)));
}

function same(a: Value, b: Value): boolean {
  const [left, right] = [a, b].map((value) => (value.kind === "relation" ? value : value.relation));
  if (left && right && sameRelation(left, right)) return true;
  if (!namesAgree(a.name, b.name)) return false;
  if (a.kind === "scalar" && b.kind === "scalar") return sameScalar(a, b);
  return sameShape(a, b) || (a.kind !== b.kind && sameShape(b, a));
}

/** `y = 2x` and `f(x) = 2x` name the same thing. */
function namesAgree(a?: string, b?: string): boolean {
  if (a === undefined || b === undefined || a === b) return true;
  return (a === "y" && b.endsWith("()")) || (b === "y" && a.endsWith("()"));
}

/** Each pair of different kinds appears once, in either order. */
function sameShape(a: Value, b: Value): boolean {
  if (a.kind === "tuple" && b.kind === "tuple") {
    const arePoints = a.items.length > 2 && a.brackets !== "::" && b.brackets !== "::";
    return (a.brackets === b.brackets || arePoints) && inOrder(a.items, b.items);
  }
  if (a.kind === "tuple" && a.brackets === "::") return b.kind === "scalar" && isQuotient(a.items, b);
  if (a.kind === "tuple" && a.brackets === "()" && a.relation?.signs.some((sign) => sign !== "=") !== true) {
    const isVector = b.kind === "matrix" && (b.columns === 1 || b.columns === b.items.length);
    return (isVector || b.kind === "list") && "items" in b && inOrder(a.items, b.items);
  }
  if (a.kind === "matrix" && b.kind === "matrix") return a.columns === b.columns && inOrder(a.items, b.items);
  if (a.kind === "union" && b.kind === "union") return inAnyOrder(a.items, b.items);
  if (a.kind === "set" && b.kind === "scalar") return inOrder(a.items, [b]);
  if (a.kind === "set" && (b.kind === "set" || b.kind === "list")) return inAnyOrder(a.items, b.items);
  if (a.kind === "list" && b.kind === "list") {
    // "x = 1, y = 2" is "1, 2" and not "2, 1".
    const isOrdered = namesUnknowns(a.items) !== namesUnknowns(b.items);
    return isOrdered ? inOrder(a.items, b.items) : inAnyOrder(a.items, b.items);
  }
  return false;
}

/** Whether the items are values of different unknowns, and not several values of one (x₁, x₂). */
function namesUnknowns(items: readonly Value[]): boolean {
  return new Set(items.flatMap(({ name }) => name?.replace(/_.*/, "") ?? [])).size > 1;
}

function isQuotient([top, bottom, ...rest]: readonly Value[], value: Value & { kind: "scalar" }): boolean {
  if (top?.kind !== "scalar" || bottom?.kind !== "scalar" || rest.length > 0 || !/frac|\//.test(value.text))
    return false;
  const quotients = top.samples.map((x, point) => {
    const y = bottom.samples[point];
    return x && y && attempt(() => divide(x, y));
  });
  return sameSamples(quotients, value.samples);
}

function inOrder(a: readonly Value[], b: readonly Value[]): boolean {
  return a.length === b.length && a.every((item, index) => b[index] !== undefined && same(item, b[index]));
}

/** Each item takes a partner of its own, which tells 1, 1, 2 from 1, 2, 2. Trying from both sides keeps it symmetric. */
function inAnyOrder(a: readonly Value[], b: readonly Value[]): boolean {
  if (a.length !== b.length) return false;
  if (a.length > LONGEST_UNORDERED) return inOrder(a, b);
  const matches = a.map((x) => b.map((y) => same(x, y)));
  const turned = b.map((_, column) => matches.map((row) => row[column] === true));
  return pairsOff(matches) || pairsOff(turned);
}

function pairsOff(matches: readonly boolean[][]): boolean {
  const taken = new Set<number>();
  for (const row of matches) {
    const partner = row.findIndex((isMatch, column) => isMatch && !taken.has(column));
    if (partner < 0) return false;
    taken.add(partner);
  }
  return true;
}
