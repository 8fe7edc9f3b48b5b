import { numbered } from "../../prompts.ts";
import type { State } from "../hints.ts";
import { textOfState } from "./template.ts";

export const RUBRIC = "{input}\n\nProposed:\n{thought}\n\nDo not answer the request yourself. Judge what is proposed.";
export const ASK_MARK = 'Give a mark from 0 (worst) to 10 (best). End with a line such as "Score: 6".';
export const ASK_MARKS = 'Mark each from 0 (worst) to 10 (best). End with a line for each, such as "Thought 1: 6".';
export const ASK_VALID = 'Say briefly what is wrong, if anything. End with the line "Valid: yes" or "Valid: no".';

export function toCombine(input: string, attempts: readonly State[]): string {
  const work = numbered("Result", attempts.map(textOfState));
  return `${input}\n\nWork so far:\n\n${work}\n\nCombine what is right in these results into one complete answer.`;
}

export function toReview(input: string, draft: string, feedback?: string): string {
  const verdict = feedback ? `A check found this wrong with it: ${feedback}` : "Check it for mistakes and omissions.";
  return `${input}\n\nA first reply was:\n${draft}\n\n${verdict} Then give the whole answer again, corrected if need be.`;
}

/** A few lines, so that a small model cannot run on. */
export function linesGrammar(most: number): string {
  return `root ::= line ("\\n" line){0,${most - 1}}\nline ::= [^\\n]{1,400}`;
}
