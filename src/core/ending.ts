import { DEFAULT_CALLS } from "./budget.ts";
import type { CoppiceError } from "./errors.ts";
import type { Stop } from "./journal.ts";
import type { Budget, Solution, Summary, Usage } from "./result.ts";
import type { DeadEnd } from "./thought.ts";
import type { PendingCall } from "./tool.ts";

export interface Facts {
  readonly solution: Solution | undefined;
  readonly error: CoppiceError | undefined;
  readonly stops: ReadonlySet<Stop>;
  readonly deadEnds: readonly DeadEnd[];
  readonly pending: readonly PendingCall[];
  readonly budget: Budget;
  readonly usage: Usage;
}

type Ending = Pick<Summary, "status" | "reason" | "limit" | "error" | "pending">;

const LIMITS = {
  time: { setting: "--timeout (budget.seconds)", size: (budget: Budget) => `${budget.seconds} s` },
  cost: { setting: "--max-cost (budget.costUsd)", size: (budget: Budget) => `$${budget.costUsd}` },
  tokens: { setting: "--max-tokens (budget.tokens)", size: (budget: Budget) => `${budget.tokens} tokens` },
  calls: { setting: "--max-calls (budget.calls)", size: (budget: Budget) => `${budget.calls ?? DEFAULT_CALLS} calls` },
} as const;

/** Says how a run ended, why, and what to do about it. */
export function ending({ solution, error, stops, deadEnds, pending, budget, usage }: Facts): Ending {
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

  const limit = (["time", "cost", "tokens", "calls"] as const).find((stop) => stops.has(stop));
  if (limit) {
    const { setting, size } = LIMITS[limit];
    if (limit !== "time" && usage.calls === 0 && deadEnds.every(({ cause }) => cause === "stopped")) {
      const reason = `A budget of ${size(budget)} cannot cover one call. Raise ${setting}.`;
      return { status: "stopped", limit, error: "budget", reason };
    }
    const advice = (!solution && cutShort(deadEnds, usage.calls)) || `Raise ${setting} to go further.`;
    const reason = error?.message ?? `The run reached its limit of ${size(budget)}. ${advice}`;
    return { status: "stopped", limit, reason };
  }
  if (solution) return { status: "answered", reason: solution.decision ?? "The method finished." };
  if (lost) return providerFailed;
  return { status: "no-answer", reason: cutShort(deadEnds, usage.calls) ?? whyNoAnswer(deadEnds, usage.calls) };
}

function whyWaiting({ tool, cutOff }: PendingCall): string {
  return cutOff
    ? `A call to ${tool} was cut off or made before, and may have taken effect. It is made again only if you approve.`
    : `A call to ${tool} needs approval.`;
}

function countTruncated(deadEnds: readonly DeadEnd[]): number {
  return deadEnds.filter(({ cause }) => cause === "truncated").length;
}

function cutShort(deadEnds: readonly DeadEnd[], calls: number): string | undefined {
  const truncated = countTruncated(deadEnds);
  if (truncated === 0 || truncated * 2 < calls) return undefined;
  const which = truncated >= calls ? "Every reply was" : `${truncated} of ${calls} replies were`;
  return `${which} cut short. Raise --reply-tokens (the model's replyTokens).`;
}

function whyNoAnswer(deadEnds: readonly DeadEnd[], calls: number): string {
  if (calls > 0 && deadEnds.length >= calls) {
    if (deadEnds.every(({ cause }) => cause === "refusal")) return "The model refused to answer.";
    return `No reply held an answer. ${deadEnds.find(({ detail }) => detail)?.detail ?? ""}`.trim();
  }
  const truncated = countTruncated(deadEnds);
  const hint = truncated > 0 ? ` ${truncated} of ${calls} replies were cut short: try raising --reply-tokens.` : "";
  return `The method found no solution that it could stand by.${hint}`;
}
