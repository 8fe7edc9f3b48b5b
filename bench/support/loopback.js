// An OpenAI-compatible model on this machine, in a process of its own so that its work is not timed as the client's.
import { fork } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { simulatedSorter } from "./sorter.js";

const digest = (value) => createHash("sha256").update(JSON.stringify(value)).digest();

/**
 * A request's latency in milliseconds: log-normal about `median`, or fixed when `sigma` is 0. It depends on the request
 * and on `draw` alone, so two runs that send the same request wait equally long for it.
 */
export function latencyOf(messages, { median, sigma, draw }) {
  const bytes = digest([draw, messages.map(({ content }) => content)]);
  const [u, v] = [0, 4].map((at) => (bytes.readUInt32BE(at) + 0.5) / 2 ** 32);
  const normal = Math.sqrt(-2 * Math.log(u)) * Math.cos(2 * Math.PI * v);
  return Math.round(median * Math.exp(sigma * normal));
}

export async function startLoopback() {
  const child = fork(fileURLToPath(import.meta.url));
  const [port] = await once(child, "message");
  async function ask(message) {
    child.send(message);
    const [answer] = await once(child, "message");
    return answer;
  }
  return {
    baseUrl: `http://127.0.0.1:${port}/v1`,
    setLatency: (latency) => ask({ latency }),
    /** A digest of the body of each request since the last message, sorted. */
    served: () => ask({}),
    stop: () => child.disconnect(),
  };
}

const flawlessSorter = simulatedSorter({ restarts: true }, 0);

/** The same request gets the same choices. It sorts lists, and takes three steps on any other question. */
function reply(messages, index) {
  const prompt = messages.at(-1).content;
  if (prompt.includes("[")) return flawlessSorter({ request: { messages }, prompt, seed: 1 });
  const mark = digest([prompt, index]).readUInt32BE(0);
  if (prompt.includes("Verdict:")) return `Verdict: ${mark % 2 === 0 ? "sure" : "likely"}`;
  const step = /Write only step (\d+)/.exec(prompt)?.[1];
  return step === "1" || step === "2" ? `Try way ${mark}.` : `Way ${mark} works. Answer: 8`;
}

function completion({ messages, n = 1 }) {
  const texts = Array.from({ length: n }, (_, index) => reply(messages, index));
  const tokens = (parts) => Math.ceil(parts.join("").length / 1.5);
  return {
    choices: texts.map((content, index) => ({ index, message: { role: "assistant", content }, finish_reason: "stop" })),
    usage: { prompt_tokens: tokens(messages.map(({ content }) => content)), completion_tokens: tokens(texts) },
  };
}

function serve() {
  let latency;
  const served = [];
  const server = createServer({ keepAliveTimeout: 60_000 }, async (request, response) => {
    const body = await json(request);
    const due = sleep(latencyOf(body.messages, latency));
    served.push(digest(body).toString("hex"));
    const text = JSON.stringify(completion(body));
    await due;
    response.writeHead(200, { "content-type": "application/json" }).end(text);
  });
  server.listen(0, "127.0.0.1", () => process.send(server.address().port));
  process.on("message", (message) => {
    latency = message.latency ?? latency;
    process.send(served.splice(0).sort());
  });
  process.on("disconnect", () => process.exit());
}

if (process.argv[1] === fileURLToPath(import.meta.url)) serve();
