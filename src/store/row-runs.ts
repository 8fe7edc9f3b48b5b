import type { Entry } from "../core/journal.ts";
import { FINISHED, rowTextKey, worldChanges } from "../core/past-calls.ts";
import { type Problem, questionOf } from "../core/task.ts";
import type { Database } from "./database.ts";
import type { JournalTable } from "./journal.ts";
import type { Runs } from "./runs.ts";
import type { RowClaim, RowRuns } from "./types.ts";

/** The table that finds a row's world-changing calls, whichever job, seed, model or method made them. */
export function openRowRuns(db: Database, runs: Runs, journal: JournalTable): RowRuns {
  const all = <T>(select: string, from: string, values: (string | number)[]) =>
    db.json<T[]>(`SELECT json_group_array(${select}) FROM ${from}`, values) ?? [];
  let isKeyed = false;

  /** SQL cannot hash, so the migration from format 1 leaves each run's text to be filled in here. */
  function keyMigratedRuns(): void {
    const header = "SELECT header ->> 'problem' FROM runs JOIN details USING (number) WHERE id = ?";
    for (const run of isKeyed ? [] : all<string>("run", "row_runs WHERE text IS NULL", [])) {
      const problem = db.json<Problem>(header, [run]);
      if (problem) db.run("UPDATE row_runs SET text = ? WHERE run = ?", [rowTextKey(questionOf(problem)), run]);
    }
    isKeyed = true;
  }

  function changesBy(runId: string): Entry[] {
    const run = runs.byId(runId);
    return run ? worldChanges(journal.batchesOf(run.number, runId).flatMap(({ entries }) => entries)) : [];
  }

  function claim({ text, copy, id, runId, jobId }: RowClaim): Entry[][] | undefined {
    // A run from format 1 answered every row with its text, and has no copy.
    const ofRow = "row_runs WHERE text = ? AND coalesce(copy, ?2) = ?2";
    const holders = all<string>("held_by", `${ofRow} AND held_by <> ?3`, [text, copy, jobId]).map(runs.byId);
    if (holders.some((job) => job && runs.isLive(job))) return undefined;
    const earlier = all<[string, number]>("json_array(run, was_finished)", ofRow, [text, copy]);
    db.run("INSERT INTO row_runs VALUES (?1, ?2, ?3, ?4, ?5, 0) ON CONFLICT (run) DO UPDATE SET held_by = ?5", [
      runId,
      text,
      copy,
      id,
      jobId,
    ]);
    return earlier.map(([run, wasFinished]) => [
      ...changesBy(run),
      ...(wasFinished ? [{ runId: run, ...FINISHED }] : []),
    ]);
  }

  return {
    copiesOf: (text) =>
      all("json_object('copy', copy, 'id', row_id)", "row_runs WHERE text = ? AND copy IS NOT NULL", [text]),
    claim: (row) =>
      db.write(() => {
        keyMigratedRuns();
        return claim(row);
      }),
    release(runId) {
      const hasActed = changesBy(runId).length > 0;
      db.run(hasActed ? "UPDATE row_runs SET held_by = NULL WHERE run = ?" : "DELETE FROM row_runs WHERE run = ?", [
        runId,
      ]);
    },
  };
}
