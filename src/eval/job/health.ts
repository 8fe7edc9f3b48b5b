import { LIMIT_NAMES } from "../../config/run.ts";
import { CoppiceError, type ErrorCode, isFatal, messageOf } from "../../core/errors.ts";
import type { Stop } from "../../core/journal.ts";
import type { Budget } from "../../core/result.ts";
import type { Outcome } from "../report.ts";
import { isFinished, type Trial, type Variant } from "./trial.ts";

const MOST_FAILURES_IN_A_ROW = 20;
/** Runs may warn of something new on every row. The job's own warnings are few, and are never left out. */
const MOST_WARNINGS = 20;
/** Errors that come from one row's own size or content, and cost nothing. */
const OF_THE_ROW: readonly (ErrorCode | undefined)[] = ["context", "request", "budget"];

type Ended = Pick<Trial, "status" | "error" | "reason" | "isRowFault">;

/** Decides when a job has to end, and remembers why. The first cause holds, unless an error follows it. */
export function jobHealth(budget: Budget, onWarning?: (message: string) => void) {
  const controller = new AbortController();
  const signal: AbortSignal = controller.signal;
  const warnings = new Set<string>();
  const streaks = new Map<Variant, number>();
  const working = new Set<Variant>();
  let early: Outcome | undefined;
  let failures = 0;
  let firstFailure: Ended | undefined;

  function end(outcome: Outcome): void {
    if (!early || (outcome.status === "failed" && early.status !== "failed")) early = outcome;
    controller.abort();
  }

  function warn(message: string): void {
    if (warnings.has(message)) return;
    warnings.add(message);
    onWarning?.(message);
  }

  return {
    /** Fires when every run has to stop at once. A spent budget does not fire it: calls in flight are paid for. */
    signal,
    warn,
    warnings: () => [...warnings],
    isEnding: () => early !== undefined,
    interrupt: () => end({ status: "interrupted", reason: "It was interrupted." }),

    fail(error: unknown): void {
      end({ status: "failed", reason: messageOf(error), error: error instanceof CoppiceError ? error.code : "method" });
    },

    reach(limit: Stop): void {
      early ??= { status: "stopped", reason: limitReached(limit, budget) };
      if (limit === "time") controller.abort();
    },

    /** Hears a trial as soon as it ends. */
    hear(variant: Variant, { error, reason, warnings: raised }: Trial): void {
      for (const message of raised) if (warnings.size < MOST_WARNINGS) warn(`${variant.name}: ${message}`);
      // A row budget too small for one long row may still fit the others.
      if (error && error !== "budget" && isFatal(error)) end({ status: "failed", reason, error });
    },

    /** Counts trials in input order. In order of ending, a second attempt's few slow failures would look like a streak. */
    count(variant: Variant, trial: Ended): void {
      if (isFinished(trial)) {
        streaks.delete(variant);
        working.add(variant);
      }
      if (trial.status !== "failed") return;
      failures++;
      firstFailure ??= trial;
      if (trial.isRowFault || (working.has(variant) && OF_THE_ROW.includes(trial.error))) return;
      const streak = (streaks.get(variant) ?? 0) + 1;
      streaks.set(variant, streak);
      if (streak < MOST_FAILURES_IN_A_ROW) return;
      const reason = `${streak} rows in a row failed under ${variant.name}. The last: ${trial.reason}`;
      end({ status: "failed", reason, error: trial.error });
    },

    outcome(): Outcome {
      if (early) return early;
      if (!firstFailure) return { status: "finished" };
      const { reason, error, isRowFault } = firstFailure;
      if (working.size === 0) return { status: "failed", reason: `Every row failed. The first: ${reason}`, error };
      const count = failures === 1 ? "1 run" : `${failures} runs`;
      return {
        status: "finished",
        reason: `${count} failed${isRowFault ? "" : " for a system reason"}. The first: ${reason}`,
      };
    },
  };
}

function limitReached(limit: Stop, { calls, tokens, costUsd, seconds }: Budget): string {
  const raise = (size: string, setting: string) => `It reached its limit of ${size}. Raise ${setting} to go further.`;
  if (limit === "time") return raise(`${seconds} s`, LIMIT_NAMES.time);
  if (limit === "cost") return raise(`$${costUsd}`, LIMIT_NAMES.cost);
  if (limit === "tokens") return raise(`${tokens} tokens`, LIMIT_NAMES.tokens);
  return raise(`${calls} calls`, LIMIT_NAMES.calls);
}
