import Fraction from "fraction.js";
import { messageOf } from "../../core/errors.ts";
import type { MoveResult, Path } from "../../methods/tot/hints.ts";
import { apply, plainSigns } from "./arithmetic.ts";
import { puzzleOf } from "./rules.ts";

/** A number still in play, and the expression that made it. */
interface Term {
  readonly value: Fraction;
  readonly expression: string;
}

const NUMBER = String.raw`-?\d{1,30}(?:\.\d{1,30}|/[1-9]\d{0,29})?`;
const MOVE = new RegExp(
  String.raw`^(?:[a-z ]{1,20}\d?: *)?\(?(${NUMBER})\)? *([-+*/]) *\(?(${NUMBER})\)? *[=≈] *\(?(${NUMBER})(?![\d/]| *[-+*/] *\d)`,
  "i",
);

export function isMove(line: string): boolean {
  return MOVE.test(plainSigns(line));
}

/** A move's first number, sign, second number and claimed result. */
export function partsOf(line: string): string[] {
  return MOVE.exec(plainSigns(line))?.slice(1) ?? [];
}

/** Refuses a missing number or wrong arithmetic. A legal move is rewritten exactly, with the numbers that it leaves. */
export function checkMove(line: string, path: Path): MoveResult {
  try {
    return { step: play(termsOf(path), line).written };
  } catch (error) {
    return { error: messageOf(error) };
  }
}

/** The numbers left, smallest first. Where moves were not verified, they are as the steps claim. */
export function numbersLeft({ question, steps }: Path): string[] {
  return steps.reduce(claimedAfter, puzzleOf(question)).toSorted((a, b) => new Fraction(a).compare(b));
}

function claimedAfter(numbers: string[], step: string): string[] {
  const listed = /left:([^)]*)/i.exec(step)?.[1];
  if (listed !== undefined) return listed.match(new RegExp(NUMBER, "g")) ?? [];
  const [first = "", , second = "", result] = partsOf(step);
  const without = (all: string[], one: string) => all.filter((_, i) => i !== all.indexOf(one));
  return result ? [...without(without(numbers, first), second), result] : [];
}

/** The one expression that the moves build, if they are legal and use every number. */
export function expressionOf(path: Path): string | undefined {
  try {
    const [term, ...others] = termsOf(path);
    return others.length === 0 ? term?.expression.slice(1, -1) : undefined;
  } catch {
    return undefined;
  }
}

/** A fraction or a negative number needs brackets beside a sign. */
export function asOperand(number: string): string {
  return /[-/]/.test(number) ? `(${number})` : number;
}

function termsOf({ question, steps }: Path): Term[] {
  const start = puzzleOf(question).map((number) => ({ value: new Fraction(number), expression: number }));
  return steps.reduce((terms, step) => play(terms, step).terms, start);
}

function play(before: readonly Term[], line: string): { terms: Term[]; written: string } {
  const [first, sign, second, claimed] = partsOf(line);
  if (!first || !sign || !second || !claimed) throw new Error("A move is two numbers, one sign and a result.");
  const terms = [...before];
  const a = take(terms, first);
  const b = take(terms, second);
  const value = apply(a.value, sign, b.value);
  const sum = `${asOperand(a.value.toFraction())} ${sign} ${asOperand(b.value.toFraction())}`;
  if (!means(claimed, value)) throw new Error(`${sum} is ${value.toFraction()}, not ${claimed}.`);
  terms.push({ value, expression: `(${a.expression} ${sign} ${b.expression})` });
  terms.sort((x, y) => x.value.compare(y.value));
  const left = terms.map((term) => term.value.toFraction()).join(" ");
  return { terms, written: `${sum} = ${value.toFraction()} (left: ${left})` };
}

function take(terms: Term[], number: string): Term {
  const exact = terms.findIndex(({ value }) => value.equals(number));
  const at = exact >= 0 ? exact : terms.findIndex(({ value }) => means(number, value));
  const [term] = at < 0 ? [] : terms.splice(at, 1);
  if (!term) throw new Error(`The number ${number} is not available.`);
  return term;
}

/** Whether a written number is this value, or a decimal that rounds or truncates it. */
function means(written: string, value: Fraction): boolean {
  const places = written.split(".")[1]?.length;
  if (places === undefined) return value.equals(written);
  const error = value.sub(written).abs();
  return error.mul(10n ** BigInt(places)).lt(1);
}
