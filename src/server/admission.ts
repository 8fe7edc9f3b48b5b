import { LONGEST_TIMER_MS } from "../core/supervise.ts";
import { HttpError } from "./errors.ts";

const CLIENT_GONE = 499;

/** A request's slot among those under way. */
export interface Slot {
  /** Fires when the client goes or the server stops waiting. Its reason is an HttpError. */
  readonly signal: AbortSignal;
  /** The client has gone. */
  abandon(): void;
  leave(): void;
}

export type Admission = ReturnType<typeof openAdmission>;

/** Counts the requests under way, turns away those that there is no room for, and waits for the rest at the end. */
export function openAdmission(most: number) {
  const underWay = new Set<AbortController>();
  let emptied: (() => void) | undefined;
  let drained: Promise<void> | undefined;

  function check(): void {
    if (drained) throw shuttingDown();
  }

  function enter(request: Request): Slot {
    check();
    if (underWay.size >= most) {
      throw new HttpError(429, "overloaded", `The server is at its limit of ${most} requests. Try again shortly.`);
    }
    const controller = new AbortController();
    const abandon = () => controller.abort(new HttpError(CLIENT_GONE, "client_gone", "The client went away."));
    underWay.add(controller);
    request.signal.addEventListener("abort", abandon);
    if (request.signal.aborted) abandon();
    function leave(): void {
      request.signal.removeEventListener("abort", abandon);
      underWay.delete(controller);
      if (underWay.size === 0) emptied?.();
    }
    return { signal: controller.signal, abandon, leave };
  }

  /** Admits no more, and stops whatever is still under way after `seconds`. */
  async function drain(seconds: number): Promise<void> {
    drained ??= new Promise((resolve) => {
      emptied = resolve;
      if (underWay.size === 0) resolve();
    });
    const stop = () => {
      for (const controller of underWay) controller.abort(shuttingDown());
    };
    const timer = setTimeout(stop, Math.min(seconds * 1000, LONGEST_TIMER_MS));
    await drained;
    clearTimeout(timer);
  }

  return { check, enter, drain };
}

function shuttingDown(): HttpError {
  return new HttpError(503, "shutting_down", "The server is shutting down. Send the request again.");
}
