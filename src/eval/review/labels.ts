// People's reviews as labelled rows, for `tune`.
import { taskFromExamples } from "../../config/examples/index.ts";
import { CoppiceError } from "../../core/errors.ts";
import { hash, type Json } from "../../core/json.ts";
import type { Task } from "../../core/task.ts";
import type { Dataset, Row } from "../../data/dataset.ts";
import type { ReviewedInput } from "../../store/job-types.ts";
import type { RunStore, StoredSolve } from "../../store/types.ts";
import { plural } from "../format.ts";
import { gradeByType } from "../grade.ts";
import { type Data, openData, readingOf } from "../job/data.ts";
import type { JobOptions } from "../job/options.ts";
import { rowKey } from "../job/row-table.ts";
import { formIn, isCatchAll } from "./topic.ts";

type Options = Parameters<typeof openData>[1] & Pick<JobOptions, "store"> & Parameters<typeof readingOf>[0];

/** A row that was picked for being doubtful may teach, but never certify. */
type ReviewedRow = Row & { readonly teachOnly: boolean };

/** The labelled rows, and after them the reviewed rows of the task's batches. With reviews, a file needs no label. */
export async function openWithReviews(given: Data, options: Options) {
  const data = typeof given === "string" ? given : [...given];
  const store = options.store as RunStore | undefined;
  const reading = readingOf(options);
  const labelled = openData(data, options, { labelled: true, ...reading });
  const whole = () => openData(data, options, { ...reading, labelled: false, limit: undefined, offset: undefined });
  const unlabelled = (error: unknown) => {
    // A file that has some labels, and a fault among them, must not be tuned without them.
    const hasNoLabels = error instanceof CoppiceError && /no answer column|no row has a label/.test(error.message);
    if (!hasNoLabels || !store?.hasReviews?.()) throw error;
    return undefined;
  };
  const file = await labelled.catch(unlabelled);
  const { task, ...opened } = file ?? (await whole());
  const rows = file ? await rowsOf(file.dataset) : [];
  const named = rows.flatMap(({ question, label }) => (label === undefined ? [] : { question, answer: label }));
  const inferred = taskFromExamples(task, named.length > 0 ? named : undefined);

  /** Files the tuned task with this one, so that reviews pass between them whatever tuning has changed. */
  function linkReviews(tuned: Task, examples: unknown): void {
    if (!store?.reviews || (isCatchAll(tuned) && inferred !== task)) return;
    const { id } = formIn(store.reviews, tuned, examples);
    if (inferred !== task) store.reviews.merge(id, formIn(store.reviews, inferred, opened.dataset.name).id);
    if (!isCatchAll(task) || tuned.answer.kind === task.answer.kind)
      store.reviews.merge(id, formIn(store.reviews, task).id);
  }

  if (!store?.hasReviews?.()) return { ...opened, task, linkReviews };
  const reviewsUnder = (one: Task) => store.reviews.labelled(formIn(store.reviews, one, opened.dataset.name));
  let reviews = reviewsUnder(task);
  if (isCatchAll(task) && reviews.some(({ isTuned }) => !isTuned)) {
    // Any question at all is asked under this task, so it says nothing of which rows belong together.
    const own = new Set((await rowsOf((await whole().catch(() => opened)).dataset)).map(rowKey));
    reviews = reviews.filter(({ key, isTuned }) => isTuned || own.has(key));
  }
  const byKey = new Map(
    [...reviews, ...(inferred === task ? [] : reviewsUnder(inferred))].map((one) => [one.key, one]),
  );
  let overruled = 0;
  for (const row of rows) {
    const review = byKey.get(rowKey(row));
    byKey.delete(rowKey(row));
    if (review && !(await gradeByType(inferred.answer, { label: undefined, ...row, answer: review.answer })).correct)
      overruled++;
  }
  const added = [...byKey.values()].flatMap((review) => askedIn(store, review) ?? []);
  // The error that says how to name the labels.
  if (!file && added.length === 0) await labelled;
  return { ...opened, task, linkReviews, dataset: extended(opened.dataset, rows, added, overruled) };
}

async function rowsOf(dataset: Dataset): Promise<Row[]> {
  const rows: Row[] = [];
  for await (const row of dataset.rows()) rows.push(row);
  return rows;
}

/** Undefined for a row that could not be read, whose review answers nothing that a model was shown. */
function askedIn(store: RunStore, { key, question, answer, sampled, isPartial, runId }: ReviewedInput) {
  const messages =
    isPartial && runId ? (store.lookUp(runId) as StoredSolve | undefined)?.header.problem.messages : undefined;
  if (isPartial && !messages) return undefined;
  return { id: `reviewed-${key.slice(0, 8)}`, question, messages, label: answer as Json, teachOnly: !sampled };
}

function extended(
  dataset: Dataset,
  own: readonly Row[],
  added: readonly Omit<ReviewedRow, "index" | "line" | "fields">[],
  overruled: number,
): Dataset {
  const rows = [
    ...own,
    ...added.map((row, at): ReviewedRow => ({ ...row, index: own.length + at, line: 0, fields: {} })),
  ];
  const sampled = added.filter(({ teachOnly }) => !teachOnly).length;
  const notes = [
    added.length > 0 &&
      `The labels include ${plural(added.length, "row")} reviewed in the viewer: ${sampled} from a random sample, which may certify, and ${added.length - sampled} that only teach.`,
    overruled > 0 && `The file's label stands for ${plural(overruled, "row")} that a review answers otherwise.`,
  ];
  return {
    ...dataset,
    count: rows.length,
    fingerprint: added.length > 0 ? hash([dataset.fingerprint, added]) : dataset.fingerprint,
    warnings: [...dataset.warnings, ...notes.filter((note) => note !== false)],
    async *rows() {
      yield* rows;
    },
  };
}
