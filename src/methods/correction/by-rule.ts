import type { Context, Verdict } from "../../core/method.ts";
import type { Solution } from "../../core/result.ts";
import { type Problem, questionOf } from "../../core/task.ts";
import type { Thought } from "../../core/thought.ts";
import { repairLead, shown } from "./prompts.ts";
import { type Subject, wholeReplies } from "./subject.ts";

export const BY_RULE = "correct-by-rule";
export const RECHECK = "recheck";

/** The thought that a rule's text makes in place of this one, unless that text cannot be read. */
export async function rewritten<T>(
  cx: Context,
  subject: Subject<T>,
  thought: Thought<T>,
  { text, outputTokens = 0 }: Solution["reply"],
) {
  const reply = { text, finish: "stop", inputTokens: 0, outputTokens } as const;
  const [value] = await Promise.resolve(subject.read(reply, thought.value)).catch(() => []);
  return value === undefined ? undefined : cx.derive(thought, BY_RULE, value);
}

/**
 * A whole reply after the task's rule has seen it. The rule gives the repaired text, or else names a fault, and the
 * model then has the last word. The reply stays as it is where `check` thinks less of the repair.
 */
export async function repairedByRule(cx: Context, problem: Problem, sample: Thought<Solution>, check: boolean) {
  const { reply, evidence } = sample.value;
  // What an agent observed, and a call of the caller's tools, are not the rule's to rewrite.
  const fault = !evidence && !reply.toolCalls && cx.task.repair?.(reply.text, { question: questionOf(problem) });
  if (!fault) return sample;
  const subject = wholeReplies(cx, problem);
  const lead = repairLead(shown(cx, problem, reply.text, undefined), fault.cause, []);
  const recheck = { name: RECHECK, prompt: (value: Solution) => subject.request(cx, value, lead), parse: subject.read };
  // A stopping rule reads how long the model wrote for.
  const repaired =
    fault.repaired === undefined
      ? (await cx.refine(sample, recheck))[0]
      : await rewritten(cx, subject, sample, { text: fault.repaired, outputTokens: reply.outputTokens });
  if (!repaired || !check) return repaired ?? sample;
  const [before, after] = await Promise.all([subject.check(cx, sample), subject.check(cx, repaired)]);
  if (markOf(after) >= markOf(before)) return repaired;
  cx.prune([repaired], "The repair did worse in the task's check than the original.");
  return sample;
}

function markOf(verdict: Verdict): number {
  return typeof verdict === "object" ? verdict.value : (verdict ?? 0);
}
