import { canonical, isRecord } from "../../core/json.ts";
import type { AnswerType, Reading } from "../../core/task.ts";
import { jsonValues, parseStrictly } from "../json.ts";
import { hasMarker, lastMarked, type Marked, searchable } from "../markers.ts";
import { sameMath } from "../math/equal.ts";
import { closingNumber, plainNumber, statedNumber } from "../numbers.ts";
import { bare, countWords, isProse, linesOf, sentencesOf, withoutEmphasis, withoutThinking } from "../text.ts";
import { optionsOf, readChoice } from "./choice.ts";
import { closingMath, proseWords, statedMath } from "./math.ts";
import { NO_NUMBER } from "./number.ts";
import { type Wanted, wantedBy } from "./question.ts";
import { completion, isRefusal, NO_ANSWER, sameText, statedText } from "./text.ts";

const FENCE = /```(\w*)\n([\s\S]*?)```/g;
/** A small model may give its answer first, and then the label that was asked for with nothing after it. */
const EMPTY_LABEL = /\nAnswer:$/;
const MATHS = /[\d\\^=π√∞]|^[a-z] ?[-+*/] ?[a-z]$/;
const CALCULATION = /\d[^=\n]{0,20}(?:[-+*/×÷x]|\\times|\\cdot|\\div) ?\\?\$?\d[^=\n]{0,30}= ?\\?\$?-?\d/;
const CONCLUSION = /^(?:so|therefore|thus|hence|in total|altogether|that (?:makes|leaves|gives))\b/i;

/** For a user who names no task: a short answer where the reply has one, and otherwise the whole reply. */
export const autoAnswer: AnswerType<string> = {
  kind: "auto",
  format:
    'If the question has a short answer, end your reply with a line that starts with "Answer:" and gives only that answer.',
  read,
  write: (answer) => (isOpen(answer) ? answer : `Answer: ${answer}`),
  same(a, b) {
    if (a === b) return true;
    if (isJson(a) && isJson(b)) return a.toLowerCase() === b.toLowerCase();
    if (MATHS.test(a) && MATHS.test(b) && sameMath(a, b)) return true;
    return !(a.includes("\\") || b.includes("\\")) && sameText(a, b);
  },
  isOpen,
};

