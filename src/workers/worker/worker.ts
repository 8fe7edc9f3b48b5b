import { once } from "node:events";
import { hostname } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import type { Model } from "../../core/model.ts";
import { newRunId } from "../../core/run.ts";
import { sharedRequests } from "../../eval/job/requests.ts";
import { type Connection, ignore } from "../connection.ts";
import { eraseJob, eraseRound, JOBS, KEPT_MS, pulseKey } from "../keys.ts";
import { BEAT_MS, type Manifest } from "../protocol.ts";
import { ownFiles } from "./files.ts";
import { assembleKit, type Supplies } from "./kit.ts";
import { type Post, takePost } from "./post.ts";
import { quarantine } from "./quarantine.ts";

export interface WorkerOptions {
  readonly connection: Connection;
  readonly supplies: Supplies;
  /** Model requests in flight at once, over all jobs and models. */
  readonly concurrency?: number;
  /** Ends the worker, once its calls in flight have landed. */
  readonly signal: AbortSignal;
  readonly say: (message: string) => void;
}

interface Held {
  readonly post: Post;
  readonly round: string;
  isLeaving?: boolean;
}

/** Works on every job that is on the queue, now or later, until `signal` fires. */
export async function work({ connection, supplies, concurrency, signal, say }: WorkerOptions): Promise<void> {
  const { redis } = connection;
  const name = `${hostname()}:${process.pid}`;
  const files = ownFiles(supplies.folder, supplies.task);
  const admit = quarantine();
  const share = concurrency === undefined ? (model: Model) => model : sharedRequests(concurrency);
  /** By the job's key. */
  const held = new Map<string, Held>();
  const ending = new Set<Promise<unknown>>();
  let lastTrouble = "";
  let isOver = false;

  function inBackground(work: Promise<unknown>): void {
    const done: Promise<unknown> = work.catch(trouble).finally(() => ending.delete(done));
    ending.add(done);
  }

  /** Redis may refuse commands for a while, as it does when it is full. */
  function trouble(error: unknown): void {
    const { message } = connection.failure(error);
    if (message !== lastTrouble && !signal.aborted) say(message);
    lastTrouble = message;
  }

  function join(job: string, manifest: Manifest): void {
    const place = { redis, round: manifest.round, worker: newRunId() };
    const assemble = () => assembleKit(manifest, supplies, files);
    const post = takePost({ connection, place, manifest, admit, share, name, assemble, say });
    held.set(job, { post, round: manifest.round });
  }

  async function leave(job: string, one: Held): Promise<void> {
    one.isLeaving = true;
    await one.post.end("leave");
    if (held.get(job) === one) held.delete(job);
    await one.post.signOff();
  }

  /** The coordinator has erased the round, but this worker may have written to it since. */
  async function abandon(job: string, { post, round }: Held): Promise<void> {
    held.delete(job);
    await post.end("abandon");
    await eraseRound(redis, round);
  }

  async function attend(job: string, manifest: Manifest): Promise<void> {
    const left = await redis.pttl(pulseKey(job));
    const isLive = left > 0 && KEPT_MS - left < 2 * manifest.stallMs;
    const one = held.get(job);
    if (isLive && !one && !signal.aborted) join(job, manifest);
    if (!isLive && one && !one.isLeaving) inBackground(leave(job, one));
    await held.get(job)?.post.beat();
    if (left > 0 || one) return;
    // Its coordinator died, and nobody came to resume it.
    await eraseRound(redis, manifest.round);
    await eraseJob(redis, job);
  }

  async function look(): Promise<void> {
    const listed = Object.entries(await redis.hgetall(JOBS));
    const manifests = new Map(listed.map(([job, json]): [string, Manifest] => [job, JSON.parse(json)]));
    for (const [job, one] of held) if (manifests.get(job)?.round !== one.round) inBackground(abandon(job, one));
    for (const [job, manifest] of manifests) await attend(job, manifest);
  }

  /** It goes on looking while it leaves, so that it is not taken for dead with calls in flight. */
  async function watch(): Promise<void> {
    do {
      await look().catch(trouble);
      await sleep(BEAT_MS);
    } while (!isOver && (!signal.aborted || ending.size > 0));
  }

  const watching = watch();
  if (!signal.aborted) await once(signal, "abort");
  for (const [job, one] of held) if (!one.isLeaving) inBackground(leave(job, one));
  await connection.whileUp(watching);
  isOver = true;
  for (const { post } of held.values()) post.end("abandon").catch(ignore);
}
