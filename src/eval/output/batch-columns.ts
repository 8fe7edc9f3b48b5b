import { fieldsOf, holdsAll, valueAt } from "../../answers/typed/fields.ts";
import type { JsonObject } from "../../core/json.ts";
import { type Citation, citationText } from "../../core/knowledge.ts";
import type { AnswerType } from "../../core/task.ts";
import type { Dataset, Row } from "../../data/types.ts";
import type { RowStatus } from "../report.ts";
import { asNumber } from "./cells.ts";
import type { Fields, Layout } from "./earlier-output.ts";
import type { OutputFormat } from "./paths.ts";

export interface BatchRow<A = unknown> {
  /** The row as the input has it. */
  readonly input: JsonObject;
  readonly status: RowStatus;
  readonly answer: A | null;
  /** What an answer in bare digits counts or measures, where the model said. */
  readonly unit?: string;
  readonly agreement: number | null;
  /** The same for each field of a typed answer, by its dotted path. */
  readonly fieldAgreement?: Readonly<Record<string, number>>;
  /** Under a tuned recipe: whether the answer may be used unread, and how often answers like it were right. */
  readonly accepted?: boolean;
  readonly confidence?: number | null;
  /** The answer's score by the task's check, from 0 to 1. */
  readonly check: number | null;
  /** Under `cite`: what supports the answer in its documents. Empty when they do not hold it. */
  readonly citations?: readonly Citation[];
  readonly costUsd: number | null;
  /** Why the row has no answer, was cut short, or failed the check. */
  readonly reason: string | null;
  readonly runId: string | null;
  /** Set where a person has settled the answer, in the viewer. */
  readonly reviewed?: "confirmed" | "corrected";
}

interface Shown {
  readonly format: OutputFormat;
  /** Without it, an answer is one cell. */
  readonly type?: AnswerType;
  readonly hasCheck: boolean;
  readonly cites?: boolean;
  /** The recipe has a rule for accepting answers. */
  readonly isTuned: boolean;
  readonly hasReviews?: boolean;
}

type Ours = Exclude<keyof BatchRow, "input"> | "needsReview";

const KINDS_WITH_UNITS = ["auto", "number", "math"];

/** The columns of a batch's output, and how a row fills them. */
export function batchColumns(input: Pick<Dataset, "columns" | "questionColumns">, shown: Shown) {
  const { format, type, hasCheck, cites, isTuned, hasReviews } = shown;
  const isWorkbook = format === "xlsx";
  const named = (column: Ours) => freeName(column, input.columns);
  const verdict: Ours[] = [...(isWorkbook ? ["needsReview" as const] : []), "status"];
  const answer: Ours[] = KINDS_WITH_UNITS.includes(type?.kind ?? "auto") ? ["answer", "unit"] : ["answer"];
  const figures: Ours[] = [
    ...(isTuned ? (["accepted", "confidence"] as const) : []),
    "agreement",
    ...(hasCheck ? ["check" as const] : []),
    "costUsd",
    "reason",
    "runId",
    ...(cites ? ["citations" as const] : []),
  ];
  const marks: Ours[] = hasReviews ? ["reviewed"] : [];
  const ours = [...verdict, ...answer, ...figures, ...marks].map((column) => [column, named(column)] as const);
  const taken = [...input.columns, ...ours.map(([, name]) => name)];
  const parts = (type && format !== "jsonl" ? fieldsOf(type) : []).map((field) => {
    const column = freeName(field.name, taken, "answer.");
    taken.push(column);
    return { ...field, column };
  });
  const shares = parts.map(({ name, column }) => ({ name, column: freeName(`${column}.agreement`, taken) }));
  const byField = format === "jsonl" && type && fieldsOf(type).length > 0 ? [named("fieldAgreement")] : [];
  const agreements = [...shares.map(({ column }) => column), ...byField];
  const [whole = "", ...unit] = answer.map(named);
  const pieces = [...parts.map(({ column }) => column), ...unit];
  // People read a workbook, so its answers stand together. Scripts may read the others by position.
  const added = isWorkbook
    ? [...verdict.map(named), whole, ...pieces, ...marks.map(named), ...figures.map(named)]
    : [...verdict.map(named), whole, ...figures.map(named), ...pieces, ...marks.map(named)];

  function answerCells(value: unknown): Fields {
    const cells = Object.fromEntries(parts.map(({ column, path }) => [column, valueAt(value, path) ?? null]));
    if (!isWorkbook) return { [whole]: value, ...cells };
    // A second copy of the fields would go stale when one of them is corrected.
    return { [whole]: parts.length === 0 ? asNumber(value) : holdsAll(parts, value) ? null : value, ...cells };
  }

  /** A workbook's numbers and dates go back into a workbook as they came. */
  function inputCells(fields: JsonObject, numbers?: Row["numbers"]): Fields {
    if (!isWorkbook) return fields;
    const cellOf = (name: string) => (numbers ? (numbers.get(name) ?? fields[name]) : asNumber(fields[name]));
    return Object.fromEntries(Object.keys(fields).map((name) => [name, cellOf(name)]));
  }

  const layout: Layout = {
    columns: [...input.columns, ...added, ...agreements],
    question: input.questionColumns,
    identity: input.columns,
    incidental: [...(["accepted", "confidence", "agreement", "costUsd", "runId"] as const).map(named), ...agreements],
    status: named("status"),
    answerCells,
    runId: named("runId"),
    ranks: [["no-answer"], ["stopped", "failed-check"], ["answered"]],
    reviewed: named("reviewed"),
    needsReview: named("needsReview"),
    optional: parts.length > 0 ? [whole, ...agreements] : unit,
  };
  return {
    layout,
    /** Each of our columns whose usual name the input has taken, with the name that it gets. */
    renamed: ours.filter(([usual, name]) => usual !== name),
    inputCells,
    cellsOf(row: BatchRow, numbers?: Row["numbers"]): Fields {
      const isDoubtful = row.status !== "answered" || row.accepted === false || row.citations?.length === 0;
      const needsReview = isDoubtful && !row.reviewed ? "yes" : null;
      const cells: Record<string, unknown> = { ...inputCells(row.input, numbers) };
      for (const [column, name] of ours) cells[name] = column === "needsReview" ? needsReview : row[column];
      for (const { name, column } of shares) cells[column] = agreementOn(name, row.fieldAgreement);
      for (const column of byField) cells[column] = row.fieldAgreement ?? null;
      if (cites && format !== "jsonl") cells[named("citations")] = row.citations?.map(citationText).join("\n");
      return Object.assign(cells, answerCells(row.answer));
    },
  };
}

/** A vote may count a field in parts, or only the object that holds it. The least sure of those stands for it. */
function agreementOn(field: string, shares: BatchRow["fieldAgreement"] = {}): number | null {
  const isWithin = (inner: string, outer: string) => `${inner}.`.startsWith(`${outer}.`);
  const found = Object.entries(shares).filter(([path]) => isWithin(path, field) || isWithin(field, path));
  return found.length > 0 ? Math.min(...found.map(([, share]) => share)) : null;
}

/** The input's columns are never overwritten. Spreadsheets and databases ignore case, so this does too. */
function freeName(name: string, taken: readonly string[], prefix = "coppice_"): string {
  const isTaken = taken.some((column) => column.toLowerCase() === name.toLowerCase());
  return isTaken ? freeName(prefix + name, taken, prefix) : name;
}
