import { problem, quote } from "../files/problem.ts";
import type { NumberCell } from "./types.ts";

export type Mark = "." | ",";

/** A sign or currency, the digits with their marks, and a unit. */
const NUMBER = /^([-+]?(?:[$€£¥]\s?)?-?)(\d(?:[\d.,'’\s]*\d)?)([eE][-+]?\d+|\s?[%€$£°]?\s?\p{L}*)$/u;
const WRITTEN: Record<Mark, RegExp> = {
  ".": /^(\d+|[1-9]\d{0,2}(?:[,'’\s]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.(\d+))?$/,
  ",": /^(\d+|[1-9]\d{0,2}(?:[.'’\s]\d{3})+)(?:,(\d+))?$/,
};
/** LaTeX, a tuple or a list of numbers: signs of a column in which "1,2" is two answers. */
const MATHS = /\\[a-z]{2}|^(?=.*\d\s*,)(?:\(.*[)\]]|\[.*\))$|^-?[\d.]+(?:(?:,\s*|\s+)-?[\d.]+)+$/i;

/** The label as a plain number, if it is one when `mark` is the decimal mark. */
export function readNumber(label: string, mark: Mark): string | undefined {
  const [, prefix, digits = "", suffix] = NUMBER.exec(inAscii(label)) ?? [];
  const [, whole, fraction] = WRITTEN[mark].exec(digits) ?? [];
  if (whole === undefined) return undefined;
  return `${prefix}${whole.replace(/\D/g, "")}${fraction === undefined ? "" : `.${fraction}`}${suffix}`;
}

/** Typeset minus signs and full-width digits, as word processors and East Asian keyboards write them. */
function inAscii(label: string): string {
  return label.replace(/[０-９．，－％]/g, (char) => char.normalize("NFKC")).replace(/^[−–]/, "-");
}

/** What a column's labels show about its decimal mark. */
export interface Evidence {
  /** A number that only a point explains: 2.5, or 1,234,567. */
  point?: boolean;
  /** A number that only a comma explains: 1.234,5 or 2,05 or 2,5%. */
  comma?: boolean;
  /** 2,5: a decimal comma, or a list of two. */
  pair?: boolean;
  maths?: boolean;
}

export function weigh(evidence: Evidence, label: string): void {
  const withPoint = readNumber(label, ".") !== undefined;
  const withComma = readNumber(label, ",") !== undefined;
  if (withPoint && withComma) return;
  if (withPoint) evidence.point = true;
  else if (withComma && /^-?\d+,[1-9]\d*$/.test(inAscii(label))) evidence.pair = true;
  else if (withComma) evidence.comma = true;
  else if (MATHS.test(label)) evidence.maths = true;
}

/** Returns the function that makes a column's numbers plain, and refuses one that could be read two ways. */
export function numberReader(evidence: Evidence, separator: string | undefined, given: Mark | undefined) {
  const mark = given ?? settle(evidence, separator);
  return (place: string, label: string): string => {
    if (mark === "as written") return label;
    const withPoint = readNumber(label, ".") ?? label;
    const withComma = readNumber(label, ",") ?? label;
    if (mark !== undefined) return mark === "." ? withPoint : withComma;
    if (withPoint === withComma) return withPoint;
    // With no sign of a decimal comma anywhere, only a semicolon gives a reason to doubt 1.234.
    if (!label.includes(",") && separator !== ";" && !evidence.comma && !evidence.pair) return withPoint;
    throw problem(
      place,
      `the label ${quote(label)} can be read in two ways, and the rest of the column does not settle it. ` +
        `Pass --decimal , to read it as ${quote(withComma)}, or --decimal . to read it as ${quote(withPoint)}.`,
    );
  };
}

function settle({ point, comma, pair, maths }: Evidence, separator?: string): Mark | "as written" | undefined {
  if (comma) return point || (maths && pair) ? undefined : ",";
  // Spreadsheets separate cells by semicolons where the comma is the decimal mark.
  if (maths) return pair && !point && separator === ";" ? undefined : "as written";
  if (pair) return !point && separator === ";" ? "," : undefined;
  if (point) return ".";
  return separator === ";" || separator === "\t" ? undefined : ".";
}

/** A spreadsheet keeps 15 digits of a fraction, and drops the rest when it saves. */
export function asKept(value: number): number {
  return Number.isInteger(value) ? value : Number(value.toPrecision(15));
}

/** A cell's number as it is shown, without grouping, currency or an accountant's brackets. A code or a date stays whole. */
export function plainCell({ value, text, date }: NumberCell): string {
  const [, digits] = /^[^\d\p{L}]*(?:[A-Z]{3} |R\$ ?)?(?!0\d)(\d[\d,]*(?:\.\d+)?)[^\d%]*$/u.exec(text) ?? [];
  const shown = digits?.replaceAll(",", "");
  if (shown !== undefined && !date && Math.abs(Number(shown) - Math.abs(value)) <= 0.5)
    return (value < 0 ? "-" : "") + shown;
  // An accountant's zero is a dash.
  return value === 0 && !/\d/.test(text) ? "0" : text;
}
