import { CoppiceError, messageOf } from "../core/errors.ts";
import type { Database } from "./database.ts";
import { RUN_JSON, type RunRow, type Runs, stillRunning } from "./runs.ts";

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

export function openDeletion(db: Database, runs: Runs, logs: readonly { clear(run: number): void }[]) {
  const familyOf = (id: string) => db.json<Family>(FAMILY, [id]) ?? { numbers: [], activeAt: 0, unfinished: [] };

  function erase(choose: () => readonly number[]): number {
    const count = db.write(() => {
      const numbers = choose();
      for (const number of numbers) {
        for (const log of logs) log.clear(number);
        db.run("DELETE FROM details WHERE number = ?", [number]);
        db.run("DELETE FROM runs WHERE number = ?", [number]);
      }
      return numbers.length;
    });
    try {
      // Also when nothing matched, which finishes an earlier deletion that was cut short here.
      db.compact();
    } catch (cause) {
      const what = "The runs were deleted, but some of their text may stay in the files until the next deletion.";
      throw new CoppiceError("store", `${what} ${messageOf(cause)}`, { cause });
    }
    return count;
  }

  function one(prefix: string): number {
    return erase(() => {
      const { numbers, unfinished } = familyOf(runs.find(prefix).id);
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
