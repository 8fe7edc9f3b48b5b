import { CoppiceError, messageOf } from "../core/errors.ts";
import { eraseBatches } from "./batches.ts";
import type { Database } from "./database.ts";
import { eraseTable } from "./job-rows.ts";
import { openLog } from "./log.ts";
import { eraseLoneReviews } from "./reviews.ts";
import { eraseRowRun } from "./row-runs.ts";
import { openRuns, RUN_JSON, type RunRow, type Runs, stillRunning } from "./runs.ts";
import { openUploads } from "./uploads.ts";

interface Family {
  readonly numbers: readonly number[];
  readonly activeAt: number;
  /** Members with no end, whose process may or may not be alive. */
  readonly unfinished: readonly RunRow[];
}

const FAMILY = `
  WITH RECURSIVE family (id) AS (SELECT ? UNION SELECT runs.id FROM runs JOIN family ON runs.parent = family.id)
  SELECT json_object(
    'numbers', json_group_array(number),
    'activeAt', max(active_at),
    'unfinished', json_group_array(${RUN_JSON}) FILTER (WHERE owner IS NOT NULL))
  FROM family JOIN runs USING (id)`;

/** A row whose parent was never stored counts as top-level here, or it would never age out. */
const OLD = `
  SELECT json_group_array(id) FROM runs AS run
  WHERE active_at < ? AND NOT EXISTS (SELECT 1 FROM runs WHERE id = run.parent)`;

/** Found through the index of start times, so that it costs nothing while no run is old. */
const EXPIRED = `
  SELECT json_group_array(${RUN_JSON}) FROM (
    SELECT * FROM runs WHERE parent IS NULL AND started_at < ?1 AND active_at < ?1 AND instr(id, ?2) = 1
    ORDER BY started_at LIMIT ?3)`;

type Logs = readonly { clear(run: number): void }[];

function remove(db: Database, logs: Logs, numbers: readonly number[]): number {
  const tables = numbers.filter((number) => eraseTable(db, number));
  if (tables.length > 0) eraseLoneReviews(db);
  for (const number of numbers) {
    eraseRowRun(db, number);
    eraseBatches(db, number);
    for (const log of logs) log.clear(number);
    db.run("DELETE FROM details WHERE number = ?", [number]);
    db.run("DELETE FROM runs WHERE number = ?", [number]);
  }
  return numbers.length;
}

/**
 * Erases a few of the runs whose ids start with `prefix` and that were last active before `cutoff`, and returns how
 * many. It does not rebuild the file, which would hold up a live process: later runs take over the freed pages.
 */
export function openExpiry(db: Database, prefix: string) {
  const runs = openRuns(db);
  const logs = [openLog(db, "events"), openLog(db, "journal")];
  return (cutoff: number, most: number): number =>
    db.write(() => {
      const expired = db.json<RunRow[]>(EXPIRED, [cutoff, prefix, most]) ?? [];
      const numbers = expired.filter((run) => !runs.isLive(run)).map(({ number }) => number);
      return remove(db, logs, numbers);
    });
}

export function openDeletion(db: Database, runs: Runs, logs: Logs) {
  const familyOf = (id: string) => db.json<Family>(FAMILY, [id]) ?? { numbers: [], activeAt: 0, unfinished: [] };

  function erase(choose: () => readonly number[]): number {
    const count = db.write(() => remove(db, logs, choose()));
    try {
      openUploads(db).eraseUnused();
      // Also when nothing matched, which finishes an earlier deletion that was cut short here.
      db.compact();
    } catch (cause) {
      const what = "The runs were deleted, but some of their text may stay in the files until the next deletion.";
      throw new CoppiceError("store", `${what} ${messageOf(cause)}`, { cause });
    }
    return count;
  }

  /** A prefix will not do: once "job-1" is gone, a second try would erase "job-12". */
  function one(id: string): number {
    return erase(() => {
      const found = runs.find(id);
      if (found.id !== id) {
        throw new CoppiceError("input", `No run has the id "${id}", though ${found.id} starts so. Give a whole id.`);
      }
      const { numbers, unfinished } = familyOf(id);
      const live = unfinished.find(runs.isLive);
      if (live) throw stillRunning(live, "delete");
      return numbers;
    });
  }

  function olderThan(date: Date): number {
    const cutoff = date instanceof Date ? date.getTime() : Number.NaN;
    if (Number.isNaN(cutoff)) throw new CoppiceError("input", `deleteOlderThan needs a valid Date, not ${date}.`);
    return erase(() =>
      (db.json<string[]>(OLD, [cutoff]) ?? []).flatMap((id) => {
        const { numbers, activeAt, unfinished } = familyOf(id);
        return activeAt < cutoff && !unfinished.some(runs.isLive) ? numbers : [];
      }),
    );
  }

  return { one, olderThan };
}
