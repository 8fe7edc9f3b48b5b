import { pipeline, Readable } from "node:stream";
import { CsvError, parse } from "csv-parse";
import { atLine, problem } from "../files/problem.ts";
import { countBreaks, filledLines, type TextFile } from "../files/text.ts";
import { openGrid, type Warn } from "./grid.ts";
import { type Header, parserOptions } from "./header.ts";
import type { Table } from "./types.ts";

const UNCLOSED = 'a quote opens a cell and is not closed properly. Close it, and write a quote inside a cell as "".';
/** Without a bound, one stray quote would gather the rest of a large file in memory. */
const LONGEST_ROW = 20 * 2 ** 20;
const TOO_LONG = "the row is over the limit of 20 MB. Shorten it, or look for a quote that is never closed.";
const SWALLOWS_ROWS =
  'a quote opens a cell that takes in lines which look like rows. If they are, quote the cell and write its quote as "".';

interface Dialect extends Header {
  readonly quotesAreText: boolean;
  readonly warn: Warn;
}

export async function openCsv(file: TextFile, header: Header): Promise<Table> {
  const quotesAreText = header.separator === "\t" && (await isUnquotedTsv(file, header));
  return openGrid({
    name: file.path,
    header,
    place: (line) => atLine(file.path, line),
    rows: (warn) => allRows(file, { ...header, quotesAreText, warn }),
  });
}

/** Most programs write TSV with no quoting, which shows when a cell leaves a quote open though every line is a whole row. */
async function isUnquotedTsv(file: TextFile, { names, skip }: Header): Promise<boolean> {
  let leavesOpen = false;
  for await (const { line, text } of filledLines(file)) {
    if (line <= skip) continue;
    const cells = text.split("\t");
    if (cells.length !== names.length || (leavesOpen && cells[0] === "")) return false;
    leavesOpen ||= cells.some((cell) => cell.startsWith('"') && !cell.slice(1).replaceAll('""', "").endsWith('"'));
  }
  return leavesOpen;
}

async function* allRows(file: TextFile, header: Dialect): AsyncGenerator<{ line: number; cells: string[] }> {
  // The parser runs ahead of this loop and drops what it has queued when it fails, so it numbers the rows itself.
  let nextLine = 1;
  const lines: number[] = [];
  const parser = parse({
    ...parserOptions(header.separator),
    quote: header.quotesAreText ? null : '"',
    trim: header.padded,
    max_record_size: LONGEST_ROW,
    raw: true,
    on_record: (parsed) => {
      const { record, raw } = parsed as unknown as { record: string[]; raw: string };
      const broken = record.filter((cell) => cell.includes("\n"));
      // Stray quotes are let through as text, but one that swallows the following lines would lose rows.
      if (broken.some((cell) => !raw.includes(`"${cell.replaceAll('"', '""')}"`))) {
        throw problem(atLine(file.path, nextLine), UNCLOSED);
      }
      if (broken.some((cell) => holdsRows(cell, record, header))) {
        if (header.separator === "\t") throw problem(atLine(file.path, nextLine), SWALLOWS_ROWS);
        header.warn(nextLine, SWALLOWS_ROWS, broken);
      }
      lines.push(nextLine);
      nextLine += countBreaks(broken.join("")) + 1;
      return record;
    },
  });
  try {
    for await (const cells of pipeline(Readable.from(wholeLines(file)), parser, () => {})) {
      yield { line: lines.shift() ?? nextLine, cells };
    }
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    throw problem(atLine(file.path, nextLine), error.code === "CSV_MAX_RECORD_SIZE" ? TOO_LONG : UNCLOSED);
  }
}

/** Whether a quoted cell of several lines may be rows between two stray quotes. In TSV, a tab that indents is no sign. */
function holdsRows(cell: string, record: readonly string[], { separator, names }: Header): boolean {
  if (separator === "\t") return /[^\t\n]\t/.test(cell);
  const lines = record.join(separator).split("\n");
  return separator !== "" && lines.every((line) => line.split(separator).length === names.length);
}

/** The parser takes seconds to reach its own limit, so a line is measured before it gets there. */
async function* wholeLines(file: TextFile): AsyncGenerator<string> {
  let line = 1;
  let held = "";
  for await (const chunk of file.chunks()) {
    const end = chunk.lastIndexOf("\n") + 1;
    if (end > 0) yield held + chunk.slice(0, end);
    held = end > 0 ? chunk.slice(end) : held + chunk;
    line += countBreaks(chunk);
    if (held.length > LONGEST_ROW) throw problem(atLine(file.path, line), TOO_LONG);
  }
  yield held;
}
