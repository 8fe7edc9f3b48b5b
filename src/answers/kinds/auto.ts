import { canonical, isRecord, parseStrictly } from "../../core/json.ts";
import type { AnswerType } from "../../core/task.ts";
import { jsonValues, withBareIntegers } from "../json.ts";
import { type Marked, mark, markedAnswers, wrappedAnswer } from "../markers.ts";
import { wordsOutsideFormulas } from "../math/notation.ts";
import { amountOf, isFormula, samePhrase } from "../phrase.ts";
import type { Quantity } from "../quantity.ts";
import { type Question, readQuestion } from "../question.ts";
import { withoutThinking } from "../reply.ts";
import { bare, countWords, isProse, linesOf, sentencesOf, withoutEmphasis } from "../text.ts";
import { sameJson } from "../typed/equal.ts";
import { isMeasure, isMoney, unitWords } from "../units.ts";
import { claimOf, isForeign, isRefusal } from "../wording.ts";
import { choicesIn, closingChoices, optionsOf } from "./choice.ts";
import { closingMath, markedMath } from "./math.ts";
import { closingSentence, NO_NUMBER, numberIn } from "./number.ts";
import { type Found, type Setting, shortAnswer } from "./short.ts";
import { completion, NO_ANSWER, programOutput, statedText } from "./text.ts";

const FENCE = /```(\w*)\n([\s\S]*?)```/g;
/** A small model may give its answer first, and then the label that was asked for with nothing after it. */
const EMPTY_LABEL = /\nAnswer:$/;
const CALCULATION = /\d[^=\n]{0,20}(?:[-+*/×÷x]|\\times|\\cdot|\\div) ?\\?\$?\d[^=\n]{0,30}= ?\\?\$?-?\d/;
const CONCLUSION = /^(?:so|therefore|thus|hence|in total|altogether|that (?:makes|leaves|gives))\b/i;
/** Stands for the whole reply, as it was written. */
const WHOLE = { answer: "" };

const short = shortAnswer({
  kind: "auto",
  format:
    'If the question has a short answer, end your reply with a line that starts with "Answer:" and gives only that answer.',
  missing: NO_ANSWER,
  marked,
  unmarked,
  same(a, b, question) {
    const [x, y] = question.wants === "output" ? [] : [jsonOf(a), jsonOf(b)];
    return x && y ? sameJson(x, y) : samePhrase(a, b, question);
  },
});

/** For a user who names no task: a short answer where the reply has one, and otherwise the whole reply. */
export const autoAnswer: AnswerType<string> = {
  ...short,
  read(reply, question = "") {
    const whole = withoutThinking(reply, question).trim().replace(EMPTY_LABEL, "").trimEnd();
    const { wants } = readQuestion(question);
    if (whole !== "" && wants === "writing") return { answer: whole };
    const isWrapped = wrappedAnswer(whole) !== undefined;
    const json = isWrapped || wants === "output" ? undefined : wholeJson(whole);
    if (json !== undefined) return { answer: json };
    // A marker inside code is code.
    const outside = isWrapped ? whole : whole.replace(FENCE, (block, language) => (language ? "\n```\n" : block));
    const reading = short.read(outside, question);
    if ("error" in reading) return wants === "number" ? { ...reading, error: NO_NUMBER } : reading;
    return reading === WHOLE ? { answer: whole } : reading;
  },
  write: (answer) => (isOpen(answer) ? answer : `Answer: ${answer}`),
  isOpen,
};

