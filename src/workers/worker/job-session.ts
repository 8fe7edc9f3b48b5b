import { messageOf } from "../../core/errors.ts";
import { plural } from "../../eval/format.ts";
import { roundKeys } from "../keys.ts";
import type { WorkerStatus } from "../protocol.ts";
import type { JobSetup } from "./job-setup.ts";
import { type ConsumerOptions, type QueueConsumer, startConsumer } from "./queue-consumer.ts";

interface SessionOptions extends Pick<ConsumerOptions, "connection" | "address" | "manifest" | "admit" | "share"> {
  readonly name: string;
  readonly loadSetup: () => Promise<JobSetup>;
  readonly say: (message: string) => void;
}

export type JobSession = ReturnType<typeof joinJob>;

/** A worker's part in one round: it checks the job, works on it if it can, and tells the coordinator which. */
export function joinJob({ name, loadSetup, say, ...options }: SessionOptions) {
  const { connection, address, manifest } = options;
  const { workers } = roundKeys(address.round);
  let capacity: Omit<WorkerStatus, "name" | "beat"> = { slots: 0 };
  let consumer: QueueConsumer | undefined;
  let isEnded = false;
  let beats = 0;
  let trials = 0;
  let lastProgress = "";

  function start(jobSetup: JobSetup): void {
    if (isEnded) return;
    capacity = { slots: jobSetup.slots };
    say(`Working on ${manifest.jobId}, up to ${plural(jobSetup.slots, "row")} at once.`);
    consumer = startConsumer({ ...options, jobSetup, onTrial: () => trials++, onProgress, onFailure });
  }

  function refuse(error: unknown): void {
    capacity = { slots: 0, problem: { message: messageOf(error) } };
    say(`This worker refuses ${manifest.jobId}. ${messageOf(error)}`);
  }

  function onFailure(error: unknown): void {
    const { message, code } = connection.failure(error);
    capacity = { slots: 0, problem: { message, code } };
    say(`Stopped working on ${manifest.jobId}. ${message}`);
  }

  /** Every call that waits for a model's download or retry reports it. */
  function onProgress(message: string): void {
    if (message !== lastProgress) say(message);
    lastProgress = message;
  }

  loadSetup().then(start).catch(refuse);

  return {
    async beat(): Promise<void> {
      const status: WorkerStatus = { name, beat: ++beats, ...capacity };
      await connection.redis.hset(workers, address.worker, JSON.stringify(status));
    },

    async end(how: keyof QueueConsumer): Promise<void> {
      const wasEnded = isEnded;
      isEnded = true;
      capacity = { ...capacity, slots: 0 };
      await consumer?.[how]();
      if (consumer && !wasEnded) say(`Left ${manifest.jobId} after ${plural(trials, "run")}.`);
    },

    signOff: () => connection.redis.hdel(workers, address.worker),
  };
}
