// `coppice serve` on loopback, with its store on, in front of a simulated model. Each has a process of its own.
// Usage: node bench/server.js [PASS_THROUGH_REQUESTS] [CONCURRENT_VOTES] [MEMORY_REQUESTS]. A size of 0 skips that part.
import { fork } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { Agent, createServer, request } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json, text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { median, target } from "./support/targets.js";

const MAIN = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));
/** Loaded into the server, to report on it from inside. */
const PROBE = `process.on("message", (collect) => {
  if (collect) gc();
  const { user, system } = process.cpuUsage();
  process.send({ ...process.memoryUsage(), cpuMs: (user + system) / 1000 });
});`;
const MB = 2 ** 20;

/**
 * Right four times in five. While it is told to, it fails every tenth request with a 500, but no question more than three
 * times, since five failures in a row would rightly lose a request.
 */
function simulatedModel() {
  let [failing, requests, failed, samples] = [false, 0, 0, 0];
  const failures = new Map();
  const server = createServer({ keepAliveTimeout: 60_000 }, async (incoming, outgoing) => {
    const { n = 1, stream, messages } = await json(incoming);
    const question = messages.at(-1).content;
    const earlier = failures.get(question) ?? 0;
    if (++requests % 10 === 0 && failing && earlier < 3) {
      failures.set(question, earlier + 1);
      failed++;
      return outgoing.writeHead(500).end('{"error":{"message":"Simulated failure"}}');
    }
    const choices = Array.from({ length: n }, (_, index) => ({
      index,
      [stream ? "delta" : "message"]: { role: "assistant", content: `Six sevens.\nAnswer: ${++samples % 5 ? 42 : 41}` },
      finish_reason: "stop",
    }));
    const body = JSON.stringify({ choices, usage: { prompt_tokens: 40, completion_tokens: 8 * n } });
    outgoing.writeHead(200, { "content-type": stream ? "text/event-stream" : "application/json" });
    outgoing.end(stream ? `data: ${body}\n\ndata: [DONE]\n\n` : body);
  });
  server.listen(0, "127.0.0.1", () => process.send(`http://127.0.0.1:${server.address().port}/v1`));
  process.on("message", (fail) => {
    process.send({ requests, failed });
    [failing, requests, failed] = [fail, 0, 0];
  });
  process.on("disconnect", () => process.exit());
}

async function ask(child, message) {
  child.send(message);
  return (await once(child, "message"))[0];
}

const agent = new Agent({ keepAlive: true });

async function post(base, { route = "chat/completions", ...fields }, i) {
  const content = `Question ${i}: what is 6 times 7?`;
  const body = route === "responses" ? { input: content } : { messages: [{ role: "user", content }] };
  const sent = request(`${base}/${route}`, { method: "POST", agent }).end(JSON.stringify({ ...body, ...fields }));
  const [response] = await once(sent, "response");
  return { status: response.statusCode, body: await text(response) };
}

const succeeded = ({ status, body }) => status === 200 && /Answer: 4[12]/.test(body);

/** The two paths take turns, so that both meet the same machine. */
async function passThrough({ url, upstreamUrl, server }, count) {
  for (const stream of [false, true]) {
    const [direct, through] = [[], []];
    const warmUp = Math.ceil(count / 4);
    let before;
    for (let i = -warmUp; i < count; i++) {
      if (i === 0) before = await ask(server, false);
      for (const [base, times] of [
        [upstreamUrl, direct],
        [url, through],
      ]) {
        const began = performance.now();
        const response = await post(base, { model: "simulated", stream }, i);
        if (i >= 0) times.push(performance.now() - began);
        if (!succeeded(response)) throw new Error(`A request failed: ${response.body}`);
      }
    }
    const cpu = ((await ask(server, false)).cpuMs - before.cpuMs) / count;
    const name = `ms that ${stream ? "streamed" : "plain"} pass-through adds at the median (${cpu.toFixed(2)} ms of CPU)`;
    target(name, median(through) - median(direct), { most: 3 });
  }
}

async function votes({ url, upstream }, count) {
  await ask(upstream, true);
  const began = performance.now();
  const responses = await Promise.all(
    Array.from({ length: count }, (_, i) => post(url, { model: "self-consistency" }, i)),
  );
  const seconds = ((performance.now() - began) / 1000).toFixed(1);
  const { requests, failed } = await ask(upstream, false);
  const name = `of ${count} concurrent votes succeeded, in ${seconds} s, with ${failed} of ${requests} upstream requests failing`;
  target(name, responses.filter(succeeded).length, { least: count });
  const lost = responses.find((response) => !succeeded(response));
  if (lost) console.log(`        The first to fail got HTTP ${lost.status}: ${lost.body}`);
}

const MIX = [
  { model: "simulated" },
  { model: "simulated", stream: true },
  { model: "self-consistency" },
  { model: "self-consistency", stream: true },
  // With `store` on, this route fills a memory of recent turns, whose 16 MB bound would hide a small leak.
  { model: "cot", route: "responses", store: false },
];

/** Growth counts from the first fifth, by when the code is compiled and the database's cache is full. */
async function memory({ url, server }, count) {
  const readings = [];
  let sent = 0;
  for (let fifth = 1; fifth <= 5; fifth++) {
    const client = async () => {
      while (sent < (count * fifth) / 5) {
        const response = await post(url, MIX[sent % MIX.length], sent++);
        if (!succeeded(response)) throw new Error(`A request failed: ${response.body}`);
      }
    };
    await Promise.all(Array.from({ length: 16 }, client));
    const { rss, heapUsed, cpuMs } = await ask(server, true);
    readings.push({ rss, heapUsed });
    console.log(
      `after ${sent} requests: ${(rss / MB).toFixed(0)} MB resident, ${(heapUsed / MB).toFixed(1)} MB of live heap, ${(cpuMs / 1000).toFixed(1)} s of CPU`,
    );
  }
  const growth = (field) => (readings[4][field] - readings[0][field]) / MB;
  target(`MB of live heap gained over the last four fifths of ${count} requests`, growth("heapUsed"), { most: 5 });
  target("MB of resident memory gained over the same", growth("rss"), { most: 40 });
}

async function main([passes = 2000, concurrent = 500, total = 50_000]) {
  const folder = mkdtempSync(join(tmpdir(), "coppice-bench-"));
  const upstream = fork(fileURLToPath(import.meta.url), ["model"]);
  const [upstreamUrl] = await once(upstream, "message");
  const server = fork(MAIN, ["serve", "--port", "0", "--model", "simulated", "--base-url", upstreamUrl], {
    cwd: folder,
    env: {},
    execArgv: ["--expose-gc", "--import", `data:text/javascript,${encodeURIComponent(PROBE)}`],
    stdio: ["ignore", "ignore", "pipe", "ipc"],
  });
  const exited = once(server, "exit");
  try {
    const [said] = await once(server.stderr, "data");
    const [url] = /http\S+/.exec(said) ?? [];
    if (!url) throw new Error(String(said));
    const bench = { url, upstreamUrl, server, upstream };
    console.log("The model is simulated.");
    if (passes > 0) await passThrough(bench, passes);
    if (concurrent > 0) await votes(bench, concurrent);
    if (total > 0) await memory(bench, total);
  } finally {
    agent.destroy();
    server.kill();
    upstream.disconnect();
    await exited;
    rmSync(folder, { recursive: true });
  }
}

if (process.argv[2] === "model") simulatedModel();
else await main(process.argv.slice(2).map(Number));
