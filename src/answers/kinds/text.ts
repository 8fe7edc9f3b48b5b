import type { AnswerType } from "../../core/task.ts";
import type { Marked } from "../reading/markers.ts";
import type { Question } from "../reading/question.ts";
import { claimOf, isRefusal } from "../reading/wording.ts";
import { bare, countWords, isProse, linesOf, sentencesOf, textKey, withoutEmphasis } from "../text.ts";
import { samePhrase } from "../values/phrase.ts";
import { shortAnswer } from "./short.ts";

export const NO_ANSWER = 'The reply gives no final answer. End with a line that has "Answer:" and then the answer.';

const REMARK = /^(?:It|Its|This|That|These|The|There|He|She|They|We|You|I|Let|Hope|Note|Please|If|So|As|Because)\b/;

export const textAnswer: AnswerType<string> = {
  ...shortAnswer({
    kind: "text",
    format:
      'End your reply with a line that starts with "Answer:" and gives only the answer, in as few words as possible.',
    missing: NO_ANSWER,
    marked: (found, { question }) =>
      question.wants === "output"
        ? programOutput(found)
        : found.text === ""
          ? undefined
          : { answer: statedText(found.text) },
    unmarked({ reply, question }) {
      const lines = linesOf(reply);
      const last = withoutEmphasis(lines.at(-1) ?? reply);
      if (isRefusal(last)) return "none";
      const isAlone = lines.length <= 1 || (countWords(last) <= 4 && !/[.!?]$/.test(last));
      const answer = completion(last, question) ?? (isAlone ? bare(last) : undefined);
      return answer ? { answer } : undefined;
    },
    same: (a, b, question) => samePhrase(a, b, { ...question, digits: question.digits ?? "name" }),
  }),
  isOpen: isProse,
};

/** In what a program prints, quotes, spaces and full stops all count. */
export function programOutput({ text, raw = text }: Marked): { answer: string } {
  return { answer: raw.replace(/^(\*\*|`)(.+)\1\.?$/s, "$2") || '""' };
}

/** A short answer without the explanation after it. Prose, a list, and words that take the answer back all stay. */
export function statedText(marked: string): string {
  const text = bare(marked.replace(/^\$?\\text\w*\{([^{}]*)\}\$?$/, "$1"));
  const [, next] = sentencesOf(text);
  // The stop of "Gen. Robert Lee" ends no sentence.
  const claim = text.includes("\n") || (next !== undefined && !REMARK.test(next)) ? undefined : claimOf(text);
  if (claim === undefined) return text;
  return countWords(claim) <= 4 || /^,? (?:because|since) /.test(text.slice(claim.length)) ? bare(claim) : text;
}

/** "Paris", from "The capital of France is Paris.", when the words before it only repeat the question. */
export function completion(sentence: string, { ask }: Question): string | undefined {
  const [, subject, rest] = /^(.{3,200}?) (?:is|are|was|were) (.{1,80})$/.exec(sentence) ?? [];
  if (subject === undefined || rest === undefined || countWords(rest) > 4) return undefined;
  const offered = ask.match(/\p{L}+(?= or )|(?<= or )\p{L}+/gu) ?? ([] as string[]);
  const isOffered = (words: string) => offered.includes(textKey(words));
  // Among alternatives or options, it may be the subject that is the answer.
  if (/ or |\n\W?[ab][.)] /.test(ask))
    return isOffered(rest) && !isOffered(subject) && /^(?:the|it|this)\b/i.test(subject) ? bare(rest) : undefined;
  const wordsOf = (text: string) => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  const asked = new Set(wordsOf(ask));
  const repeats = (text: string) => wordsOf(textKey(text)).every((word) => asked.has(word));
  return repeats(subject) && !repeats(rest) ? bare(rest) : undefined;
}
