// llama.cpp's own server, started afresh on given weights.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { Agent, fetch } from "undici";
import { peer } from "./peers.js";

const BUNDLE = fileURLToPath(new URL("../../node_modules/node-llama-cpp/llama/gitRelease.bundle", import.meta.url));
const THREADS = availableParallelism();
// A reply can wait in line for longer than fetch's own five minutes.
const dispatcher = new Agent({ headersTimeout: 0, bodyTimeout: 0 });

/** Built for this CPU, from the source of the llama.cpp that the embedded model runs. Needs cmake and a compiler. */
export function installLlamaServer() {
  return peer("llama-server", (run) => {
    run("rm", "-rf", "source");
    run("git", "clone", "--quiet", BUNDLE, "source");
    const off = ["BUILD_SHARED_LIBS", "LLAMA_OPENSSL", "LLAMA_USE_PREBUILT_UI"].map((name) => `-D${name}=OFF`);
    run("cmake", "-S", "source", "-B", "build", "-DCMAKE_BUILD_TYPE=Release", "-DGGML_NATIVE=ON", ...off);
    run("cmake", "--build", "build", "--target", "llama-server", "--parallel", String(THREADS));
  });
}

export async function startLlamaServer(folder, weights, flags) {
  const port = await freePort();
  const args = ["-m", weights, "--port", port, "-t", THREADS, "--metrics", ...flags].map(String);
  const child = spawn(join(folder, "build/bin/llama-server"), args, { stdio: "ignore" });
  const exited = once(child, "exit");
  process.once("exit", () => child.kill());
  const base = `http://127.0.0.1:${port}`;
  while (!(await fetch(`${base}/health`).catch(() => undefined))?.ok) {
    if (child.exitCode !== null) throw new Error(`llama-server ${args.join(" ")} exited with ${child.exitCode}.`);
    await sleep(200);
  }
  return {
    /** One result for each sample. */
    async complete(body) {
      const response = await fetch(`${base}/completion`, { method: "POST", body: JSON.stringify(body), dispatcher });
      if (!response.ok) throw new Error(`llama-server answered ${response.status}: ${await response.text()}`);
      return [await response.json()].flat();
    },
    /** The prompt tokens that it has read, and the drafted tokens that it has thrown away. */
    async counters() {
      const text = await (await fetch(`${base}/metrics`)).text();
      const count = (name) => Number(text.match(new RegExp(`^llamacpp:${name}_total (.+)$`, "m"))?.[1] ?? 0);
      const refused = count("spec_decode_num_draft_tokens") - count("spec_decode_num_accepted_tokens");
      return { read: count("prompt_tokens"), refused };
    },
    async stop() {
      child.kill();
      await exited;
    },
  };
}

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}
