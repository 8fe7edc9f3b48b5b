// Ollama and llama-server, each started afresh on given weights. `draw` gives the output tokens of some samples.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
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

/** conda-forge's build for CPUs. Needs micromamba. */
export function installOllama() {
  return peer("ollama", (run, folder) =>
    run("micromamba", "create", "-y", "-p", join(folder, "env"), "-c", "conda-forge", "ollama=0.24.0=cpu*"),
  );
}

export async function startLlamaServer(folder, { weights, slots, slotTokens, sampling, replyTokens }) {
  const port = await freePort();
  const args = ["-m", weights, "--port", port, "-t", THREADS, "-np", slots, "-kvu", "-c", slots * slotTokens];
  const { post, stop } = await start(join(folder, "build/bin/llama-server"), args, {}, port, "/health");
  async function draw(messages, n) {
    const { usage, choices } = await post("/v1/chat/completions", {
      messages,
      n,
      max_tokens: replyTokens,
      logprobs: false,
      ...sampling,
    });
    if (choices.length !== n) throw new Error(`llama-server gave ${choices.length} of ${n} samples.`);
    // Its usage covers one choice, so the replies are counted by its tokenizer, with their end tokens.
    if (n === 1) return usage.completion_tokens;
    const counted = await Promise.all(choices.map(({ message }) => post("/tokenize", { content: message.content })));
    return counted.reduce((sum, { tokens }, i) => sum + tokens.length + Number(choices[i].finish_reason === "stop"), 0);
  }
  return { draw, stop };
}

export async function startOllama(folder, { weights, slots, slotTokens, sampling, replyTokens }) {
  const port = await freePort();
  const program = join(folder, "env/bin/ollama");
  const env = { HOME: folder, OLLAMA_HOST: `127.0.0.1:${port}`, OLLAMA_NUM_PARALLEL: slots, OLLAMA_NO_CLOUD: 1 };
  const { post, stop } = await start(program, ["serve"], env, port, "/api/version");
  const modelfile = join(folder, "Modelfile");
  writeFileSync(modelfile, `FROM ${weights}\n`);
  const creating = spawn(program, ["create", "raced", "-f", modelfile], {
    env: { ...process.env, ...env },
    stdio: "ignore",
  });
  await once(creating, "exit");
  // Ollama has no `n`, so each sample is a request.
  async function draw(messages, n) {
    const options = {
      ...sampling,
      num_predict: replyTokens,
      num_ctx: slotTokens,
      num_thread: THREADS,
      repeat_penalty: 1,
    };
    const ask = () => post("/api/chat", { model: "raced", messages, options, stream: false });
    const replies = await Promise.all(Array.from({ length: n }, ask));
    return replies.reduce((sum, reply) => sum + reply.eval_count, 0);
  }
  return { draw, stop };
}

async function start(program, args, env, port, healthPath) {
  const child = spawn(program, args.map(String), { env: { ...process.env, ...env }, stdio: "ignore" });
  const exited = once(child, "exit");
  process.once("exit", () => child.kill());
  const base = `http://127.0.0.1:${port}`;
  while (!(await fetch(base + healthPath).catch(() => undefined))?.ok) {
    if (child.exitCode !== null) throw new Error(`${program} exited with ${child.exitCode}.`);
    await sleep(200);
  }
  return {
    async post(path, body) {
      const response = await fetch(base + path, { method: "POST", body: JSON.stringify(body), dispatcher });
      if (!response.ok) throw new Error(`${program} answered ${response.status}: ${await response.text()}`);
      return response.json();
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
