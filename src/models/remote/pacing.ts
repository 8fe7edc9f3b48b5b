import { setTimeout as sleep } from "node:timers/promises";
import type { SampleOptions } from "../../core/model.ts";
import { estimatePrompt } from "../../core/tokens.ts";
import type { Backend, Call, HttpResponse, Post } from "./backend.ts";
import { retryAfter, waitUntil } from "./retry-after.ts";
import { createSlots } from "./slots.ts";
import { string } from "./untyped-json.ts";

const KINDS = ["requests", "tokens", "input-tokens", "output-tokens"] as const;
type Kind = (typeof KINDS)[number];
type Amounts = Record<Kind, number>;

/** An allowance that takes longer than this to come back is left for the provider to refuse, which says how long. */
const LONGEST_WAIT_MS = 65_000;
/** A response may bring news of more room. */
const LOOK_AGAIN_MS = 250;
/** After this many requests with no such headers, the server has none, and prompts are not counted for it. */
const FIRST_REQUESTS = 256;

/** What a response said of one allowance. */
interface Reading {
  readonly limit: number;
  readonly remaining: number;
  readonly at: number;
  /** How long until it is whole again. */
  readonly resetMs: number;
  /** All that had been sent up to the request that this answers. */
  readonly sent: number;
}

/** Rate limits bind every model object in the process that has the same endpoint and key. */
const paces = new Map<string, ReturnType<typeof openAllowances>>();
const spacings = new Map<string, { readonly line: ReturnType<typeof createSlots>; last: number }>();

function shared<T>(known: Map<string, T>, key: string, make: () => T): T {
  const found = known.get(key) ?? make();
  known.set(key, found);
  return found;
}

/**
 * Gives a function that waits until a request may go: within `rateLimit` requests a minute, and within the allowances
 * that the provider's headers report. It resolves to what the request has to be sent through, to hear them.
 */
export function createPacer({ endpoint, label }: Backend, rateLimit: number | undefined) {
  return async (call: Call, signal: AbortSignal, beforeRequest: SampleOptions["beforeRequest"]) => {
    // Providers count each model apart.
    const hear = await shared(paces, `${endpoint} ${label}`, openAllowances)(call, signal);
    if (rateLimit !== undefined) await keepApart(endpoint, 60_000 / rateLimit, signal);
    if (beforeRequest) await beforeRequest(signal);
    return (post: Post): Post =>
      async (request) => {
        const response = await post(request);
        hear(response);
        return response;
      };
  };
}

async function keepApart(endpoint: string, gapMs: number, signal: AbortSignal): Promise<void> {
  const spacing = shared(spacings, endpoint, () => ({ line: createSlots(1), last: -Infinity }));
  await spacing.line.acquire(signal);
  try {
    const due = spacing.last + gapMs;
    if (due > Date.now()) await sleep(due - Date.now(), undefined, { signal });
    spacing.last = Date.now();
  } finally {
    spacing.line.release();
  }
}

function openAllowances() {
  const line = createSlots(1);
  const readings = new Map<Kind, Reading>();
  const sent: Amounts = { requests: 0, tokens: 0, "input-tokens": 0, "output-tokens": 0 };
  /** Most providers refill an allowance bit by bit. This one was seen to do it all at once, at the reset. */
  let refillsAtOnce = false;

  function waitFor(kind: Kind, { limit, remaining, at, resetMs, sent: before }: Reading, need: number): number {
    const short = Math.min(need, limit) + sent[kind] - before - remaining;
    if (short <= 0) return 0;
    const resets = Math.ceil((short - (limit - remaining)) / limit);
    const used = limit - remaining;
    const ms = refillsAtOnce || used <= 0 ? resetMs * (1 + Math.max(0, resets)) : (short * resetMs) / used;
    return at + ms - Date.now();
  }

  function hear({ status, headers }: HttpResponse, upTo: Amounts): void {
    const header = (kind: Kind, what: string) =>
      string(headers[`x-ratelimit-${what}-${kind}`] ?? headers[`anthropic-ratelimit-${kind}-${what}`]).trim();
    for (const kind of KINDS) {
      const [limit = Number.NaN, remaining = Number.NaN] = ["limit", "remaining"].map((what) =>
        Number.parseFloat(header(kind, what)),
      );
      const resetMs = limit > 0 && remaining >= 0 ? waitUntil(header(kind, "reset"), string(headers.date)) : undefined;
      if (resetMs === undefined || upTo[kind] < (readings.get(kind)?.sent ?? 0)) continue;
      const wasPaced = readings.has(kind);
      readings.set(kind, { limit, remaining, resetMs, at: Date.now(), sent: upTo[kind] });
      const isSpent = status === 429 && wasPaced && remaining === 0 && resetMs <= LONGEST_WAIT_MS;
      refillsAtOnce ||= isSpent && (retryAfter(headers, "") ?? 0) >= 0.9 * resetMs;
    }
  }

  return async (call: Call, signal: AbortSignal) => {
    await line.acquire(signal);
    try {
      const need = needOf(call, readings.size > 0 || sent.requests < FIRST_REQUESTS);
      for (;;) {
        const ms = Math.max(0, ...[...readings].map(([kind, reading]) => waitFor(kind, reading, need[kind])));
        if (ms <= 0 || ms > LONGEST_WAIT_MS) break;
        await sleep(Math.min(ms, LOOK_AGAIN_MS), undefined, { signal });
      }
      for (const kind of KINDS) sent[kind] += need[kind];
      const upTo = { ...sent };
      return (response: HttpResponse) => hear(response, upTo);
    } finally {
      line.release();
    }
  };
}

/** OpenAI counts the limit on a reply before it is written. Anthropic counts only what has been written. */
function needOf({ request, n, maxTokens = 0 }: Call, countsTokens: boolean): Amounts {
  const input = countsTokens ? estimatePrompt(request) : 0;
  return { requests: 1, tokens: input + n * maxTokens, "input-tokens": input, "output-tokens": 1 };
}
