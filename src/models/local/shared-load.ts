import type { Progress, SampleOptions } from "../../core/model.ts";
import type { Preparing } from "./weights.ts";

type Waiter = Pick<SampleOptions, "signal" | "onProgress">;

/**
 * Loads once for any number of callers, who all see its progress. One caller's abort leaves the others waiting; the
 * last one's stops the load. A load that failed or was stopped is tried again by the next caller.
 */
export function sharedLoad<T>(load: (preparing: Preparing) => Promise<T>): (waiter: Waiter) => Promise<T> {
  const waiters = new Set<Waiter>();
  let attempt: { readonly result: Promise<T>; readonly stop: AbortController } | undefined;
  let loaded: Promise<T> | undefined;

  function start() {
    const stop = new AbortController();
    const onProgress = (progress: Progress) => {
      for (const listener of new Set([...waiters].map((waiter) => waiter.onProgress))) listener?.(progress);
    };
    const result = load({ signal: stop.signal, onProgress });
    result.then(
      () => {
        loaded ??= result;
      },
      () => {
        if (attempt?.stop === stop) attempt = undefined;
      },
    );
    return { result, stop };
  }

  return async ({ signal, onProgress }) => {
    signal.throwIfAborted();
    if (loaded) return loaded;
    // A signal of its own keeps a run's many requests from piling listeners on the run's.
    const waiter = { signal: AbortSignal.any([signal]), onProgress };
    waiters.add(waiter);
    if (!attempt || attempt.stop.signal.aborted) attempt = start();
    const { result, stop } = attempt;
    try {
      return await new Promise<T>((resolve, reject) => {
        waiter.signal.addEventListener("abort", () => reject(signal.reason));
        result.then(resolve, reject);
      });
    } finally {
      waiters.delete(waiter);
      if (signal.aborted && waiters.size === 0) stop.abort(signal.reason);
    }
  };
}
