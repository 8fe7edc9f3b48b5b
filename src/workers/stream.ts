import type { Redis } from "ioredis";

const AT_ONCE = 200;

/**
 * Hands the oldest JSON messages of a stream to `take`, and only then deletes them, so that a death in between loses
 * none. It says whether there were any. With `waitMs`, it blocks the connection until there are.
 */
export async function consume<Message>(
  redis: Redis,
  key: string,
  take: (message: Message) => void | Promise<void>,
  waitMs?: number,
): Promise<boolean> {
  const streams = await (waitMs === undefined
    ? redis.xread("COUNT", AT_ONCE, "STREAMS", key, "0")
    : redis.xread("COUNT", AT_ONCE, "BLOCK", waitMs, "STREAMS", key, "0"));
  const messages = streams?.[0]?.[1] ?? [];
  if (messages.length === 0) return false;
  for (const [, [, json = ""]] of messages) await take(JSON.parse(json));
  await redis.xdel(key, ...messages.map(([id]) => id));
  return true;
}
