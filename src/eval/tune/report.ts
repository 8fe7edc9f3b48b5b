import type { Recipe } from "../../config/recipe.ts";
import type { Usage } from "../../core/result.ts";
import type { ClassFigures, Interval, Outcome } from "../report.ts";

/** What `tune --json` prints. Shares run from 0 to 1. Any string may hold text from a user or a model. */
export interface TuneReport extends Outcome {
  readonly runId: string;
  /** What the `recipe` option takes: the path that was written, or with no `out` the recipe itself. Null after an interruption or an error. */
  readonly recipe: string | Recipe | null;
  readonly certified: boolean;
  readonly maxError: number | null;
  /** The share of the certifying rows that the recipe accepts. Null where no certificate was asked for. */
  readonly coverage: number | null;
  /** The outcome, in a few plain sentences. */
  readonly verdict: string;
  readonly data: { readonly name: string; readonly rows: number; readonly fingerprint: string };
  /** The options that made a question of each row. A batch needs the same. */
  readonly reading: {
    readonly questionColumn?: string;
    readonly questionTemplate?: string;
    readonly fileColumn?: string;
  };
  readonly task: string;
  readonly seed: number;
  /** Counts of distinct questions. Those that were searched may be examples too, and the held-out ones were not searched. */
  readonly rows: {
    readonly distinct: number;
    readonly searched: number;
    readonly examples: number;
    readonly heldOut: number;
  };
  /** The `name` of the candidate that the recipe runs. */
  readonly chosen: string;
  /** Whether costs were compared in dollars, and not in tokens. */
  readonly priced: boolean;
  /** Each candidate that was tried, on the rows that it lasted for. */
  readonly candidates: readonly CandidateResult[];
  /** The chosen candidate and the best that the dearest model does alone, on the same searched rows. Absent when they are one. */
  readonly against?: { readonly chosen: Measured; readonly alone: Measured; readonly model: string };
  /** The chosen candidate on rows that had no part in choosing it. */
  readonly heldOut?: Measured;
  /** Where the answers are labels: how it did on each, on the held-out rows. */
  readonly labels?: ClassFigures;
  readonly certificate?: Certificate;
  readonly warnings: readonly string[];
  /** The whole job. A sample that several candidates share counts once for each, so read `spentUsd` for the bill. */
  readonly usage: Usage;
  readonly seconds: number;
}

export interface Measured {
  readonly rows: number;
  readonly accuracy: number;
  readonly interval: Interval;
  readonly perRow: { readonly calls: number; readonly tokens: number; readonly costUsd: number | null };
}

export interface CandidateResult extends Measured {
  readonly name: string;
  /** The spec. */
  readonly method: string;
  readonly model: string;
  /** The share that a certificate for it was expected to accept. */
  readonly expectedCoverage?: number;
  /** Why it left the race. */
  readonly dropped?: string;
}

export interface Certificate {
  /** The chance that the promise is broken. */
  readonly risk: number;
  /** The ids of the certifying rows. */
  readonly ids: readonly string[];
  /** Each threshold, from strict to loose. Only the one that is `certified` is a promise: to pick another by its error would not be. */
  readonly curve: readonly CurvePoint[];
  /** Where there is no certificate: about how many labelled rows it would take. Absent when more would not help. */
  readonly labelsNeeded?: number;
}

export interface CurvePoint {
  readonly threshold: number;
  /** The distinct questions that it accepts, and how many of them are wrong. */
  readonly rows: number;
  readonly wrong: number;
  readonly coverage: number;
  /** The upper bound on their error, had this threshold been fixed beforehand. */
  readonly bound: number;
  readonly certified: boolean;
}
