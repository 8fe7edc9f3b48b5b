import type { AnswerType } from "../../core/task.ts";
import { hasMarker, lastMarked, type Marked, searchable } from "../markers.ts";
import { memo } from "../memo.ts";
import { plainNumber } from "../numbers.ts";
import { bare, countWords, isProse, linesOf, textKey, withoutEmphasis } from "../text.ts";

const REFUSAL =
  /^(?:(?:i'm |i am )?sorry|unfortunately|hm+|well)?[,. ]*(?:but )?(?:i(?:'m| am) (?:not (?:sure|certain)|unsure|unable)|i (?:really )?(?:do not|don't) know|i (?:cannot|can't|can not) (?:answer|help|tell|say|determine|solve)|(?:i have )?no idea|not sure)\b/i;

export const NO_ANSWER = 'The reply gives no final answer. End with a line that has "Answer:" and then the answer.';

export const textAnswer: AnswerType<string> = {
  kind: "text",
  format:
    'End your reply with a line that starts with "Answer:" and gives only the answer, in as few words as possible.',
  read(reply, question) {
    const text = searchable(reply);
    const answer = lastMarked(text, statedText) ?? (hasMarker(text) ? undefined : unmarkedText(text, question));
    return answer ? { answer } : { error: NO_ANSWER };
  },
  write: (answer) => `Answer: ${answer}`,
  same: sameText,
  isOpen: isProse,
};

const keyOf = memo((text) => (/^[-$\d,.]+$/.test(text) ? plainNumber(text) : undefined) ?? textKey(text));

export function sameText(a: string, b: string): boolean {
  return a === b || keyOf(a) === keyOf(b);
}

export function isRefusal(text: string): boolean {
  return text.length < 200 && REFUSAL.test(text);
}

export function statedText({ text }: Marked): string | undefined {
  const said = bare(text.replace(/^\$?\\text\w*\{([^{}]*)\}\$?$/, "$1"));
  if (isRefusal(said)) return undefined;
  return said.replace(/,? (?:because|since) .*/, "") || undefined;
}

function unmarkedText(text: string, question?: string): string | undefined {
  const lines = linesOf(text);
  const last = withoutEmphasis(lines.at(-1) ?? "");
  if (isRefusal(last)) return undefined;
  const isAlone = lines.length === 1 || (countWords(last) <= 4 && !/[.!?]$/.test(last));
  return completion(last, question) ?? (isAlone ? bare(last) : undefined);
}

/** "Paris", from "The capital of France is Paris.", when the words before it only repeat the question. */
export function completion(sentence: string, question = ""): string | undefined {
  const [, subject, rest] = /^(.{3,200}?) (?:is|are|was|were) (.{1,80})$/.exec(sentence) ?? [];
  if (subject === undefined || rest === undefined || countWords(rest) > 4) return undefined;
  const asked = new Set(textKey(question.slice(-2_000)).split(" "));
  const repeats = textKey(subject)
    .split(" ")
    .every((word) => asked.has(word));
  return repeats ? bare(rest) : undefined;
}
