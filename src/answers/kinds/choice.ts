import { CoppiceError } from "../../core/errors.ts";
import type { AnswerType } from "../../core/task.ts";
import { readLabel } from "../labels.ts";
import { hasMarker, lastMarked, searchable } from "../markers.ts";
import { bare, linesOf, withoutEmphasis } from "../text.ts";
import { sameText } from "./text.ts";

const OPTION = /(?:^|\s)\(?([A-Za-z])[).:] /g;
const LEADING = /^(?:(?:option|choice|letter) )?(?:[([]?([a-z])(?:[)\].:,]|$| [-(]))/i;
const NAMED = /(?:\b(?:[Oo]ption|[Cc]hoice|is|be|choose|pick|select):? \(?|\()([A-Z])(?![\w'])|^([B-HJ-Z]|A(?= is)) /g;
const SEVERAL = /^\(?[A-Z]\)?(?:,|,? or|,? and| ?\/) ?\(?[A-Z]\b(?! [a-z])/;

export const choiceAnswer: AnswerType<string> = {
  kind: "choice",
  format: 'End your reply with a line that starts with "Answer:" and gives only the letter of the right option.',
  read(reply, question) {
    const answer = readChoice(searchable(reply), optionsOf(question));
    if (answer !== undefined) return { answer };
    return { error: 'The reply picks no single option. End with a line that has "Answer:" and one option\'s letter.' };
  },
  write: (answer) => `Answer: ${answer}`,
  same: (a, b) => bare(a).toUpperCase() === bare(b).toUpperCase(),
};

/** A question's lettered options, by capital letter. Empty unless it has at least an A and a B. */
export function optionsOf(question = ""): Map<string, string> {
  const text = withoutEmphasis(searchable(question));
  const nextLetter = (count: number) => String.fromCharCode(65 + count);
  let run: RegExpExecArray[] = [];
  let found = run;
  for (const match of text.matchAll(OPTION)) {
    const letter = match[1]?.toUpperCase();
    if (letter === "A") run = [match];
    else if (letter === nextLetter(run.length)) run.push(match);
    if (run.length >= 2) found = run;
  }
  const textOf = (match: RegExpExecArray, next?: RegExpExecArray) =>
    bare(text.slice(match.index + match[0].length, next?.index).split("\n", 1)[0] ?? "");
  return new Map(found.map((match, index) => [nextLetter(index), textOf(match, found[index + 1])]));
}

export function readChoice(text: string, options: ReadonlyMap<string, string>): string | undefined {
  const marked = lastMarked(text, (found) => letterIn(found.text, options));
  if (marked !== undefined || hasMarker(text)) return marked;
  const lines = linesOf(text);
  // A reply that goes through the options one by one has not picked the last of them.
  if (lines.filter((line) => LEADING.test(withoutEmphasis(line).replace(/^- /, ""))).length > 1) return undefined;
  const [first = ""] = lines;
  return letterIn(lines.at(-1) ?? "", options) ?? (LEADING.test(bare(first)) ? letterIn(first, options) : undefined);
}

function letterIn(phrase: string, options: ReadonlyMap<string, string>): string | undefined {
  const text = bare(withoutEmphasis(phrase).replace(/\\(?:text|math)\w*|[{}$]|\\[()]/g, ""));
  if (SEVERAL.test(text)) return undefined;
  const isOffered = (letter: string) => options.size === 0 || options.has(letter);
  const leading = LEADING.exec(text)?.[1]?.toUpperCase();
  if (leading !== undefined && isOffered(leading)) return leading;
  for (const [letter, option] of options) if (sameText(text, option)) return letter;
  if (/\b(?:not|incorrect|wrong)\b|n't\b/.test(text)) return undefined;
  const named = new Set([...text.matchAll(NAMED)].map((match) => match[1] ?? match[2] ?? "").filter(isOffered));
  if (named.size > 0) return named.size === 1 ? [...named][0] : undefined;
  const quoted = readLabel(text, [...options.values()].filter(Boolean));
  return [...options].find(([, option]) => option === quoted)?.[0];
}

/** One of a fixed set of labels, spelled as the task spells it. */
export function labelAnswer(labels: readonly string[]): AnswerType<string> {
  if (labels.length === 0 || labels.some((label) => typeof label !== "string" || label.trim() === "")) {
    throw new CoppiceError(
      "input",
      'The task\'s "answer" list needs one or more labels, each a string with text in it.',
    );
  }
  const listed = labels.map((label) => JSON.stringify(label)).join(", ");
  return {
    kind: "label",
    format: `End your reply with a line that starts with "Answer:" and gives exactly one of these: ${listed}.`,
    read(reply) {
      const answer = readLabel(reply, labels);
      if (answer !== undefined) return { answer };
      return { error: `The reply names no single label. End with a line that has "Answer:" and one of: ${listed}.` };
    },
    write: (answer) => `Answer: ${answer}`,
    same: (a, b) => a === b,
  };
}
