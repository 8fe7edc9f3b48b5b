import { isRecord, parseStrictly } from "../../core/json.ts";
import { sameMath } from "../math/equal.ts";
import { bare, countWords, linesOf, withoutEmphasis } from "../text.ts";
import { jsonValues } from "../typed/json.ts";
import { isMeasure, isMoney, SCALES } from "../values/units.ts";
import { anyOf } from "./wording.ts";

/** A place where a reply says what its answer is. */
export interface Marked {
  /** All that it says there, without the emphasis and quotes around it. */
  readonly text: string;
  /** `\boxed{}`, a label such as `Answer:`, or a passing "the answer is". */
  readonly by: "box" | "label" | "phrase";
  readonly at: number;
  /** The same as it was written. */
  readonly raw?: string;
}

const ANSWER =
  anyOf(`answer, respuesta(?: final)?, réponse(?: finale)?, antwort, resposta(?: final)?, risposta, antwoord,
  jawaban, jibu, cevap, odpowiedź, svar, đáp án, ответ, उत्तर, উত্তর, คำตอบ, సమాధానం, الإجابة, الجواب, 정답, 답변`);
const LABEL = String.raw`(?:${ANSWER}|答案|答え)[*_} ]{0,4}:|答案[是为]:?|^[#*_ ]{0,8}(?:final )?answer[*_ ]{0,4}$|^#### ?(?=[-$\\]{0,2}\d\S*(?: [a-z]+)? *$)|<answer>|^(?:final )?answer (?:=|- )`;
const PHRASE = String.raw`\b(?:the|my|our|final|correct) answer (?:is|would be|should be|must be)\b(?! ${anyOf(`not, (?:in)?correct, right, wrong,
  based, derived, obtained, found, given, rounded, in, to, that, consistent, reasonable, indeed correct`)})[*_]{0,2}:?`;
const MARKER = new RegExp(`(${LABEL})|${PHRASE}`, "gimu");
/** The last line of a solution in the form "Q: … A: …". After other lettered lines, it is an option. */
const SHORT_LABEL = /(?:^|\n)A: ([^\n]+)$/;
const SUPPOSING =
  /\b(?:if|whether|unless|sure|hope|suppose|wrong|incorrect)\b[^.!?,\n]*$|\bif\b[^.!?\n]*$|n't think $/i;
