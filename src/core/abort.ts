import { setMaxListeners } from "node:events";
import type { CoppiceError } from "./errors.ts";
import type { Stop } from "./journal.ts";

/** A run's own abort signal, and why it fired. The first cause holds. */
export class RunAbort {
  readonly #controller = new AbortController();
  readonly signal: AbortSignal = this.#controller.signal;
  stop: Stop | undefined;
  error: CoppiceError | undefined;

  constructor() {
    // Every call in flight may listen.
    setMaxListeners(0, this.signal);
  }

  now(stop: Stop): void {
    this.stop ??= stop;
    this.#controller.abort();
  }

  /** Rejects as soon as the run is aborted, since a tool or a person may never answer. */
  race<T>(work: () => T | Promise<T>): Promise<T> {
    return untilAborted(this.signal, work);
  }

  fail(error: CoppiceError): void {
    this.error ??= error;
    this.now(error.code === "deadline" ? "time" : "failed");
  }
}

/** Does not start `work` once the signal has fired, and does not wait for it after. */
export async function untilAborted<T>(signal: AbortSignal, work: () => T | Promise<T>): Promise<T> {
  signal.throwIfAborted();
  let onAbort = (): void => {};
  const aborted = new Promise<never>((_, reject) => {
    onAbort = () => reject(signal.reason);
  });
  signal.addEventListener("abort", onAbort);
  try {
    return await Promise.race([(async () => work())(), aborted]);
  } finally {
    signal.removeEventListener("abort", onAbort);
  }
}
