import { Readable } from "node:stream";
import { setImmediate } from "node:timers/promises";
import { CoppiceError } from "../../core/errors.ts";
import type { NumberCell } from "../../data/types.ts";
import { type BatchRow, batchColumns } from "../../eval/output/batch-columns.ts";
import { headerLine, rowLine } from "../../eval/output/cells.ts";
import { withReview } from "../../eval/review/reviewed-row.ts";
import { typeOfForm } from "../../eval/review/typed-answer.ts";
import type { StoredRow } from "../../store/job-types.ts";
import type { RunStore } from "../../store/types.ts";

/** After this many rows, other requests get a turn. */
const ROWS_AT_ONCE = 500;

/** A batch's stored rows with their reviews, as `--out` would have them. */
export async function downloadOf(
  store: RunStore,
  id: string,
  format: "xlsx" | "csv" | "jsonl",
): Promise<ReadableStream> {
  const { columns, form, hasCheck = false, isTuned = false } = store.jobRows.table(id) ?? {};
  if (!columns || !form) throw new CoppiceError("input", `${id} is not a batch whose rows are stored.`);
  const hasReviews = store.reviews.of(form).size > 0;
  const shown = { format, type: typeOfForm(form), hasCheck, isTuned, hasReviews };
  const { layout, cellsOf } = batchColumns({ columns, questionColumns: [] }, shown);

  async function* lines() {
    for (const row of store.jobRows.all(id)) {
      if (row.line % ROWS_AT_ONCE === 0) await setImmediate();
      const numbers = row.numbers && new Map(Object.entries(row.numbers as Record<string, NumberCell>));
      yield cellsOf(withReview(batchRowOf(row, isTuned), row.review), numbers);
    }
  }

  async function* text() {
    const separator = format === "csv" ? "," : "";
    yield headerLine(layout.columns, separator);
    for await (const cells of lines()) yield rowLine(cells, layout.columns, separator);
  }

  if (format === "xlsx") return (await import("../../eval/output/workbook.ts")).workbookOf(layout, lines);
  return Readable.toWeb(Readable.from(text(), { objectMode: false })) as ReadableStream;
}

function batchRowOf(row: StoredRow, isTuned: boolean): BatchRow {
  const { fields: input = {}, answer, unit, agreement, check = null, costUsd, reason = null, runId } = row;
  const verdict = isTuned && { accepted: row.accepted ?? false, confidence: row.confidence ?? null };
  return {
    input,
    status: row.status as BatchRow["status"],
    answer,
    unit,
    ...verdict,
    agreement,
    fieldAgreement: row.fieldAgreement,
    check,
    costUsd,
    reason,
    runId,
  };
}
