import { canonical, isRecord, parseStrictly } from "../../core/json.ts";
import type { AnswerType } from "../../core/task.ts";
import { wordsOutsideFormulas } from "../math/notation.ts";
import { type Marked, mark, markedAnswers, wrappedAnswer } from "../reading/markers.ts";
import { type Question, readQuestion } from "../reading/question.ts";
import { withoutThinking } from "../reading/reply.ts";
import { restatedQuantity } from "../reading/sentence.ts";
import { claimOf, isForeign, isRefusal } from "../reading/wording.ts";
import { bare, countWords, isProse, linesOf, sentencesOf, withoutEmphasis } from "../text.ts";
import { sameJson } from "../typed/equal.ts";
import { jsonValues, withBareIntegers } from "../typed/json.ts";
import { amountOf, isFormula, samePhrase } from "../values/phrase.ts";
import { quantityOf, withUnit } from "../values/quantity.ts";
import { asksForUnit, isMeasure, isMoney } from "../values/units.ts";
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
    if (whole !== "" && wants === "writing" && optionsOf(question).size === 0) return asProse(whole);
    const isWrapped = wrappedAnswer(whole) !== undefined;
    const json =
      isWrapped || wants === "output" || (optionsOf(question).size > 0 && whole.endsWith("]"))
        ? undefined
        : wholeJson(whole);
    if (json !== undefined) return { answer: json };
    // A marker inside code is code.
    const outside = isWrapped ? whole : whole.replace(FENCE, (block, language) => (language ? "\n```\n" : block));
    const reading = short.read(outside, question);
    if ("error" in reading) return wants === "number" ? { ...reading, error: NO_NUMBER } : reading;
    return reading === WHOLE ? asProse(whole) : reading;
  },
  write: (answer) => (isOpen(answer) ? answer : `Answer: ${answer}`),
  isOpen,
};

/** Prose is kept whole, but a label before it is no part of it. */
function asProse(reply: string) {
  return { answer: reply.replace(/^(?:Answer:|\*\*Answer(?::\*\*|\*\*:))\s+/, "") };
}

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

/** The first kind that a marked phrase plainly is. What is none of them stays in its own words. */
function marked(found: Marked, setting: Setting): Found {
  const { question, asked, reply } = setting;
  if (question.wants === "output") return programOutput(found);
  if (optionsOf(asked).size > 0) {
    const choice = choicesIn(found.text, setting);
    if (typeof choice === "object") return choice;
    const isWorking = found.by === "box" && markedAnswers(reply).some(({ by }) => by === "label");
    if (isWorking) return undefined;
    if (needsTranslating(setting)) return "unclear";
  }
  const said = { ...found, text: statedText(found.text) };
  if (said.text === "") return undefined;
  const plain = wholeJson(found.text) ?? /^\(?([A-Z])\)$/.exec(said.text)?.[1];
  if (plain !== undefined) return { answer: plain };
  const isNumeric = question.wants === "number" || CALCULATION.test(said.text) || (!asked && /\$\d/.test(said.text));
  const amount = asAmount(said.text, setting);
  if (!amount && /^\S{0,3} ?\d/.test(said.text) && needsTranslating(setting)) return "unclear";
  return amount ?? asFormula(said, setting) ?? (isNumeric ? asResult : asWords)(said, setting);
}

/** Whether the reply is in another language, and not yet in the form that we ask for. */
function needsTranslating({ reply, question }: Setting): boolean {
  return (question.isForeign || isForeign(reply)) && !/\banswer\b|\\boxed/i.test(reply);
}

function asAmount(text: string, setting: Setting): Found {
  const value = text.replace(/^[a-z] ?= ?/i, "");
  // A fraction keeps the model's notation.
  if (/frac|\d ?\/ ?\d/.test(text)) return undefined;
  if (amountOf(value, setting.question)) return withMeasure(numberIn(value, setting), setting.question, value);
  if (/^\+?[\d., ]+$/.test(text)) return { answer: text };
  return withMeasure(restatedQuantity(text, setting.question), setting.question);
}

