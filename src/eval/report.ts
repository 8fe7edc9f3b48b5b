import type { ErrorCode } from "../core/errors.ts";
import type { Json } from "../core/json.ts";
import type { Usage } from "../core/result.ts";

/** A 95% interval. */
export type Interval = readonly [low: number, high: number];

/** How an evaluation or a batch ended: at its last row, at its budget, on the user's signal, or on an error. */
export type Ending = "finished" | "stopped" | "interrupted" | "failed";

export interface Outcome {
  readonly status: Ending;
  /** Why it ended early or is incomplete, and what to do about it. */
  readonly reason?: string;
  /** What kind of error ended a `failed` job. */
  readonly error?: ErrorCode;
}

/**
 * An evaluation's result, as plain JSON: what `eval --json` prints. Shares run from 0 to 1. Any string may hold text
 * from a user or a model.
 */
export interface Report extends Outcome {
  readonly runId: string;
  readonly data: { readonly name: string; readonly rows: number; readonly fingerprint: string };
  readonly task: string;
  readonly seed: number;
  /** The metric that the recommendation and the plot go by. Absent when they go by accuracy. */
  readonly rankedBy?: MainMetric;
  /** One for each method and model, in the order given, and then the baselines. */
  readonly methods: readonly MethodResult[];
  /** Every two entries of `methods` that finished a row in common, so a baseline is paired with all the others too. */
  readonly comparisons: readonly Comparison[];
  /** The same results for each value of the `--group-by` column. */
  readonly groups?: { readonly column: string; readonly values: readonly Group[] };
  /** Methods that were run with several sets of examples. Absent when there are none. */
  readonly overSets?: readonly OverSets[];
  /**
   * Rows that one method got right and another wrong, or where they differ on the `rankedBy` metric. `rows` has the
   * first 200 of `total`, with long text cut.
   */
  readonly differences: { readonly total: number; readonly rows: readonly DifferingRow[] };
  /** Null when too little was graded to recommend anything. */
  readonly recommendation: Recommendation | null;
  readonly warnings: readonly string[];
  /** The whole job. A sample that several methods share counts once for each, so read `spentUsd` for the bill. */
  readonly usage: Usage;
  readonly seconds: number;
}

/** The metric that a task is about, where that is not accuracy. */
export interface MainMetric {
  readonly name: string;
  readonly better: "higher" | "lower";
  /** What accuracy counts on such a task. It completes "A row counts as right when". */
  readonly rightWhen: string;
}

/** A mean over rows, with its interval. */
export interface Estimate {
  readonly mean: number;
  readonly interval: Interval;
  readonly n: number;
}

/** How one method did on one model. */
export interface MethodResult {
  /** Unique in the report: the spec, with the model where there are several. Other parts refer to it by this. */
  readonly name: string;
  /** The spec. */
  readonly method: string;
  readonly model: string;
  /** Rows that were graded. `n + failed + notRun` is the number of rows. */
  readonly n: number;
  readonly correct: number;
  /** Graded rows with no answer. They count as wrong. */
  readonly unanswered: number;
  /** Rows that failed for a system reason. They count as neither right nor wrong. */
  readonly failed: number;
  /** Rows that the job ended before. */
  readonly notRun: number;
  /** `correct / n`. Null when `n` is 0. */
  readonly accuracy: number | null;
  /** Wilson's. [0, 1] when `n` is 0. */
  readonly interval: Interval;
  /**
   * The share of rows where any candidate answer was right, and the mean number `k` of candidates. It takes the label
   * to pick that candidate, so it is a ceiling and not an accuracy. Absent when no row had more than one.
   */
  readonly passAtK?: { readonly k: number; readonly share: number };
  /** The task's own measures, such as `f1` or `errors`, and `field:NAME` for the accuracy of a field of a JSON label. */
  readonly metrics: Readonly<Record<string, Estimate>>;
  /** Where the answers are labels or sets of them, or have fields that are. */
  readonly labels?: ClassFigures;
  /** Summed over the graded rows. Stored samples count at what they first cost. */
  readonly usage: Usage;
  /** Means over the graded rows. */
  readonly perRow: {
    readonly calls: number;
    readonly tokens: number;
    /** With a prompt token that a cache would hold counted at a tenth. Baselines are matched by it. */
    readonly effectiveTokens?: number;
    readonly costUsd: number | null;
  };
  /** Seconds for one row: its longest chain of calls, each at the time that it took when first drawn, queueing included. */
  readonly latencySeconds: { readonly median: number; readonly p95: number } | null;
  /** Under a tuned recipe: how many of the graded rows it accepted, and how many of those are wrong. */
  readonly acceptance?: {
    readonly certified: boolean;
    readonly maxError: number;
    readonly accepted: number;
    readonly wrong: number;
  };
  /** A scorer that works out the true answer steered it. */
  readonly oracle: boolean;
  /** Set on a baseline: the `name` of the method whose token cost it matches. */
  readonly baselineFor?: string;
  /** On a costlier method: the `name` of its self-consistency baseline, and a `note` if that could not be matched. */
  readonly baseline?: { readonly name?: string; readonly note?: string };
  /** For self-consistency: a vote over each row's first `samples` samples, up to the count that every row has. */
  readonly bySamples?: readonly SamplesPoint[];
  /** For methods that vote: what is left when answers under each agreement are set aside. Thresholds ascend. */
  readonly byAgreement?: readonly AgreementPoint[];
}

