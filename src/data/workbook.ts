import { readFile } from "node:fs/promises";
import { type CellValue, cellRef, readXlsx, type Sheet } from "hucre/xlsx";
import { messageOf } from "../core/errors.ts";
import { checkArchive, isZip } from "../files/archive.ts";
import { problem, quote, quoteAll } from "../files/problem.ts";
import { numberCell } from "./cell-format.ts";
import { type GridRow, openGrid } from "./grid.ts";
import { sheetHeader } from "./header.ts";
import type { NumberCell, Table, TableOptions } from "./types.ts";

/** A workbook is parsed whole, which takes about nine times its unpacked size. */
const WORKBOOK_MB = 200;
const BLOCK_ROWS = 200;

const SAVE_AS = "Save it as .xlsx or CSV.";
/** Other files in the same two containers, by the name of a part that each holds. */
const OLD_OFFICE: readonly (readonly [string, string])[] = [
  ["EncryptedPackage", "the workbook is encrypted. Save a copy that has no password."],
  ["Workbook", `this is a workbook in Excel's old .xls format. ${SAVE_AS}`],
];
const OTHER_ZIP: readonly (readonly [string, string])[] = [
  ["application/vnd.oasis.opendocument.spreadsheet", `this is an OpenDocument (.ods) spreadsheet. ${SAVE_AS}`],
  ["xl/workbook.bin", `this is a workbook in Excel's binary .xlsb format. ${SAVE_AS}`],
  ["Index/Document.iwa", `this is a file of Apple's Numbers or Pages. ${SAVE_AS}`],
];
const NO_WORKBOOK =
  "this is an archive or a document, not a workbook. Unpack an archive, or put documents in a folder.";

/** One sheet of an .xlsx file, in which every value is the text that its cell shows. */
export async function openWorkbook(path: string, { recognise, sheet: wanted, anySheet }: TableOptions): Promise<Table> {
  const { sheets, names, is1904 } = await readSheets(path, wanted);
  const found = sheets
    .map((sheet) => ({ name: sheet.name, ...gridOf(sheet, is1904) }))
    .flatMap((sheet) => {
      const header = sheetHeader(rowsIn(sheet.blocks), recognise);
      return header ? { ...sheet, header } : [];
    })
    .sort((a, b) => b.header.recognised - a.header.recognised);
  const [best, ...others] = found;
  if (!best) throw problem(path, `${wanted === undefined ? "the workbook" : "the sheet"} is empty.`);
  if (!anySheet && others[0]?.header.recognised === best.header.recognised) {
    const list = quoteAll(found.map(({ name }) => name));
    throw problem(path, `the rows could be in any of the sheets ${list}. Choose one with --sheet.`);
  }

  const { blocks, header, uncalculated, hidden } = best;
  const name = names.length > 1 ? `${path}, sheet ${quote(best.name)}` : path;
  if (uncalculated) {
    const advice = "Open the workbook in a spreadsheet program, and save it.";
    throw problem(name, `cell ${uncalculated} holds a formula that has never been calculated. ${advice}`);
  }
  const place = (line: number) => `${name}, row ${line}`;
  const table = await openGrid({ name, header, place, rows: () => rowsIn(blocks) });
  const notes = [
    others.length > 0 && `${path}: only the sheet ${quote(best.name)} is read. --sheet names another.`,
    hidden && `${place(hidden)}: rows that are hidden or filtered out are read too.`,
  ].filter((note) => typeof note === "string");
  return { ...table, sheets: names, sheet: best.name, warnings: () => [...notes, ...(table.warnings?.() ?? [])] };
}

/** The sheet of this name, or else all that are visible. */
async function readSheets(path: string, wanted: string | undefined) {
  const bytes = await readFile(path);
  const other = isZip(bytes)
    ? OTHER_ZIP.find(([part]) => bytes.includes(part))
    : OLD_OFFICE.find(([part]) => bytes.includes(part, 0, "utf16le"));
  if (other || !isZip(bytes)) throw problem(path, other?.[1] ?? NO_WORKBOOK);
  await checkArchive(path, bytes, WORKBOOK_MB);
  if (!bytes.includes("xl/worksheets")) throw problem(path, NO_WORKBOOK);

  const names: string[] = [];
  const plain = (name: string) => name.trim().toLowerCase();
  const { sheets, dateSystem } = await readXlsx(bytes, {
    readStyles: true,
    sheets({ name, hidden, veryHidden }) {
      names.push(name);
      return wanted === undefined ? !hidden && !veryHidden : plain(name) === plain(wanted);
    },
  }).catch((error: unknown) => {
    throw problem(path, `the workbook cannot be read (${messageOf(error)}). Save it again, or as CSV.`);
  });
  if (wanted !== undefined && sheets.length === 0) {
    throw problem(path, `--sheet names ${quote(wanted)}, which is not a sheet. It has ${quoteAll(names)}.`);
  }
  return { sheets, names, is1904: dateSystem === "1904" };
}

/** A sheet's rows. They are kept as bytes, since a heap grows to several times what it holds. */
function gridOf({ rows: values, cells: details, merges = [], rowDefs }: Sheet, is1904: boolean) {
  const isFilled = (y: number) => values[y]?.some((value) => value !== null && value !== "");
  // A cell that is merged down a column is seen in each of its rows.
  for (const { startRow, endRow, startCol: x } of merges.filter(({ startCol, endCol }) => startCol === endCol)) {
    const top = details?.get(`${startRow},${x}`);
    for (let y = startRow + 1; y <= endRow && y < values.length; y++) {
      if (isFilled(y)) values[y]?.splice(x, 1, values[startRow]?.[x] ?? null);
      if (top) details?.set(`${y},${x}`, { ...top, formula: undefined });
    }
  }

  let uncalculated: string | undefined;
  let hidden: number | undefined;
  function rowOf(row: readonly CellValue[], y: number): GridRow {
    const numbers: Record<number, NumberCell> = {};
    const cells = row.map((value, x) => {
      if (typeof value === "string") return value.replace(/\r\n?/g, "\n");
      if (typeof value === "boolean") return value ? "TRUE" : "FALSE";
      const { style, formula } = details?.get(`${y},${x}`) ?? {};
      if (value === null && formula !== undefined) uncalculated ??= cellRef(y, x);
      if (value === null) return "";
      numbers[x] = numberCell(value, style?.numFmt, is1904);
      return numbers[x].text;
    });
    if (rowDefs?.get(y)?.hidden && isFilled(y)) hidden ??= y + 1;
    return { line: y + 1, cells, numbers };
  }

  const blocks = Array.from({ length: Math.ceil(values.length / BLOCK_ROWS) }, (_, block) => {
    const from = block * BLOCK_ROWS;
    return Buffer.from(JSON.stringify(values.slice(from, from + BLOCK_ROWS).map((row, y) => rowOf(row, from + y))));
  });
  return { blocks, uncalculated, hidden };
}

function* rowsIn(blocks: readonly Buffer[]): Generator<GridRow> {
  for (const block of blocks) yield* JSON.parse(block.toString()) as GridRow[];
}
