import { CoppiceError } from "../core/errors.ts";
import type { Database } from "./database.ts";
import { isAlive, type Owner, thisProcess } from "./owner.ts";
import { matching } from "./search.ts";
import type { JobStatus, ListOptions, RunListing, RunStatus, StoredRun } from "./types.ts";

type Caption = Pick<RunListing, "method" | "model" | "question">;
type Progress = Partial<Pick<RunListing, "answer" | "usage" | "seconds" | "activity">>;

export interface RunRow {
  readonly number: number;
  readonly id: string;
  readonly kind: RunListing["kind"];
  readonly root: string | null;
  readonly status: RunStatus;
  readonly owner: Owner | null;
  readonly startedAt: number;
  readonly activeAt: number;
  readonly caption: Caption;
  readonly progress: Progress;
}

export interface Start extends Pick<RunRow, "id" | "kind" | "root" | "caption"> {
  readonly parent: string | null;
  readonly header: object;
  readonly at: number;
}

export interface End {
  readonly status: JobStatus;
  readonly progress: Progress;
  /** A run's summary or a job's result. */
  readonly outcome: unknown;
  readonly at: number;
}

/** A row of `runs`, as a RunRow. */
export const RUN_JSON = `json_object(
  'number', number, 'id', id, 'kind', kind, 'root', root, 'status', status, 'owner', json(owner),
  'startedAt', started_at, 'activeAt', active_at, 'caption', json(caption), 'progress', json(progress))`;

export type Runs = ReturnType<typeof openRuns>;

