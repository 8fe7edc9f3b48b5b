import { createHash } from "node:crypto";
import { dirname } from "node:path";
import { CoppiceError, messageOf } from "../core/errors.ts";
import { canonical, type JsonObject } from "../core/json.ts";
import { atLine, MAX_PROBLEM_BYTES, problem, quoteAll } from "../files/problem.ts";
import { chooseLayout, type Layout, recogniser, textOf } from "./columns.ts";
import { fieldLabelReader } from "./field-labels.ts";
import { listTable } from "./json.ts";
import { isLabelled, type LabelReader, labelReader } from "./labels.ts";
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
  const readLabel = await labelsOf(table, layout, options);
  const documents = layout.file === undefined ? undefined : rowDocuments(table, layout.file, dirname(path));
  const joined = (rows: AsyncIterable<Row>) => documents?.join(rows) ?? rows;
  const selected = (tally?: Tally) => selectRows(path, table, layout, readLabel, options, tally);
  const rows = () => joined(selected());

  const hash = createHash("sha256");
  const tally = { unlabelled: 0, replies: 0 };
  const faults = { count: 0, first: "" };
  let count = 0;
  for await (const row of selected(tally)) {
    const { id, label, group, messages, fault } = row;
    const question = documents ? await documents.mark(row) : row.question;
    hash.update(canonical({ id, question, label, group, ...(messages && { messages }) }));
    if (fault && faults.count++ === 0) faults.first = fault;
    count++;
  }
  const skipped = table.skipped?.();
  const note = skipped ? ` (${skipped})` : "";
  if (count === 0) {
    const after = options.offset ? ` after the first ${options.offset}` : "";
    if (tally.unlabelled === 0) throw problem(path, `there are no rows${after}${note}.`);
    const where = layout.endsInLabel ? "a last turn of the assistant's" : quoteAll(layout.answer);
    throw problem(path, `no row${after} has a label (${where}). Fill some in, or name a column with --answer-column.`);
  }
  if (faults.count === count) {
    throw new CoppiceError("input", `${faults.first} No row has a question to ask. Check --question-column.`);
  }
  const fingerprint = hash.digest("hex").slice(0, 24);
  const { format, file, before, question, after, choices } = layout;
  const questionColumns = format
    ? table.columns
    : [...(file ? [file] : []), ...before, ...question, ...after, ...choices];
  const skippedRows = () =>
    options.offset
      ? joined(selectRows(path, table, layout, readLabel && (() => ({})), { labelled: false, limit: options.offset }))
      : [];
  const notes = [
    layout.warning,
    tally.unlabelled > 0 && `${count} labelled rows are used, and ${tally.unlabelled} with no label are left out.`,
    tally.replies > 0 &&
      !layout.endsInLabel &&
      `the assistant's last turn is left out of ${tally.replies} conversations. To ask about a whole one, give --question-template "{${question[0]}}".`,
  ];
  const warnings = [...(table.warnings?.() ?? []), ...notes.flatMap((one) => (one ? `${path}: ${one}` : []))];
  return {
    name: name + note,
    sheet: table.sheet,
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

function labelsOf(table: Table, layout: Layout, { decimal }: DatasetOptions): Promise<LabelReader> | undefined {
  if (layout.fields) return fieldLabelReader(table, layout.fields, decimal);
  return layout.answer.length > 0 || layout.endsInLabel ? labelReader(table, layout, decimal) : undefined;
}

function checkOptions({ limit = 1, offset = 0, decimal = "." }: DatasetOptions): void {
  const refuse = (message: string) => new CoppiceError("input", message);
  if (!Number.isInteger(limit) || limit < 1) throw refuse(`--limit must be a whole number from 1, not ${limit}.`);
  if (!Number.isInteger(offset) || offset < 0) throw refuse(`--offset must be a whole number from 0, not ${offset}.`);
  if (decimal !== "." && decimal !== ",") throw refuse(`--decimal must be "." or ",", not "${decimal}".`);
}

/** Counts what a pass over the rows leaves out. */
type Tally = Record<"unlabelled" | "replies", number>;

/** Where there are labels to read, only the rows that have one count. */
async function* selectRows(
  path: string,
  table: Table,
  layout: Layout,
  readLabel: LabelReader | undefined,
  { labelled, offset = 0, limit = Number.POSITIVE_INFINITY }: DatasetOptions,
  tally?: Tally,
): AsyncGenerator<Row> {
  let number = 0;
  let index = -1 - offset;
  for await (const record of table.records()) {
    number++;
    if (readLabel && !isLabelled(record, layout)) {
      if (tally && index >= -1) tally.unlabelled++;
      continue;
    }
    if (++index < 0) continue;
    const { line, fields, numbers, source } = record;
    const place = table.place?.(record) ?? atLine(path, line);
    const { label, hadReply, ...read }: Read = layout.format
      ? readFormat(place, layout.format, fields)
      : questionOf(place, fields, layout);
    checkSize(place, read.question);
    if (tally && hadReply) tally.replies++;
    const labels = readLabel ? readLabel(place, record) : label !== undefined && { label };
    yield {
      index,
      line,
      id: (layout.id !== undefined && textOf(fields[layout.id])) || String(number),
      ...(layout.format && source ? { question: source, shown: read.question } : read),
      ...(labelled && labels),
      ...(layout.group !== undefined && { group: textOf(fields[layout.group]) || "(empty)" }),
      fields,
      ...(numbers && { numbers }),
    };
    if (index + 1 === limit) return;
  }
}

type Read = ReturnType<typeof questionOf> & Pick<Row, "label">;

function readFormat(place: string, format: RowFormat, fields: JsonObject): Read {
  try {
    const { question, label } = format.row(fields);
    return { question, label, ...(question.trim() === "" && { fault: `${place}: the question is empty.` }) };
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
