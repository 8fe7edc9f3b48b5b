import { createHash } from "node:crypto";
import { dirname } from "node:path";
import { CoppiceError, messageOf } from "../core/errors.ts";
import { canonical, type Json, type JsonObject } from "../core/json.ts";
import { atLine, MAX_PROBLEM_BYTES, problem } from "../files/problem.ts";
import { chooseLayout, type Layout, recogniser, textOf } from "./columns.ts";
import { listTable } from "./json.ts";
import { type LabelReader, labelReader } from "./labels.ts";
import { locate } from "./pull.ts";
import { questionOf } from "./question.ts";
import { rowDocuments } from "./row-documents.ts";
import { openTable } from "./table.ts";
import type { Dataset, DatasetOptions, Row, RowFormat, Table } from "./types.ts";

export type { Dataset, DatasetOptions, Row, RowFormat } from "./types.ts";

/** Reads and checks every selected row, so that a fault in the data is found before a model is called. */
export async function openDataset(source: string | Iterable<JsonObject>, options: DatasetOptions): Promise<Dataset> {
  checkOptions(options);
  const { name, path } = typeof source === "string" ? locate(source) : { name: "data", path: "data" };
  const table =
    typeof source === "string"
      ? await openTable(path, { recognise: recogniser(options), sheet: options.sheet }, options.sizeLimit)
      : await listTable(path, [...source]);
  if (table.columns.length === 0) throw problem(path, "there are no rows.");

  const layout = chooseLayout(path, table.columns, {
    ...options,
    formats: table.format ? [table.format] : options.formats,
    groupBy: options.groupBy ?? table.groupBy,
    fileColumn: table.folder === undefined ? options.fileColumn : "file",
  });
  const readLabel = layout.answer.length > 0 ? await labelReader(table, layout, options.decimal) : undefined;
  const documents = layout.file === undefined ? undefined : rowDocuments(table, layout.file, dirname(path));
  const joined = (rows: AsyncIterable<Row>) => documents?.join(rows) ?? rows;
  const selected = () => selectRows(path, table, layout, readLabel, options);
  const rows = () => joined(selected());

  const hash = createHash("sha256");
  let count = 0;
  for await (const row of selected()) {
    const { id, label, group } = row;
    const question = documents ? await documents.mark(row) : row.question;
    hash.update(canonical({ id, question, label, group }));
    count++;
  }
  const skipped = table.skipped?.();
  const note = skipped ? ` (${skipped})` : "";
  if (count === 0)
    throw problem(path, `there are no rows${options.offset ? ` after the first ${options.offset}` : ""}${note}.`);
  const fingerprint = hash.digest("hex").slice(0, 24);
  const { format, file, before, question, after, choices } = layout;
  const questionColumns = format
    ? table.columns
    : [...(file ? [file] : []), ...before, ...question, ...after, ...choices];
  const skippedRows = () =>
    options.offset
      ? joined(selectRows(path, table, layout, undefined, { labelled: false, limit: options.offset }))
      : [];
  const warnings = table.warnings?.() ?? [];
  return {
    name: name + note,
    columns: table.columns,
    questionColumns,
    idColumn: layout.id,
    count,
    fingerprint,
    format,
    warnings,
    rows,
    skippedRows,
  };
}

function checkOptions({ limit = 1, offset = 0, decimal = "." }: DatasetOptions): void {
  const refuse = (message: string) => new CoppiceError("input", message);
  if (!Number.isInteger(limit) || limit < 1) throw refuse(`--limit must be a whole number from 1, not ${limit}.`);
  if (!Number.isInteger(offset) || offset < 0) throw refuse(`--offset must be a whole number from 0, not ${offset}.`);
  if (decimal !== "." && decimal !== ",") throw refuse(`--decimal must be "." or ",", not "${decimal}".`);
}

async function* selectRows(
  path: string,
  table: Table,
  layout: Layout,
  readLabel: LabelReader | undefined,
  { labelled, offset = 0, limit = Number.POSITIVE_INFINITY }: DatasetOptions,
): AsyncGenerator<Row> {
  let number = 0;
  for await (const record of table.records()) {
    const index = number++ - offset;
    if (index < 0) continue;
    const { line, fields, numbers, source } = record;
    const place = table.place?.(record) ?? atLine(path, line);
    const read = layout.format
      ? readFormat(place, layout.format, fields)
      : { question: questionOf(place, fields, layout) };
    checkSize(place, read.question);
    const labels = readLabel ? readLabel(place, fields) : read.label !== undefined && { label: read.label };
    yield {
      index,
      line,
      id: (layout.id !== undefined && textOf(fields[layout.id])) || String(number),
      ...(layout.format && source ? { question: source, shown: read.question } : { question: read.question }),
      ...(labelled && labels),
      ...(layout.group !== undefined && { group: textOf(fields[layout.group]) || "(empty)" }),
      fields,
      ...(numbers && { numbers }),
    };
    if (index + 1 === limit) return;
  }
}

function readFormat(place: string, format: RowFormat, fields: JsonObject): { question: string; label?: Json } {
  try {
    const row = format.row(fields);
    if (row.question.trim() === "") throw new Error("the question is empty");
    return row;
  } catch (error) {
    throw problem(
      place,
      `the columns are those of ${format.name}, but this row is not: ${messageOf(error).replace(/\.$/, "")}. ` +
        "Correct it, or name your own columns with --question-column and --answer-column.",
    );
  }
}

function checkSize(place: string, question: string): void {
  const bytes = Buffer.byteLength(question);
  if (bytes > MAX_PROBLEM_BYTES) {
    throw problem(place, `the problem is ${bytes} bytes long, and the limit is 2 MB. Shorten or split it.`);
  }
}