/** The table of runs and jobs, and who is running each. Its callers hold the transaction. */
export function openRuns(db: Database) {
  const self = thisProcess();
  const owner = JSON.stringify(self);
  /** Runs of ours that are over, though their end could not be written. */
  const abandoned = new Set<string>();

  const byId = (id: string) => db.json<RunRow>(`SELECT ${RUN_JSON} FROM runs WHERE id = ?`, [id]);

  function isLive(run: RunRow): boolean {
    if (!run.owner || (run.owner.pid === self.pid && abandoned.has(run.id))) return false;
    return isAlive(run.owner, run.activeAt, self);
  }

  function statusOf(run: RunRow): RunStatus {
    return run.status === "running" && !isLive(run) ? "interrupted" : run.status;
  }

  function listing(run: RunRow): RunListing {
    const status = statusOf(run);
    const { answer = null, usage = null, seconds = null, activity } = run.progress;
    const { id: runId, kind, caption, startedAt } = run;
    const waits = status === "running" && activity && { activity };
    return { runId, kind, status, ...caption, answer, usage, startedAt, seconds, ...waits };
  }

  function find(prefix: string): RunRow {
    checkText("A run's id", prefix);
    const sql = `SELECT json_group_array(${RUN_JSON}) FROM (
      SELECT * FROM runs WHERE id >= ?1 AND id < ?1 || char(0x10ffff) ORDER BY id LIMIT 4)`;
    const matches = (prefix && db.json<RunRow[]>(sql, [prefix])) || [];
    const [first] = matches;
    const shown = JSON.stringify(prefix.slice(0, 200));
    if (!first) throw new CoppiceError("input", `No run ${shown} in ${db.file}. List them with "coppice runs".`);
    if (first.id === prefix || matches.length === 1) return first;
    const ids = matches.map((run, index) => (index < 3 ? run.id : "and more")).join(", ");
    throw new CoppiceError("input", `Several runs start with ${shown}: ${ids}. Give more of the id.`);
  }

  function list({ limit, parent, search = "", after }: ListOptions): RunListing[] {
    if (limit !== undefined && !(Number.isSafeInteger(limit) && limit >= 0)) {
      throw new CoppiceError("input", `The limit on runs listed must be a whole number, 0 or more, not ${limit}.`);
    }
    checkText("The parent of the runs listed", parent ?? "");
    checkText("A search", search);
    const { startedAt = Number.MAX_SAFE_INTEGER, number = 0 } = after === undefined ? {} : find(after);
    const words = matching(search, () => diedUnder(parent));
    const sql = `SELECT json_group_array(${RUN_JSON}) FROM (
      SELECT * FROM runs WHERE parent IS ? AND (started_at, number) < (?, ?) AND ${words.sql}
      ORDER BY started_at DESC, number DESC LIMIT ?)`;
    const rowsOf = "SELECT header -> 'rowsOf' FROM runs JOIN details USING (number) WHERE id = ?";
    const holder = parent === undefined ? null : (db.json<string>(rowsOf, [parent]) ?? parent);
    const values = [holder, startedAt, number, ...words.values, limit ?? -1];
    return (db.json<RunRow[]>(sql, values) ?? []).map(listing);
  }

  /** The numbers of the runs that are stored as running, though their process is gone. */
  function diedUnder(parent: string | undefined): number[] {
    const sql = `SELECT json_group_array(${RUN_JSON}) FROM runs WHERE +parent IS ? AND status = 'running'`;
    return (db.json<RunRow[]>(sql, [parent ?? null]) ?? []).filter((run) => !isLive(run)).map((run) => run.number);
  }

  function get(prefix: string): StoredRun {
    const run = find(prefix);
    const outcome = run.kind === "solve" ? "summary" : "result";
    const sql = `SELECT '{"header":' || header || coalesce(',"${outcome}":' || outcome, '') || '}'
      FROM details WHERE number = ?`;
    return { ...listing(run), ...db.json<object>(sql, [run.number]) } as StoredRun;
  }

  /** Makes this process the owner of a new or resumed run, and returns its number. */
  function claim({ id, kind, parent, root, caption, header, at }: Start): { number: number; resumed: boolean } {
    const earlier = byId(id);
    if (earlier && isLive(earlier)) throw stillRunning(earlier, "resume");
    if (earlier && (earlier.kind !== kind || earlier.root !== root)) {
      throw new CoppiceError("input", `The id ${id} belongs to a run of another problem, seed or kind. Use a new id.`);
    }
    db.run(
      `INSERT INTO runs VALUES (?1, ?2, ?3, ?4, ?5, 'running', ?6, ?7, ?7, ?8, '{}') ON CONFLICT (number) DO UPDATE
       SET parent = coalesce(?4, parent), status = 'running', owner = ?6, active_at = ?7, caption = ?8, progress = '{}'`,
      [earlier?.number ?? null, id, kind, parent, root, owner, at, JSON.stringify(caption)],
    );
    const number = earlier?.number ?? (db.json<number>("SELECT last_insert_rowid()", []) as number);
    // A finished job keeps its result until another attempt ends, so that a killed rerun loses nothing.
    db.run(
      `INSERT INTO details VALUES (?1, ?2, NULL) ON CONFLICT (number) DO UPDATE
       SET header = ?2, outcome = iif(?3 <> 'solve' AND outcome ->> 'status' = 'finished', outcome, NULL)`,
      [number, JSON.stringify(header), kind],
    );
    if (earlier && kind !== "solve") db.run("UPDATE row_runs SET held_by = NULL WHERE held_by = ?", [id]);
    abandoned.delete(id);
    return { number, resumed: earlier !== undefined };
  }

  /** False when the run is no longer ours. */
  function update(id: string, status: RunStatus, progress: Progress, at: number): boolean {
    const changed = db.run(
      "UPDATE runs SET status = ?, owner = ?, progress = ?, active_at = ? WHERE id = ? AND owner = ?",
      [status, status === "running" ? owner : null, JSON.stringify(progress), at, id, owner],
    );
    return changed > 0;
  }

  function finish(id: string, number: number, { status, progress, outcome, at }: End): void {
    if (!update(id, status, progress, at)) throw takenAway(id);
    db.run("UPDATE details SET outcome = ? WHERE number = ?", [JSON.stringify(outcome) ?? null, number]);
  }

  const abandon = (id: string) => void abandoned.add(id);
  return { byId, find, list, get, isLive, statusOf, claim, update, finish, abandon };
}

function checkText(what: string, value: unknown): void {
  if (typeof value !== "string") throw new CoppiceError("input", `${what} must be a string, not ${typeof value}.`);
}

export function placeOf({ owner }: RunRow): string {
  return `process ${owner?.pid} on ${owner?.host.split(" ")[0]}`;
}

export function takenAway(id: string): CoppiceError {
  return new CoppiceError("store", `Run ${id} was resumed or deleted by another process.`);
}

export function stillRunning(run: RunRow, verb: "resume" | "delete"): CoppiceError {
  return new CoppiceError(
    "input",
    `Cannot ${verb} ${run.id}: it is still running, in ${placeOf(run)}. Stop it, or let it finish.`,
  );
}
