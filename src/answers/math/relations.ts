import { attempt, divide, equal, isZero, realPart, subtract } from "./arithmetic.ts";
import { readScalar, type Samples, sameScalar } from "./scalar.ts";
import { spell, type Tokens } from "./tokens.ts";
import type { Relation, Value } from "./value.ts";

export const RELATION_SIGNS = ["=", "≈", "∈", "<", "≤", ">", "≥", "≠"];

const SYMBOL = String.raw`(?:[a-zA-Z]|\\[a-zA-Z]+)(?:_(?:\w|\{\w+\}))?'?`;
const SEGMENT = String.raw`(?:m?\\angle|\\overline)?\{?[A-Z]{1,4}\}?`;
const SIMPLE = String.raw`(?:(?!\\pi$)${SYMBOL}(?:\^\{-1\})?(?:\([\w,]+\))?|${SEGMENT}|\|${SEGMENT}\||[a-zA-Z]{4,20}(?:_\{?\w+\}?)?)`;
const NAME = new RegExp(
  String.raw`^(?:${SIMPLE}(?::${SIMPLE})*|\(${SYMBOL}(?:,${SYMBOL})+\)|\\frac\{${SEGMENT}\}\{${SEGMENT}\})$`,
);

/** The name that one side of a relation is, if it is only that: `x`, `a_1`, `f(x)`, `AB`, `(x, y)`. */
export function nameOf(side: Tokens = []): string | undefined {
  const text = spell(side);
  if (text.length > 40 || !NAME.test(text) || /except|not|^\\sqrt|^\\.*\d\)?$(?<!_\d)/.test(text)) return undefined;
  return text.replace(/[{}]/g, "").replace(/\([a-z]\)$/, "()");
}

export function relationOf(sides: readonly Tokens[], signs: readonly string[]): Relation {
  const scalars = sides.map(readScalar);
  if (!signs.every((sign) => sign === ">" || sign === "≥")) return { kind: "relation", sides: scalars, signs };
  const turned = signs.map((sign) => (sign === ">" ? "<" : "≤"));
  return { kind: "relation", sides: scalars.reverse(), signs: turned.reverse() };
}

export function interval(low: Value | undefined, brackets: string, high: Value | undefined): Value {
  return { kind: "tuple", brackets, items: [low ?? readScalar(["-", "∞"]), high ?? readScalar(["∞"])] };
}

/** The real line without some points. */
export function allBut(points: readonly Value[]): Value | undefined {
  const positions = points.map((point) => (point.kind === "scalar" && point.isConstant ? point.samples[0] : undefined));
  if (positions.includes(undefined)) return undefined;
  const position = (point: Value) => {
    const value = positions[points.indexOf(point)];
    return value ? realPart(value) : 0;
  };
  const ends = [undefined, ...points.toSorted((a, b) => position(a) - position(b))];
  return { kind: "union", items: ends.map((low, index) => interval(low, "()", ends[index + 1])) };
}

/** An inequality that bounds one name by numbers, as the numbers that satisfy it. */
export function solutionsOf({ sides, signs }: Relation): Value | undefined {
  const unknown = sides.findIndex((side) => !side.isConstant);
  const [low, high] = [sides[unknown - 1], sides[unknown + 1]];
  const bounds = [low, high].filter((side) => side !== undefined);
  if (unknown < 0 || bounds.length !== signs.length || !bounds.every((side) => side.isConstant)) return undefined;
  if (signs.join("") === "≠") return allBut(bounds);
  if (!signs.every((sign) => sign === "<" || sign === "≤")) return undefined;
  return interval(low, (signs[unknown - 1] === "≤" ? "[" : "(") + (signs[unknown] === "≤" ? "]" : ")"), high);
}

/** Equal when one is the other with terms moved and both sides scaled; an inequality only by a positive factor. */
export function sameRelation(a: Relation, b: Relation): boolean {
  if (a.signs.join("") !== b.signs.join("")) return false;
  if (a.sides.every((side, index) => b.sides[index] && sameScalar(side, b.sides[index]))) return true;
  if ([...a.sides, ...b.sides].some((side) => side.unit !== undefined)) return false;
  return a.signs.every((sign, link) => isMultiple(gap(a, link), gap(b, link), sign === "=" || sign === "≠"));
}

function gap({ sides }: Relation, link: number): Samples {
  return (sides[link]?.samples ?? []).map((left, point) => {
    const right = sides[link + 1]?.samples[point];
    return left && right && attempt(() => subtract(left, right));
  });
}

function isMultiple(a: Samples, b: Samples, mayBeNegative: boolean): boolean {
  const pairs = a.flatMap((x, point) => (x && b[point] ? [[x, b[point]] as const] : []));
  const telling = pairs.filter(([x, y]) => !isZero(x) || !isZero(y));
  const [first] = telling;
  // Any two constants are multiples of each other, which says nothing.
  if (!first || telling.length < 3 || telling.every(([x]) => equal(x, first[0]))) return false;
  const ratios = telling.map(([x, y]) => attempt(() => divide(x, y)));
  const [factor] = ratios;
  if (!factor || isZero(factor) || !(mayBeNegative || realPart(factor) > 0)) return false;
  return ratios.every((ratio) => ratio && equal(ratio, factor));
}
