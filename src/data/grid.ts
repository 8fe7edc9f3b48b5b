import { problem, quote } from "../files/problem.ts";
import { isFence } from "../files/text.ts";
import { isNameLike } from "./columns.ts";
import { countFilled, type Header } from "./header.ts";
import type { NumberCell, Table } from "./types.ts";

const TOTAL = /^(grand )?total:?$/i;

/** Told of lines that do not become rows of their own. Only the first of each kind is kept. */
export type Warn = (line: number, what: string, example: readonly string[]) => void;

export interface GridRow {
  readonly line: number;
  readonly cells: readonly string[];
  /** In a workbook, what stands behind each cell that shows a number or a date. */
  readonly numbers?: Readonly<Record<number, NumberCell>>;
}

/** Rows of cells under a header: delimited text, or a sheet of a workbook. */
interface Grid {
  readonly name: string;
  readonly header: Header;
  place(line: number): string;
  /** Every row from the first, titles and empty ones included. */
  rows(warn: Warn): AsyncIterable<GridRow> | Iterable<GridRow>;
}

export async function openGrid(grid: Grid): Promise<Table> {
  const { name, header, place } = grid;
  if (header.doubt) throw problem(name, `${header.doubt}, or name the column with --question-column.`);
  const warnings = new Map<string, string>();
  const warn: Warn = (line, what, example) => {
    if (!warnings.has(what)) warnings.set(what, `${place(line)} (${quote(example.join(" ").trim())}): ${what}`);
  };
  const columns = await nameColumns(header.names, () => bodyRows(grid, warn));
  return {
    columns: columns.map(({ name }) => name),
    separator: header.separator,
    place: ({ line }) => place(line),
    warnings: () => [...warnings.values()],
    async *records() {
      for await (const { line, cells, numbers } of bodyRows(grid, warn)) {
        const fields = Object.fromEntries(columns.map(({ name, at }) => [name, cells[at] ?? ""]));
        if (!numbers) yield { line, fields };
        else yield { line, fields, numbers: new Map(columns.map(({ name, at }) => [name, numbers[at]])) };
      }
    },
  };
}

/** Gives every column that holds anything a name of its own, so that no value is lost. */
async function nameColumns(names: readonly string[], body: () => AsyncIterable<GridRow>) {
  const used = names.map((name) => name !== "");
  if (used.includes(false)) {
    for await (const { cells } of body()) {
      for (const [at, cell] of cells.entries()) used[at] ||= cell.trim() !== "";
    }
  }
  const taken = new Set<string>();
  const copies = new Map<string, number>();
  return names.flatMap((written, at) => {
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

async function* bodyRows({ header, place, rows }: Grid, warn: Warn): AsyncGenerator<GridRow> {
  const { names } = header;
  let seen = 0;
  let last: GridRow | undefined;
  for await (const row of rows(warn)) {
    const { line, cells } = row;
    const below = seen++ - header.skip;
    if (countFilled(cells) === 0 || isFence(cells.join(""))) continue;
    if (below < 0 && !/^sep=/i.test(cells[0] ?? "")) warn(line, "what is above the header is left out.", cells);
    if (below === 0 && header.recognised < (names.every(isNameLike) ? 1 : 2)) {
      warn(line, "this is taken as the header. If it is a row, add a header above it.", cells);
    }
    if (below <= 0) continue;
    if (names.length > 1 && names.every((name, at) => name === cells[at]?.trim())) {
      warn(line, "repeats of the header are left out.", cells);
      continue;
    }
    if (countFilled(cells.slice(names.length)) > 0) {
      throw problem(
        place(line),
        `the row has ${cells.length} cells, but the header has ${names.length}. ` +
          `Put double quotes around any value that holds ${quote(header.separator)}.`,
      );
    }
    last = row;
    yield row;
  }
  if (last && names.length > 1 && TOTAL.test(last.cells[names.findIndex(Boolean)]?.trim() ?? "")) {
    throw problem(place(last.line), "the last row looks like a total. Remove it, or move it up if it is data.");
  }
}
