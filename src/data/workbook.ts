import { readFile } from "node:fs/promises";
import { cellRef, readXlsx, type Sheet } from "hucre/xlsx";
import { messageOf } from "../core/errors.ts";
import { checkArchive, isZip } from "../files/archive.ts";
import { problem, quote, quoteAll } from "../files/problem.ts";
import { numberCell } from "./cell-format.ts";
import { type GridRow, openGrid } from "./grid.ts";
import { countFilled, sheetHeader } from "./header.ts";
import type { NumberCell, Table, TableOptions } from "./types.ts";

/** A workbook is parsed whole, which takes about seven times its unpacked size. */
const WORKBOOK_MB = 200;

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
      const header = sheetHeader(sheet.rows, recognise);
      return header ? { ...sheet, header } : [];
    })
    .sort((a, b) => b.header.recognised - a.header.recognised);
  const [best, ...others] = found;
  if (!best) throw problem(path, `${wanted === undefined ? "the workbook" : "the sheet"} is empty.`);
  if (!anySheet && others[0]?.header.recognised === best.header.recognised) {
    const list = quoteAll(found.map(({ name }) => name));
    throw problem(path, `the rows could be in any of the sheets ${list}. Choose one with --sheet.`);
  }

  const { rows, header, uncalculated, hidden } = best;
  const name = names.length > 1 ? `${path}, sheet ${quote(best.name)}` : path;
  if (uncalculated) {
    const advice = "Open the workbook in a spreadsheet program, and save it.";
    throw problem(name, `cell ${uncalculated} holds a formula that has never been calculated. ${advice}`);
  }
  const place = (line: number) => `${name}, row ${line}`;
  const table = await openGrid({ name, header, place, rows: () => rows });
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

function gridOf({ rows: values, cells: details, merges = [], rowDefs }: Sheet, is1904: boolean) {
  let uncalculated: string | undefined;
  const rows = values.map((row, y) => {
    const numbers = new Array<NumberCell | undefined>(row.length);
    const cells = row.map((value, x) => {
      if (typeof value === "string") return value.replace(/\r\n?/g, "\n");
      if (typeof value === "boolean") return value ? "TRUE" : "FALSE";
      const { style, formula } = details?.get(`${y},${x}`) ?? {};
      if (value === null) {
        if (formula !== undefined) uncalculated ??= cellRef(y, x);
        return "";
      }
      const cell = numberCell(value, style?.numFmt, is1904);
      numbers[x] = cell;
      return cell.text;
    });
    return { line: y + 1, cells, numbers };
  }) satisfies GridRow[];

  // A cell that is merged down a column is seen in each of its rows.
  for (const { startRow, endRow, startCol, endCol } of merges) {
    const { cells = [], numbers } = rows[startRow] ?? {};
    for (const row of startCol === endCol ? rows.slice(startRow + 1, endRow + 1) : []) {
      if (countFilled(row.cells) === 0) continue;
      row.cells[startCol] = cells[startCol] ?? "";
      row.numbers[startCol] = numbers?.[startCol];
    }
  }
  const hidden = rows.find(({ line, cells }) => rowDefs?.get(line - 1)?.hidden && countFilled(cells) > 0)?.line;
  return { rows, uncalculated, hidden };
}
