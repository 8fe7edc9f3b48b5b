import { hash } from "../../core/json.ts";
import { rowTextKey } from "../../core/past-calls.ts";
import type { Dataset, Row } from "../../data/dataset.ts";
import type { JobRows, JobTable, RowResult, TableProgress } from "../../store/job-types.ts";
import type { Grade } from "../benchmark.ts";
import type { JobProgress } from "./options.ts";
import { isFinished, type Trial, type Variant } from "./trial.ts";
import { NO_USAGE } from "./usage.ts";

type Ended = Omit<Trial, "candidates" | "samples"> & { readonly grade?: Grade };

/** The same for a row in any file, at any place, under any recipe. */
export function rowKey({ question, messages }: Pick<Row, "question" | "messages">): string {
  return messages ? hash(messages) : rowTextKey(question);
}

/** Keeps a job's rows and progress in the store, where the viewer reads them. With no such store it does nothing. */
export function rowTable(rows: JobRows | undefined, jobId: string, dataset: Dataset, { apart }: { apart: boolean }) {
  const writer = rows?.writer(jobId, { apart });
  let keepsFields = false;
  let progress: TableProgress = { done: 0, total: dataset.count, usage: NO_USAGE, secondsLeft: null, at: Date.now() };
  let whole = 0;
  writer?.note(progress);

  return {
    describe(variants: readonly Variant[], ofBatch: Partial<JobTable> = {}): void {
      keepsFields = ofBatch.columns !== undefined;
      const isTuned = variants.some(({ acceptance }) => acceptance);
      const methods = variants.map(({ name }) => name);
      writer?.describe({ isTuned, ...ofBatch, total: dataset.count, fingerprint: dataset.fingerprint, methods });
    },

    /** Takes a trial for each variant. */
    add(row: Row, trials: readonly Ended[]): void {
      const { index: position, id, question, shown, label } = row;
      if (trials.every(isFinished)) whole++;
      const isPartial = row.messages || row.fault ? true : undefined;
      const cells = keepsFields && { fields: row.fields, numbers: row.numbers && Object.fromEntries(row.numbers) };
      writer?.add(
        { position, id, key: rowKey(row), question, shown, isPartial, label, ...cells },
        trials.map(resultOf),
      );
    },

    note({ stage, done, total, usage, secondsLeft }: JobProgress): void {
      progress = { stage, done, total, usage, secondsLeft, at: Date.now() };
      writer?.note(progress);
    },

    /** A failure here comes again at `close`. */
    flush: () => writer?.tryFlush(),

    /** `finish` records the job's end, under `resultId`. */
    close(resultId: string, finish: () => void): void {
      // Progress leaves out the rows that end once a job is ending.
      writer?.note({ ...progress, done: Math.max(progress.done, whole) });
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
  const { status, answer, unit, runId, accepted, confidence, agreement, check, reason, grade, usage } = trial;
  // With no rule of acceptance, the only doubts are those that the run itself shows.
  const isSure = accepted ?? (status === "answered" && trial.citations?.length !== 0 && (agreement ?? 1) === 1);
  const doubtful = status !== "not-run" && !isSure;
  const { costUsd } = usage;
  return {
    status,
    answer,
    unit,
    runId,
    doubtful,
    correct: grade?.correct,
    metrics: grade?.metrics,
    fieldAgreement: trial.fieldAgreement,
    accepted,
    confidence,
    agreement,
    check,
    costUsd,
    reason,
  };
}
