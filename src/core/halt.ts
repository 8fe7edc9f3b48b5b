import { setMaxListeners } from "node:events";
import type { CoppiceError } from "./errors.ts";
import type { Stop } from "./journal.ts";

/** A run's own abort signal, and why it fired. The first cause holds. */
export class Halt {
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

  fail(error: CoppiceError): void {
    this.error ??= error;
    this.now(error.code === "deadline" ? "time" : "failed");
  }
}
