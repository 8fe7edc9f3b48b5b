import { DEFAULT_CALLS } from "./budget.ts";
import type { CoppiceError } from "./errors.ts";
import type { Stop } from "./journal.ts";
import type { Budget, Checked, Solution, Summary, Usage } from "./result.ts";
import type { DeadEnd } from "./thought.ts";
import type { PendingCall } from "./tool.ts";

/** What the user calls each limit, for advice on raising it. */
export type LimitNames = Readonly<Record<"time" | "cost" | "tokens" | "calls" | "reply", string>>;

export interface Facts {
  readonly limitNames: LimitNames;
  readonly solution: Solution | undefined;
  readonly check: Checked | undefined;
  readonly error: CoppiceError | undefined;
  readonly stops: ReadonlySet<Stop>;
  readonly deadEnds: readonly DeadEnd[];
  readonly pending: readonly PendingCall[];
  readonly budget: Budget;
  readonly usage: Usage;
  /** The names of the problem's pictures. */
  readonly pictures: readonly string[];
}

type Ending = Pick<Summary, "status" | "reason" | "limit" | "error" | "pending">;

function sizeOf(limit: NonNullable<Summary["limit"]>, { seconds, costUsd, tokens, calls = DEFAULT_CALLS }: Budget) {
  return { time: `${seconds} s`, cost: `$${costUsd}`, tokens: `${tokens} tokens`, calls: `${calls} calls` }[limit];
}

/** Says how a run ended, why, and what to do about it. */
export function ending(facts: Facts): Ending {
  const { check, solution } = facts;
  const end = endingBeforeCheck(facts);
  if (end.error === "request" && facts.pictures.length > 0) return { ...end, reason: withPictures(end, facts) };
  if (!solution || !check || check.score > 0 || (end.status !== "answered" && end.status !== "stopped")) return end;
  const how = end.status === "stopped" ? end.reason : solution.decision;
  const reason = ["The answer failed the task's check.", check.feedback, how].filter(Boolean).join(" ");
  return { ...end, status: "failed-check", reason };
}

/** A model that cannot see refuses the request, and knows no file's name. */
function withPictures({ reason }: Ending, { pictures }: Facts): string {
  const more = pictures.length > 5 ? `, and ${pictures.length - 5} more` : "";
  return `${reason} The pictures: ${pictures.slice(0, 5).join("; ")}${more}.`;
}

function endingBeforeCheck({ solution, error, stops, deadEnds, pending, budget, usage, limitNames }: Facts): Ending {
  if (error && error.code !== "deadline") return { status: "failed", error: error.code, reason: error.message };
  if (stops.has("interrupted")) return { status: "interrupted", reason: "The run was interrupted." };
  if (stops.has("failed")) return { status: "failed", error: "method", reason: "The run ended with an error." };
  if (pending.length > 0) return { status: "waiting", pending, reason: pending.map(whyWaiting).join(" ") };

  const lost = deadEnds.find(({ cause }) => cause === "lost");
  const providerFailed = {
    status: "failed",
    error: "provider",
    reason: lost?.detail ?? "The provider failed.",
  } as const;
  // Failed calls use up calls and time, but a higher limit would not have helped.
  if (lost && !solution && !error && usage.calls === 0) return providerFailed;

  const truncation = cutShort(deadEnds, usage.calls, limitNames);
  const limit = (["time", "cost", "tokens", "calls"] as const).find((stop) => stops.has(stop));
  if (limit) {
    const setting = limitNames[limit];
    const size = sizeOf(limit, budget);
    if (limit !== "time" && usage.calls === 0 && deadEnds.every(({ cause }) => cause === "stopped")) {
      const reason = `A budget of ${size} cannot cover one call. Raise ${setting}.`;
      return { status: "stopped", limit, error: "budget", reason };
    }
    const advice = (!solution && truncation) || `Raise ${setting} to go further.`;
    const reason = error?.message ?? `The run reached its limit of ${size}. ${advice}`;
    return { status: "stopped", limit, reason };
  }
  if (solution) return { status: "answered", reason: solution.decision ?? "The method finished." };
  if (lost) return providerFailed;
  return { status: "no-answer", reason: truncation ?? whyNoAnswer(deadEnds, usage.calls, limitNames) };
}

function whyWaiting({ tool, cutOff }: PendingCall): string {
  return cutOff
    ? `A call to ${tool} was cut off or made before, and may have taken effect. It is made again only if you approve.`
    : `A call to ${tool} needs approval.`;
}

function countTruncated(deadEnds: readonly DeadEnd[]): number {
  return deadEnds.filter(({ cause }) => cause === "truncated").length;
}

function cutShort(deadEnds: readonly DeadEnd[], calls: number, { reply }: LimitNames): string | undefined {
  const truncated = countTruncated(deadEnds);
  if (truncated === 0 || truncated * 2 < calls) return undefined;
  const which = truncated >= calls ? "Every reply was" : `${truncated} of ${calls} replies were`;
  return `${which} cut short. Raise ${reply}.`;
}

function whyNoAnswer(deadEnds: readonly DeadEnd[], calls: number, { reply }: LimitNames): string {
  // A follow-up that failed stands for the reply before it too.
  const followUps = deadEnds.filter(({ operation }) => operation === "refine").length;
  if (calls > 0 && deadEnds.length + followUps >= calls) {
    if (deadEnds.every(({ cause }) => cause === "refusal")) return "The model refused to answer.";
    return `No reply held an answer. ${deadEnds.find(({ detail }) => detail)?.detail ?? ""}`.trim();
  }
  const truncated = countTruncated(deadEnds);
  const hint = truncated > 0 ? ` ${truncated} of ${calls} replies were cut short: try raising ${reply}.` : "";
  return `The method found no solution that it could stand by.${hint}`;
}
