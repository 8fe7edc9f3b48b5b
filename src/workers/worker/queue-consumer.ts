import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { Job } from "bullmq";
import type { Model } from "../../core/model.ts";
import { modelsThrough } from "../../eval/job/trial.ts";
import { type Connection, ignore } from "../connection.ts";
import { roundKeys } from "../keys.ts";
import type { Manifest, Ticket } from "../protocol.ts";
import { consume } from "../stream.ts";
import { attempt } from "./attempt.ts";
import type { JobSetup } from "./job-setup.ts";
import { openPermits } from "./permits.ts";
import type { Quarantine } from "./quarantine.ts";
import { rateLimited, requestsLimited } from "./rate-limit.ts";
import { type ChannelAddress, openReportChannel } from "./report-channel.ts";

/** A ticket whose workers went silent this often may be what killed them. */
const STALLS_OF_A_SUSPECT = 2;
const REST_MS = { first: 250, most: 30_000 };
const GRANT_WAIT_MS = 5000;

export interface ConsumerOptions {
  readonly connection: Connection;
  readonly address: ChannelAddress;
  readonly manifest: Manifest;
  readonly jobSetup: JobSetup;
  /** These two hold over all of the process's rounds. */
  readonly admit: Quarantine;
  readonly share: (model: Model) => Model;
  readonly onTrial: () => void;
  readonly onProgress: (message: string) => void;
  /** Hears of an error that every trial on this worker would meet. The consumer is then leaving. */
  readonly onFailure: (error: unknown) => void;
}

export type QueueConsumer = ReturnType<typeof startConsumer>;

/** Takes the trials of one round. */
export function startConsumer(options: ConsumerOptions) {
  const { connection, address, manifest, jobSetup, admit, share, onTrial, onFailure } = options;
  const { jobId, stallMs, callsPerMinute, rateLimit, hasBudget } = manifest;
  const { redis, bullmq } = connection;
  const keys = roundKeys(address.round);
  const leaving = new AbortController();
  const over = new AbortController();
  setMaxListeners(0, leaving.signal, over.signal);
  const permits = openPermits(hasBudget, leaving.signal);
  const pace = callsPerMinute && rateLimited({ redis, key: keys.turn, callsPerMinute, concurrency: jobSetup.slots });
  const space = rateLimit && requestsLimited(redis, keys.requestTurn, rateLimit);
  const limited = (model: Model) => [space, share, pace].reduce((inner, wrap) => (wrap ? wrap(inner) : inner), model);
  let failuresInARow = 0;
  let closed: Promise<void> | undefined;

  function retire(error: unknown): void {
    if (!leaving.signal.aborted) onFailure(error);
    void leave();
  }

  async function work({ data: ticket, attemptsStarted }: Job<Ticket>) {
    const channel = await openReportChannel(address, ticket, attemptsStarted);
    if (!channel) return undefined;
    if (jobSetup.warning) channel.add({ type: "warning", message: jobSetup.warning });
    const variant = await jobSetup.variantOf(ticket);
    const attemptOptions = { jobId, permits, over: over.signal, retire, onProgress: options.onProgress };
    return attempt(ticket, { ...variant, ...modelsThrough(limited, variant) }, channel, attemptOptions);
  }

  async function take(job: Job<Ticket>): Promise<void> {
    const end = await admit(job.stalledCounter >= STALLS_OF_A_SUSPECT, () => work(job)).catch((error: unknown) => {
      retire(error);
      throw error;
    });
    if (end && end.trial.status !== "not-run") onTrial();
    if (end) failuresInARow = end.lostReplies ? failuresInARow + 1 : 0;
    if (!end?.lostReplies) return;
    // A worker whose model is down fails quickly, and would otherwise take most of the rows and all their retries.
    const restMs = Math.min(REST_MS.most, REST_MS.first * 2 ** (failuresInARow - 1));
    await sleep(restMs, undefined, { signal: leaving.signal }).catch(ignore);
  }

  const worker = new bullmq.Worker<Ticket>(keys.queue, take, {
    connection: redis,
    prefix: keys.prefix,
    concurrency: jobSetup.slots,
    lockDuration: stallMs,
    lockRenewTime: stallMs / 3,
    stalledInterval: Math.ceil(stallMs / 4),
    maxStalledCount: 1e9,
    runRetryDelay: 1000,
  }).on("error", ignore);

  const grantReader = hasBudget ? connection.another() : undefined;
  async function readGrants(): Promise<void> {
    while (grantReader && !leaving.signal.aborted)
      await consume(grantReader, keys.grants(address.worker), permits.hear, GRANT_WAIT_MS);
  }
  readGrants().catch(retire);

  function close(isForced: boolean): Promise<void> {
    leaving.abort();
    grantReader?.disconnect();
    closed ??= worker.close(isForced);
    return closed;
  }

  /** Starts no more calls. Those in flight land and are journalled, and then their trials go back to the queue. */
  function leave(): Promise<void> {
    return close(false);
  }

  return {
    leave,
    /** For a round that is over: drops the calls in flight, whose replies Redis would refuse. */
    abandon(): Promise<void> {
      over.abort();
      return close(true);
    },
  };
}
