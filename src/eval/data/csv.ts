import { pipeline, Readable } from "node:stream";
import { CsvError, parse } from "csv-parse";
import { atLine, problem, quote } from "../../files/problem.ts";
import { isFence, type TextFile } from "../../files/text.ts";
import { countFilled, type Header, parserOptions } from "./csv-header.ts";
import type { Table } from "./types.ts";

const TOTAL = /^(grand )?total:?$/i;
const UNCLOSED = 'a quote opens a cell and is not closed properly. Close it, and write a quote inside a cell as "".';
/** Without a bound, one stray quote would gather the rest of a large file in memory. */
const LONGEST_ROW = 20 * 2 ** 20;
const TOO_LONG = "the row is over the limit of 20 MB. Shorten it, or look for a quote that is never closed.";

export async function openCsv(file: TextFile, header: Header): Promise<Table> {
  const columns = await nameColumns(file, header);
  return {
    columns: columns.map(({ name }) => name),
    separator: header.separator,
    async *records() {
      for await (const { line, cells } of bodyRows(file, header)) {
        yield { line, fields: Object.fromEntries(columns.map(({ name, at }) => [name, cells[at] ?? ""])) };
      }
    },
  };
}

/** Gives every column that holds anything a name of its own, so that no value is lost. */
async function nameColumns(file: TextFile, header: Header): Promise<{ name: string; at: number }[]> {
  const used = header.names.map((name) => name !== "");
  if (used.includes(false)) {
    for await (const { cells } of bodyRows(file, header)) {
      for (const [at, cell] of cells.entries()) used[at] ||= cell.trim() !== "";
    }
  }
  const taken = new Set<string>();
  const copies = new Map<string, number>();
  return header.names.flatMap((written, at) => {
    if (!used[at]) return [];
    const base = written || `column ${at + 1}`;
    let name = base;
    let copy = copies.get(base) ?? 1;
    while (taken.has(name)) name = `${base} (${++copy})`;
    copies.set(base, copy);
    taken.add(name);
    return [{ name, at }];
  });
}

async function* bodyRows(file: TextFile, header: Header): AsyncGenerator<{ line: number; cells: string[] }> {
  const { names } = header;
  let seen = 0;
  let last: { line: number; cells: string[] } | undefined;
  for await (const row of allRows(file, header)) {
    const { line, cells } = row;
    if (seen++ <= header.skip || countFilled(cells) === 0) continue;
    const repeatsHeader = names.length > 1 && names.every((name, at) => name === cells[at]?.trim());
    if (repeatsHeader || isFence(cells.join(""))) continue;
    if (countFilled(cells.slice(names.length)) > 0) {
      throw problem(
        atLine(file.path, line),
        `the row has ${cells.length} cells, but the header has ${names.length}. ` +
          `Put double quotes around any value that holds ${quote(header.separator)}.`,
      );
    }
    last = row;
    yield row;
  }
  if (last && names.length > 1 && TOTAL.test(last.cells[0]?.trim() ?? "")) {
    throw problem(
      atLine(file.path, last.line),
      "the last row looks like a total. Remove it, or move it up if it is data.",
    );
  }
}

async function* allRows(file: TextFile, header: Header): AsyncGenerator<{ line: number; cells: string[] }> {
  // The parser runs ahead of this loop and drops what it has queued when it fails, so it numbers the rows itself.
  let nextLine = 1;
  const lines: number[] = [];
  const parser = parse({
    ...parserOptions(header.separator),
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
      lines.push(nextLine);
      nextLine += broken.join("").split("\n").length;
      return record;
    },
  });
  try {
    for await (const cells of pipeline(Readable.from(file.chunks()), parser, () => {})) {
      yield { line: lines.shift() ?? nextLine, cells };
    }
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    throw problem(atLine(file.path, nextLine), error.code === "CSV_MAX_RECORD_SIZE" ? TOO_LONG : UNCLOSED);
  }
}
