import type { Redis } from "ioredis";

const AT_ONCE = 200;

/**
 * Hands the oldest JSON messages of a stream to `take`, and only then deletes them, so that a death in between loses
 * none. With `waitMs`, it blocks the connection until there are some.
 */
export async function consume<Message>(
  redis: Redis,
  key: string,
  take: (message: Message) => void | Promise<void>,
  waitMs?: number,
): Promise<void> {
  const streams = await (waitMs === undefined
    ? redis.xread("COUNT", AT_ONCE, "STREAMS", key, "0")
    : redis.xread("COUNT", AT_ONCE, "BLOCK", waitMs, "STREAMS", key, "0"));
  const messages = streams?.[0]?.[1] ?? [];
  if (messages.length === 0) return;
  for (const [, [, json = ""]] of messages) await take(JSON.parse(json));
  await redis.xdel(key, ...messages.map(([id]) => id));
}

/** Consumes every message that the stream has now. It ends even if more keep coming. */
export async function drain<Message>(redis: Redis, key: string, take: (message: Message) => void | Promise<void>) {
  for (let left = await redis.xlen(key); left > 0; left -= AT_ONCE) await consume(redis, key, take);
}