function asFormula(said: Marked, setting: Setting): Found {
  return said.by === "box" || isFormula(said.text) ? (markedMath(said, setting) ?? { answer: said.text }) : undefined;
}

/** A sentence that should hold a number. A few words may rightly hold no single one, as "2 hours 30 minutes" does. */
function asResult(said: Marked, setting: Setting): Found {
  const { text, by } = said;
  const found = /\d/.test(text) ? markedMath(said, setting) : undefined;
  if (typeof found === "object") return withMeasure(found, setting.question);
  if (by === "label" && countWords(text) <= 5 && !isForeign(text)) return { answer: text };
  return /\d/.test(text) || by === "label" ? "unclear" : undefined;
}

function asWords({ text, by }: Marked, { question }: Setting): Found {
  const answer = yesOrNo(text) ?? completion(text, question);
  if (answer !== undefined) return { answer };
  const isExplanation = question.wants === "explanation";
  if (by === "phrase" && (isExplanation || (countWords(text) > 4 && question.order !== "matters"))) return undefined;
  return isExplanation && isProse(text) ? WHOLE : { answer: text };
}

/** Money and counts are bare digits. A unit of measure stays in the answer, unless the question asks for that unit. */
function withMeasure(found: Found, question: Question, written?: string): Found {
  if (typeof found !== "object") return found;
  const { answer, unit } = found.answer.endsWith("\\%") ? (quantityOf(withUnit(found)) ?? found) : found;
  if (unit === undefined || isMoney(unit)) return found;
  // Outside a sum, "10 green bottles" may be a title.
  const isCount = !isMeasure(unit) && (question.wants === "number" || written === undefined);
  if (isCount || asksForUnit(question, unit)) return { answer, unit };
  return { answer: written ?? `${answer}${/^[%°]/.test(unit) ? "" : " "}${unit}` };
}

function unmarked(setting: Setting): Found {
  const { reply, question, asked } = setting;
  const lines = linesOf(reply).map(withoutEmphasis);
  const [first = "", last = reply] = [lines[0], lines.at(-1)];
  const sentence = sentencesOf(last).at(-1) ?? "";
  if (optionsOf(asked).size > 0) {
    const choice = closingChoices(setting);
    if (typeof choice === "object") return choice;
    const mayName = lines.length <= 3 && isForeign(reply) && /(?<![A-Za-z])[A-J](?![A-Za-z])/.test(sentence);
    if (mayName) return "unclear";
  }
  if (reply.includes("```")) return question.wants === "number" ? "unclear" : WHOLE;
  const isAlone = lines.length <= 1 && sentence === last;
  const isWorked = question.wants === "number" || (question.wants === undefined && endsCalculation(sentence, setting));
  const isSentence = countWords(last) > 4 || (isWorked && wordsOutsideFormulas(last) > 0 && !amountOf(last, question));
  if (isAlone && !isSentence) return marked(mark(last), setting);
  if (isWorked) return isRefusal(last) ? "none" : closingResult(setting);
  const verdict = question.wants === "yes-or-no" ? (yesOrNo(first) ?? yesOrNo(sentence)) : undefined;
  const answer = verdict ?? (isAlone && question.wants === undefined ? completion(last, question) : undefined);
  return answer ? { answer } : WHOLE;
}

function closingResult(setting: Setting): Found {
  const { reply, question } = setting;
  const sentence = closingSentence(reply);
  const number = numberIn(sentence, setting);
  // A bound or a range stays in its own words.
  if (number === "none") return { answer: bare(sentence) };
  return withMeasure(number, question) ?? closingMath(setting) ?? (question.wants ? "unclear" : WHOLE);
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
  const [, verdict, rest = ""] = /^(?:(?:so|therefore|thus),? )?(yes|no)((?:[,.!:;] | - ).*|[.!]?)$/is.exec(text) ?? [];
  const isConditional =
    /^\. \d|^\W*(?:if|provided|as long as|when|only|except|until|sometimes|usually|on|at|for|with)\b/i.test(rest);
  return verdict && !isConditional && claimOf(verdict + rest, /[,:;]| - /) ? verdict.toLowerCase() : undefined;
}
