import { sameMath } from "./math/equal.ts";
import {
  asciiSigns,
  bare,
  countWords,
  linesOf,
  sentencesOf,
  singleBackslashes,
  withoutEmphasis,
  withoutThinking,
} from "./text.ts";

/** A place where a reply says what its answer is. */
export interface Marked {
  readonly text: string;
  /** `\boxed{}`, a label such as `Answer:`, or a passing "the answer is". */
  readonly by: "box" | "label" | "phrase";
  readonly at: number;
}

const LABEL =
  /(?:\b(?:answer|respuesta|réponse|antwort|resposta|risposta)|答案|答え|정답|ответ|उत्तर|الجواب)[*_} ]{0,4}:|答案[是为]:?|^[#*_ ]{0,8}(?:final )?answer[*_ ]{0,4}$|^#### ?(?=[-$\\]{0,2}\d\S*(?: [a-z]+)? *$)|<answer>|^(?:final )?answer =/;
const PHRASE =
  /\b(?:the|my|our|final|correct) answer (?:is|would be|should be|must be)\b(?! (?:not|(?:in)?correct|right|wrong|based|derived|obtained|found|given|rounded|in|to|that|consistent|reasonable|indeed correct)\b)[*_]{0,2}:?/;
const MARKER = new RegExp(`(${LABEL.source})|${PHRASE.source}`, "gim");
const SUPPOSING = /\b(?:if|whether|unless|sure|suppose|wrong|incorrect)\b[^.!?,\n]*$|\bif\b[^.!?\n]*$/i;
const CHECKING = /\b(?:check|checking|verify|verifying|wrong|incorrect)(?: (?:the|our|my|your|this))? $/i;
const EXPLAINED = /^[\s#*]*(?:explanation|reason(?:ing)?|solution|working|steps)\b/i;
const BETWEEN_BOXES = /^(?:[\s$,;]|\\[()[\], ]|\\q?quad|\\text\{|\}|\b(?:and|or)\b|\b[a-z](?:_\{?\w\}?)? ?=)*$/i;
const DISPLAY = /^(?:\$\$[\s\S]*?\$\$|\\\[[\s\S]*?\\\]|\\begin\{(\w+\*?)\}[\s\S]*?\\end\{\1\})/;

/** A final answer is near the end, and a bound on what is searched keeps a runaway reply cheap. */
const SEARCHED = 100_000;
const LONGEST = 10_000;
const MOST_MARKERS = 50;

/** The part of a reply in which to look for a short answer. */
export function searchable(reply: string): string {
  return singleBackslashes(asciiSigns(withoutThinking(reply).trim().slice(-SEARCHED))).replace(/ {2,}/g, " ");
}

/** Every place where a reply marks an answer, the last one first. */
export function markedAnswers(text: string): Marked[] {
  const boxes = boxed(text);
  // "Answer: \boxed{3}" is one answer, and the box says exactly where it ends.
  const others = labelled(text).filter((marked) => !/\\(?:boxed|fbox)/.test(marked.text));
  return [...boxes, ...others].sort((a, b) => b.at - a.at);
}

/** The last marked answer that `parse` accepts. An earlier label does not count once a later one has replaced it. */
export function lastMarked<T>(text: string, parse: (marked: Marked) => T | undefined): T | undefined {
  let replaced = false;
  for (const marked of markedAnswers(text)) {
    const value = replaced && marked.by !== "box" ? undefined : parse(marked);
    if (value !== undefined || marked.by === "box") return value;
    replaced ||= marked.by === "label";
  }
  return undefined;
}

/** Whether the reply commits to an answer, so that its last line must not be read in that answer's place. */
export function hasMarker(text: string): boolean {
  return markedAnswers(text).some((marked) => marked.by !== "phrase");
}

function labelled(text: string): Marked[] {
  return [...text.matchAll(MARKER)].slice(-MOST_MARKERS).flatMap((match): Marked[] => {
    const by = match[1] === undefined ? "phrase" : "label";
    const lead = text.slice(Math.max(0, match.index - 80), match.index);
    if ((by === "phrase" ? SUPPOSING : CHECKING).test(lead)) return [];
    const start = match.index + match[0].length;
    const rest = text.slice(start, start + LONGEST).replace(/^[*_}]{0,3}(?=\s|$)\s*(?:```\w*\n)?/, "");
    const line = DISPLAY.exec(rest)?.[0] ?? rest.split(/\n|<\/answer>/i, 1)[0] ?? "";
    // "Answer: First, count the eggs." opens the working and does not close it.
    const opens = line.endsWith(":") || (countWords(line) > 4 && !/^[*$]*-?\d\S* [a-z]/.test(line));
    const before = text.slice(0, match.index);
    const isFollowedByWorking = linesOf(rest).length > 2 && !EXPLAINED.test(rest.slice(line.length));
    if (opens && isFollowedByWorking && (linesOf(before).length === 0 || line.endsWith(":"))) return [];
    const said = line.endsWith(":") ? (linesOf(rest).at(-1) ?? "") : line;
    const answer = bare(withoutEmphasis(sentencesOf(said)[0] ?? "").replace(/^[>•] |^<([^<>]+)>$/, "$1"));
    const whole = by === "label" && countWords(answer) > 4 ? bare(withoutEmphasis(said)) : answer;
    return whole ? [{ text: whole, by, at: match.index }] : [];
  });
}

/** Boxes that stand side by side, as in `\boxed{1} and \boxed{2}`, are one list. */
function boxed(text: string): Marked[] {
  const groups: { parts: string[]; at: number }[] = [];
  let end = 0;
  for (const match of [...text.matchAll(/\\(?:boxed|fbox) ?(?:\{|(-?[\w.]+))/g)].slice(-MOST_MARKERS)) {
    const start = match.index + match[0].length;
    const close = match[1] === undefined ? closingBrace(text, start) : start;
    const content = (match[1] ?? text.slice(start, close)).trim();
    if (close < 0 || match.index < end || !/[^\s.]/.test(content)) continue;
    const between = text.slice(end, match.index);
    const joined = between.length < 60 && BETWEEN_BOXES.test(between) && /,|and|or|^[^\n]*$/.test(between);
    const last = groups.at(-1);
    if (!last || !joined) groups.push({ parts: [content], at: match.index });
    else if (!last.parts.some((part) => sameMath(part, content))) last.parts.push(content);
    end = close + 1;
  }
  return groups.map(({ parts, at }) => ({ text: parts.join(", "), by: "box", at }));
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
