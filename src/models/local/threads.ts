import { cpus } from "node:os";

const WINDOW_MS = 1_000;
/** Other programs may use this much of a core, and it still counts as free. */
const TOLERANCE = 0.35;

/**
 * Counts the cores, from 1 to `most`, that other programs have lately left free. llama.cpp's threads spin while they
 * wait for each other, so two threads that share a core with anything else are slower than one.
 */
export function watchFreeCores(most: number): () => number {
  let last = snapshot();
  let free = most;
  return () => {
    if (performance.now() - last.at < WINDOW_MS) return free;
    const now = snapshot();
    const others = (now.busyMs - last.busyMs - (now.ownMs - last.ownMs)) / (now.at - last.at);
    last = now;
    if (now.cores > 0) free = Math.max(1, Math.min(most, Math.floor(now.cores - others + TOLERANCE)));
    return free;
  };
}

function snapshot() {
  const cores = cpus();
  const { user, system } = process.cpuUsage();
  // Programs at low priority ("nice") give way by themselves, and are left out.
  const busyMs = cores.reduce((sum, { times }) => sum + times.user + times.sys, 0);
  return { at: performance.now(), cores: cores.length, busyMs, ownMs: (user + system) / 1000 };
}
