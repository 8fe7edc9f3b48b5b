import { StalledRequest } from "../../core/errors.ts";
import { textOf } from "../../core/model.ts";
import type { Backend, Call, Completion, Post } from "./backend.ts";

/** A request has stalled once it is silent for this many times what the slowest of its peers took. */
const TIMES_SLOWEST = 40;
/** Peers that were quicker count as this slow, so a passing delay is never taken for a stall. */
const QUICKEST_MS = 1000;
/** The same in the flex tier, where a request may queue for a quarter of an hour after its peers came straight back. */
const QUICKEST_FLEX_MS = 30_000;
/** A request that stalled may have been slow after all, so each later one for its sample waits this many times as long. */
const GROWTH = 4;
const PEERS = 64;
const TICK_MS = 1000;
/** A reply that is limited to this, such as a judge's, says nothing of how long a full one takes. */
const SHORT_REPLY_TOKENS = 256;

/**
 * Sends requests, and cancels one that is silent for far longer than the latest of its kind took.
 * With none to compare it with, it waits, since a slow model must not be paid twice.
 */
export function createStallWatch(backend: Backend, isFlex: boolean) {
  const answered = new Map<string, { readonly ms: number; readonly size: number }[]>();

  function patienceMs(kind: string, size: number): number {
    const peers = answered.get(kind);
    if (!peers) return Infinity;
    const larger = Math.max(1, size / Math.max(...peers.map((peer) => peer.size)));
    return TIMES_SLOWEST * Math.max(isFlex ? QUICKEST_FLEX_MS : QUICKEST_MS, ...peers.map(({ ms }) => ms * larger));
  }

  return (call: Call, controller: AbortController, stalls = 0, around?: (post: Post) => Post): Promise<Completion> => {
    const kind = `${call.reasoningEffort} ${(call.maxTokens ?? Infinity) <= SHORT_REPLY_TOKENS}`;
    const size = call.n * call.request.messages.reduce((sum, message) => sum + textOf(message).length, 1);
    const began = performance.now();
    let silentMs = 0;
    let timer: NodeJS.Timeout;
    const stalled = new Promise<never>((_, reject) => {
      // Ticks are counted, not the clock, so that time for which this process was blocked is no silence.
      timer = setInterval(() => {
        silentMs += TICK_MS;
        if (silentMs < patienceMs(kind, size) * GROWTH ** stalls) return;
        const silence = `${backend.label} was silent for ${silentMs / 1000} s`;
        reject(new StalledRequest(`${silence}, far longer than its other replies took.`));
        controller.abort();
      }, TICK_MS);
    });
    const onData = () => {
      silentMs = 0;
    };
    const sent = backend.send(call, controller.signal, onData, around);
    return Promise.race([sent, stalled])
      .then((completion) => {
        const peers = answered.get(kind) ?? [];
        if (peers.push({ ms: performance.now() - began, size }) > PEERS) peers.shift();
        answered.set(kind, peers);
        return completion;
      })
      .finally(() => clearInterval(timer));
  };
}
