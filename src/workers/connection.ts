import type { Redis, RedisOptions } from "ioredis";
import { CoppiceError, messageOf } from "../core/errors.ts";
import { PASSWORD_VARIABLE, type QueueAddress } from "./address.ts";

const CONNECT_MS = 4000;
/** A server that vanishes without closing its sockets is given up on after this much silence. */
const SILENCE_MS = 30_000;

export type Connection = Awaited<ReturnType<typeof connect>>;

/** Fails quickly when there is no server. Once connected, commands wait out any outage. */
export async function connect(address: QueueAddress, say: (message: string) => void) {
  const { bullmq, Redis } = await libraries();
  const { shown, tls, ...server } = address;
  const options = {
    ...server,
    tls: tls ? {} : undefined,
    connectTimeout: CONNECT_MS,
    socketTimeout: SILENCE_MS,
    maxRetriesPerRequest: null,
    retryStrategy: (tries) => Math.min(100 * tries, 1000),
  } satisfies RedisOptions;
  const redis = new Redis(options);
  await firstReady(redis).catch((error: unknown) => {
    redis.disconnect();
    throw unreachable(address, messageOf(error));
  });

  let isClosed = false;
  let isLost = false;
  let reconnections = 0;
  redis.on("close", () => {
    if (!isClosed && !isLost) say(`Lost the queue at ${shown}. Waiting for it to come back.`);
    isLost = true;
  });
  redis.on("ready", () => {
    if (isLost) say(`The queue at ${shown} is back.`);
    isLost = false;
    reconnections++;
  });

  return {
    bullmq,
    redis,
    shown,
    reconnections: () => reconnections,

    /** Another connection, for a command that blocks. Its caller disconnects it. */
    another: (): Redis => new Redis(options).on("error", ignore),

    /** Waits for `work`, but not through an outage. */
    async whileUp(work: Promise<unknown>): Promise<void> {
      let giveUp = ignore;
      const lost = new Promise<void>((resolve) => {
        giveUp = resolve;
      });
      if (isLost) giveUp();
      redis.once("close", giveUp);
      await Promise.race([work, lost]).finally(() => redis.off("close", giveUp));
    },

    failure(error: unknown): CoppiceError {
      if (error instanceof CoppiceError) return error;
      return new CoppiceError("store", `The queue at ${shown} failed: ${messageOf(error)}`);
    },

    close(): void {
      isClosed = true;
      redis.disconnect();
    },
  };
}

/** For the errors of a lost connection, which the main one reports once. */
export function ignore(): void {}

/** The listener for errors stays, since ioredis prints each one that nobody hears. */
function firstReady(redis: Redis): Promise<void> {
  return new Promise((resolve, reject) => {
    setTimeout(reject, CONNECT_MS, new Error(`no answer in ${CONNECT_MS / 1000} s`)).unref();
    redis.on("error", reject).once("ready", resolve);
  });
}

function unreachable({ shown }: QueueAddress, cause: string): CoppiceError {
  if (/NOAUTH|WRONGPASS/.test(cause)) {
    return new CoppiceError("auth", `The queue at ${shown} refused access. Set ${PASSWORD_VARIABLE} to its password.`);
  }
  // Of an answer that it cannot parse, ioredis quotes the bytes, which may echo the password.
  const what = /^Protocol error/.test(cause) ? "it does not answer as Redis does" : cause;
  return new CoppiceError(
    "store",
    `Cannot reach the queue at ${shown}${what && ` (${what})`}. Check the address, and that Redis is running.`,
  );
}

async function libraries() {
  try {
    const [{ Queue, Worker }, { Redis }] = await Promise.all([import("bullmq"), import("ioredis")]);
    return { bullmq: { Queue, Worker }, Redis };
  } catch (error) {
    if (!/Cannot find (?:package|module)/.test(messageOf(error))) throw error;
    throw new CoppiceError("input", "A queue needs two more packages. Install them: npm install bullmq@6 ioredis@6");
  }
}
