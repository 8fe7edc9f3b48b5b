import type { Context } from "../../core/method.ts";
import type { ModelRequest } from "../../core/model.ts";
import type { Problem } from "../../core/task.ts";
import { roomFor } from "../judges.ts";
import { clip, conversation, followedBy } from "../prompts.ts";
import { progress, REASON } from "../tot/prompts.ts";
import type { Failure } from "./lessons.ts";

/** A step after the steps `before` it, or else a whole reply. */
export function shown(cx: Context, problem: Problem, text: string, before: readonly string[] | undefined): string {
  const clipped = clip(text, roomFor(cx, problem, 2));
  return before ? `${progress(before)}A proposed next step:\n${clipped}` : `A proposed reply:\n${clipped}`;
}

export function ratingPrompt(cx: Context, problem: Problem, proposal: string): ModelRequest {
  const text = `${proposal}\n\nDo not continue it. Say in one sentence what is wrong with it, if anything. Then write a last line with "Score:" and a mark from 0 (wrong) to 10 (certainly right).`;
  return {
    messages: followedBy(conversation(cx.task, problem), text),
    grammar: `root ::= ${REASON} "Score: " ("10" | [0-9])`,
  };
}

export function repairLead(proposal: string, cause: string | undefined, earlier: readonly Failure[]): string {
  const lines = earlier.map(({ text, cause }) => `- "${clip(text, 160).replaceAll("\n", " ")}": ${cause}`);
  return [
    proposal,
    cause ? `What is wrong with it: ${cause}` : "It may hold a mistake.",
    ...(lines.length > 0 ? [`Earlier mistakes, not to be repeated:\n${lines.join("\n")}`] : []),
  ].join("\n\n");
}
