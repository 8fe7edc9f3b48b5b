import { once } from "node:events";
import { hostname } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import type { Model } from "../../core/model.ts";
import { newRunId } from "../../core/run.ts";
import { sharedRequests } from "../../eval/job/request-limit.ts";
import { type Connection, ignore } from "../connection.ts";
import { eraseJob, eraseRound, heartbeatKey, JOBS, KEPT_MS } from "../keys.ts";
import { HEARTBEAT_MS, type Manifest } from "../protocol.ts";
import { ownFiles } from "./files.ts";
import { type JobSession, joinJob } from "./job-session.ts";
import { loadJobSetup, type WorkerConfig } from "./job-setup.ts";
import { quarantine } from "./quarantine.ts";

export interface WorkerOptions {
  readonly connection: Connection;
  readonly workerConfig: WorkerConfig;
  /** Model requests in flight at once, over all jobs and models. */
  readonly concurrency?: number;
  /** Ends the worker, once its calls in flight have landed. */
  readonly signal: AbortSignal;
  readonly say: (message: string) => void;
}

interface JoinedJob {
  readonly session: JobSession;
  readonly round: string;
  isLeaving?: boolean;
}

/** Works on every job that is on the queue, now or later, until `signal` fires. */
export async function work({ connection, workerConfig, concurrency, signal, say }: WorkerOptions): Promise<void> {
  const { redis } = connection;
  const name = `${hostname()}:${process.pid}`;
  const files = ownFiles(workerConfig.folder, workerConfig.task);
  const admit = quarantine();
  const share = concurrency === undefined ? (model: Model) => model : sharedRequests(concurrency);
  /** By the job's key. */
  const joined = new Map<string, JoinedJob>();
  const ending = new Set<Promise<unknown>>();
  let lastError = "";
  let isOver = false;

  function inBackground(work: Promise<unknown>): void {
    const done: Promise<unknown> = work.catch(reportError).finally(() => ending.delete(done));
    ending.add(done);
  }

  /** Redis may refuse commands for a while, as it does when it is full. */
  function reportError(error: unknown): void {
    const { message } = connection.failure(error);
    if (message !== lastError && !signal.aborted) say(message);
    lastError = message;
  }

  function join(job: string, manifest: Manifest): void {
    const address = { redis, round: manifest.round, worker: newRunId() };
    const loadSetup = () => loadJobSetup(manifest, workerConfig, files);
    const session = joinJob({ connection, address, manifest, admit, share, name, loadSetup, say });
    joined.set(job, { session, round: manifest.round });
  }

  async function leave(job: string, one: JoinedJob): Promise<void> {
    one.isLeaving = true;
    await one.session.end("leave");
    if (joined.get(job) === one) joined.delete(job);
    await one.session.signOff();
  }

  /** The coordinator has erased the round, but this worker may have written to it since. */
  async function abandon(job: string, { session, round }: JoinedJob): Promise<void> {
    joined.delete(job);
    await session.end("abandon");
    await eraseRound(redis, round);
  }

  async function followJob(job: string, manifest: Manifest): Promise<void> {
    const left = await redis.pttl(heartbeatKey(job));
    const isLive = left > 0 && KEPT_MS - left < 2 * manifest.stallMs;
    const one = joined.get(job);
    if (isLive && !one && !signal.aborted) join(job, manifest);
    if (!isLive && one && !one.isLeaving) inBackground(leave(job, one));
    await joined.get(job)?.session.beat();
    if (left > 0 || one) return;
    // Its coordinator died, and nobody came to resume it.
    await eraseRound(redis, manifest.round);
    await eraseJob(redis, job);
  }

  async function pollJobs(): Promise<void> {
    const listed = Object.entries(await redis.hgetall(JOBS));
    const manifests = new Map(listed.map(([job, json]): [string, Manifest] => [job, JSON.parse(json)]));
    for (const [job, one] of joined) if (manifests.get(job)?.round !== one.round) inBackground(abandon(job, one));
    for (const [job, manifest] of manifests) await followJob(job, manifest);
  }

  /** It goes on looking while it leaves, so that it is not taken for dead with calls in flight. */
  async function watch(): Promise<void> {
    do {
      await pollJobs().catch(reportError);
      await sleep(HEARTBEAT_MS);
    } while (!isOver && (!signal.aborted || ending.size > 0));
  }

  const watching = watch();
  if (!signal.aborted) await once(signal, "abort");
  for (const [job, one] of joined) if (!one.isLeaving) inBackground(leave(job, one));
  await connection.whileUp(watching);
  isOver = true;
  for (const { session } of joined.values()) session.end("abandon").catch(ignore);
}
