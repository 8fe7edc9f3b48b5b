import { setTimeout as sleep } from "node:timers/promises";
import type { Redis } from "ioredis";
import { asCoppiceError } from "../../core/errors.ts";
import type { Model } from "../../core/model.ts";
import { withSample } from "../../eval/job/budget-guard.ts";
import { admittedBy } from "../../eval/job/request-limit.ts";
import { createSlots } from "../../models/remote/slots.ts";

/** Books the next turns, by the clock of Redis, and gives the milliseconds until the last of them. */
const BOOK = `
local time = redis.call("TIME")
local now = time[1] * 1000 + time[2] / 1000
local gap, count = tonumber(ARGV[1]), tonumber(ARGV[2])
local free = math.max(now, tonumber(redis.call("GET", KEYS[1]) or 0)) + gap * count
redis.call("SET", KEYS[1], string.format("%.3f", free))
return math.ceil(free - gap - now)`;

interface Rate {
  readonly redis: Redis;
  readonly key: string;
  readonly callsPerMinute: number;
  /** Requests that the model takes at once. */
  readonly concurrency: number;
}

async function takeTurns(redis: Redis, key: string, perMinute: number, count: number, signal: AbortSignal) {
  try {
    const waitMs = Number(await redis.eval(BOOK, 1, key, 60_000 / perMinute, count));
    if (waitMs > 0) await sleep(waitMs, undefined, { signal });
  } catch (error) {
    throw asCoppiceError(error, "store");
  }
}

/** Spaces requests evenly, retries included, over all the workers that share `key`. */
export function requestsLimited(redis: Redis, key: string, perMinute: number): (model: Model) => Model {
  const beforeRequest = (signal: AbortSignal) => takeTurns(redis, key, perMinute, 1, signal);
  return (model) => withSample(model, (request, options) => model.sample(request, { ...options, beforeRequest }));
}

/** Spaces calls evenly over all the workers that share `key`. */
export function rateLimited({ redis, key, callsPerMinute, concurrency }: Rate): (model: Model) => Model {
  // A turn is booked only when the model can take the request, or those that waited there would go out in a burst.
  const slots = createSlots(concurrency);
  return admittedBy(async (_, { seeds, signal }) => {
    await slots.acquire(signal);
    try {
      await takeTurns(redis, key, callsPerMinute, seeds.length, signal);
    } catch (error) {
      slots.release();
      throw error;
    }
    let left = seeds.length;
    return () => {
      if (--left === 0) slots.release();
    };
  });
}
