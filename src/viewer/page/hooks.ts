import { type KeyboardEvent, useEffect, useState } from "react";
import { messageOf } from "../../core/errors.ts";
import type { RunView } from "../api.ts";
import { get, runPath, snapshot } from "./source.ts";

const LIVE_MS = 300;
const IDLE_MS = 2000;

interface Loaded<T> {
  readonly data?: T;
  /** When this is set, `data` is the last that could be read. */
  readonly error?: string;
}

/** How long to wait before asking again, and what to add to the path then. */
type Again<T> = (data: T | undefined) => { readonly ms: number; readonly query?: string };

/** Reads a path, and with `again`, which must be a constant, keeps it fresh while the tab is in view. */
export function useData<T>(path: string, again?: Again<T>): Loaded<T> {
  const [state, setState] = useState<Loaded<T> & { path?: string }>({});
  useEffect(() => {
    const leaving = new AbortController();
    let timer: number | undefined;
    let data: T | undefined;
    let error: string | undefined;

    async function load(): Promise<void> {
      const began = performance.now();
      const before = { data, error };
      try {
        if (!(data && document.hidden))
          data = (await get<T>(path + (again?.(data).query ?? ""), leaving.signal)) ?? data;
        error = undefined;
      } catch (thrown) {
        error = messageOf(thrown);
      }
      if (leaving.signal.aborted) return;
      if (data !== before.data || error !== before.error) setState({ path, data, error });
      if (!again || snapshot) return;
      // A large run is asked for less often, so that watching it never starves it.
      timer = window.setTimeout(load, Math.max(error ? IDLE_MS : again(data).ms, 4 * (performance.now() - began)));
    }

    void load();
    return () => {
      leaving.abort();
      clearTimeout(timer);
    };
  }, [path, again]);
  return state.path === path ? state : {};
}

export const nowAndThen: Again<unknown> = () => ({ ms: IDLE_MS });

/** A run that has ended is watched too, since it may be resumed. */
const whileItChanges: Again<RunView> = (run) => ({
  ms: run?.status === "running" ? LIVE_MS : IDLE_MS,
  query: run && `?known=${encodeURIComponent(run.revision)}`,
});

export const useRun = (runId: string): Loaded<RunView> => useData(runPath(runId), whileItChanges);

/** The progress and error of a button's asynchronous action. */
export function useAction() {
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<string>();
  async function perform(action: () => Promise<void>): Promise<void> {
    if (busy) return;
    setBusy(true);
    setError(undefined);
    await action().catch((thrown) => setError(messageOf(thrown)));
    setBusy(false);
  }
  return { busy, error, perform };
}

/** The time, which moves on only while `ticking`. */
export function useNow(ticking: boolean): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    if (!ticking) return;
    const timer = setInterval(() => setNow(Date.now()), 500);
    return () => clearInterval(timer);
  }, [ticking]);
  return now;
}

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${title.slice(0, 80)} · Coppice`;
  }, [title]);
}

/** Enter alone makes a new line in a text area, so Ctrl or Command sends its form. */
export function submitOnControlEnter(event: KeyboardEvent<HTMLTextAreaElement>): void {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.currentTarget.form?.requestSubmit();
}

/** A ref for the field of a form that the user has just asked for. */
export function focused(element: HTMLElement | null): void {
  element?.focus();
}
