import { Fraction } from "fraction.js";
import type { Stated } from "../../core/task.ts";
import { exactDecimal } from "../math/arithmetic.ts";
import { sameMath } from "../math/equal.ts";
import { memo } from "../memo.ts";
import { type Question, readQuestion } from "../reading/question.ts";
import { bare, withoutEmphasis } from "../text.ts";
import { CURRENCY, isMeasure, isMoney, isUnit, SCALES, unitsAgree, unitWords } from "./units.ts";

/** A number in ASCII digits, and its unit as it was written. */
export type Quantity = Stated<string>;

/** A number that stands in a text. */
export interface Numeral {
  readonly value: string;
  readonly currency: string;
  readonly before: string;
  readonly after: string;
}

const GROUPED = String.raw`[1-9]\d{0,2}(?:(?:,\d{2})*(?:,\d{3})+|(?: \d{3})+|(?:'\d{3})+)(?!\d)`;
const EUROPEAN = String.raw`\d{1,3}(?:\.\d{3})+,\d+|[1-9]\d{0,2}(?:\.\d{3}){2,}|0,\d+|\d+,\d{1,2}(?![,\d])`;
const DECIMAL = String.raw`(?:(?:${GROUPED}|\d+)(?:\.\d+)?|\.\d+)(?:e[-+]?\d{1,3}(?!\d))?`;
const NUMERAL = new RegExp(
  String.raw`(?<![\dA-Za-z_^]|\d[.,:/]|[_^]\{|\^\{?-)(?<minus>(?<![)\]}])-|[Nn]egative |(?<=^|is )[Mm]inus )?` +
    `(?:(?<currency>${CURRENCY}) ?)?(?<innerMinus>-)?` +
    String.raw`(?:(?:(?<whole>\d+) (?:and )?)?(?<top>\d+) ?/ ?(?<bottom>\d+)|(?<european>${EUROPEAN})|(?<decimal>${DECIMAL}))` +
    String.raw`(?![.:/]?\d)(?<half> and a half)?`,
  "gu",
);
const SCALE = new RegExp(String.raw`^ (${Object.keys(SCALES).join("|")})\b`, "i");
/** These are scales only after a currency: 5 m is a length, and 5K may be a race. */
const SHORT_SCALES: Readonly<Record<string, number>> = { k: 1e3, m: 1e6, mn: 1e6, b: 1e9, bn: 1e9 };
const APPROXIMATELY = /^(?:about|around|approx(?:imately|\.)?|roughly|exactly|[≈~=+])? ?$/i;
const ROUNDED =
  /,? \(?(?:rounded )?to (?:the nearest [\p{L} ]+|\w+ (?:decimal places?|significant \p{L}+|d\.?p\.?))\)?$/u;
const ONES =
  `zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen
  eighteen nineteen`.split(/\s+/);
const TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split(" ");
export const SPELLED = new RegExp(
  String.raw`\b(?:(${TENS.join("|")})(?:[- ](${ONES.slice(1, 10).join("|")}))?|(${ONES.join("|")}))\b`,
  "gi",
);
export const LONGEST_PHRASE = 2_000;

/** The quantity that a whole phrase is: `$1,200.50`, `18 dollars`, `3/4`, `twelve`. Anything more makes it none. */
export function quantityOf(phrase: string, question: Question = readQuestion()): Quantity | undefined {
  if (/^(?:0|-?[1-9]\d{0,100})$/.test(phrase)) return { answer: phrase };
  if (phrase.length > LONGEST_PHRASE) return undefined;
  // Votes compare the same few answers again after every wave.
  const known = quantities.get(question) ?? memo((text) => [readQuantity(text, question)] as const);
  quantities.set(question, known);
  return known(phrase)[0];
}

const quantities = new WeakMap<Question, (phrase: string) => readonly [Quantity | undefined]>();

function readQuantity(phrase: string, question: Question): Quantity | undefined {
  const text = bare(withoutLatex(phrase));
  const [numeral] = numeralsIn(/\d/.test(text) ? text : inDigits(text), question);
  if (!numeral || !APPROXIMATELY.test(numeral.before)) return undefined;
  // "12A" is a seat, "1990s" a decade and "2xy" a product.
  const [joined] = /^[A-Za-z]+/.exec(numeral.after) ?? [];
  const isLetter = /^[A-Zs]$/.test(numeral.after) && !(question.wants === "number" && /[VWJNL]/.test(numeral.after));
  if (joined && (isLetter || !(isMeasure(joined) || isMoney(joined) || /^(?:st|nd|rd|th)$/.test(joined))))
    return undefined;
  const tail = numeral.after
    .replace(ROUNDED, "")
    .replace(/^-(\p{L}+)/u, (joined, word) => (isMeasure(word) ? word : joined))
    .trim()
    .replace(/^\((.+)\)$/, (aside, inner) => (isMeasure(inner) || isMoney(inner) ? inner : aside));
  return tail === "" || isUnit(tail, question) ? quantity(numeral, tail) : undefined;
}

