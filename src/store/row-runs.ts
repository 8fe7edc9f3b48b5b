import type { Entry } from "../core/journal.ts";
import { FINISHED, rowTextKey, worldChanges } from "../core/past-calls.ts";
import { type Problem, questionOf } from "../core/task.ts";
import type { Database } from "./database.ts";
import type { JournalTable } from "./journal.ts";
import type { Runs } from "./runs.ts";
import type { RowClaim, RowRuns } from "./types.ts";

const FORGET_IF_IDLE = `
  DELETE FROM row_runs WHERE run = ?1 AND NOT was_finished AND NOT EXISTS (
    SELECT 1 FROM runs JOIN journal ON journal.id BETWEEN number << 32 AND (number << 32) | 0xffffffff
    WHERE runs.id = ?1 AND (instr(body, '"state":"started"') OR instr(body, '"state":"finished"')))`;

/** Of a deleted run that changed the world, only a hash of its row stays, so that a rerun does not change it again. */
export function eraseRowRun(db: Database, number: number): void {
  const id = db.json<string>("SELECT json_quote(id) FROM runs WHERE number = ?", [number]) ?? "";
  db.run(FORGET_IF_IDLE, [id]);
  db.run("UPDATE row_runs SET file = NULL, row_id = NULL, held_by = NULL, was_finished = 1 WHERE run = ?", [id]);
}

/** The table that finds a row's world-changing calls, whichever job, seed, model or method made them. */
export function openRowRuns(db: Database, runs: Runs, journal: JournalTable): RowRuns {
  const all = <T>(select: string, from: string, values: (string | number | null)[]) =>
    db.json<T[]>(`SELECT json_group_array(${select}) FROM ${from}`, values) ?? [];

  // SQL cannot hash, so the migration from format 1 leaves each run's text to be filled in here.
  const migrated = all<string>("run", "row_runs WHERE text IS NULL", []);
  if (migrated.length > 0) db.write(() => migrated.forEach(fillInText));

  function fillInText(run: string): void {
    const problem = db.json<Problem>("SELECT header -> 'problem' FROM runs JOIN details USING (number) WHERE id = ?", [
      run,
    ]);
    if (problem) db.run("UPDATE row_runs SET text = ? WHERE run = ?", [rowTextKey(questionOf(problem)), run]);
  }

  function changesBy(runId: string): Entry[] {
    const run = runs.byId(runId);
    return run ? worldChanges(journal.batchesOf(run.number, runId).flatMap(({ entries }) => entries)) : [];
  }

  function claim({ text, copy, file, id, runId, jobId }: RowClaim): Entry[][] | undefined {
    // A run from format 1 answered every row with its text, and has no copy.
    const ofRow = "row_runs WHERE text = ? AND coalesce(copy, ?2) = ?2";
    const holders = all<string>("held_by", `${ofRow} AND held_by <> ?3`, [text, copy, jobId]).map(runs.byId);
    if (holders.some((job) => job && runs.isLive(job))) return undefined;
    const earlier = all<[string, number]>("json_array(run, was_finished)", ofRow, [text, copy]);
    db.run("INSERT INTO row_runs VALUES (?1, ?2, ?3, ?4, ?5, ?6, 0) ON CONFLICT (run) DO UPDATE SET held_by = ?6", [
      runId,
      text,
      copy,
      file,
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
      all("json_object('copy', copy, 'id', row_id, 'file', file)", "row_runs WHERE text = ? AND copy IS NOT NULL", [
        text,
      ]),
    claim: (row) => db.write(() => claim(row)),
    ofFormerTexts: ({ file, id, text }, isGone) =>
      all<[string, string]>("json_array(run, text)", "row_runs WHERE file = ? AND row_id = ? AND text <> ?", [
        file,
        id,
        text,
      ]).flatMap(([run, former]) => (isGone(former) ? changesBy(run) : [])),
    release: (runId) =>
      db.write(() => {
        db.run(FORGET_IF_IDLE, [runId]);
        db.run("UPDATE row_runs SET held_by = NULL WHERE run = ?", [runId]);
      }),
  };
}
