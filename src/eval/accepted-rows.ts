import { type Acceptance, bandOf, scoreOf } from "../config/acceptance.ts";
import { percent, plural, roundPercent } from "./format.ts";
import { isFinished, type Trial } from "./job/trial.ts";
import type { MethodResult } from "./report.ts";

/** How a batch's rows fared under a tuned recipe. */
export interface AcceptedRows {
  /** False when the recipe has no certificate, or has lost it. */
  readonly certified: boolean;
  readonly maxError: number;
  readonly accepted: number;
  /** Rows that the recipe did not accept, and a person has since reviewed. */
  readonly settled: number;
  /** The rows' scores are unlike those of the certifying rows, so the error rate may not hold. */
  readonly drifted: boolean;
}

/** Kolmogorov and Smirnov's critical value at 0.001, so that about one batch in 1,000 like the labelled rows is told so. */
const CRITICAL = 1.95;
/** Large samples differ beyond chance by amounts too small to matter. */
const LEAST_GAP = 0.05;
const FEWEST_ROWS = 20;

export function promiseOf({ rule, lost }: Acceptance): Pick<AcceptedRows, "certified" | "maxError"> {
  return { certified: !lost && rule.threshold !== null, maxError: rule.maxError };
}

/** Counts a batch's accepted rows, and compares its scores with those of the certifying rows. */
export function acceptanceTally({ rule, lost }: Acceptance, warn: (message: string) => void) {
  const { bands, threshold, prefersShort } = rule;
  const counts = bands.map(() => 0);
  // A repeated question shares one answer, and so is one observation.
  const seen = new Set<string | null>();
  let accepted = 0;
  let settled = 0;
  if (!lost && threshold === null)
    warn("The recipe has no certificate, so no answer is accepted. coppice tune said why.");

  return {
    add(trial: Trial, isReviewed: boolean): void {
      if (trial.accepted) accepted++;
      else if (isReviewed) settled++;
      if (!isFinished(trial) || seen.has(trial.runId)) return;
      seen.add(trial.runId);
      const band = bandOf(bands, scoreOf(trial.signals, prefersShort));
      counts[band] = (counts[band] ?? 0) + 1;
    },

    close(): AcceptedRows {
      const labelled = bands.reduce((sum, { rows }) => sum + rows, 0);
      let [here, there, widest] = [0, 0, { here: 0, there: 0 }];
      for (const [index, { rows }] of bands.entries()) {
        here += (counts[index] ?? 0) / seen.size;
        there += rows / labelled;
        if (Math.abs(here - there) > Math.abs(widest.here - widest.there)) widest = { here, there };
      }
      const chance = CRITICAL * Math.sqrt(1 / seen.size + 1 / labelled);
      const gap = Math.abs(widest.here - widest.there);
      const drifted = !lost && seen.size >= FEWEST_ROWS && gap > Math.max(LEAST_GAP, chance);
      if (drifted) {
        warn(
          `These rows are unlike the labelled ones: the low scores that ${roundPercent(widest.there)} of those had go to ${roundPercent(widest.here)} of these. The recipe's error rate may not hold here. Label a random sample of these rows, and run coppice tune on it.`,
        );
      }
      return { ...promiseOf({ rule, lost }), accepted, settled, drifted };
    },
  };
}

export function acceptedText({ certified, maxError, accepted, settled, drifted }: AcceptedRows, rows: number): string {
  if (!certified) return "None accepted, since the recipe has no certificate here.";
  const promise = drifted
    ? ", but they are unlike the labelled rows, so the error rate may not hold"
    : `, with at most ${roundPercent(maxError)} expected to be wrong`;
  return `Accepted ${plural(accepted, "row")} (${roundPercent(accepted / rows)})${promise}. ${plural(rows - accepted - settled, "row")} to review.`;
}

/** The same for a method of an evaluation, where the labels show how many are wrong. */
export function gradedAcceptedText({ name, n: rows, acceptance }: MethodResult): string | undefined {
  if (!acceptance) return undefined;
  const { certified, maxError, accepted, wrong } = acceptance;
  if (!certified) return `${name}: none accepted, since the recipe has no certificate here.`;
  const counted = `${name}: accepted ${accepted} of ${plural(rows, "row")}`;
  if (accepted === 0) return `${counted}.`;
  return `${counted} (${roundPercent(accepted / rows)}), with ${wrong} wrong (${percent(wrong / accepted)}). The recipe promises at most ${roundPercent(maxError)}.`;
}
