import { type Field, readField, withValue } from "../answers/typed/fields.ts";
import type { Json } from "../core/json.ts";
import { problem, quote } from "../files/problem.ts";
import { isBlank } from "./columns.ts";
import { checkLabel, type LabelReader } from "./labels.ts";
import { type Evidence, type Mark, numberReader, plainCell, weigh } from "./numbers.ts";
import type { Table, TableRecord } from "./types.ts";

const NONE = /^(?:n\/a|nan|[-–—]+)$/i;

/** Puts a typed answer's label together from one column for each field. */
export async function fieldLabelReader(
  table: Table,
  fields: ReadonlyMap<string, Field>,
  decimal: Mark | undefined,
): Promise<LabelReader> {
  const surveyed = [...fields].map(([column, field]) => ({ column, ...field, evidence: {} as Evidence }));
  for await (const record of table.records()) {
    for (const { column, evidence } of surveyed) {
      const value = record.fields[column];
      if (typeof value === "string" && !record.numbers?.get(column)) weigh(evidence, value.trim());
    }
  }
  const readers = surveyed.map(({ column, path, shape, evidence }) => {
    const isNumber = shape.allows("number") && !shape.allows("string");
    const plainNumber = numberReader(evidence, table.separator, decimal);
    function read(place: string, { fields, numbers }: TableRecord): unknown {
      const [value, cell] = [fields[column], numbers?.get(column)];
      // Where the schema has no way to say "none", an empty cell is one that nobody checked.
      if (isBlank(value)) return shape.allows("null") ? null : undefined;
      if (typeof value !== "string") return value;
      const text = value.trim();
      if (cell && !isNumber) return cell.date ?? readField(cell.text, shape);
      if (NONE.test(text) && shape.allows("null") && !shape.isLabel) return null;
      checkLabel(place, [column], text);
      const plain = isNumber ? (cell ? plainCell(cell) : plainNumber(place, text)).replace(/ ?%$/, "") : text;
      const label = readField(plain, shape);
      if (typeof label !== "string" || shape.allows("string")) return label;
      throw problem(
        place,
        `${quote(column)} has ${quote(text)}, which that field cannot hold. Correct it, or empty it.`,
      );
    }
    return { path, read };
  });

  return (place, record) => {
    let label: unknown = {};
    for (const { path, read } of readers) {
      const value = read(place, record);
      if (value !== undefined) label = withValue(label, path, value);
    }
    return { label: label as Json };
  };
}