const CHECKING = /\b(?:check|checking|verify|verifying|wrong|incorrect)(?: (?:the|our|my|your|this))? $/i;
const CORRECTS = /\b(?:no,|wait|actually|oops|correct|final|mistake|missed|so,? the|therefore|thus)/i;
const EXPLAINED = /^[\s#*]*(?:explanation|reason(?:ing)?|solution|working|steps)\b/i;
const BOX = /\\(?:boxed|fbox) ?(?:\{|(-?[\w.]+))/g;
const FIRST_MARKER = new RegExp(`${MARKER.source}|${BOX.source}|^A: `, "imu");
const BEFORE_BOX =
  /(?:\b(?:at (?:least|most)|(?:more|less|fewer|greater) than|not) |(?<![\w)}] ?|^ *)-|(?<=Answer: ) ?(?:-|[<>≤≥] ?))(?=(?:\$|\\\()?$)/i;
const AFTER_BOX = /^(?:\$|\\\))?(?: |\\text\{ ?|\\ )*(or [^\s\\$]+|°?[\p{L}%]+(?:\/\p{L}+|\^\d|[²³])?)/u;
const BETWEEN_BOXES = /^(?:[\s$,;]|\\[()[\], ]|\\q?quad|\\text\{|\}|\b(?:and|or)\b|\b[a-z](?:_\{?\w\}?)? ?=)*$/i;
const DISPLAY = /^(?:\$\$[\s\S]*?\$\$|\\\[[\s\S]*?\\\]|\\begin\{(\w+\*?)\}[\s\S]*?\\end\{\1\})/;
const LIST = /^(?:(?:[-*•]|\(?(?:\d\d?|[A-Za-z])[.)]) [^\n]+(?:\n *|$)){2,}/;
const NEXT_QUESTION =
  /(?:\n[#*\s]{0,8}|(?<=\.) )(?:Question|Q|Problem|User|Human|Instruction)(?: ?\d+)?\**:\**\s*|\nuser\n|\n\n(?=[^\n]{0,300}\d[^\n]{0,300}\?\s+Answer:)/g;
/** Fields that a model adds to explain itself. */
export const BESIDE_ANSWER =
  /^(?:reason(?:ing)?|explanation|rationale|thoughts?|thinking|steps|working|confidence|answer.text)$/i;
const LONGEST = 10_000;
const MOST_MARKERS = 50;

/** Every place where a reply marks an answer, the last one first. */
export function markedAnswers(text: string): Marked[] {
  const labels = labelled(text).filter(({ by, at }, i, all) => {
    // After "Answer:", a passing "the answer is" counts only as a correction.
    const earlier = by === "phrase" ? all.slice(0, i).findLast((one) => one.by === "label") : undefined;
    const between = earlier ? text.slice(earlier.at, at + 20) : "";
    return !between.includes("\n") || CORRECTS.test(between.slice(between.indexOf("\n")));
  });
  const [short, said] = (labels.length === 0 && !/^B: /m.test(text) && SHORT_LABEL.exec(text)) || [];
  if (short && said) labels.push(mark(said, "label", text.length - short.length));
  // "Answer: \boxed{3}" is one answer, and the box says exactly where it ends.
  const unboxed = labels.filter((marked) => marked.text !== "" && marked.text.search(BOX) < 0);
  return [...boxed(text), ...unboxed].sort((a, b) => b.at - a.at);
}

export function mark(raw: string, by: Marked["by"] = "label", at = 0): Marked {
  return {
    text: bare(withoutEmphasis(raw).replace(/^• |^<([^<>]+)>\.?$|(?<=\S) \p{Emoji_Presentation}$/u, "$1")),
    by,
    at,
    raw: raw.trim(),
  };
}

/** A model that does not stop goes on to ask itself another question, and answers that too. */
export function withoutRunOn(text: string, question: string): string {
  const headings = [...text.matchAll(NEXT_QUESTION)];
  const answered = headings.length > 0 ? text.search(FIRST_MARKER) : -1;
  const ours = question === "" ? -1 : text.lastIndexOf(question.slice(0, 40));
  const isNew = ({ 0: heading, index }: RegExpExecArray) =>
    index > answered && index > ours && !(/\d/.test(heading) && question.includes(heading.trim()));
  // A reply may also work through questions of its own from the start.
  return answered < 0 || /^\W*(?:Question|Q) ?1\b|\?\s*$/m.test(text.slice(0, answered))
    ? text
    : text.slice(0, headings.find(isNew)?.index);
}

/** The answer of a reply that ends in `{"reasoning": …, "answer": …}`, whose quotes a model often leaves unescaped. */
export function wrappedAnswer(reply: string, mayHaveAnyName = false): string | undefined {
  const after = reply.slice(reply.lastIndexOf("}"));
  if (
    !/["']\s*:/.test(reply) ||
    /= [*$]*[\d,.]+[^\n=]{0,30}\s*$/.test(after.slice(-200)) ||
    markedAnswers(after).length > 0
  )
    return undefined;
  const [, written] =
    /"answer":\s*"([^\n]{0,10000})"\.?\s*\}[^{}]*$/.exec(reply.slice(reply.lastIndexOf('"answer"'))) ?? [];
  const isLast = written !== undefined && !/", ?"\w+": /.test(written) && /"reasoning"\s*:/.test(reply);
  if (isLast) return String(parseStrictly(`"${written}"`) ?? written);
  const object = jsonValues(reply).find(isRecord) ?? {};
  const [answer, ...others] = Object.keys(object).filter((key) => !BESIDE_ANSWER.test(key));
  if (
    !answer ||
    !(mayHaveAnyName || /^(?:final.?)?answer$/i.test(answer)) ||
    others.length > 0 ||
    object[answer] === null
  )
    return undefined;
  return typeof object[answer] === "string" ? object[answer] : JSON.stringify(object[answer]);
}

function labelled(text: string): Marked[] {
  return [...text.matchAll(MARKER)].slice(-MOST_MARKERS).flatMap((match): Marked[] => {
    const by = match[1] === undefined ? "phrase" : "label";
    const before = text.slice(0, match.index);
    if ((by === "phrase" ? SUPPOSING : CHECKING).test(before.slice(-80))) return [];
    const start = match.index + match[0].length;
    const rest = text
      .slice(start, start + LONGEST)
      .replace(/^[*_}]{0,3}(?=\s|$)(?: *\n+> (?=\p{L}))?\s*(?:```\w*\n)?/u, "");
    const said = (DISPLAY.exec(rest) ?? LIST.exec(rest))?.[0] ?? rest.split(/\n|<\/answer>/i, 1)[0] ?? "";
    const following = linesOf(rest.slice(said.length));
    if (said.endsWith(":")) return following.length === 1 ? [mark(following[0] ?? "", by, match.index)] : [];
    // "Answer: First, count the eggs." opens the working and does not close it.
    const opens = linesOf(before).length === 0 && countWords(said) > 4 && !/^[*$]*-?\d\S* [a-z]/.test(said);
    const isWorking = opens && following.length > 1 && !EXPLAINED.test(rest.slice(said.length));
    return isWorking ? [] : [mark(said, by, match.index)];
  });
}

/** Boxes that stand side by side, as in `\boxed{1} and \boxed{2}`, are one list. */
function boxed(text: string): Marked[] {
  const groups: { parts: string[]; at: number; end: number }[] = [];
  let end = 0;
  for (const match of [...text.matchAll(BOX)].slice(-MOST_MARKERS)) {
    const start = match.index + match[0].length;
    const close = match[1] === undefined ? closingBrace(text, start) : start;
    const content = (match[1] ?? text.slice(start, close)).trim();
    if (close < 0 || match.index < end || !/[^\s.]/.test(content)) continue;
    const between = text.slice(end, match.index);
    const joined = between.length < 60 && BETWEEN_BOXES.test(between) && /,|and|or|^[^\n]*$/.test(between);
    const last = groups.at(-1);
    if (!last || !joined) groups.push({ parts: [content], at: match.index, end: close + 1 });
    else if (!last.parts.some((part) => sameMath(part, content))) last.parts.push(content);
    end = close + 1;
  }
  return groups.map(({ parts: [only = "", ...others], at, end }): Marked => {
    if (others.length > 0 || !/^(?:[-\d.,]+|[A-Z])$/.test(only))
      return { text: [only, ...others].join(", "), by: "box", at };
    return withSurroundings(only, text.slice(Math.max(0, at - 30), at), text.slice(end, end + 40), at);
  });
}

/** In "at least \boxed{36}" or "\boxed{5} million", the box alone would say something else. */
function withSurroundings(content: string, before: string, after: string, at: number): Marked {
  const lead = BEFORE_BOX.exec(before.slice(before.lastIndexOf("\n") + 1))?.[0] ?? "";
  const [, next = ""] = AFTER_BOX.exec(after) ?? [];
  const isUnit =
    /\d/.test(content) && next !== "in" && (isMeasure(next) || isMoney(next) || Object.hasOwn(SCALES, next));
  const tail = isUnit ? `\\text{ ${next}}` : next.startsWith("or ") ? ` ${next}` : "";
  return { text: `${lead}${content}${tail}`, by: "box", at };
}

/** The index of the brace that closes a group whose content begins at `start`, or -1. */
function closingBrace(text: string, start: number): number {
  let depth = 1;
  for (let at = start; at < text.length; at++) {
    if (text[at] === "\\") at++;
    else if (text[at] === "{") depth++;
    else if (text[at] === "}" && --depth === 0) return at;
  }
  return -1;
}
