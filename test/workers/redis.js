import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";

export const hasRedis = spawnSync("redis-server", ["--version"]).status === 0;

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/** A redis-server of its own on loopback, which keeps nothing on disk unless `settings` say so. */
export async function startRedis(settings = []) {
  const port = await freePort();
  const dir = mkdtempSync(join(tmpdir(), "coppice-redis-"));
  let child;

  async function start() {
    const flags = ["--port", String(port), "--bind", "127.0.0.1", "--dir", dir, "--save", "", ...settings];
    child = spawn("redis-server", flags, { stdio: ["ignore", "pipe", "inherit"] });
    let log = "";
    await new Promise((resolve, reject) => {
      child.once("exit", () => reject(new Error(`redis-server did not start:\n${log}`)));
      child.stdout.on("data", (text) => {
        log += text;
        if (log.includes("Ready to accept connections")) resolve();
      });
    });
  }

  async function kill() {
    if (child.kill("SIGKILL")) await once(child, "exit");
  }

  await start();
  return {
    url: `redis://127.0.0.1:${port}`,
    start,
    kill,
    wipe: () => rmSync(join(dir, "dump.rdb")),
    async close() {
      await kill();
      rmSync(dir, { recursive: true, force: true });
    },
  };
}
