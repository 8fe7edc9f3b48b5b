import { Fraction } from "fraction.js";
import { sameMath } from "../math/equal.ts";
import { wordsOutsideFormulas } from "../math/notation.ts";
import { memo } from "../memo.ts";
import type { Question } from "../reading/question.ts";
import { bare, plainWords } from "../text.ts";
import { isoDate } from "./dates.ts";
import { type Quantity, quantityOf, sameQuantity } from "./quantity.ts";

const TRUTH = new Map(Object.entries({ yes: true, true: true, no: false, false: false }));
const LONGEST_LIST = 200;

/** Whether two short answers of no known kind certainly say the same. The first kind that fits both decides. */
export function samePhrase(a: string, b: string, question: Question): boolean {
  if (a === b) return true;
  const by = <T>(read: (phrase: string) => T | undefined, same: (x: T, y: T) => boolean = Object.is) => {
    const x = read(a);
    const y = x === undefined ? undefined : read(b);
    return x === undefined || y === undefined ? undefined : same(x, y);
  };
  if (question.wants === "output") return literalKey(a) === literalKey(b);
  return (
    by((phrase) => TRUTH.get(bare(phrase).toLowerCase())) ??
    by((phrase) => isoDate(bare(phrase))) ??
    by(
      (phrase) => amountOf(phrase, question),
      (x, y) => sameQuantity(x, y, question),
    ) ??
    (sameText(a, b) ||
      (by(
        (phrase) => itemsOf(phrase, question),
        (x, y) => sameItems(x, y, question),
      ) ??
        (isMaths(a, b, question) && sameMath(a, b, question.order !== "any"))))
  );
}

/** The quantity that a phrase is, unless its digits may be a name: version 3.10, agent 007, the date 2/4. */
export function amountOf(phrase: string, question: Question): Quantity | undefined {
  const found = quantityOf(phrase, question);
  if (!found || found.unit !== undefined) return found;
  const digits = bare(phrase);
  // Addresses, telephone numbers, codes and lists may all look like numbers with their digits grouped.
  const isCode = /^0\d{3,}$/.test(digits) || (question.wants !== "number" && /^0\d|^\+\d+ |\.\d+\./.test(digits));
  const isList = /^\d+,\d\d?$/.test(digits)
    ? !question.isForeign
    : digits.includes(",") && question.order === "matters";
  if (isCode || isList) return undefined;
  if (question.digits === "amount") return found;
  const [top = 0, bottom = 1] = /^\d{1,4}\/\d{1,4}$/.test(digits) ? digits.split("/").map(Number) : [];
  const isUnreduced = top > 0 && Number(new Fraction(top, bottom).d) !== bottom;
  const name = question.digits === "name" ? /^(?:0\d+|\d+\.\d*0|\d+e\d+)$/ : /^(?:0\d+|\d+\.\d*[1-9]0+)$/;
  return isUnreduced || name.test(digits) ? undefined : found;
}

const wordsOf = memo((text) => plainWords(text).split(" "));

/** Equal but for punctuation, spacing, a leading article, case, or accents that one of them leaves out. */
export function sameText(a: string, b: string): boolean {
  const [left, right] = [wordsOf(a), wordsOf(b)];
  return left.length === right.length && left.every((word, i) => sameWord(word, right[i] ?? ""));
}

function sameWord(a: string, b: string): boolean {
  if (a === b) return true;
  // In a link, and in a genotype such as "Aa", the case is the meaning.
  if (/:\/\/.+\/./.test(a) || [a, b].every((word) => /^(?:(\p{L})\1)+$/iu.test(word))) return false;
  // Where two codes mix their cases, as "aB3" and "Ab3" do, the case was meant.
  if (
    [a, b].every((word) => /\p{Lu}/u.test(word) && /\p{Ll}/u.test(word) && /\d/.test(word)) &&
    a.toLowerCase() === b.toLowerCase()
  )
    return false;
  const [x, y] = [a.toLowerCase(), b.toLowerCase()];
  const unaccented = (word: string) => word.normalize("NFD").replace(/(?<=[a-z])\p{M}+/gu, "");
  return x === y || unaccented(x) === y || unaccented(y) === x;
}

function itemsOf(phrase: string, question: Question): string[] | undefined {
  if (/[([{\\]/.test(phrase) || amountOf(phrase, question)) return undefined;
  const commas =
    question.order === "matters" && !phrase.includes(", ") ? "[,;]" : /(?<!\d),\s*|,(?!\d{3}(?!\d))\s*|;\s*/.source;
  const joint = question.order === "any" ? "(?:and|or)" : "and";
  const items = bare(phrase).split(new RegExp(`(?:${commas})(?:${joint} )?| ${joint} `));
  return items.length > 1 && items.length <= LONGEST_LIST && !items.includes("") ? items : undefined;
}

function sameItems(a: readonly string[], b: readonly string[], question: Question): boolean {
  if (a.length !== b.length) return false;
  const same = (x: string, y = "") => samePhrase(x, y, question);
  if (question.order !== "any") return a.every((item, i) => same(item, b[i]));
  const count = (item: string, among: readonly string[]) => among.filter((other) => same(item, other)).length;
  return [...a, ...b].every((item) => count(item, a) === count(item, b));
}

/** Read as maths, the seat 12A would be A12, and 1-800-555 a subtraction. So a formula has to look like one. */
export function isFormula(text: string): boolean {
  const outside = text.replace(/\\text\w* ?\{[^{}]*\}|\\[a-z]+|sqrt/gi, " ");
  const isCode = /[A-Za-z]\d|\d[A-Z]|[A-Z]{2}|^\([A-Za-z]\) |^\+?[\d ()]+(?:-[\d ()]+)+$/.test(outside);
  const hasSign = /[\\^=π√∞*/+<>≤≥≠±([{²³]|\d!|\d[a-z]\b|\b[a-z\d] ?- ?[a-z\d]\b/.test(text);
  return hasSign && (!isCode || /[\\^]/.test(text)) && wordsOutsideFormulas(text) === 0;
}

function isMaths(a: string, b: string, question: Question): boolean {
  const isPlain = (text: string) => /^[-\d./]+$/.test(text);
  const fits = (text: string) =>
    isPlain(text)
      ? amountOf(text, question)
      : isFormula(text) || /^[-\d.]+(?:, [-\d.]+)+$/.test(text) || amountOf(text, question);
  return (isFormula(a) || isFormula(b)) && Boolean(fits(a) && fits(b));
}

/** A program's output, in which only the kind of quote and the spaces outside strings mean nothing. */
function literalKey(literal: string): string {
  const [, , string] = /^(['"])(.*)\1$/s.exec(literal) ?? [];
  if (string !== undefined) return `"${string}`;
  if (!/^(?:[[({].*[\])}]|-?\d+(?:\.\d+)?|true|false|none|null)$/is.test(literal)) return `"${literal}`;
  return literal.replace(/'([^']*)'|"([^"]*)"|\s+|\b(true|false)\b/gi, (_, single, double, truth) => {
    const text = single ?? double;
    return text === undefined ? (truth?.toLowerCase() ?? "") : JSON.stringify(text);
  });
}
