import { setTimeout as sleep } from "node:timers/promises";
import { CoppiceError } from "../../core/errors.ts";
import type { SampleOptions } from "../../core/model.ts";
import type { Backend } from "./backend.ts";
import { Failure, type FailureKind, quote } from "./failure.ts";
import { createSlots } from "./slots.ts";

const ATTEMPTS: Partial<Record<FailureKind, number>> = { "rate-limit": 10, transient: 5, unreachable: 5, malformed: 3 };
const FIRST_BACKOFF_MS = 500;
const LONGEST_BACKOFF_MS = 30_000;
/** Without a deadline, a longer wait would look like a hang. */
const LONGEST_WAIT_MS = 120_000;
/** Calls in flight tend to fail together, and one report speaks for them all. */
const QUIET_MS = 5000;

/** When each endpoint may next be called. A rate limit binds every model in the process, so this is shared. */
const pausedUntil = new Map<string, number>();

type Limits = Pick<SampleOptions, "signal" | "deadline" | "onProgress">;

/** The one retry layer. The function that it returns runs `attempt` in a slot until it succeeds or cannot. */
export function createRetry(backend: Backend, concurrency: number) {
  const { endpoint, label } = backend;
  const slots = createSlots(concurrency);
  let hasAnswered = false;
  let quietUntil = 0;

  function announce({ onProgress }: Limits, failure: Failure, waitMs: number): void {
    if (Date.now() < quietUntil) return;
    quietUntil = Date.now() + QUIET_MS;
    const what = failure.kind === "rate-limit" ? "is rate limited" : "gave no reply";
    const message = `${label} ${what} ${cite(failure, backend)}. Trying again in ${Math.ceil(waitMs / 1000)} s.`;
    onProgress?.({ stage: "retry", message });
  }

  /** How long the endpoint's pause has to run. Throws when that is too long to wait. */
  function pauseLeft(deadline: number | undefined): number {
    const until = pausedUntil.get(endpoint) ?? 0;
    const left = until - Date.now();
    if (left <= 0) {
      pausedUntil.delete(endpoint);
      return 0;
    }
    const asked = `${label} is rate limited for another ${Math.ceil(left / 1000)} s`;
    if (deadline !== undefined && until > deadline) {
      throw new CoppiceError(
        "deadline",
        `${asked}, which passes the run's deadline. Resume later, or raise --timeout.`,
      );
    }
    if (deadline === undefined && left > LONGEST_WAIT_MS) {
      throw new CoppiceError("quota", `${asked}. Resume later, or set a --timeout long enough to wait it out.`);
    }
    return left;
  }

  function enter({ signal, deadline }: Limits): Promise<void> {
    pauseLeft(deadline);
    return slots.acquire(signal);
  }

  /** Makes one attempt in the slot that `enter` took, and gives the slot back. */
  async function once<T>({ signal, deadline }: Limits, attempt: (signal: AbortSignal) => Promise<T>, tries: number) {
    try {
      const result = await slots.follow(signal, async (own) => {
        for (let left = pauseLeft(deadline); left > 0; left = pauseLeft(deadline)) {
          await sleep(Math.min(left, LONGEST_WAIT_MS), undefined, { signal: own });
        }
        return attempt(own);
      });
      hasAnswered = true;
      return result;
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      hasAnswered ||= error.details.status !== undefined;
      // Before the slot is released, so that the next in the queue sees the pause.
      if (pausesEndpoint(error)) {
        const until = Date.now() + (error.details.waitMs ?? backoff(tries));
        pausedUntil.set(endpoint, Math.max(until, pausedUntil.get(endpoint) ?? 0));
      }
      return error;
    } finally {
      slots.release();
    }
  }

  async function persist<T>(limits: Limits, attempt: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const { signal, deadline = Number.POSITIVE_INFINITY } = limits;
    for (let tries = 1; ; tries++) {
      const result = await once(limits, attempt, tries);
      if (!(result instanceof Failure)) return result;
      const neverThere = result.kind === "unreachable" && !hasAnswered;
      const delay = pausesEndpoint(result) ? 0 : backoff(tries);
      if (neverThere || tries >= (ATTEMPTS[result.kind] ?? 1) || (delay > 0 && Date.now() + delay > deadline)) {
        throw await slots.follow(signal, (own) => explain(result, backend, { tries, neverThere, signal: own }));
      }
      announce(limits, result, delay || pauseLeft(limits.deadline));
      if (delay > 0) await slots.follow(signal, (own) => sleep(delay, undefined, { signal: own }));
      await enter(limits);
    }
  }

  // A call in the queue holds no suspended function, which keeps a long queue small.
  return async <T>(limits: Limits, attempt: (signal: AbortSignal) => Promise<T>): Promise<T> =>
    enter(limits).then(() => persist(limits, attempt));
}

function pausesEndpoint({ kind, details }: Failure): boolean {
  return kind === "rate-limit" || (kind in ATTEMPTS && details.waitMs !== undefined);
}

function backoff(tries: number): number {
  return Math.min(FIRST_BACKOFF_MS * 2 ** (tries - 1), LONGEST_BACKOFF_MS) * (0.5 + Math.random() / 2);
}

function cite({ message, details: { status } }: Failure, backend: Backend): string {
  return `(${status === undefined ? "" : `HTTP ${status}: `}${quote(message, backend.secrets())})`;
}

async function explain(
  failure: Failure,
  backend: Backend,
  { tries, neverThere, signal }: { tries: number; neverThere: boolean; signal: AbortSignal },
): Promise<CoppiceError> {
  const { label } = backend;
  const said = cite(failure, backend);
  if (neverThere) {
    return new CoppiceError(
      "model",
      `Cannot reach ${label} ${said}. Check the address, and that the server is running.`,
    );
  }
  switch (failure.kind) {
    case "auth":
      return new CoppiceError("auth", `${label} refused access ${said}. ${backend.keyAdvice}`);
    case "quota":
      return new CoppiceError("quota", `The quota or balance for ${label} is spent ${said}. Top it up, then resume.`);
    case "context":
      return new CoppiceError(
        "context",
        `The prompt does not fit ${label} ${said}. Shorten it, lower --reply-tokens, or use a larger context window.`,
      );
    case "no-model":
      return new CoppiceError("model", `${label} was not found ${said}. ${await backend.modelAdvice(signal)}`);
    case "refused":
      return new CoppiceError("request", `${label} refused the request ${said}. Change what it names, or the model.`);
    default:
      return new CoppiceError(
        "provider",
        `${label} gave no reply in ${tries} ${tries === 1 ? "attempt" : "attempts"} ${said}. ${
          failure.kind === "rate-limit"
            ? "Lower --concurrency, or resume later."
            : "Check the server, or try again later."
        }`,
      );
  }
}