export interface ClassFigures {
  /** The weakest first. `support` counts the rows that have the label. A share of no rows is null. */
  readonly classes: readonly {
    readonly label: string;
    readonly support: number;
    readonly precision: number | null;
    readonly recall: number | null;
    readonly f1: number;
  }[];
  /** The mean of the classes' F1, and the F1 of all their counts together. */
  readonly macroF1: number;
  readonly microF1: number;
  /** The commonest first. `answer` is null where no label was given in its place. */
  readonly confusions: readonly { readonly label: string; readonly answer: string | null; readonly count: number }[];
}

export interface SamplesPoint {
  readonly samples: number;
  readonly accuracy: number;
  readonly interval: Interval;
  /** Mean tokens for one row. */
  readonly tokens: number;
}

export interface AgreementPoint {
  readonly threshold: number;
  /** The rows with at least this agreement, and their share of all graded rows. */
  readonly n: number;
  readonly coverage: number;
  readonly accuracy: number;
  readonly interval: Interval;
}

/** `a` minus `b`, on the rows that both finished. */
export interface PairedTest {
  readonly n: number;
  readonly difference: number;
  /** For this pair alone, with no correction for the other pairs. */
  readonly interval: Interval;
  readonly p: number;
  /** After Holm's correction for the number of pairs. */
  readonly adjustedP: number;
  /** Whether `adjustedP` is under 0.05. */
  readonly distinguishable: boolean;
}

/** Two methods' accuracy, by the exact McNemar test. */
export interface Comparison extends PairedTest {
  /** The two methods, by `name`. */
  readonly a: string;
  readonly b: string;
  /** Rows that only `a` got right, and rows that only `b` did. */
  readonly onlyA: number;
  readonly onlyB: number;
  /** The same for each of the task's own measures, by a sign-flip test. */
  readonly metrics: Readonly<Record<string, PairedTest>>;
  /** In words. It says "not distinguishable" where that is so, and then why if `interval` leaves out zero. */
  readonly verdict: string;
}

export interface Group {
  readonly value: string;
  readonly rows: number;
  readonly methods: readonly MethodResult[];
  readonly comparisons: readonly Comparison[];
}

/** Entries of `methods` that differ only in their `set` of worked examples. */
export interface OverSets extends SetScores {
  /** Their `name`, without the `set`. */
  readonly name: string;
  readonly sets: readonly { readonly set: number; readonly name: string }[];
  /** The same within each of the report's groups. Each has a best set of its own. */
  readonly groups: readonly (SetScores & { readonly value: string })[];
}

/** Accuracy over sets of examples. */
export interface SetScores {
  readonly mean: number;
  /** It is chosen on the rows that it is scored on, so it overstates what that set would get on others. */
  readonly best: number;
  readonly bestSet: number;
  /** The sets that had a row graded. The others are left out. */
  readonly count: number;
}

export interface DifferingRow {
  readonly id: string;
  readonly question: string;
  /** Null where the task needs none. */
  readonly label: Json;
  readonly group?: string;
  /** In the order of the report's `methods`, without the baselines. */
  readonly answers: readonly RowAnswer[];
}

export interface RowAnswer {
  /** The method's `name`. */
  readonly name: string;
  readonly status: RowStatus;
  readonly answer: Json;
  /** Null when the row failed or was not run. */
  readonly correct: boolean | null;
  /** Its value of the `rankedBy` metric. */
  readonly score?: number;
  readonly agreement: number | null;
  /** For `coppice show`. Null when the row was not run. */
  readonly runId: string | null;
}

/** `stopped` is a row that met its own budget: it is graded on the answer that it had by then. */
export type RowStatus = "answered" | "failed-check" | "no-answer" | "stopped" | "failed" | "not-run";

export interface Recommendation {
  /** The best method, or the cheapest whose loss against it is small and may be chance. */
  readonly name: string;
  readonly method: string;
  readonly model: string;
  /** The `name` of the method that did best. */
  readonly best: string;
  /** A few sentences: why, and what gap these rows cannot rule out. */
  readonly text: string;
  /** The flags to paste, such as `--method 'self-consistency(samples=8)'`. */
  readonly flags: string;
}
