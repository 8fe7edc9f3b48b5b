import { setTimeout as sleep } from "node:timers/promises";
import { CoppiceError } from "../../core/errors.ts";
import type { Reply, SampleOptions } from "../../core/model.ts";
import type { Backend } from "./backend.ts";
import { Failure, type FailureKind, quote } from "./failure.ts";
import { createSlots } from "./slots.ts";

const ATTEMPTS: Partial<Record<FailureKind, number>> = { "rate-limit": 10, transient: 5, unreachable: 5, malformed: 3 };
const FIRST_BACKOFF_MS = 500;
const LONGEST_BACKOFF_MS = 15_000;
/** Without a deadline, a provider may ask for this wait, or for as long as an outage is waited out. */
const LONGEST_WAIT_MS = 120_000;
/** These say that the server cannot answer for now. From one that has never replied, other faults suggest a wrong setup. */
const UNAVAILABLE: readonly (number | undefined)[] = [429, 502, 503, 504, 529];
const PROBE_MS = 60_000;
/** Calls in flight tend to fail together, and one report speaks for them all. */
const QUIET_MS = { retry: 5000, outage: 30_000 };

/** When each endpoint may next be called. A rate limit binds every model in the process, so this is shared. */
const pausedUntil = new Map<string, number>();

type Limits = Pick<SampleOptions, "signal" | "deadline" | "outageMs" | "onProbe" | "onProgress" | "beforeRequest">;
type Probe = (signal: AbortSignal, limits: Limits) => Promise<Reply>;
type Attempt<T> = (controller: AbortController) => Promise<T>;

