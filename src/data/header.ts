import { parse } from "csv-parse/sync";
import { quote } from "../files/problem.ts";
import { isFence, type TextFile } from "../files/text.ts";
import { isNameLike, NAMED_BY_USER } from "./columns.ts";
import type { TableOptions } from "./types.ts";

/** The last reads each line as a single cell. */
const SEPARATORS = [",", ";", "\t", "|", ""];
const SAMPLE_ROWS = 60;

type Recognise = TableOptions["recognise"];

export interface Header {
  readonly separator: string;
  /** How many records come before the header. */
  readonly skip: number;
  readonly names: readonly string[];
  /** Whether the file has spaces around its separators, as one typed by hand does. */
  readonly padded: boolean;
  readonly recognised: number;
  /** Why this row may not be the header, where the file leaves that open. */
  readonly doubt?: string;
}

/** A row that holds anything, as a possible header. */
interface Candidate extends Header {
  readonly filled: number;
  /** How many columns it reaches across. */
  readonly span: number;
}

export function parserOptions(separator: string) {
  return { delimiter: separator || "\0", record_delimiter: "\n", relax_column_count: true, relax_quotes: true };
}

export function countFilled(cells: readonly string[]): number {
  return cells.filter((cell) => cell.trim() !== "").length;
}

/** Tries each separator, and keeps the one whose header has most known names, then most columns. */
export function findHeader(file: TextFile, { recognise }: TableOptions): Header | undefined {
  const declared = declaredSeparator(file);
  const headers = (declared ? [declared] : SEPARATORS).flatMap((separator) => {
    // The sample may end inside a quoted cell. Real faults are reported when the whole file is read.
    const rows = parse(file.head, { ...parserOptions(separator), to: SAMPLE_ROWS, skip_records_with_error: true });
    if (declared) rows[0] = [];
    return headerAmong(candidatesOf(rows, separator, recognise), recognise) ?? [];
  });
  const [best] = headers.sort((a, b) => strength(b) - strength(a) || b.filled - a.filled);
  // With one column, a comma in a question separates nothing.
  return best?.names.length === 1 ? { ...best, separator: "" } : best;
}

/** The header of a workbook's sheet, whose first rows may be empty. */
export function sheetHeader(rows: Iterable<{ readonly cells: readonly string[] }>, recognise: Recognise) {
  const sample: (readonly string[])[] = [];
  let filled = 0;
  for (const { cells } of rows) {
    sample.push(cells);
    if (countFilled(cells) > 0 && ++filled === SAMPLE_ROWS) break;
  }
  return headerAmong(candidatesOf(sample, "", recognise), recognise);
}

/** Excel's first line, such as "sep=;". */
function declaredSeparator({ head }: TextFile): string | undefined {
  return /^"?sep=(.)"?[,;\t]*\n/i.exec(head)?.[1];
}

function candidatesOf(rows: readonly (readonly string[])[], separator: string, recognise: Recognise): Candidate[] {
  return rows.flatMap((cells, skip) => {
    const names = cells.map(cleanName);
    const span = names.findLastIndex((name) => name !== "") + 1;
    if (span === 0 || isFence(names.join(""))) return [];
    const padded = cells.length > 1 && cells.slice(1).every((cell) => /^ +\S/.test(cell));
    return { separator, skip, names, padded, span, filled: countFilled(names), recognised: recognise(names) };
  });
}

/** "Problem, again" under the header "text" is a sentence, and not a better header. */
function strength({ recognised, padded, skip }: Candidate): number {
  return recognised - (recognised > 0 && padded && skip > 0 ? 0.5 : 0);
}

/** A title is narrower than the table. Past the first row that is as wide, a known name is likelier to be a value. */
function headerAmong(rows: readonly Candidate[], recognise: Recognise): Candidate | undefined {
  const usualSpan = mostCommon(rows.map(({ span }) => span));
  const isTable = mostCommon(rows.map(({ filled }) => filled)) > 1;
  const end = rows.findIndex(({ span, filled }) => span >= usualSpan && (filled > 1 || !isTable)) + 1;
  // Among equals, a lone cell is a title, and of the others the upper is the header.
  const [best] = rows
    .slice(0, end)
    .sort((a, b) => strength(b) - strength(a) || Math.min(b.filled, 2) - Math.min(a.filled, 2));
  const first = best?.recognised ? best : rows[end - 1];
  if (!first) return undefined;

  const at = rows.findIndex((row, at) => at >= end && row.recognised > first.recognised && mayBeHeader(row));
  const [above, later] = [rows[at - 1], rows[at]];
  if (!above || !later) {
    const hasNumber = first.recognised === 1 && first.names.some((name) => /^\d+$/.test(name) && name !== "0");
    const doubt = `the first row (${quote(first.names.join(", "))}) looks like data. Add a header row above it`;
    return hasNumber ? { ...first, doubt } : first;
  }
  const isSetOff = later.skip > above.skip + 1;
  const isAllKnown = first.recognised === 0 && later.names.every((name) => name === "" || recognise([name]) > 0);
  if (later.recognised >= NAMED_BY_USER || (later.recognised > 1 && (isSetOff || isAllKnown))) return later;
  if (first.recognised > 0 || (!isSetOff && at > end)) return first;
  const [one, other] = [first, later].map(({ names }) => quote(names.join(", ")));
  return { ...first, doubt: `the header could be ${one} or, below it, ${other}. Remove what is above the header` };
}

function mayBeHeader({ names, recognised }: Candidate): boolean {
  return recognised >= NAMED_BY_USER || names.every((name) => isNameLike(name) && !/^\d+$/.test(name));
}

function cleanName(cell: string): string {
  return cell
    .replace(/\u200b/g, "")
    .replace(/\s+/g, " ")
    .trim()
    .replace(/^"(.*)"$/, "$1");
}

function mostCommon(widths: readonly number[]): number {
  const count = (width: number) => widths.filter((other) => other === width).length;
  return widths.toSorted((a, b) => count(b) - count(a) || b - a)[0] ?? 0;
}
