import { CoppiceError } from "../../core/errors.ts";
import type { Remote, RemoteJob } from "../../eval/job/remote.ts";
import { NOT_RUN, type Trial } from "../../eval/job/trial.ts";
import type { RunStore } from "../../store/types.ts";
import { type Connection, ignore } from "../connection.ts";
import { eraseJob, eraseRound, JOBS, roundKeys } from "../keys.ts";
import { type Grant, HEARTBEAT_MS, type Manifest, type Report } from "../protocol.ts";
import { consume, drain } from "../stream.ts";
import { type Assignment, openAssignment } from "./assignment.ts";
import { type ManifestOptions, manifestOf, methodNameOf } from "./manifest.ts";
import { openRound, type Round } from "./round.ts";
import { recoverCalls } from "./run-recorder.ts";
import { openWorkerRegistry } from "./worker-registry.ts";

/** Rows under way for each trial that the workers take at once, so that one is always waiting when another ends. */
const ROWS_A_SLOT = 2;
const FEWEST_ROWS = 32;

export interface CoordinatorOptions extends ManifestOptions {
  readonly connection: Connection;
  readonly store: Pick<RunStore, "journal" | "record" | "get">;
  readonly say: (message: string) => void;
}

/** Runs a job's trials on whichever workers there are, and writes their calls and graphs to the store. */
export async function coordinate(job: RemoteJob, options: CoordinatorOptions): Promise<Remote> {
  const { connection, store, stallMs, say } = options;
  const { redis } = connection;
  const manifest = await manifestOf(job, options);
  // The same on a resume, and not for the same work begun in another store.
  const key = `${job.id}-${store.get(job.id).startedAt}`;
  const registry = openWorkerRegistry({ job, stallMs, shown: connection.shown, say });
  const waiting = new Map<Assignment, (trial: Trial) => void>();
  const tickets = new Map<string, Assignment>();
  let round: Round | undefined;
  let closing: Promise<void> | undefined;
  let isOver = false;

  function fail(error: unknown): void {
    if (!isOver) job.fail(connection.failure(error));
  }

  function sendGrant(worker: string, grant: Grant): void {
    round?.sendGrant(worker, grant).catch(fail);
  }

  /** Between rounds it does nothing, since the next one enqueues all that is waiting. */
  function enqueue(assignment: Assignment): void {
    const current = round;
    const send = async () => {
      const ticket = await assignment.ticket();
      if (round !== current) return;
      tickets.set(ticket.id, assignment);
      await current?.enqueue(ticket);
    };
    if (current) send().catch((error: unknown) => round === current && fail(error));
  }

  async function take(report: Report): Promise<void> {
    for (const note of report.notes) if (note.type === "warning") job.warn(note.message);
    const assignment = tickets.get(report.ticket);
    const outcome = await assignment?.take(report);
    if (!assignment || !outcome) return;
    tickets.delete(report.ticket);
    if (outcome === "again") return enqueue(assignment);
    waiting.get(assignment)?.(outcome);
    waiting.delete(assignment);
  }

  /** Stops every worker's writes, takes in those already made, and erases the rest. */
  async function endRound(takeIn: (report: Report) => Promise<void>): Promise<void> {
    const own = round;
    round = undefined;
    // Redis lists another round after a resume, or when it has come back from an old snapshot.
    const listed: Manifest | null = JSON.parse((await redis.hget(JOBS, key)) ?? "null");
    const ids = [...new Set([own?.id, listed?.round])].filter((id) => id !== undefined);
    for (const { holders, inbox } of ids.map(roundKeys)) {
      await redis.unlink(holders);
      await drain(redis, inbox, takeIn);
    }
    tickets.clear();
    for (const assignment of waiting.keys()) assignment.drop();
    await own?.close();
    for (const id of ids) await eraseRound(redis, id);
  }

  async function nextRound(takeIn: (report: Report) => Promise<void>): Promise<void> {
    await endRound(takeIn);
    round = await openRound(connection, key, manifest);
    for (const assignment of waiting.keys()) enqueue(assignment);
  }

  async function beat(current: Round): Promise<void> {
    const state = await current.beat();
    if (state === "lost") return nextRound(take);
    if (state === "replaced") {
      round = undefined;
      await current.close();
      throw new CoppiceError("store", `Another process has taken ${job.id} over on this queue. Leave it to that one.`);
    }
    const gone = registry.update(await current.workerStatuses());
    // Their last reports may still be waiting, with calls to settle, or orders whose room nobody would give back.
    if (gone.length > 0) await drain(redis, current.inbox, take);
    for (const worker of gone) {
      for (const assignment of waiting.keys()) assignment.releaseHeldBy(worker);
      await current.forget(worker);
    }
  }

  async function serve(): Promise<void> {
    for (let beatAt = 0; round && !closing; ) {
      await consume(listener, round.inbox, take, HEARTBEAT_MS);
      if (closing || performance.now() - beatAt < HEARTBEAT_MS) continue;
      beatAt = performance.now();
      await beat(round);
    }
    await endRound(take);
    await eraseJob(redis, key);
  }

  /** After an error, or in an outage, Redis is left as it is for a resume to take in. */
  async function close(): Promise<void> {
    // A report on no ticket ends the listener's wait.
    if (round) redis.xadd(round.inbox, "*", "json", JSON.stringify({ notes: [] })).catch(ignore);
    await connection.whileUp(serving);
    listener.disconnect();
    for (const [assignment, resolve] of waiting) {
      resolve(assignment.unfinished());
      try {
        assignment.drop();
      } catch (error) {
        fail(error);
      }
    }
    isOver = true;
    waiting.clear();
    tickets.clear();
  }

  function closeOnce(): Promise<void> {
    closing ??= close();
    return closing;
  }

  await nextRound((report) => recoverCalls(store, report)).catch((error: unknown) => {
    throw connection.failure(error);
  });
  const listener = connection.another();
  const serving = serve().catch(fail);
  job.signal.addEventListener("abort", closeOnce);

  return {
    runTrial(variant, input) {
      if (closing) return Promise.resolve(NOT_RUN);
      const assignment = openAssignment(variant, input, {
        method: methodNameOf(variant, options),
        jobBudget: job.jobBudget,
        sendGrant,
      });
      return new Promise((resolve) => {
        waiting.set(assignment, resolve);
        enqueue(assignment);
      });
    },
    rowsAtOnce: () => Math.max(FEWEST_ROWS, ROWS_A_SLOT * registry.slots()),
    close: closeOnce,
  };
}