function jsonOf(answer: string): unknown {
  return /^[{[]/.test(answer) ? parseStrictly(answer) : undefined;
}

function isOpen(answer: string): boolean {
  if (!jsonOf(answer)) return isProse(answer);
  return (answer.match(/"(?:[^"\\]|\\.)*"/g) ?? []).some((quoted) => isProse(quoted.slice(1, -1)));
}

/** JSON that is the reply, its only code block, or what follows its last `Answer:`. */
function wholeJson(reply: string): string | undefined {
  const blocks = [...reply.matchAll(FENCE)];
  const block = blocks.length === 1 && /^(?:json)?$/i.test(blocks[0]?.[1] ?? "") ? blocks[0]?.[2] : undefined;
  const tail = reply.split(/\banswer\**:\**|:\n/i).at(-1) ?? "";
  const isMarkedLater = block !== undefined && markedAnswers(reply.slice(reply.lastIndexOf("```"))).length > 0;
  for (const text of [reply, (isMarkedLater ? tail : (block ?? tail)).trim()]) {
    const [value, ...others] = /^[{[]/.test(text) && /[}\]]\.?$/.test(text) ? jsonValues(text) : [];
    // Brackets that need mending and hold no text, as in "[1/2, 3]", are maths.
    const isData = isRecord(value) || (Array.isArray(value) && (/["']/.test(text) || jsonOf(text)));
    if (isData && others.length === 0) return withBareIntegers(canonical(value), (n) => !text.includes(`"${n}"`));
  }
  return undefined;
}

function marked(found: Marked, setting: Setting): Found {
  const { question, asked } = setting;
  const { by } = found;
  if (question.wants === "output") return programOutput(found);
  if (optionsOf(asked).size > 0) {
    const choice = choicesIn(found.text, setting);
    if (typeof choice === "object") return choice;
    if (by === "box" && markedAnswers(setting.reply).some((other) => other.by === "label")) return undefined;
  }
  const json = wholeJson(found.text);
  if (json !== undefined) return { answer: json };
  const text = statedText(found.text);
  if (text === "") return undefined;
  const value = text.replace(/^[a-z] ?= ?/i, "");
  if (!/frac|\d ?\/ ?\d/.test(text) && amountOf(value, question))
    return inAnswer(numberIn(value, setting), value, question);
  if (/^[\d.,]+$/.test(text)) return { answer: text };
  const letter = /^\(?([A-Z])\)(?: [^()]*)?$/.exec(text)?.[1];
  if (letter && optionsOf(asked).size === 0 && !/\b[a-z]\)/i.test(asked) && text.length <= 3) return { answer: letter };

  const isWorked = CALCULATION.test(text) || (asked === "" && /\$\d/.test(text));
  const isMaths = by === "box" || isFormula(text);
  if (isMaths && !(isWorked && !/[a-z]/i.test(text)))
    return markedMath({ ...found, text }, setting) ?? { answer: text };
  if (question.wants === "number" || isWorked) {
    const number = /\d/.test(text) ? markedMath({ ...found, text }, setting) : undefined;
    if (typeof number === "object")
      return inAnswer(isMaths ? numberIn(text, setting) : number, undefined, question) ?? number;
    // A few words may hold what is no single number, such as "2 hours 30 minutes".
    if (by === "label" && countWords(text) <= 5 && !isForeign(text)) return { answer: text };
    return /\d/.test(text) || by === "label" ? "unclear" : undefined;
  }
  const verdict = yesOrNo(text);
  if (verdict !== undefined) return { answer: verdict };
  const completed = completion(text, question);
  if (completed !== undefined) return { answer: completed };
  if (by === "phrase" && (question.wants === "explanation" || countWords(text) > 4)) return undefined;
  return question.wants === "explanation" && isProse(text) ? WHOLE : { answer: text };
}

/** Money and counts are bare digits. A unit of measure stays in the answer, unless the question asks for that unit. */
function inAnswer(found: Found, written: string | undefined, question: Question): Found {
  if (typeof found !== "object") return found === "none" ? undefined : found;
  const percent = /^(.+)\\%$/.exec(found.answer)?.[1];
  const { answer, unit }: Quantity = percent ? { answer: percent, unit: `% ${found.unit ?? ""}`.trim() } : found;
  if (unit === undefined || isMoney(unit)) return found;
  const isAsked = unitWords(question.ask)
    .join(" ")
    .split(/[ /]/)
    .includes(unitWords(unit)[0]?.split("/")[0] ?? "");
  const isCount = !isMeasure(unit) && (question.wants === "number" || written === undefined);
  if (
    isCount ||
    (isAsked && unitWords(unit).length === 1 && /^how many |in \p{L}+\b|percent|\bhow many/u.test(question.ask))
  )
    return { answer, unit };
  return { answer: written ?? `${answer}${/^[%°]/.test(unit) ? "" : " "}${unit}` };
}

function unmarked(setting: Setting): Found {
  const { reply, question, asked } = setting;
  const lines = linesOf(reply);
  const last = withoutEmphasis(lines.at(-1) ?? reply);
  const sentence = sentencesOf(last).at(-1) ?? "";
  if (optionsOf(asked).size > 0) {
    const choice = closingChoices(setting);
    if (typeof choice === "object") return choice;
    if (lines.length <= 3 && isForeign(reply) && /(?<![A-Za-z])[A-J](?![A-Za-z])/.test(sentence)) return "unclear";
  }
  if (reply.includes("```")) return question.wants === "number" ? "unclear" : WHOLE;
  const isAlone = lines.length <= 1 && sentence === last;
  const isWorked = question.wants === "number" || (question.wants === undefined && endsCalculation(sentence, setting));
  if (isAlone && countWords(last) <= 4 && !(isWorked && wordsOutsideFormulas(last) > 0 && !amountOf(last, question))) {
    return marked(mark(last), setting);
  }
  if (isWorked) {
    if (isRefusal(last)) return "none";
    const closing = closingSentence(reply);
    const number = numberIn(closing, setting);
    if (number === "none") return { answer: bare(closing) };
    return inAnswer(number, undefined, question) ?? closingMath(setting) ?? (question.wants ? "unclear" : WHOLE);
  }
  const answer =
    question.wants === "yes-or-no"
      ? (yesOrNo(withoutEmphasis(lines[0] ?? "")) ?? yesOrNo(sentence))
      : isAlone && question.wants === undefined && completion(last, question);
  return answer ? { answer } : WHOLE;
}

/** Tells a worked solution from prose that happens to end near a number. */
function endsCalculation(sentence: string, { reply, asked }: Setting): boolean {
  if (countWords(sentence) > 25 || !/\d/.test(sentence) || /[;{}]$/.test(sentence)) return false;
  if (CALCULATION.test(reply)) return true;
  const earlier = reply.slice(0, reply.lastIndexOf(sentence));
  return CONCLUSION.test(sentence) && (earlier === "" || /\d/.test(earlier + asked) || /\$\d/.test(sentence));
}

/** "Yes, it is." is a yes, and "Yes, but only in winter" is not. */
function yesOrNo(text: string): string | undefined {
  const verdict = /^(?:(?:so|therefore|thus),? )?(yes|no)(?=[,.!:;] | - |[.!]?$)/i.exec(text);
  const isKept =
    verdict && claimOf(text.slice(verdict[0].length - (verdict[1]?.length ?? 0)), /[,:;]| - /) !== undefined;
  return isKept && !/^\W*(?:if|provided|as long as|when)\b/i.test(text.slice(verdict[0].length))
    ? verdict[1]?.toLowerCase()
    : undefined;
}