/** The one retry layer. The function that it returns runs `attempt` in a slot until it succeeds or cannot. */
export function createRetry(backend: Backend, concurrency: number, probe: Probe) {
  const { endpoint, label } = backend;
  const slots = createSlots(concurrency);
  let hasAnswered = false;
  let successes = 0;
  const announcedAt = { retry: -Infinity, outage: -Infinity };

  function announce({ onProgress }: Limits, failure: Failure, waitMs: number, giveUpAt?: number): void {
    const topic = giveUpAt === undefined ? "retry" : "outage";
    if (Date.now() < announcedAt[topic] + QUIET_MS[topic] || Date.now() < announcedAt.outage + QUIET_MS.outage) return;
    announcedAt[topic] = Date.now();
    const said = cite(failure, backend);
    const left = inWords((giveUpAt ?? 0) - Date.now());
    const what = failure.kind === "rate-limit" ? "is rate limited" : "gave no reply";
    const message =
      topic === "outage"
        ? `${label} is unavailable ${said}. Waiting out the outage and trying again, for up to ${left} more.`
        : `${label} ${what} ${said}. Trying again in ${Math.ceil(waitMs / 1000)} s.`;
    onProgress?.({ stage: "retry", message });
  }

  /** How long the endpoint's pause has to run. Throws when that is too long to wait. */
  function pauseLeft(limits: Limits): number {
    const { deadline } = limits;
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
    if (deadline === undefined && left > Math.max(LONGEST_WAIT_MS, outageMs(limits))) {
      throw new CoppiceError("quota", `${asked}. Resume later, or set a --timeout long enough to wait it out.`);
    }
    return left;
  }

  function enter(limits: Limits): Promise<void> {
    pauseLeft(limits);
    return slots.acquire(limits.signal);
  }

  /** Makes one attempt in the slot that `enter` took, and gives the slot back. */
  async function once<T>(
    limits: Limits,
    attempt: Attempt<T>,
    tries: number,
    onFailure: (failure: Failure) => Promise<void>,
  ) {
    try {
      const result = await slots.follow(limits.signal, async (own) => {
        for (let left = pauseLeft(limits); left > 0; left = pauseLeft(limits)) {
          await sleep(Math.min(left, LONGEST_WAIT_MS), undefined, { signal: own.signal });
        }
        return attempt(own);
      });
      hasAnswered = true;
      successes++;
      return result;
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      hasAnswered ||= error.details.status !== undefined;
      // Before the slot is released, so that the next in the queue sees the pause.
      if (pausesEndpoint(error)) {
        const until = Date.now() + (error.details.waitMs ?? backoff(tries));
        pausedUntil.set(endpoint, Math.max(until, pausedUntil.get(endpoint) ?? 0));
      }
      await onFailure(error);
      return error;
    } finally {
      slots.release();
    }
  }

  function mayBeOutage(failure: Failure, limits: Limits): boolean {
    return (
      outageMs(limits) > 0 && isPassing(failure) && (successes > 0 || UNAVAILABLE.includes(failure.details.status))
    );
  }

  /** Whether a trivial request fails too. If it does not, the fault is the prompt's, and waiting will not mend it. */
  function isDown(limits: Limits): Promise<boolean> {
    const { signal, onProbe } = limits;
    return slots.follow(signal, async (own) => {
      const timer = setTimeout(() => own.abort(), PROBE_MS);
      try {
        const reply = await probe(own.signal, limits);
        onProbe?.(reply);
        return false;
      } catch (error) {
        signal.throwIfAborted();
        return own.signal.aborted || (error instanceof Failure && isPassing(error));
      } finally {
        clearTimeout(timer);
      }
    });
  }

  async function persist<T>(limits: Limits, attempt: Attempt<T>): Promise<T> {
    const { signal, deadline = Infinity } = limits;
    /** Failures that no outage explains. */
    let strikes = 0;
    let firstStrikeAt = 0;
    /** The count of successes when an outage was found. It is over once that has grown. */
    let downAt: number | undefined;
    const isOut = (failure: Failure) => strikes >= (ATTEMPTS[failure.kind] ?? 1);
    // The probe follows the last failure at once, or an outage that ended between them would pass for the prompt's fault.
    // A probe that is answered thus ends the call, and is paid from the room that the budget held for it.
    async function onFailure(failure: Failure): Promise<void> {
      if (downAt === successes && mayBeOutage(failure, limits)) return;
      downAt = undefined;
      if (strikes++ === 0) firstStrikeAt = Date.now();
      if (!isOut(failure) || !mayBeOutage(failure, limits) || !(await isDown(limits))) return;
      [downAt, strikes] = [successes, 0];
    }

    for (let tries = 1; ; tries++) {
      const result = await once(limits, attempt, tries, onFailure);
      if (!(result instanceof Failure)) return result;
      const giveUpAt = downAt === undefined ? undefined : firstStrikeAt + outageMs(limits);
      if (giveUpAt !== undefined && Date.now() > giveUpAt) {
        const lasted = `${label} has been unavailable for over ${inWords(outageMs(limits))}`;
        throw new CoppiceError("model", `${lasted} ${cite(result, backend)}. Resume when it is back.`);
      }
      const neverThere = result.kind === "unreachable" && !hasAnswered;
      // A server that asks for short waits is not asked at that rate for minutes.
      const delay = pausesEndpoint(result) && giveUpAt === undefined ? 0 : backoff(tries);
      if (neverThere || isOut(result) || (delay > 0 && Date.now() + delay > deadline)) {
        throw await slots.follow(signal, (own) => explain(result, backend, { tries, neverThere, signal: own.signal }));
      }
      announce(limits, result, delay || pauseLeft(limits), giveUpAt);
      if (delay > 0) await slots.follow(signal, (own) => sleep(delay, undefined, { signal: own.signal }));
      await enter(limits);
    }
  }

  // A call in the queue holds no suspended function, which keeps a long queue small.
  return async <T>(limits: Limits, attempt: Attempt<T>): Promise<T> =>
    enter(limits).then(() => persist(limits, attempt));
}

const outageMs = (limits: Limits): number => limits.outageMs?.() ?? 0;
const isPassing = ({ kind }: Failure): boolean => kind in ATTEMPTS && kind !== "malformed";
const inWords = (ms: number): string =>
  ms > 60_000 ? `${Math.ceil(ms / 60_000)} minutes` : `${Math.ceil(ms / 1000)} s`;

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
