import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const THINKER = fileURLToPath(new URL("thinker.js", import.meta.url));

/** Runs a script in a fresh process, with an empty folder as its last argument, and returns the JSON that it prints. */
export function apart(script, ...args) {
  const folder = mkdtempSync(join(tmpdir(), "coppice-bench-"));
  try {
    return JSON.parse(execFileSync(process.execPath, [script, ...args.map(String), folder], { encoding: "utf8" }));
  } finally {
    rmSync(folder, { recursive: true });
  }
}

export async function timed(work) {
  const began = performance.now();
  const before = process.cpuUsage();
  await work();
  const { user, system } = process.cpuUsage(before);
  return { seconds: (performance.now() - began) / 1000, cpuSeconds: (user + system) / 1e6 };
}
