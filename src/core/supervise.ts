import type { RunAbort } from "./abort.ts";
import type { Effects } from "./effects.ts";
import { CoppiceError, messageOf } from "./errors.ts";
import type { CallScheduler } from "./scheduler.ts";

/** How long an aborted method has to return its best answer. Only a check or a method that hangs needs it all. */
const WIND_DOWN_MS = 2000;
/** A longer timer would fire at once. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

interface Parts {
  readonly scheduler: CallScheduler;
  readonly effects: Effects;
  readonly abort: RunAbort;
}

/** Waits for the method under the deadline and the caller's signal, then stops whatever it left running. */
export async function supervise<T>(
  work: () => Promise<T>,
  { scheduler, effects, abort }: Parts,
  deadline?: number,
  signal?: AbortSignal,
) {
  const timers: NodeJS.Timeout[] = [];
  const interrupt = (): void => abort.now("interrupted");
  const hung = new Promise<undefined>((resolve) => {
    const giveUp = (): void => {
      scheduler.stops.add(abort.stop ?? "failed");
      resolve(undefined);
    };
    abort.signal.addEventListener("abort", () => timers.push(setTimeout(giveUp, WIND_DOWN_MS)));
  });
  const left = (deadline ?? Infinity) - Date.now();
  if (left < LONGEST_TIMER_MS) timers.push(setTimeout(() => abort.now("time"), left));
  if (signal?.aborted) interrupt();
  signal?.addEventListener("abort", interrupt);

  let result: T | undefined;
  try {
    result = await Promise.race([work(), hung]);
  } catch (error) {
    const message = `The method or its task threw: ${messageOf(error)}`;
    abort.fail(error instanceof CoppiceError ? error : new CoppiceError("method", message, { cause: error }));
  }
  await scheduler.close();
  await effects.settled();
  signal?.removeEventListener("abort", interrupt);
  for (const timer of timers) clearTimeout(timer);
  return result;
}
