import { mkdir } from "node:fs/promises";
import { createRequire } from "node:module";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

/** A killed process leaves its lock behind, which counts as held until it has gone untouched for this long. */
export const STALE_LOCK_MS = 5_000;

interface LockOptions {
  readonly signal?: AbortSignal;
  /** Called on each try that finds the lock held, and may throw to give up. */
  readonly onWait?: () => void | Promise<void>;
  /** Called if another process took the lock while this one was stalled. */
  readonly onLost?: () => void;
}

/** Waits for the lock on `path`, which need not exist, and returns the function that releases it. */
export async function lockFile(path: string, { signal, onWait, onLost }: LockOptions): Promise<() => Promise<void>> {
  const { lock } = loadLibrary();
  await mkdir(dirname(path), { recursive: true });
  for (;;) {
    signal?.throwIfAborted();
    try {
      const options = { realpath: false, stale: STALE_LOCK_MS, update: 1000, onCompromised: () => onLost?.() };
      const release = await lock(path, options);
      return () => release().catch(() => {});
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "ELOCKED") throw error;
    }
    await onWait?.();
    await sleep(100 + Math.random() * 200);
  }
}

export async function withFileLock<T>(path: string, options: LockOptions, work: () => Promise<T>): Promise<T> {
  const release = await lockFile(path, options);
  return work().finally(release);
}

/** Loading it adds signal handlers that would kill a host program whose own handler was added with `once`. */
function loadLibrary() {
  const signals = (["SIGINT", "SIGTERM"] as const).map((name) => ({ name, before: process.listeners(name) }));
  const library: typeof import("proper-lockfile") = createRequire(import.meta.url)("proper-lockfile");
  for (const { name, before } of signals) {
    for (const listener of process.listeners(name)) if (!before.includes(listener)) process.off(name, listener);
  }
  return library;
}
