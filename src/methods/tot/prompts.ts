import type { Context } from "../../core/method.ts";
import type { ModelRequest } from "../../core/model.ts";
import type { Problem } from "../../core/task.ts";
import { roomFor } from "../judges.ts";
import { clip, conversation, followedBy, numbered } from "../prompts.ts";

// Replies are kept short by grammars, which only the embedded model obeys. A small `maxTokens` or a stop string
// would also cut off a hosted model in the middle of its reasoning, before it has said anything.

export const LINE = String.raw`[^\n ] [^\n]{0,400}`;
/** Optional, because a model that opens with its verdict would otherwise be forced to ramble on. */
export const REASON = String.raw`(${LINE} "\n"{1,2})?`;
const CLOSING = 'If a step reaches the final answer, end it with "Answer:" and the answer.';

export function samplePrompt(cx: Context, problem: Problem, steps: readonly string[]): ModelRequest {
  const label = `Step ${steps.length + 1}`;
  return about(cx, problem, {
    text: `${progress(steps)}Work on this one step at a time. Write only ${label.toLowerCase()} and its result, in one or two sentences. ${CLOSING}`,
    grammar: String.raw`root ::= "${label}: " ${LINE} "\n"?`,
  });
}

export function proposePrompt(cx: Context, problem: Problem, steps: readonly string[], count: number): ModelRequest {
  return about(cx, problem, {
    text: `${progress(steps)}List ${count} different ways to take the ${steps.length > 0 ? "next" : "first"} step. They are alternatives, not a sequence. Give each, with its result, on one line that starts with a dash. ${CLOSING}`,
    grammar: [String.raw`root ::= item ("\n" item){0,${Math.min(count, 50) - 1}} "\n"?`, `item ::= "- " ${LINE}`].join(
      "\n",
    ),
  });
}

/** `lead` shows the step, and what is wrong with it. A step of several lines is not held to one. */
export function repairPrompt(cx: Context, problem: Problem, steps: readonly string[], lead: string): ModelRequest {
  const text = `${lead}\nWrite only that one step again, corrected, in the same form.`;
  const { messages, grammar } = about(cx, problem, {
    text,
    grammar: String.raw`root ::= "Step ${steps.length}: " ${LINE} "\n"?`,
  });
  return /^.{0,401}$/.test(steps.at(-1) ?? "") ? { messages, grammar } : { messages };
}

export function valuePrompt(cx: Context, problem: Problem, attempt: string): ModelRequest {
  return about(cx, problem, {
    text: `Here is an attempt, which may be unfinished:\n${clip(attempt, roomFor(cx, problem, 1))}\n\nDo not continue it. Say in one sentence whether it is correct so far. Then write a last line with "Verdict:" and one word: sure if it is correct and useful, likely if it may still work, or impossible if it is wrong.`,
    grammar: `root ::= ${REASON} "Verdict: " ("sure" | "likely" | "impossible")`,
  });
}

export function votePrompt(cx: Context, problem: Problem, paths: readonly (readonly string[])[]): ModelRequest {
  // Steps that every candidate shares are shown once.
  const [first = []] = paths;
  const parting = first.findIndex((step, i) => paths.some((path) => path[i] !== step));
  const common = first.slice(0, Math.max(parting, 0));
  const attempts = paths.map((path) => path.slice(common.length).join("\n"));
  const room = roomFor(cx, problem, attempts.length + common.length);
  const criterion = cx.task.tree?.criterion ?? "is most likely to lead to a correct and complete answer";
  const candidates = numbered(
    "Candidate",
    attempts.map((attempt) => clip(attempt, room)),
  );
  return about(cx, problem, {
    text: `${progress(common.map((step) => clip(step, room)))}Here are ${attempts.length} ways to go on, which may be unfinished.\n\n${candidates}\n\nDo not continue them. Which candidate ${criterion}? Give your reason in one sentence. Then write a last line with "Best:" and its number.`,
    grammar: `root ::= ${REASON} "Best: " (${attempts.map((_, i) => `"${i + 1}"`).join(" | ")})`,
  });
}

/** The problem with a path as the model's own turn, so that the question stays the last thing that the user asked. */
export function withWorking(problem: Problem, steps: readonly string[]): Problem {
  const content = `${progress(steps)}Next I will build on these steps, and give my full reply.`;
  return { ...problem, messages: [...problem.messages, { role: "assistant", content }] };
}

export function correctionLead(answer: string, feedback: string | undefined): string {
  const fault = feedback ? `A check of it found this: ${feedback}` : "It may hold mistakes.";
  return `Here is an earlier attempt:\n${answer}\n\n${fault}\nCorrect what is wrong, keep what is right, and give the whole answer again.`;
}

export function listed(steps: readonly string[]): string {
  return steps.map((step, i) => `Step ${i + 1}: ${step}`).join("\n");
}

export function progress(steps: readonly string[]): string {
  return steps.length > 0 ? `The steps so far:\n${listed(steps)}\n\n` : "";
}

function about(cx: Context, problem: Problem, { text, grammar }: { text: string; grammar: string }): ModelRequest {
  return { messages: followedBy(conversation(cx.task, problem), text), grammar };
}
