import type { Usage } from "../../core/result.ts";
import type { JobProgress } from "./options.ts";
import { addUsage, NO_USAGE, tokensOf } from "./usage.ts";

/** Keeps a job's running totals, and projects them over the rows that are left. */
export function trackProgress(rows: number, onProgress?: (progress: JobProgress) => void) {
  const began = performance.now();
  const seconds = (): number => Math.round(performance.now() - began) / 1000;
  let usage = NO_USAGE;
  let ofFinishedRows = NO_USAGE;
  let done = 0;
  let finished = 0;
  let paid = 0;
  /** Cheap rows end first, so a row joins the projection only once all before it have. Null is a row that is not whole. */
  const ahead = new Map<number, Usage | null>();
  const underWay = new Set<number>();
  let next = 0;
  let total = rows;
  let stage: { readonly name?: string; readonly seconds: number; readonly paid: number } = { seconds: 0, paid: 0 };

  /** Rows run side by side, so the time so far has also bought part of each that is under way. That part counts as half. */
  function timeLeft(): number | null {
    if (paid === stage.paid) return null;
    const partly = underWay.size / 2;
    return ((seconds() - stage.seconds) / (paid - stage.paid + partly)) * (total - done - partly);
  }

  function progress(): JobProgress {
    const scale = total / finished;
    const { costUsd } = ofFinishedRows;
    const tokens = Math.round(tokensOf(ofFinishedRows) * scale);
    const projected = { rows: finished, tokens, costUsd: costUsd && costUsd * scale };
    const secondsLeft = timeLeft();
    if (stage.name) return { stage: stage.name, done, total, usage, secondsLeft, projected: null };
    return { done, total, usage, secondsLeft, projected: finished > 0 ? projected : null };
  }

  return {
    seconds,
    progress,
    /** Rows that made a new call. */
    paidRows: () => paid,
    /** Counts rows afresh, for one stage of the job. Usage runs on. */
    begin(name: string, count: number): void {
      stage = { name, seconds: seconds(), paid };
      [total, done] = [count, 0];
    },
    startRow(index: number): void {
      underWay.add(index);
    },
    addRun(used: Usage): void {
      usage = addUsage(usage, used);
      onProgress?.(progress());
    },
    addRow(index: number, used: Usage, isWhole: boolean): void {
      underWay.delete(index);
      done++;
      if (used.calls > used.cachedCalls) paid++;
      ahead.set(index, isWhole ? used : null);
      for (; ahead.has(next); ahead.delete(next++)) {
        const whole = ahead.get(next);
        if (!whole) continue;
        finished++;
        ofFinishedRows = addUsage(ofFinishedRows, whole);
      }
      onProgress?.(progress());
    },
  };
}
