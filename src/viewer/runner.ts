import { type RunOptions, run } from "../config/run.ts";
import { CoppiceError } from "../core/errors.ts";
import { newRunId } from "../core/run.ts";
import type { RunStore } from "../store/types.ts";

/** The runs that were started from the page. */
export function openRunner(store: RunStore) {
  const underWay = new Map<string, { readonly stop: AbortController; readonly ended: Promise<unknown> }>();

  /** Resolves to the run's id once the store has it. How it ends is read from the store. */
  function start(options: RunOptions): Promise<string> {
    const { runId = newRunId() } = options;
    const stop = new AbortController();
    return new Promise((resolve, reject) => {
      const onEvent: RunOptions["onEvent"] = ({ type }) => {
        if (type === "thought") resolve(runId);
      };
      const ended = run({ ...options, runId, store, signal: stop.signal, onEvent })
        .catch(reject)
        .finally(() => underWay.delete(runId));
      underWay.set(runId, { stop, ended });
    });
  }

  /** The same for a batch, which works out its own id. */
  function startJob(work: (own: { store: RunStore; signal: AbortSignal }) => Promise<unknown>): Promise<string> {
    const stop = new AbortController();
    return new Promise((resolve, reject) => {
      const heard: RunStore["startJob"] = (header) => {
        store.startJob(header);
        underWay.set(header.runId, { stop, ended: ended.finally(() => underWay.delete(header.runId)) });
        resolve(header.runId);
      };
      const ended = work({ store: { ...store, startJob: heard }, signal: stop.signal }).catch(reject);
    });
  }

  /** Another process is never signalled: it may be a server, or a user's program, with other work in hand. */
  async function stop(id: string): Promise<void> {
    const { runId } = store.get(id);
    const own = underWay.get(runId);
    const place = own ? undefined : store.runningIn(runId);
    if (place) {
      const why = `This page did not start the run, so it cannot stop it. It is running in ${place}`;
      throw new CoppiceError("input", `${why}: press Ctrl-C there.`);
    }
    own?.stop.abort();
    await own?.ended;
  }

  /** Resolves to the ids of the runs that it interrupted. */
  async function stopAll(): Promise<string[]> {
    const runs = [...underWay];
    for (const [, one] of runs) one.stop.abort();
    await Promise.all(runs.map(([, one]) => one.ended));
    return runs.map(([id]) => id);
  }

  return { start, startJob, stop, stopAll };
}

export type Runner = ReturnType<typeof openRunner>;
