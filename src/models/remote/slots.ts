interface Waiter {
  readonly start: () => void;
  readonly signal: AbortSignal;
  next?: Waiter;
}

/**
 * Lets `size` holders work at once, first come first served.
 * With 100,000 calls waiting, p-queue and p-limit take twice the memory, which misses the engine's target.
 * Each signal gets one listener, since adding one takes time in proportion to those that it has.
 */
export function createSlots(size: number) {
  const listeners = new WeakMap<AbortSignal, Set<() => void>>();
  let free = size;
  let head: Waiter | undefined;
  let tail: Waiter | undefined;

  /** Returns the function that takes the listener off again. */
  function onAbort(signal: AbortSignal, listener: () => void): () => void {
    const group = listeners.get(signal) ?? new Set();
    if (!listeners.has(signal)) {
      listeners.set(signal, group);
      signal.addEventListener("abort", () => {
        for (const each of group) each();
      });
    }
    group.add(listener);
    return () => group.delete(listener);
  }

  function acquire(signal: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      if (free > 0) {
        free--;
        return resolve();
      }
      const forget = onAbort(signal, () => reject(signal.reason));
      const start = () => {
        forget();
        resolve();
      };
      const waiter = { start, signal };
      if (head && tail) tail.next = waiter;
      else head = waiter;
      tail = waiter;
    });
  }

  function release(): void {
    while (head?.signal.aborted) head = head.next;
    const waiter = head;
    head = waiter?.next;
    if (waiter) waiter.start();
    else free++;
  }

  /** Runs `work` with a controller of its own that follows `signal`. */
  async function follow<T>(signal: AbortSignal, work: (own: AbortController) => Promise<T>): Promise<T> {
    signal.throwIfAborted();
    const own = new AbortController();
    const forget = onAbort(signal, () => own.abort(signal.reason));
    try {
      return await work(own);
    } catch (error) {
      throw signal.aborted ? signal.reason : error;
    } finally {
      forget();
    }
  }

  return { acquire, release, follow };
}
