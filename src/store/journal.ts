import { CoppiceError } from "../core/errors.ts";
import type { Entry } from "../core/journal.ts";
import type { Database } from "./database.ts";
import { changedMeanwhile } from "./errors.ts";
import { openLog, type Rereadable, ROW_CHARACTERS } from "./log.ts";
import type { RunRow } from "./runs.ts";

type Row = readonly [at: number, entries: readonly Omit<Entry, "runId">[]];
type Run = Pick<RunRow, "number" | "root">;

export type JournalTable = ReturnType<typeof openJournal>;

/** Each run has a journal of its own, and a root's is those of its runs, merged. */
export function openJournal(db: Database, runOf: (runId: string) => Run | undefined) {
  const log = openLog<Row>(db, "journal");

  function batchesOf(number: number, runId: string): { at: number; entries: Entry[] }[] {
    let latest = 0;
    return Array.from(log.rows(number), ([at, entries]) => {
      // A run's own order holds even if the clock was set back.
      latest = Math.max(latest, at);
      return { at: latest, entries: entries.map((entry) => ({ runId, ...entry })) };
    });
  }

  function* entriesOf(number: number, runId: string): Generator<Rereadable<Entry>> {
    let index = 0;
    for (const [, entries] of log.rows(number)) {
      for (const [place, entry] of entries.entries()) {
        const { text = "", reasoning = "" } = entry.reply ?? {};
        const reread = rereader(number, runId, index, place);
        yield { value: { runId, ...entry }, characters: text.length + reasoning.length, reread };
      }
      index++;
    }
  }

  function rereader(number: number, runId: string, index: number, place: number): () => Entry {
    return () => {
      const entry = log.row(number, index)?.[1][place];
      if (!entry) throw changedMeanwhile();
      return { runId, ...entry };
    };
  }

  function read(root: string): Entry[] {
    const sql = "SELECT json_group_array(json_array(number, id)) FROM runs WHERE root = ?";
    const runs = () => db.json<[number, string][]>(sql, [root]) ?? [];
    // Most roots are new, and need no transaction.
    if (runs().length === 0) return [];
    const batches = db.read(() => runs().flatMap(([number, id]) => batchesOf(number, id)));
    return batches.sort((a, b) => a.at - b.at).flatMap((batch) => batch.entries);
  }

  function numberOf(runId: string, root: string): number {
    const run = runOf(runId);
    if (run?.root === root) return run.number;
    throw new CoppiceError("store", `Run ${runId} has not started under the root ${root}. Record its start first.`);
  }

  function append(root: string, entries: readonly Entry[]): void {
    const rows: { number: number; json: string }[] = [];
    for (const entry of entries) {
      const number = numberOf(entry.runId, root);
      // The row's id says whose it is.
      const json = JSON.stringify({ ...entry, runId: undefined });
      const row = rows.at(-1);
      if (row?.number === number && row.json.length < ROW_CHARACTERS) row.json += `,${json}`;
      else rows.push({ number, json });
    }
    const at = Math.round((performance.timeOrigin + performance.now()) * 1000);
    const insert = () => {
      for (const { number, json } of rows) log.append(number, `[${at},[${json}]]`);
    };
    // A world-changing call is made next, and a store that forgot its start would have it made again.
    if (entries.at(-1)?.effect?.state === "started") db.writeToDisk(insert);
    // A single statement commits by itself, in a third of the calls into libsql.
    else if (rows.length > 1) db.write(insert);
    else insert();
  }

  return { read, append, batchesOf, entriesOf, length: log.length, clear: log.clear };
}
