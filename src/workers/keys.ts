import type { Redis } from "ioredis";

/** What a coordinator that died leaves in Redis waits this long for a resume. */
export const KEPT_MS = 7 * 86_400_000;

/** The manifest of each job, by the job's key. */
export const JOBS = "coppice:jobs";

/** It holds the id of the job's round. The coordinator keeps setting it to expire in `KEPT_MS`, so its age needs no clock. */
export function heartbeatKey(job: string): string {
  return `coppice:job:${job}:heartbeat`;
}

export function roundKeys(round: string) {
  const prefix = `coppice:round:${round}`;
  return {
    prefix,
    /** BullMQ's name for the queue, under `prefix`. */
    queue: "trials",
    /** A stream of what workers send the coordinator. */
    inbox: `${prefix}:inbox`,
    /** For each open ticket, the number of the only attempt that may write. */
    holders: `${prefix}:holders`,
    /** For each open ticket, the attempts begun since one got a reply. */
    starts: `${prefix}:starts`,
    /** Each worker's status, by its id. */
    workers: `${prefix}:workers`,
    /** When the limits on calls and on requests next have room. */
    turn: `${prefix}:turn`,
    requestTurn: `${prefix}:request-turn`,
    journal: (ticket: string) => `${prefix}:journal:${ticket}`,
    /** A stream of the coordinator's answers to one worker's orders. */
    grants: (worker: string) => `${prefix}:grants:${worker}`,
  };
}

export async function eraseRound(redis: Redis, round: string): Promise<void> {
  const match = `${roundKeys(round).prefix}:*`;
  for await (const keys of redis.scanStream({ match, count: 1000 })) if (keys.length > 0) await redis.unlink(keys);
}

export async function eraseJob(redis: Redis, job: string): Promise<void> {
  await redis.multi().unlink(heartbeatKey(job)).hdel(JOBS, job).exec();
}
