import type { AnswerType, Reading } from "../../core/task.ts";
import { type Marked, mark, markedAnswers, withoutRunOn, wrappedAnswer } from "../reading/markers.ts";
import { type Question, readQuestion } from "../reading/question.ts";
import { searchable, withoutThinking } from "../reading/reply.ts";
import { isRefusal, isWithdrawn } from "../reading/wording.ts";

/**
 * What a kind makes of some words: an answer, "none" when they certainly give no answer of the kind, "unclear" when
 * code cannot tell, and undefined when they are a remark and no attempt at an answer.
 */
export type Found = { readonly answer: string; readonly unit?: string } | "none" | "unclear" | undefined;

/** What a reader is given beside the words. */
export interface Setting {
  readonly question: Question;
  /** The whole question, which `question.text` may leave the middle out of. */
  readonly asked: string;
  /** The whole reply, as it is searched. */
  readonly reply: string;
}

export interface ShortKind extends Pick<AnswerType, "labels"> {
  readonly kind: string;
  readonly format: string;
  /** Why a reply has no vote, and what would give it one. */
  readonly missing: string;
  /** Its answers come from a list. */
  readonly isClosed?: boolean;
  /** Reads what a reply marks as its answer. */
  marked(marked: Marked, setting: Setting): Found;
  /** Reads a reply that marks none. */
  unmarked(setting: Setting): Found;
  same(a: string, b: string, question: Question): boolean;
}

/** A kind whose answer is a few words: the last that the reply marks, or else what its closing words plainly give. */
export function shortAnswer(reader: ShortKind): AnswerType<string> {
  const { kind, format, missing, labels } = reader;
  return {
    kind,
    format,
    labels,
    read(text, asked = ""): Reading<string> {
      const found = findAnswer(reader, text, asked) ?? "unclear";
      if (typeof found === "object") return found;
      return found === "none" ? { error: missing, final: true } : { error: missing };
    },
    write: (answer) => `Answer: ${answer}`,
    same: (a, b, question) => a === b || reader.same(a, b, readQuestion(question)),
  };
}

function findAnswer(reader: ShortKind, text: string, asked: string): Found {
  const reply = withoutRunOn(searchable(text, asked), asked);
  if (/^(?:Answer:)?$/.test(reply)) return "none";
  const setting = { question: readQuestion(asked), asked, reply };
  const wrapped = reply.includes("}")
    ? wrappedAnswer(withoutThinking(text, asked).slice(-100_000), reader.kind !== "auto")
    : undefined;
  const places = wrapped === undefined ? markedAnswers(reply) : [{ ...mark(searchable(wrapped)), raw: wrapped }];
  // "Not sure" may be a label or an option.
  const declines = (said: string, found: Found) => isRefusal(said) && !(reader.isClosed && typeof found === "object");
  let isCommitted = false;
  for (const marked of places) {
    // A later label replaces an earlier one, but words after a box may only restate it.
    if (isCommitted && marked.by !== "box") continue;
    const found = reader.marked(marked, setting);
    if (declines(marked.text, found)) return "none";
    if (found !== undefined) return wrapped === undefined && isWithdrawn(reply.slice(marked.at)) ? "unclear" : found;
    isCommitted ||= marked.by === "label";
  }
  if (isCommitted) return "unclear";
  const found = reader.unmarked(setting);
  return !reply.includes("\n") && declines(reply, found) ? "none" : found;
}
