import { readFile } from "node:fs/promises";
import { type CellStyle, type CellValue, type ColumnDef, streamXlsxRows, writeXlsxStream } from "hucre/xlsx";
import { numberCell } from "../../data/cell-format.ts";
import { checkArchive } from "../../files/archive.ts";
import { isFormatted, type SheetCell, sheetCell } from "./cells.ts";
import type { Fields, Layout } from "./earlier-output.ts";

const SHEET = "Answers";
/** An earlier output is streamed, so it may be larger than a workbook of data. */
const LARGEST_MB = 2000;
const WIDTH = { least: 8, most: 60 };
const FILLS = { header: "E7EAEE", review: "FFF2CC", corrected: "D9EAD3" };

type Fill = keyof typeof FILLS;
type Lines = () => AsyncIterable<Fields | undefined> | Iterable<Fields>;

/**
 * The bytes of a workbook, made as they are read. `lines` is called twice. A line that needs review is yellow. One
 * that a person reviewed is green, as are the cells that `corrected` names for the line at an index.
 */
export async function workbookOf(
  layout: Pick<Layout, "columns" | "needsReview" | "reviewed" | "optional">,
  lines: Lines,
  corrected: (index: number) => readonly string[] | undefined = () => undefined,
): Promise<ReadableStream<Uint8Array>> {
  const longest = new Map<string, number>();
  for await (const fields of lines()) {
    for (const name of layout.columns) {
      const cell = sheetCell(fields?.[name]);
      if (cell !== null) longest.set(name, Math.max(longest.get(name) ?? 0, lengthOf(cell)));
    }
  }
  const names = layout.columns.filter((name) => longest.has(name) || !layout.optional?.includes(name));
  const columns: ColumnDef[] = names.map((name) => ({
    width: Math.min(WIDTH.most, Math.max(WIDTH.least, name.length, longest.get(name) ?? 0) + 3),
  }));

  // The library takes a style for each column, and reads it anew for each row.
  function styled(cellOf: (name: string) => unknown, fillOf: (name: string) => Fill | undefined): CellValue[] {
    return names.map((name, at) => {
      const cell = sheetCell(cellOf(name));
      const { value, numFmt } = isFormatted(cell) ? cell : { value: cell, numFmt: undefined };
      (columns[at] as ColumnDef).style = styleOf(fillOf(name), numFmt);
      // The format writes a control character as "_x0001_", so text of that form has to be escaped.
      return typeof value === "string" ? value.replace(/_(?=x[\da-f]{4}_)/gi, "_x005F_") : value;
    });
  }

  async function* rows() {
    yield styled(String, () => "header");
    let index = 0;
    for await (const fields of lines()) {
      const changed = corrected(index++);
      const cellIn = (column?: string) => column && fields?.[column];
      const fill = cellIn(layout.reviewed) ? "corrected" : cellIn(layout.needsReview) === "yes" ? "review" : undefined;
      yield styled(
        (name) => (fields && Object.hasOwn(fields, name) ? fields[name] : null),
        (name) => (changed?.includes(name) ? "corrected" : fill),
      );
    }
  }
  return writeXlsxStream(rows(), { name: SHEET, columns, freezePane: { rows: 1 } });
}

function styleOf(fill: Fill | undefined, numFmt: string | undefined): CellStyle | undefined {
  if (!fill) return numFmt ? { numFmt } : undefined;
  const font = fill === "header" ? { name: "Calibri", size: 11, bold: true } : undefined;
  return { numFmt, font, fill: { type: "pattern", pattern: "solid", fgColor: { rgb: FILLS[fill] } } };
}

/** A number that does not fit its column is shown as "####". */
function lengthOf(cell: SheetCell): number {
  if (!isFormatted(cell)) return String(cell).length;
  return typeof cell.value === "string" ? cell.value.length : numberCell(cell.value, cell.numFmt).text.length;
}

/** The lines of an earlier output, by value: how a person has formatted a cell is no correction. */
export async function* readWorkbook(path: string): AsyncGenerator<Fields | undefined> {
  const bytes = await readFile(path);
  let names: string[] | undefined;
  try {
    await checkArchive(path, bytes, LARGEST_MB);
    // A person may have renamed the sheet, or put another before it.
    for (const sheet of [SHEET, 0]) {
      for await (const { values } of streamXlsxRows(bytes, { sheet })) {
        if (values.every((value) => value === null || value === "")) continue;
        if (names) yield lineOf(names, values);
        else names = values.map((value) => String(value ?? ""));
      }
      if (names) return;
    }
  } catch {
    yield undefined;
  }
}

function lineOf(names: readonly string[], values: readonly CellValue[]): Fields {
  const cells = Array.from({ length: Math.max(names.length, values.length) }, (_, at) => {
    const value = values[at];
    return [names[at] ?? "", sheetCell(value instanceof Date ? numberCell(value) : value)] as const;
  });
  return Object.fromEntries(cells.filter(([name, cell]) => name !== "" || cell !== null));
}
