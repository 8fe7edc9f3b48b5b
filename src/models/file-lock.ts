import { randomUUID } from "node:crypto";
import { mkdir, readdir, rm, stat, utimes, writeFile } from "node:fs/promises";
import { hostname } from "node:os";
import { basename, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const HEARTBEAT_MS = 2_000;
const ABANDONED_MS = 30_000;

/**
 * Runs `work` while no other caller, in any process, holds the lock on `path`. Each caller leaves a claim of its own
 * and goes ahead only if it then sees no other, so clearing a dead process's claim can never remove a live one.
 */
export async function withFileLock<T>(
  path: string,
  { signal, onWait }: { readonly signal?: AbortSignal; readonly onWait?: () => void | Promise<void> },
  work: () => Promise<T>,
): Promise<T> {
  const prefix = `${basename(path)}.lock.`;
  const claim = join(dirname(path), `${prefix}${process.pid}.${randomUUID()}.${hostname()}`);
  await mkdir(dirname(path), { recursive: true });
  for (;;) {
    signal?.throwIfAborted();
    await writeFile(claim, "");
    if (!(await hasRival(claim, prefix))) break;
    await rm(claim, { force: true });
    await onWait?.();
    await sleep(100 + Math.random() * 300);
  }
  const heartbeat = setInterval(() => utimes(claim, new Date(), new Date()).catch(() => {}), HEARTBEAT_MS).unref();
  try {
    return await work();
  } finally {
    clearInterval(heartbeat);
    await rm(claim, { force: true });
  }
}

async function hasRival(claim: string, prefix: string): Promise<boolean> {
  for (const name of await readdir(dirname(claim))) {
    if (!name.startsWith(prefix) || name === basename(claim)) continue;
    const rival = join(dirname(claim), name);
    const [pid, , ...host] = name.slice(prefix.length).split(".");
    const touched = (await stat(rival).catch(() => undefined))?.mtimeMs ?? 0;
    const dead = host.join(".") === hostname() && !isRunning(Number(pid));
    if (!dead && Date.now() - touched < ABANDONED_MS) return true;
    if (touched > 0) await rm(rival, { force: true });
  }
  return false;
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return error instanceof Error && "code" in error && error.code === "EPERM";
  }
}
