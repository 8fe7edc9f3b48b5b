import { CHANGES_NUMBER, SCALES, unitWords } from "../values/units.ts";
import { attempt, equal, inexact, isExact, multiply, type Num, rational, realPart } from "./arithmetic.ts";
import { hasVariables, parseExpression } from "./expression.ts";
import { isNumber, isWord, spell, type Tokens } from "./tokens.ts";
import { POINTS } from "./variables.ts";

/** A formula's value at each point; undefined where it has none. */
export type Samples = readonly (Num | undefined)[];

/** One number, formula, or piece of text. */
export interface Scalar {
  readonly kind: "scalar";
  readonly text: string;
  /** It is all letters, which must not be shuffled as if they were multiplied. */
  readonly isWords: boolean;
  readonly samples: Samples;
  readonly isConstant: boolean;
  readonly unit?: string | undefined;
  /** How many decimal places it is written to, when it is a decimal. */
  readonly places?: number | undefined;
}

/** A decimal stands for a fraction or a root that it rounds from this many significant digits on. */
const ENOUGH_DIGITS = 6;
const ENOUGH_PLACES = 4;
/** Dates, scores and telephone numbers are not subtractions or divisions. */
const NOT_ARITHMETIC = /^\d+(?:(?:-\d+)+|(?:\/\d+){2,})$/;
const NO_UNIT =
  /^ (?:[ap]\.? ?m\b|[eijkxyz]$)|\b(?:or|and|to|not|than|over|if|is|are|least|most|minimum|maximum|max)\b/i;
const FACTORS = new Map([
  ["%", rational(0.01)],
  ["°", inexact(Math.PI / 180)],
]);

export function readScalar(written: Tokens): Scalar {
  const { tokens, unit } = withoutUnit(written);
  const isConstant = !hasVariables(tokens);
  const formula = NOT_ARITHMETIC.test(spell(written)) ? undefined : attempt(() => parseExpression(tokens));
  const valueAt = (point: number) => formula && attempt(() => formula(point));
  const value = isConstant ? valueAt(0) : undefined;
  const samples = POINTS.map((point) => (isConstant ? value : valueAt(point)));
  return { kind: "scalar", ...wording(written), samples, isConstant, unit, places: precisePlaces(spell(tokens)) };
}

/** Case and punctuation matter in a formula, and not in words. */
function wording(tokens: Tokens): Pick<Scalar, "text" | "isWords"> {
  const text = spell(tokens);
  const hasWords = tokens.some(isWord);
  const letters = hasWords ? text.replace(/(?<=\w)[-'.]/g, "") : text;
  if (/^[a-z]+$/i.test(letters)) return { text: letters.toLowerCase(), isWords: true };
  return { text: hasWords || /^\d+:/.test(text) ? text.toLowerCase().replace(/\.(?!\d)/g, "") : text, isWords: false };
}

function precisePlaces(text: string): number | undefined {
  const [, whole = "", decimals = ""] = /^-?(\d*)\.(\d+)$/.exec(text) ?? [];
  const digits = (whole + decimals).replace(/^0+/, "").length;
  return digits >= ENOUGH_DIGITS && decimals.length >= ENOUGH_PLACES ? decimals.length : undefined;
}

/** Parts a quantity from its unit. A number's base counts as a unit: 52 is accepted for 52₈, and 52₉ is not. */
function withoutUnit(tokens: Tokens): { tokens: Tokens; unit?: string } {
  const [, digits, base] = /^(?:\(?(\d+)\)?)_\{?(\d+)\}?$/.exec(spell(tokens)) ?? [];
  if (digits !== undefined) return { tokens: [digits], unit: `base ${base}` };
  const last = tokens.at(-1) ?? "";
  const start = tokens.findIndex(isWord);
  if (start < 0) {
    const isUnit =
      last === "%" || (last === "°" && !tokens.some((token) => /^\\(?:sin|cos|tan|cot|sec|csc)/.test(token)));
    return isUnit ? { tokens: tokens.slice(0, -1), unit: last } : { tokens };
  }
  const scale = tokens[start]?.slice(1) ?? "";
  if (Object.hasOwn(SCALES, scale) && isNumber(tokens[start - 1])) {
    const rest = withoutUnit(["1", ...tokens.slice(start + 1, start + 8)]);
    return { ...rest, tokens: [...tokens.slice(0, start), "*", String(SCALES[scale]), "*", ...rest.tokens] };
  }
  const words = tokens
    .slice(start)
    .map((token) => (isWord(token) ? ` ${token.slice(1)}` : token))
    .join("");
  const isTail = start > 0 && /^(?:[a-zA-Z ./]|\^\{?[23]\}?)+$/.test(words) && !NO_UNIT.test(words);
  if (!isTail || CHANGES_NUMBER.test(words.replace(/ (?:squared|cubed)$/, ""))) return { tokens };
  return { tokens: tokens.slice(0, start), unit: unitWords(words).join(" ") || undefined };
}

export function sameScalar(a: Scalar, b: Scalar): boolean {
  if (a.text === b.text) return true;
  if (a.isWords && b.isWords) return false;
  if (a.unit !== undefined && b.unit !== undefined && a.unit !== b.unit) return false;
  if (sameSamples(a.samples, b.samples) || rounds(a, b) || rounds(b, a)) return true;
  return converts(a, b) || converts(b, a);
}

export function sameSamples(a: Samples, b: Samples): boolean {
  const pairs = a.flatMap((x, point) => (x && b[point] ? [[x, b[point]] as const] : []));
  return pairs.length >= 2 && pairs.every(([x, y]) => equal(x, y));
}

/** Whether `a` is a percentage or an angle in degrees, and `b` the same as a bare ratio or in radians. */
function converts(a: Scalar, b: Scalar): boolean {
  const factor = FACTORS.get(a.unit ?? "");
  if (!factor || b.unit !== undefined) return false;
  return sameSamples(
    a.samples.map((x) => x && attempt(() => multiply(x, factor))),
    b.samples,
  );
}

/** Whether `decimal` is `other` to its last place. A value whose own decimals end has to be written in full. */
function rounds(decimal: Scalar, other: Scalar): boolean {
  const [[x], [y]] = [decimal.samples, other.samples];
  if (decimal.places === undefined || !other.isConstant || !x || !y || y.im !== 0) return false;
  if (!isExact(y)) return Math.abs(realPart(x) - realPart(y)) <= 0.5 * 10 ** -decimal.places;
  const ends = 10n ** BigInt(y.exact.d.toString(2).length) % y.exact.d === 0n;
  return (
    !ends &&
    x.exact
      .sub(y.exact)
      .abs()
      .mul(2n * 10n ** BigInt(decimal.places))
      .lte(1)
  );
}
