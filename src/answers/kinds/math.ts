import type { AnswerType } from "../../core/task.ts";
import { hasMarker, lastMarked, type Marked, searchable } from "../markers.ts";
import { sameMath } from "../math/equal.ts";
import { closingNumber, plainNumber, statedNumber } from "../numbers.ts";
import { bare, countWords, linesOf, sentencesOf, withoutEmphasis } from "../text.ts";
import { isRefusal } from "./text.ts";

/** Bounded, or each bracket that is never closed would be searched from to the end. */
const SPAN = /\$\$([^$]+)\$\$|(?<!\\)\$((?:\\\$|[^$])+)\$(?!\d)|\\\((.{1,1000}?)\\\)|\\\[(.{1,1000}?)\\\]/gs;
const SPAN_JOINT = /^ ?,? ?(?:and|or)? ?$/;
const LONGEST = 10_000;

export const mathAnswer: AnswerType<string> = {
  kind: "math",
  format: 'End your reply with a line that starts with "Answer:" and gives only the final result, inside \\boxed{}.',
  read(reply, question) {
    const text = searchable(reply);
    const answer = markedMath(text, question) ?? (hasMarker(text) ? undefined : closingMath(text));
    if (answer !== undefined) return { answer };
    return {
      error: 'The reply gives no final result. End with a line that has "Answer:" and the result in \\boxed{}.',
    };
  },
  write: (answer) => `Answer: \\boxed{${answer}}`,
  same: sameMath,
};

function markedMath(text: string, question?: string): string | undefined {
  // Words after a box restate it. Only another box, or a marker with nothing but maths, takes it back.
  const boxed = /\\(?:boxed|fbox)/.test(text);
  const restates = (marked: Marked) => boxed && marked.by !== "box" && proseWords(marked.text) > 0;
  return lastMarked(text, (marked) => (restates(marked) ? undefined : statedMath(marked, question)));
}

/** The expression, number or word that a marked phrase gives. */
export function statedMath({ text, by }: Marked, question?: string): string | undefined {
  if (by === "box" || proseWords(text) === 0) return tidy(text);
  if (isRefusal(text)) return undefined;
  const number = plainNumber(text);
  if (number !== undefined) return /%|percent/.test(text) ? `${number}\\%` : number;
  const word = by === "label" && countWords(text) <= 3 && !/\d/.test(text) ? text : undefined;
  return lastSpan(text) ?? statedNumber(text, question) ?? word;
}

/** What the last line of an unmarked reply arrives at. */
export function closingMath(text: string): string | undefined {
  const line = bare(withoutEmphasis((linesOf(text).at(-1) ?? "").slice(-LONGEST)));
  if (!/\d|\\[a-z]|\$.+\$/.test(line)) return undefined;
  if (proseWords(line) === 0 && line.search(SPAN) < 0) return tidy(resultOf(line));
  return lastSpan(sentencesOf(line).at(-1) ?? "") ?? closingNumber(line);
}

/** Words outside any formula. */
export function proseWords(text: string): number {
  const outside = text.replace(SPAN, " ").replace(/\\(?:text\w*|mbox|mathrm|begin|end) ?\{[^{}]*\}/g, " ");
  const words = outside.match(/(?<![\\\p{L}])(?:\p{L}{3,}|is|so|of|be|it|we)(?!\p{L})|\p{sc=Han}/giu) ?? [];
  const isMath = (word: string) => /^(?:and|sqrt|(?:arc)?(?:sin|cos|tan)|cot|sec|csc|log|exp|inf|abc|xyz)$/.test(word);
  return words.filter((word) => !isMath(word)).length;
}

/** The last formula of a sentence, with those listed just before it, unless a bare number comes later. */
function lastSpan(sentence: string): string | undefined {
  const parts: string[] = [];
  let end = 0;
  for (const match of sentence.matchAll(SPAN)) {
    if (!SPAN_JOINT.test(sentence.slice(end, match.index))) parts.length = 0;
    parts.push(resultOf(match.slice(1).join("")));
    end = match.index + match[0].length;
  }
  if (parts.length === 0 || /\d/.test(sentence.slice(end))) return undefined;
  return tidy(parts.join(", "));
}

/** The end of a calculation such as `4 + 5 = 9`. An equation in unknowns is itself the result. */
function resultOf(formula: string): string {
  const sides = formula.split(/(?<![<>!])=/);
  const hasUnknown = /[a-z]/i.test(formula.replace(/\\text\{[^{}]*\}|\\[a-z]+|(?<=\d) x (?=\d)/gi, ""));
  return hasUnknown && (sides.length < 3 || /,|and|or/.test(formula)) ? formula : (sides.at(-1) ?? "");
}

/** A plain number becomes digits. Anything else keeps the model's own notation, without its delimiters. */
function tidy(formula: string): string | undefined {
  const text = bare(formula.replace(/(?<!\\)(?:\$|\\[()[\]])/g, "").replace(/\s+/g, " "));
  // "1,2" is a list here, "2 m" a product, and "50\%" may also be a half.
  const keepsForm = /frac|\/|%|\d,\d{1,2}(?!\d)|\d ?[a-z]$|^\D+$/.test(text);
  const number = keepsForm ? undefined : plainNumber(text);
  return number ?? (/[\p{L}\p{N}∞∅]/u.test(text) ? text : undefined);
}
