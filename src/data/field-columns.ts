import type { Field } from "../answers/typed/fields.ts";
import { problem, quote, quoteAll } from "../files/problem.ts";
import { findColumn, plainName } from "./column-names.ts";
import type { DatasetOptions } from "./types.ts";

const bare = (name: string) => plainName(name).replaceAll(".", "");

/** The columns that are named after fields. `answer.status` is what an output calls a field whose name was taken. */
export function columnsOfFields(columns: readonly string[], fields: readonly Field[]): Map<string, Field> {
  const isOf = (column: string, { name }: Field) => [bare(name), `answer${bare(name)}`].includes(bare(column));
  return new Map(
    fields.flatMap((field) =>
      columns.filter((column) => isOf(column, field)).map((column) => [column, field] as const),
    ),
  );
}

/** With no flag, the labels are in a column with a usual name, or else in one for each field. */
export function labelColumns(
  name: string,
  columns: readonly string[],
  usual: readonly string[],
  all: readonly Field[],
) {
  const fields = columnsOfFields(columns, all);
  const found = [...fields.values()];
  const lacking = all.filter((field) => !found.includes(field)).map((field) => field.name);
  if (fields.size <= Math.min(1, usual.length) || !usual.every((column) => fields.has(column))) {
    const warning = `the labels are those of ${quoteAll(usual)}, and not of the fields' own columns. ${nameThem(all)}`;
    return { answer: usual, warning: all.length > 1 && lacking.length === 0 ? warning : undefined };
  }
  const twice = found.find((field, at) => found.indexOf(field) < at);
  if (twice) throw problem(name, `several columns could hold the labels of ${quote(twice.name)}. ${nameThem(all)}`);
  const warning = `no column is named ${quoteAll(lacking)}, so that is not graded. ${nameThem(all)}`;
  return { answer: [...fields.keys()], fields, warning: lacking.length > 0 ? warning : undefined };
}

/** `--answer-column vendor,total=Checked total`. Undefined where the flag names one column of whole labels. */
export function listedFields(
  name: string,
  columns: readonly string[],
  { answerColumn = "", fields = [] }: DatasetOptions,
) {
  const fieldOf = (wanted: string) => fields.find((field) => plainName(field.name) === plainName(wanted));
  const isOneColumn = !/[,=]/.test(answerColumn) || columns.includes(answerColumn);
  if (fields.length === 0 || (isOneColumn && (fields.length === 1 || !fieldOf(answerColumn)))) return undefined;
  return new Map(
    answerColumn.split(",").map((item) => {
      const [wanted = "", column = wanted] = item.split("=").map((part) => part.trim());
      const field = fieldOf(wanted);
      if (field) return [findColumn(name, columns, "--answer-column", column), field];
      throw problem(name, `--answer-column names ${quote(wanted)}, which is no field. ${nameThem(fields)}`);
    }),
  );
}

export function nameThem(fields: readonly Field[]): string {
  const list = fields.slice(0, 20).map(({ name }) => `${name}=COLUMN`);
  return `Name the fields' columns with --answer-column "${list.join(",")}".`;
}
