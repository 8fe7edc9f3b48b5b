import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished } from "vitest";
import { openStore } from "../../src/store/index.ts";

export function folder() {
  const dir = mkdtempSync(join(tmpdir(), "coppice-store-"));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  return dir;
}

export function open(dir = folder()) {
  const store = openStore(dir);
  onTestFinished(() => store.close());
  return store;
}

export const fileIn = (dir) => join(dir, "coppice.db");

/** Closing a file drops this process's SQLite locks on it, so call this last if another process is involved. */
export const bytesIn = (dir) => Buffer.concat(readdirSync(dir).map((name) => readFileSync(join(dir, name))));

export const failure = (code, pattern) => expect.objectContaining({ code, message: expect.stringMatching(pattern) });

/** Runs one scenario of child.js. `shell` is a shell script in which "$@" is that command. */
export function child(args, shell = 'exec "$@"') {
  const script = fileURLToPath(new URL("child.js", import.meta.url));
  const spawned = spawn("sh", ["-c", shell, "sh", process.execPath, script, ...args], {
    stdio: ["pipe", "pipe", "inherit"],
  });
  const exited = once(spawned, "exit");
  const lines = createInterface({ input: spawned.stdout })[Symbol.asyncIterator]();
  const kill = () => {
    spawned.kill("SIGKILL");
    return exited;
  };
  onTestFinished(kill);
  return {
    kill,
    exited,
    go: () => spawned.stdin.write("\n"),
    next: async () => JSON.parse((await lines.next()).value),
  };
}
