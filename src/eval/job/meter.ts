import type { Usage } from "../../core/result.ts";
import type { JobProgress } from "./options.ts";
import { addUsage, NO_USAGE, tokensOf } from "./usage.ts";

/** Keeps a job's running totals, and projects them over the rows that are left. */
export function jobMeter(total: number, onProgress?: (progress: JobProgress) => void) {
  const began = performance.now();
  const seconds = (): number => Math.round(performance.now() - began) / 1000;
  let usage = NO_USAGE;
  let ofFinishedRows = NO_USAGE;
  let done = 0;
  let finished = 0;
  let paid = 0;

  function progress(): JobProgress {
    const scale = total / finished;
    const { costUsd } = ofFinishedRows;
    const projected = { tokens: Math.round(tokensOf(ofFinishedRows) * scale), costUsd: costUsd && costUsd * scale };
    const secondsLeft = paid > 0 ? (seconds() / paid) * (total - done) : null;
    return { done, total, usage, secondsLeft, projected: finished > 0 ? projected : null };
  }

  return {
    seconds,
    progress,
    /** Rows that made a new call. */
    paidRows: () => paid,
    addRun(used: Usage): void {
      usage = addUsage(usage, used);
      onProgress?.(progress());
    },
    addRow(used: Usage, isWhole: boolean): void {
      done++;
      if (used.calls > used.cachedCalls) paid++;
      if (isWhole) {
        finished++;
        ofFinishedRows = addUsage(ofFinishedRows, used);
      }
      onProgress?.(progress());
    },
  };
}
