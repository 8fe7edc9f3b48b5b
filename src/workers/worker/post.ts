import { messageOf } from "../../core/errors.ts";
import { plural } from "../../eval/format.ts";
import { roundKeys } from "../keys.ts";
import type { Presence } from "../protocol.ts";
import type { Kit } from "./kit.ts";
import { type Shift, type ShiftOptions, startShift } from "./shift.ts";

interface PostOptions extends Pick<ShiftOptions, "connection" | "place" | "manifest" | "admit" | "share"> {
  readonly name: string;
  readonly assemble: () => Promise<Kit>;
  readonly say: (message: string) => void;
}

export type Post = ReturnType<typeof takePost>;

/** A worker's part in one round: it checks the job, works on it if it can, and tells the coordinator which. */
export function takePost({ name, assemble, say, ...options }: PostOptions) {
  const { connection, place, manifest } = options;
  const { workers } = roundKeys(place.round);
  let standing: Omit<Presence, "name" | "beat"> = { slots: 0 };
  let shift: Shift | undefined;
  let isEnded = false;
  let beats = 0;
  let trials = 0;
  let lastProgress = "";

  function start(kit: Kit): void {
    if (isEnded) return;
    standing = { slots: kit.slots };
    say(`Working on ${manifest.jobId}, up to ${plural(kit.slots, "row")} at once.`);
    shift = startShift({ ...options, kit, onTrial: () => trials++, onProgress, onFailure });
  }

  function refuse(error: unknown): void {
    standing = { slots: 0, problem: { message: messageOf(error) } };
    say(`This worker refuses ${manifest.jobId}. ${messageOf(error)}`);
  }

  function onFailure(error: unknown): void {
    const { message, code } = connection.failure(error);
    standing = { slots: 0, problem: { message, code } };
    say(`Stopped working on ${manifest.jobId}. ${message}`);
  }

  /** Every call that waits for a model's download or retry reports it. */
  function onProgress(message: string): void {
    if (message !== lastProgress) say(message);
    lastProgress = message;
  }

  assemble().then(start).catch(refuse);

  return {
    async beat(): Promise<void> {
      const presence: Presence = { name, beat: ++beats, ...standing };
      await connection.redis.hset(workers, place.worker, JSON.stringify(presence));
    },

    async end(how: keyof Shift): Promise<void> {
      const wasEnded = isEnded;
      isEnded = true;
      standing = { ...standing, slots: 0 };
      await shift?.[how]();
      if (shift && !wasEnded) say(`Left ${manifest.jobId} after ${plural(trials, "run")}.`);
    },

    signOff: () => connection.redis.hdel(workers, place.worker),
  };
}