function isJson(answer: string): boolean {
  return /^[{[]/.test(answer) && parseStrictly(answer) !== undefined;
}

function isOpen(answer: string): boolean {
  if (!isJson(answer)) return isProse(answer);
  return (answer.match(/"(?:[^"\\]|\\.)*"/g) ?? []).some((quoted) => isProse(quoted.slice(1, -1)));
}

function read(reply: string, question?: string): Reading<string> {
  const whole = withoutThinking(reply).trim().replace(EMPTY_LABEL, "").trimEnd();
  if (whole === "") return { error: NO_ANSWER };
  const wanted = wantedBy(question);
  if (wanted === "writing") return { answer: whole };
  const json = wholeJson(whole);
  if (json !== undefined) return { answer: json };

  // A marker inside code is code.
  const text = searchable(whole.replace(FENCE, (block, language) => (language ? "\n" : block)));
  const options = optionsOf(question);
  const answer =
    (options.size > 0 ? readChoice(text, options) : undefined) ??
    lastMarked(text, (marked) => stated(marked, wanted, question)) ??
    (hasMarker(text) || whole.includes("```") ? undefined : unmarked(text, wanted, question));
  if (answer !== undefined) return { answer };
  if (wanted === "number") return { error: NO_NUMBER };
  const declines = isRefusal(text) || isRefusal(text.replace(/^[\s\S]*\banswer: /i, ""));
  return declines ? { error: NO_ANSWER } : { answer: whole };
}

/** JSON that is the reply, its only code block, or what follows its last `Answer:`. */
function wholeJson(reply: string): string | undefined {
  const blocks = [...reply.matchAll(FENCE)];
  const block = blocks.length === 1 && /^(?:json)?$/i.test(blocks[0]?.[1] ?? "") ? blocks[0]?.[2] : undefined;
  const tail = reply.split(/\banswer\**:\**|:\n/i).at(-1) ?? "";
  const closing = block !== undefined && hasMarker(reply.slice(reply.lastIndexOf("```"))) ? tail : (block ?? tail);
  for (const text of [reply, closing.trim()]) {
    const [value, ...others] = /^[{[]/.test(text) && /[}\]]\.?$/.test(text) ? jsonValues(text) : [];
    // Brackets that need mending and hold no text, as in "[1/2, 3]", are maths.
    const isData = isRecord(value) || (Array.isArray(value) && (/["']/.test(text) || isJson(text)));
    if (isData && others.length === 0) return canonical(value);
  }
  return undefined;
}

function stated(marked: Marked, wanted: Wanted, question?: string): string | undefined {
  const text = statedText(marked);
  if (text === undefined) return undefined;
  // A long run of digits with a leading zero is a code, not a quantity.
  if (/^0\d{4,}$/.test(text)) return text;
  // "2,5" may be a list as well as a decimal.
  const isList = /^-?\d+,\d{1,2}$/.test(text);
  const number = isList || /frac|\d ?\/ ?\d/.test(text) ? undefined : plainNumber(text.replace(/^[a-z] ?= ?/i, ""));
  if (number !== undefined) return number;
  const letter = /^\(([A-Z])\)(?: |$)|^([A-Z])\)(?: |$)/.exec(text);
  if (letter) return letter[1] ?? letter[2];
  if (MATHS.test(text) && (marked.by === "box" || proseWords(text) === 0)) {
    return (CALCULATION.test(text) && !/[a-z]/i.test(text) ? statedNumber(text) : undefined) ?? statedMath(marked);
  }
  if (wanted === "number") return MATHS.test(text) ? statedMath(marked, question)?.replace(/\\%$/, "") : undefined;
  const verdict = yesOrNo(text);
  if (verdict !== undefined) return verdict;
  if (marked.by === "phrase" && (wanted === "explanation" || countWords(text) > 4)) return undefined;
  if (CALCULATION.test(text) || (!question && /\$\d/.test(text))) return statedNumber(text, question);
  return completion(text, question) ?? (isProse(text) ? undefined : text);
}

function unmarked(text: string, wanted: Wanted, question?: string): string | undefined {
  const lines = linesOf(text);
  const last = withoutEmphasis(lines.at(-1) ?? "");
  const sentence = sentencesOf(last).at(-1) ?? "";
  const isAlone = lines.length === 1 && sentence === last;
  const isWorked = wanted === "number" || (wanted === undefined && endsCalculation(text, sentence, question));
  if (isAlone && countWords(last) <= 4 && !(isWorked && proseWords(last) > 0)) {
    return stated({ text: bare(last), by: "label", at: 0 }, wanted, question);
  }
  if (isWorked) return isRefusal(last) ? undefined : (closingNumber(text) ?? closingMath(text));
  if (wanted === "yes-or-no") return yesOrNo(withoutEmphasis(lines[0] ?? "")) ?? yesOrNo(sentence);
  return isAlone && wanted === undefined ? completion(last, question) : undefined;
}

/** Tells a worked solution from prose that happens to end near a number. */
function endsCalculation(text: string, sentence: string, question = ""): boolean {
  if (countWords(sentence) > 25 || !/\d/.test(sentence) || /[;{}]$/.test(sentence)) return false;
  if (CALCULATION.test(text)) return true;
  const earlier = text.slice(0, text.lastIndexOf(sentence));
  return CONCLUSION.test(sentence) && (earlier === "" || /\d/.test(earlier + question) || /\$\d/.test(sentence));
}

function yesOrNo(text: string): string | undefined {
  return /^(?:(?:so|therefore|thus),? )?(yes|no)(?:[,.!:;] | - |[.!]?$)/i.exec(text)?.[1]?.toLowerCase();
}
