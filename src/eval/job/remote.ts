import type { JobBudget } from "./job-budget.ts";
import type { Trial, TrialInput, Variant } from "./trial.ts";

/** A job, as whatever runs its trials elsewhere sees it. It has no rows, and so no labels. */
export interface RemoteJob {
  readonly id: string;
  /** The variants that were asked for. Baselines and judges come later, on the same task and models. */
  readonly variants: readonly Variant[];
  readonly jobBudget?: JobBudget;
  /** Fires when every run has to stop at once. */
  readonly signal: AbortSignal;
  warn(message: string): void;
  /** Ends the job. */
  fail(error: unknown): void;
}

export interface Remote {
  runTrial(variant: Variant, input: TrialInput): Promise<Trial>;
  /** How many rows keep it busy. It changes as workers come and go. */
  rowsAtOnce(): number;
  close(): Promise<void>;
}

/** When it resolves, the store has every call that an earlier attempt at the job paid for. */
export type OpenRemote = (job: RemoteJob) => Promise<Remote>;
