// Each feature through each interface, on a small input and on one ten times as large. Prints a table of CPU seconds,
// from the start of Coppice's processes to their exit. The model is simulated, on loopback, and is not counted.
// Usage: node bench/features.js [SMALL_ROWS] [FEATURE] [INTERFACE], where the last two are parts of names.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { startEndpoint } from "../test/support/endpoint.js";
import { hasRedis, startRedis } from "../test/workers/redis.js";
import { cpuOf, MAIN, startNode } from "./support/cpu.js";
import { FEATURES, reply, rowsOf } from "./support/features.js";
import { target } from "./support/targets.js";

const [small = "20", featureName = "", interfaceName = ""] = process.argv.slice(2);
const SIZES = [Number(small), 10 * small];
const LIBRARY_JOB = fileURLToPath(new URL("support/library-job.js", import.meta.url));

if (!hasRedis) throw new Error("This benchmark needs redis-server.");
const endpoint = await startEndpoint(reply);
const redis = await startRedis();
const baseUrl = ["--base-url", endpoint.url];
const settings = ["--recipe", "recipe.json", "--model", "simulated"];
const OUT = { batch: ["--out", "out.csv"], eval: [], tune: ["--out", "tuned.json"] };
const jobArguments = (job) => [MAIN, job, "rows.jsonl", ...settings, ...OUT[job]];

/** Starts a command that stays, and adds its CPU to any that `use` returns. `use` is given the first match of `ready`. */
async function beside(folder, args, ready, use) {
  const { child, ended, says } = startNode(folder, [MAIN, ...args]);
  const others = await says(ready)
    .then(use)
    .finally(() => child.kill("SIGINT"));
  return (await ended).seconds + (others ?? 0);
}

async function send(url, body) {
  const init = body && { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(url, init);
  if (!response.ok) throw new Error(`${url} gave HTTP ${response.status}: ${await response.text()}`);
  return response.json();
}

async function eachQuestion(rows, ask) {
  const waiting = rows.values();
  const client = async () => {
    for (const { question } of waiting) await ask(question);
  };
  await Promise.all(Array.from({ length: 4 }, client));
}

/** As the page does: starts a run, and asks for its view until it has ended. */
async function askViewer(address, question) {
  const api = (path) => address.replace("/?", `/api/${path}?`);
  const { runId } = await send(api("runs"), { question });
  for (;;) {
    await sleep(100);
    const run = await send(api(`runs/${runId}`));
    if (run.status === "answered") return;
    if (run.status !== "running") throw new Error(`A run ended ${run.status}.`);
  }
}

/** The server and the viewer are asked one question at a time, so they have no `eval` or `tune`. */
const INTERFACES = {
  Library: ({ folder, job }) => cpuOf(folder, [LIBRARY_JOB, job, endpoint.url]),
  Command: ({ folder, job }) => cpuOf(folder, [...jobArguments(job), ...baseUrl]),
  Server: ({ folder, job, rows }) =>
    job === "batch" &&
    beside(folder, ["serve", "--port", "0", ...settings, ...baseUrl], /http\S+\/v1/, (url) =>
      eachQuestion(rows, (content) =>
        send(`${url}/chat/completions`, { model: "coppice", messages: [{ role: "user", content }] }),
      ),
    ),
  Viewer: ({ folder, job, rows }) =>
    job === "batch" &&
    beside(folder, ["view", "--port", "0", "--no-open", ...settings, ...baseUrl], /http\S+token=\w+/, (address) =>
      eachQuestion(rows, (question) => askViewer(address, question)),
    ),
  Workers: ({ folder, job, tools }) =>
    beside(
      folder,
      ["worker", "--queue", redis.url, ...baseUrl, ...tools.flatMap((tool) => ["--tool", tool])],
      /\n/,
      () => cpuOf(folder, [...jobArguments(job), "--queue", redis.url]),
    ),
};

async function measure({ job = "batch", recipe, files }, through, size) {
  const folder = mkdtempSync(join(tmpdir(), "coppice-bench-"));
  const rows = rowsOf(size);
  const all = {
    "recipe.json": JSON.stringify(recipe),
    "rows.jsonl": rows.map((row) => JSON.stringify(row)).join("\n"),
  };
  for (const [name, text] of Object.entries({ ...all, ...files?.(size) })) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  endpoint.requests.length = 0;
  try {
    const seconds = await through({ folder, job, rows, tools: recipe.tools ?? [] });
    if (seconds !== false && endpoint.requests.length < size / 2) throw new Error("Too few requests were made.");
    return seconds;
  } finally {
    rmSync(folder, { recursive: true });
  }
}

const chosen = (table, part) => Object.entries(table).filter(([name]) => name.toLowerCase().includes(part));
const printRow = (cells) => console.log(`| ${cells.join(" | ")} |`);

try {
  const interfaces = chosen(INTERFACES, interfaceName);
  console.log(`Seconds of CPU for ${SIZES.join(" and for ")} rows, on a simulated model\n`);
  printRow(["Feature", ...interfaces.map(([name]) => name)]);
  console.log(`|${"---|".repeat(interfaces.length + 1)}`);
  const ratios = [];
  for (const [name, feature] of chosen(FEATURES, featureName)) {
    const cells = [];
    for (const [, through] of interfaces) {
      const [less, more] = [await measure(feature, through, SIZES[0]), await measure(feature, through, SIZES[1])];
      cells.push(less ? `${less.toFixed(1)}, ${more.toFixed(1)}` : "");
      if (less) ratios.push(more / less);
    }
    printRow([name, ...cells]);
  }
  target("the most that ten times the input multiplies the CPU", Math.max(...ratios), { most: 12 });
} finally {
  await Promise.all([endpoint.close(), redis.close()]);
}
