// Throughput of `batch --queue` with one worker and with four, as real processes on a redis-server of its own. The model
// is simulated, on loopback, with a fixed latency. Then what one call costs the coordinator, Redis and the store.
// Usage: node bench/workers.js [ROWS]
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { Redis } from "ioredis";
import { hasRedis, startRedis } from "../test/workers/redis.js";
import { startLoopback } from "./support/loopback.js";
import { target } from "./support/targets.js";

const MAIN = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));
const ROWS = Number(process.argv[2] ?? 1280);
const LATENCY_MS = 500;
const CONCURRENCY = 8;
const REPORT_CPU = "data:text/javascript,process.on('exit',()=>console.error(JSON.stringify(process.cpuUsage())))";

if (!hasRedis) throw new Error("This benchmark needs redis-server.");
const folder = mkdtempSync(join(tmpdir(), "coppice-bench-"));
const redis = await startRedis();
const client = new Redis(redis.url);
const model = await startLoopback();
const workers = [];

const coppice = (...args) => spawn(process.execPath, ["--import", REPORT_CPU, MAIN, ...args], { cwd: folder });

async function addWorker() {
  const flags = ["--base-url", model.baseUrl, "--concurrency", String(CONCURRENCY)];
  const worker = coppice("worker", "--queue", redis.url, ...flags);
  workers.push(worker);
  await once(worker.stderr, "data");
  worker.stderr.resume();
}

async function redisTotals() {
  const info = await client.info();
  const field = (name) => Number(new RegExp(`^${name}:([\\d.]+)`, "m").exec(info)[1]);
  return {
    ms: 1000 * (field("used_cpu_sys") + field("used_cpu_user")),
    bytes: field("total_net_input_bytes") + field("total_net_output_bytes"),
  };
}

/** A batch in a store of its own, timed by the coordinator from the job's start to its end. */
async function run(store, rows, method) {
  const before = await redisTotals();
  const flags = ["--queue", redis.url, "--model", "loopback", "--method", method, "--limit", String(rows), "--json"];
  const child = coppice("batch", "rows.jsonl", "--out", `${store}.jsonl`, "--store", store, ...flags);
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
  if (code !== 0) throw new Error(stderr);
  const { usage, seconds } = JSON.parse(stdout);
  const { user, system } = JSON.parse(stderr.trim().split("\n").at(-1));
  const after = await redisTotals();
  const sizes = readdirSync(join(folder, store)).map((name) => statSync(join(folder, store, name)).size);
  return {
    calls: usage.calls,
    seconds,
    coordinatorMs: (user + system) / 1000,
    redisMs: after.ms - before.ms,
    redisBytes: after.bytes - before.bytes,
    storeBytes: sizes.reduce((sum, size) => sum + size, 0),
  };
}

async function throughput(count) {
  while (workers.length < count) await addWorker();
  // Workers outlive jobs, so loading their code is no part of one.
  await run(`warm-${count}`, 2 * count * CONCURRENCY, "cot");
  const { calls, seconds } = await run(`with-${count}`, ROWS, "cot");
  const ideal = (count * CONCURRENCY * 1000) / LATENCY_MS;
  console.log(`${count} at work: ${(calls / seconds).toFixed(1)} calls a second, of ${ideal} that the model allows`);
  return calls / seconds;
}

/** Less a job of one row, so that starting a process is not counted. */
async function costOfACall(method, rows) {
  const [least, whole] = [await run(`least-${rows}`, 1, method), await run(`whole-${rows}`, rows, method)];
  const each = (name, unit = 1) => ((whole[name] - least[name]) / (whole.calls - least.calls) / unit).toPrecision(2);
  console.log(
    `${method}, for each call: ${each("coordinatorMs")} ms of the coordinator's CPU, ${each("redisMs")} ms of Redis's, ${each("redisBytes", 1000)} kB through Redis, ${each("storeBytes", 1000)} kB in the store`,
  );
}

try {
  const row = (_, n) => `${JSON.stringify({ question: `How many ways are there to do task ${n}?` })}\n`;
  writeFileSync(join(folder, "rows.jsonl"), Array.from({ length: ROWS }, row).join(""));
  await model.setLatency({ median: LATENCY_MS, sigma: 0, draw: 0 });
  console.log(`${ROWS} rows; a simulated model of ${LATENCY_MS} ms; ${CONCURRENCY} requests in flight for each worker`);
  const [one, four] = [await throughput(1), await throughput(4)];
  target("throughput of 4 workers over that of one", four / one, { least: 3.6 });

  await model.setLatency({ median: 0, sigma: 0, draw: 0 });
  await costOfACall("cot", ROWS);
  await costOfACall("self-consistency(samples=40,stop=none)", Math.ceil(ROWS / 4));
} finally {
  for (const worker of workers) worker.kill("SIGKILL");
  client.disconnect();
  model.stop();
  await redis.close();
  rmSync(folder, { recursive: true, force: true });
}
