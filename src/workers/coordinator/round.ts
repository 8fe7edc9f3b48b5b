import { newRunId } from "../../core/run.ts";
import { type Connection, ignore } from "../connection.ts";
import { heartbeatKey, JOBS, KEPT_MS, roundKeys } from "../keys.ts";
import type { Grant, Manifest, Ticket } from "../protocol.ts";

/** BullMQ never gives up on a ticket, since the coordinator would then wait for it for ever. */
const JOB_OPTIONS = {
  attempts: 1e9,
  backoff: { type: "fixed", delay: 1000 },
  stackTraceLimit: 1,
  removeOnComplete: true,
  removeOnFail: true,
};

export type Round = Awaited<ReturnType<typeof openRound>>;

/** Makes an empty queue for the job, and shows it to the workers in place of any before it. */
export async function openRound(connection: Connection, job: string, manifest: Omit<Manifest, "round">) {
  const { redis, bullmq } = connection;
  const id = newRunId();
  const keys = roundKeys(id);
  const heartbeat = heartbeatKey(job);
  const reconnections = connection.reconnections();
  await redis.set(heartbeat, id, "PX", KEPT_MS);
  await redis.hset(JOBS, job, JSON.stringify({ ...manifest, round: id }));
  const queue = new bullmq.Queue<Ticket>(keys.queue, {
    connection: redis,
    prefix: keys.prefix,
    defaultJobOptions: JOB_OPTIONS,
    streams: { events: { maxLen: 10 } },
  }).on("error", ignore);

  return {
    id,
    inbox: keys.inbox,

    async enqueue(ticket: Ticket): Promise<void> {
      await Promise.all([redis.hset(keys.holders, ticket.id, 0), queue.add("trial", ticket)]);
    },

    sendGrant: (worker: string, grant: Grant) => redis.xadd(keys.grants(worker), "*", "json", JSON.stringify(grant)),

    /**
     * Says that the coordinator lives. The round is "lost" when Redis may have lost, or gone back on, what it was told,
     * and "replaced" when another coordinator has opened one for the job.
     */
    async beat(): Promise<"open" | "lost" | "replaced"> {
      const [listed] = await Promise.all([redis.get(heartbeat), redis.pexpire(heartbeat, KEPT_MS)]);
      if (listed === null || connection.reconnections() !== reconnections) return "lost";
      return listed === id ? "open" : "replaced";
    },

    workerStatuses: () => redis.hgetall(keys.workers),
    forget: (worker: string) => redis.hdel(keys.workers, worker),
    close: () => queue.close(),
  };
}
