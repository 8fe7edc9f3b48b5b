import { parse } from "csv-parse/sync";
import type { TextFile } from "../../files/text.ts";
import type { TableOptions } from "./types.ts";

/** The last reads each line as a single cell. */
const SEPARATORS = [",", ";", "\t", "|", ""];
const SAMPLE_ROWS = 60;

export interface Header {
  readonly separator: string;
  /** How many records come before the header. */
  readonly skip: number;
  readonly names: readonly string[];
  /** Whether the file has spaces around its separators, as one typed by hand does. */
  readonly padded: boolean;
  readonly recognised: number;
}

export function parserOptions(separator: string) {
  return { delimiter: separator || "\0", record_delimiter: "\n", relax_column_count: true, relax_quotes: true };
}

export function countFilled(cells: readonly string[]): number {
  return cells.filter((cell) => cell.trim() !== "").length;
}

/** Tries each separator, and keeps the one whose header has most known names, then most columns. */
export function findHeader(file: TextFile, { recognise }: Required<TableOptions>): Header | undefined {
  const declared = /^"?sep=(.)"?[,;\t]*\n/i.exec(file.head)?.[1];
  const headers = (declared ? [declared] : SEPARATORS).flatMap((separator) => {
    const rows = sample(file.head, separator);
    if (declared) rows[0] = [];
    return headerAmong(rows, separator, recognise) ?? [];
  });
  const [best] = headers.sort((a, b) => b.recognised - a.recognised || countFilled(b.names) - countFilled(a.names));
  // With one column, a comma in a question separates nothing.
  return best?.names.length === 1 ? { ...best, separator: "" } : best;
}

function sample(head: string, separator: string): string[][] {
  // The sample may end inside a quoted cell. Real faults are reported when the whole file is read.
  return parse(head, { ...parserOptions(separator), to: SAMPLE_ROWS, skip_records_with_error: true });
}

function headerAmong(
  rows: readonly string[][],
  separator: string,
  recognise: (names: readonly string[]) => number,
): Header | undefined {
  const candidates = rows
    .map((cells, skip) => {
      const names = cells.map(cleanName);
      const padded = cells.length > 1 && cells.slice(1).every((cell) => /^ +\S/.test(cell));
      return { separator, skip, names, padded, recognised: recognise(names), width: countFilled(names) };
    })
    .filter(({ width }) => width > 0);

  // A title is narrower than the table, so the header is the first row that is as wide as most.
  const usual = mostCommon(candidates.map(({ width }) => width));
  const firstWide = candidates.find(({ width }) => width >= usual);
  const [bestKnown] = candidates.toSorted((a, b) => b.recognised - a.recognised || b.width - a.width);
  if (!firstWide || !bestKnown?.recognised) return firstWide;

  // One known name proves little: it may be a title ("Questions") or a value (a label that is "question").
  const isValue = bestKnown.skip > firstWide.skip && firstWide.width > 1 && bestKnown.width <= firstWide.width;
  return bestKnown.recognised === 1 && isValue ? firstWide : bestKnown;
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
