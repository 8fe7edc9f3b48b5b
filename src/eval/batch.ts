import type { ModelChoice } from "../config/models.ts";
import type { Method } from "../core/method.ts";
import type { Usage } from "../core/result.ts";
import type { Row } from "../data/dataset.ts";
import { methodsWithin, traitsOf } from "../methods/traits.ts";
import type { Review } from "../store/job-types.ts";
import type { RunStore } from "../store/types.ts";
import { type AcceptedRows, acceptanceTally } from "./accepted-rows.ts";
import { plural } from "./format.ts";
import { openData, readingOf } from "./job/data.ts";
import { startJob } from "./job/job.ts";
import { type Data, type JobOptions, type JobProgress, readOptions } from "./job/options.ts";
import { rowKey } from "./job/row-table.ts";
import type { Trial, Variant } from "./job/trial.ts";
import { variantsOf } from "./job/variants.ts";
import { type BatchRow, batchColumns } from "./output/batch-columns.ts";
import { checkOutput, formatOf } from "./output/paths.ts";
import { rowFile } from "./output/rows.ts";
import type { Outcome, RowStatus } from "./report.ts";
import { withReview } from "./review/reviewed-row.ts";
import { formIn, reviewsElsewhere } from "./review/topic.ts";

export interface BatchOptions<A = unknown> extends JobOptions<A> {
  /** A method, or its spec. The default is self-consistency, over any knowledge base, or `react` with tools. */
  readonly method?: Method | string;
  /** The default is the embedded model. */
  readonly model?: ModelChoice;
  /** Hears each row, in input order. */
  readonly onRow?: (row: BatchRow<A>) => void;
}

/** What `batch --json` prints. */
export interface BatchSummary extends Outcome {
  readonly runId: string;
  readonly data: { readonly name: string; readonly rows: number };
  readonly task: string;
  readonly seed: number;
  readonly method: string;
  readonly model: string;
  /** Absent when no file was written. */
  readonly out?: string;
  /** How many rows ended in each way. */
  readonly rows: Readonly<Record<RowStatus, number>>;
  /** Under a tuned recipe. */
  readonly acceptance?: AcceptedRows;
  /** How many rows have a person's answer, from a review in the viewer. They count as answered. */
  readonly reviewed: number;
  /** A scorer that works out the true answer steered some rows. */
  readonly oracle: boolean;
  readonly usage: Usage;
  readonly projected: JobProgress["projected"];
  readonly warnings: readonly string[];
  readonly seconds: number;
}

/** Answers every row, or every document of a folder. It throws on bad input, before any call. */
export async function batch<A = string>(data: Data, given: BatchOptions<A> = {}): Promise<BatchSummary> {
  const options = await readOptions("batch", given, ["method", "onRow"]);
  const { method, model, seed = 0, acceptance: rule } = options;
  const { dataset, task } = await openData(data, options, { labelled: false, ...readingOf(options) });
  const format = options.out === undefined ? "jsonl" : formatOf(options.out);
  const input = typeof data === "string" ? data : undefined;
  if (options.out !== undefined) checkOutput("--out", options.out, input);
  const { variants, rowsAtOnce } = await variantsOf([method], [model], task, options);
  const [variant] = variants as [Variant];

  const store: Partial<RunStore> | undefined = options.store;
  const form = formIn(store?.reviews, task, variant.examples?.id);
  const reviews = store?.reviews?.of(form) ?? new Map<string, Review>();
  const traits = { hasCheck: !!task.check, isTuned: !!rule };
  const cites = methodsWithin(variant.method).some((one) => traitsOf(one).cites);
  const shown = { ...traits, cites, format, type: task.answer, hasReviews: reviews.size > 0 };
  const { layout, renamed, inputCells, cellsOf } = batchColumns(dataset, shown);
  const source = { layout, input, dataset, fieldsOf: ({ fields, numbers }: Row) => inputCells(fields, numbers) };
  const openOut = options.out === undefined ? undefined : rowFile(options.out, source);

  const job = await startJob({ kind: "batch", dataset, variants, rowsAtOnce, input, openOut }, options);
  const { health, progressTracker, out, table } = job;
  table.describe([variant], { ...traits, columns: dataset.columns, form });
  for (const [column, name] of out ? renamed : []) {
    health.warn(`The input has its own "${column}" column, so the result's is "${name}".`);
  }
  const rows = { answered: 0, "failed-check": 0, "no-answer": 0, stopped: 0, failed: 0, "not-run": dataset.count };
  let oracle = false;
  let reviewed = 0;
  const tally = variant.acceptance && acceptanceTally(variant.acceptance, health.warn);

  function rowOf(row: Row, trial: Trial): BatchRow<A> {
    const { status, unit, agreement, fieldAgreement, check = null, reason = null, runId, usage } = trial;
    const answer = trial.answer as A | null;
    const verdict = rule && { accepted: trial.accepted ?? false, confidence: trial.confidence ?? null };
    const cited = trial.citations && { citations: trial.citations };
    const figures = { agreement, fieldAgreement, check, ...cited, costUsd: usage.costUsd, reason, runId };
    const review = reviews.size > 0 ? reviews.get(rowKey(row)) : undefined;
    return withReview({ input: row.fields, status, answer, unit, ...verdict, ...figures }, review);
  }

  await job.pass(dataset.rows(), {
    work: (_, solve) => solve(variant),
    lines: (row, trial) => [cellsOf(rowOf(row, trial), row.numbers)],
    take(row, trial) {
      table.add(row, [trial]);
      health.count(variant, trial);
      rows["not-run"]--;
      const ours = rowOf(row, trial);
      rows[ours.status]++;
      if (ours.reviewed) reviewed++;
      tally?.add(trial, Boolean(ours.reviewed));
      oracle ||= trial.oracle;
      options.onRow?.(ours);
    },
  });
  const acceptance = tally?.close();
  table.flush();
  const elsewhere = store?.reviews && reviewsElsewhere(store.reviews, job.id, form.id);
  if (elsewhere) {
    const unused = `${plural(elsewhere.rows, "row")} reviewed under other instructions or labels took the model's answer.`;
    health.warn(`${unused} If the question is the same, open this batch in coppice view and say so.`);
  }
  const isWritten = await job.close();

  const { usage, projected } = progressTracker.progress();
  const summary = (): BatchSummary => ({
    runId: job.id,
    ...health.outcome(),
    data: { name: dataset.name, rows: dataset.count },
    task: task.name,
    seed,
    method: variant.spec,
    model: variant.model.name,
    out: isWritten ? options.out : undefined,
    rows,
    reviewed,
    acceptance,
    oracle,
    usage,
    projected,
    warnings: health.warnings(),
    seconds: progressTracker.seconds(),
  });
  job.finish(summary());
  return summary();
}
