import { rowTextKey } from "../../core/past-calls.ts";
import type { Dataset, Row } from "../../data/dataset.ts";
import type { JobRows, JobTable, RowResult } from "../../store/job-types.ts";
import type { JobProgress } from "./options.ts";
import type { Trial, Variant } from "./trial.ts";
import { NO_USAGE } from "./usage.ts";

type Ended = Omit<Trial, "candidates" | "samples"> & {
  readonly accepted?: boolean | null;
  readonly confidence?: number | null;
  readonly grade?: { readonly correct: boolean };
};

/** The same for a row in any file, at any place, under any recipe. */
export function rowKey({ question }: Pick<Row, "question">): string {
  return rowTextKey(question);
}

/** Keeps a job's rows and progress in the store, where the viewer reads them. With no such store it does nothing. */
export function rowTable(rows: JobRows | undefined, jobId: string, dataset: Dataset, { apart }: { apart: boolean }) {
  const writer = rows?.writer(jobId, { total: dataset.count, apart });
  let progress = { done: 0, usage: NO_USAGE, secondsLeft: null as number | null, at: Date.now() };
  let keepsFields = false;
  writer?.note(progress);

  return {
    describe(variants: readonly Variant[], ofBatch: Partial<JobTable> = {}): void {
      keepsFields = ofBatch.columns !== undefined;
      const methods = variants.map(({ name }) => name);
      writer?.describe({ ...ofBatch, total: dataset.count, fingerprint: dataset.fingerprint, methods });
    },

    /** Takes a trial for each variant. */
    add(row: Row, trials: readonly Ended[]): void {
      const { index: position, id, question, label } = row;
      const fields = keepsFields ? row.fields : undefined;
      writer?.add({ position, id, key: rowKey(row), question, label, fields }, trials.map(resultOf));
    },

    note({ done, usage, secondsLeft }: JobProgress): void {
      progress = { done, usage, secondsLeft, at: Date.now() };
      writer?.note(progress);
    },

    /** `finish` records the job's end, under `resultId`. */
    close(resultId: string, finish: () => void): void {
      try {
        writer?.flush();
      } finally {
        finish();
      }
      writer?.handTo(resultId);
    },
  };
}

function resultOf(trial: Ended): RowResult {
  const { status, answer, runId, accepted, confidence, agreement, check, reason, grade, usage } = trial;
  // With no rule of acceptance, the only doubts are those that the run itself shows.
  const isSure = accepted ?? (status === "answered" && (agreement ?? 1) === 1);
  const doubtful = status !== "not-run" && !isSure;
  const { costUsd } = usage;
  return {
    status,
    answer,
    runId,
    doubtful,
    correct: grade?.correct,
    accepted,
    confidence,
    agreement,
    check,
    costUsd,
    reason,
  };
}
