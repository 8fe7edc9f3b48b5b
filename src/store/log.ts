import type { Database } from "./database.ts";

/** A table that holds, for each run, a sequence of JSON rows that is only appended to. */
export interface Log<Row> {
  append(run: number, json: string): void;
  rows(run: number): Iterable<Row>;
  /** Counts from 0. */
  row(run: number, index: number): Row | undefined;
  /** How many rows the run has. */
  length(run: number): number;
  clear(run: number): void;
}

/** A stored value, and a way to get it again that does not hold it in memory. */
export interface Rereadable<T> {
  readonly value: T;
  readonly characters: number;
  readonly reread: () => T;
}

/** A row is closed once it has this many characters, so that reading a page of rows takes bounded memory. */
export const ROW_CHARACTERS = 128 * 1024;
/** Few, since one long reply makes a row of its own size. */
const PAGE_ROWS = 8;

export function openLog<Row>(db: Database, table: "journal" | "events"): Log<Row> {
  const last = "(?1 << 32) | 0xffffffff";
  const ofRun = `id BETWEEN (?1 << 32) AND (${last})`;
  // A late reply to a run that has been deleted is dropped, since no later deletion would find it.
  const append = `
    INSERT INTO ${table} SELECT coalesce((SELECT max(id) FROM ${table} WHERE ${ofRun}), ?1 << 32) + 1, ?2
    FROM runs WHERE number = ?1`;
  const page = `
    SELECT '[' || (max(id) & 0xffffffff) || ',[' || group_concat(body) || ']]' FROM (
      SELECT id, body FROM ${table} WHERE id > ((?1 << 32) | ?2) AND id <= (${last}) ORDER BY id LIMIT ${PAGE_ROWS})`;
  return {
    append: (run, json) => db.insert(append, [run, json]),
    *rows(run) {
      for (let after = 0; ; ) {
        const [end, rows] = db.json<[number, Row[]]>(page, [run, after]) ?? [after, []];
        yield* rows;
        if (rows.length < PAGE_ROWS) return;
        after = end;
      }
    },
    row: (run, index) => db.json(`SELECT body FROM ${table} WHERE id = ((?1 << 32) | ?2)`, [run, index + 1]),
    length: (run) => db.json<number>(`SELECT max(id) & 0xffffffff FROM ${table} WHERE ${ofRun}`, [run]) ?? 0,
    clear: (run) => void db.run(`DELETE FROM ${table} WHERE ${ofRun}`, [run]),
  };
}