export function quantity({ value, currency }: Numeral, tail: string): Quantity {
  const unit = `${currency} ${tail}`.trim();
  return unit === "" ? { answer: value } : { answer: value, unit };
}

/** The number that a whole phrase is, whatever its unit. */
export function plainNumber(phrase: string): string | undefined {
  return quantityOf(phrase)?.answer;
}

/** An answer and its unit as one text, which is what a kind's `same` compares. */
export function withUnit<A>({ answer, unit }: Stated<A>): A | string {
  return unit === undefined ? answer : `${answer}\\text{ ${unit}}`;
}

export function sameQuantity(a: Quantity, b: Quantity, question: Question): boolean {
  if (!unitsAgree(a.unit, b.unit, question)) return false;
  const isShare = (x: Quantity, y: Quantity) =>
    x.unit !== undefined &&
    y.unit === undefined &&
    unitWords(x.unit)[0] === "%" &&
    sameMath(`${x.answer}/100`, y.answer);
  return sameMath(a.answer, b.answer) || isShare(a, b) || isShare(b, a);
}

/** Numbers and units as plain text would write them. */
export function withoutLatex(phrase: string): string {
  return withoutEmphasis(phrase)
    .replace(/,\\! ?| ?\{, ?\} ?/g, ",")
    .replace(/\^ ?\{?\\circ\}?/g, "°")
    .replace(/\\text\{ ([^{}]*)\}$/, (_, unit: string) => ` ${unit.replace("$", "\\$")}`)
    .replace(/(?<!\\)\$\$?([^$]*[^$\\ ])\$\$?(?!\d)/g, "$1")
    .replace(/\\(?:text\w*|mathrm|mathbf|mbox) ?\{([^{}]*)\}/g, " $1")
    .replace(/(?<=\d) ?(?=\\[dt]?frac)/g, " ")
    .replace(/\\[dt]?frac ?(?:\{(-?\d+)\}|(\d)) ?(?:\{(\d+)\}|(\d))/g, "$1$2/$3$4")
    .replace(/(?<=\d) ?(?:\\times|\\cdot|[×x*]) ?10\^\{?(-?\d+)\}?/g, "e$1")
    .replace(/[¼-¾⅐-⅞]/g, (sign) => ` ${sign.normalize("NFKC").replace("⁄", "/")}`)
    .replace(/\\[()[\]!]|\\(?=[$%])/g, "")
    .replaceAll("\\approx", "≈")
    .replace(/(?:\s|\\[,; ])+/g, " ")
    .replace("° ", (sign, at: number, text: string) => (/^[CF]\b/.test(text.slice(at + 2)) ? "°" : sign))
    .trim();
}

export function numeralsIn(text: string, { ask }: Question = readQuestion()): Numeral[] {
  return [...text.matchAll(NUMERAL)].flatMap((match) => {
    const { minus, innerMinus, currency = "", whole, top, bottom, european, decimal, half } = match.groups ?? {};
    if (bottom !== undefined && BigInt(bottom) === 0n) return [];
    const size =
      top !== undefined && bottom !== undefined
        ? new Fraction(BigInt(top), BigInt(bottom)).add(BigInt(whole ?? 0))
        : exactDecimal(european?.replaceAll(".", "").replace(",", ".") ?? decimal?.replace(/[, ']/g, "") ?? "");
    const rest = text.slice(match.index + match[0].length);
    const [written = "", scale = ""] = SCALE.exec(rest) ?? (currency ? /^ ?([km]|[mb]n|b)\b/i.exec(rest) : null) ?? [];
    // To "how many dozen", 7 dozen is 7.
    const isAsked = scale.length > 2 && new RegExp(`(?:many|in) ${scale}`, "i").test(ask);
    const factor = isAsked ? 1 : (SCALES[scale.toLowerCase()] ?? SHORT_SCALES[scale.toLowerCase()] ?? 1);
    const value = size.add(half ? 0.5 : 0).mul(minus || innerMinus ? -factor : factor);
    return [
      { value: digitsOf(value), currency, before: text.slice(0, match.index), after: rest.slice(written.length) },
    ];
  });
}

/** A decimal where one ends, and otherwise a fraction in lowest terms. */
function digitsOf({ s, n, d }: Fraction): string {
  const sign = s < 0n && n !== 0n ? "-" : "";
  if (d === 1n) return `${sign}${n}`;
  const places = d.toString(2).length;
  const scaled = n * 10n ** BigInt(places);
  if (scaled % d !== 0n) return `${sign}${n}/${d}`;
  const digits = String(scaled / d).padStart(places + 1, "0");
  return `${sign}${digits.slice(0, -places)}.${digits.slice(-places).replace(/0+$/, "")}`;
}

/** The text with zero to ninety-nine in digits. */
export function inDigits(text: string): string {
  return text.replace(SPELLED, (_, tens?: string, unit?: string, small?: string) => {
    const ones = Math.max(0, ONES.indexOf((unit ?? small ?? "").toLowerCase()));
    return String(tens ? 20 + 10 * TENS.indexOf(tens.toLowerCase()) + ones : ones);
  });
}
