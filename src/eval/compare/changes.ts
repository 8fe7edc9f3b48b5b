import type { Json } from "../../core/json.ts";
import type { MainMetric, PairedTest } from "../report.ts";

/** What `compare --json` prints. */
export interface Changes {
  readonly old: string;
  readonly new: string;
  /** Some method did worse by more than chance explains. */
  readonly worse: boolean;
  /** The measure that counts. Absent when it is accuracy. */
  readonly rankedBy?: MainMetric;
  readonly methods: readonly MethodChanges[];
  readonly warnings: readonly string[];
}

/** One method's change, on the `n` rows that both evaluations graded. `difference` is the new minus the old. */
export interface MethodChanges extends PairedTest {
  /** The method's name in each. */
  readonly old: string;
  readonly new: string;
  readonly before: number;
  readonly after: number;
  readonly worse: boolean;
  readonly verdict: string;
  readonly fixed: readonly ChangedRow[];
  readonly broken: readonly ChangedRow[];
}

export interface ChangedRow {
  readonly id: string;
  readonly question: string;
  readonly label: Json;
  readonly old: Given;
  readonly new: Given;
}

interface Given {
  readonly answer: Json;
  readonly runId: string | null;
}
