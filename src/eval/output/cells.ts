import { isRecord } from "../../core/json.ts";
import { asKept } from "../../data/numbers.ts";

/** Spreadsheets run a cell that starts with one of these, after any blank space. */
const FORMULA = /^[\t\r]|^\s*[=+\-@＝＋－＠]/;
const NUMBER = /^[-+]?(?:\d[\d.,]*|\.\d+)(?:e[-+]?\d+)?%?$/i;

/** The start of an output. With no separator it is JSON Lines, here and in `rowLine`. */
export function headerLine(columns: readonly string[], separator: string): string {
  // Without the byte-order mark, Excel reads UTF-8 as Windows-1252.
  return separator && `\uFEFF${delimitedLine(columns, separator)}`;
}

export function rowLine(
  fields: Readonly<Record<string, unknown>>,
  columns: readonly string[],
  separator: string,
): string {
  if (!separator) return `${JSON.stringify(fields)}\n`;
  return delimitedLine(
    columns.map((column) => (Object.hasOwn(fields, column) ? fields[column] : null)),
    separator,
  );
}

/** One line of delimited text. */
function delimitedLine(values: readonly unknown[], separator: string): string {
  return `${values.map(cellText).map(quoted).join(separator)}\r\n`;
}

/** What a cell holds. Text that a spreadsheet would run gets a leading apostrophe, and numbers stay numbers. */
export function cellText(value: unknown): string {
  if (value === null || value === undefined) return "";
  const text = typeof value === "string" ? value.toWellFormed() : JSON.stringify(value);
  return FORMULA.test(text) && !NUMBER.test(text) ? `'${text}` : text;
}

function quoted(text: string): string {
  // Where the list separator is a semicolon, a spreadsheet would start a new cell at a bare one.
  return /[",;\t\r\n]|^\s|\s$/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** Excel refuses a workbook that has a longer cell. */
const LONGEST_CELL = 32_767;
/** Text that a spreadsheet would make a formula, a number or a date of when its cell is edited. */
const NEEDS_TEXT_FORMAT = /^[\d=+\-@]/;
/** A longer number is shown as 1.2E+11, unless it has a format. */
const SHOWN_DIGITS = 11;

interface Formatted {
  readonly value: number | string;
  readonly numFmt: string;
}

/** What a workbook's cell holds. None is ever a formula. */
export type SheetCell = Formatted | string | number | boolean | null;

export function isFormatted(cell: unknown): cell is Formatted {
  return isRecord(cell) && typeof cell.numFmt === "string" && ["number", "string"].includes(typeof cell.value);
}

export function sheetCell(value: unknown): SheetCell {
  if (value === null || value === undefined || value === "") return null;
  if (typeof value === "boolean") return value;
  if (isFormatted(value)) {
    const isOwn = typeof value.value === "number" && value.numFmt !== "General";
    return isOwn ? { value: value.value, numFmt: value.numFmt } : sheetCell(value.value);
  }
  if (typeof value === "number" && Math.abs(value) < 1e15) {
    return Math.abs(value) < 10 ** SHOWN_DIGITS || value % 1 ? asKept(value) : { value, numFmt: "0" };
  }
  const whole = typeof value === "string" ? value : JSON.stringify(value);
  const text = (whole.length > LONGEST_CELL ? `${whole.slice(0, LONGEST_CELL - 1)}…` : whole).toWellFormed();
  return NEEDS_TEXT_FORMAT.test(text) ? { value: text, numFmt: "@" } : text;
}

export function sheetCells(fields: Readonly<Record<string, unknown>>): Record<string, SheetCell> {
  return Object.fromEntries(Object.entries(fields).map(([name, value]) => [name, sheetCell(value)]));
}

export function isCut(cell: unknown): boolean {
  const value = isFormatted(cell) ? cell.value : cell;
  return typeof value === "string" && value.length === LONGEST_CELL && value.endsWith("…");
}

/** Text as a number, where the number is written in just that way. */
export function asNumber(value: unknown): unknown {
  const isNumber = typeof value === "string" && value.length <= SHOWN_DIGITS && /^-?[\d.]+$/.test(value);
  return isNumber && String(Number(value)) === value ? Number(value) : value;
}
