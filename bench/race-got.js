// Sorts 128 numbers with the paper's graph on a simulated model that takes 400 ms and honours `n`: Coppice against the
// authors' graph_of_thoughts package, and against Coppice's own requests sent one at a time.
// Usage: node bench/race-got.js [ROUNDS]
import { deepStrictEqual } from "node:assert";
import { spawn, spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { resolveModel } from "../dist/config/models.js";
import { solve } from "../dist/index.js";
import { startLoopback } from "./support/loopback.js";
import { peer } from "./support/peers.js";
import { sortingQuestion } from "./support/questions.js";
import { median, spread, target } from "./support/targets.js";

const LATENCY_MS = 400;
const WARM_UPS = 3;
/** The paper's graph. Its longest path is 8 requests, so against a runner with no overhead the limit is 23 / 8. */
const SHAPE = { requests: 23, samples: 151 };
/** The package's other requirements serve its Llama back end and its examples. */
const PACKAGE = "graph_of_thoughts==0.0.2";
const PACKAGE_NEEDS = ["openai==0.28.1", "backoff==2.2.1"];
const DRIVER = fileURLToPath(new URL("support/got-peer.py", import.meta.url));

const rounds = Number(process.argv[2] ?? 6);
if (!Number.isInteger(rounds) || rounds < 1) {
  console.error(`ROUNDS must be a whole number above 0, not ${process.argv[2]}.`);
  process.exit(2);
}

const question = sortingQuestion(128);
const sorted = JSON.parse(question).toSorted((a, b) => a - b);

// A runner sorts the list once, and gives { answer, samples, milliseconds }.
const timed = (run) => async () => {
  const began = performance.now();
  const result = await run();
  return { ...result, milliseconds: performance.now() - began };
};

async function runCoppice(model) {
  const { answer, usage } = await solve(question, { task: "sorting", method: "got(preset=paper)", model, seed: 0 });
  return { answer, samples: usage.calls };
}

/** The requests of one run, in the order that Coppice sent them. */
async function record(model) {
  const requests = [];
  function sample(request, options) {
    requests.push({ request, seeds: options.seeds });
    return model.sample(request, options);
  }
  await runCoppice({ ...model, sample });
  return requests;
}

/** The best that any serial runner could do: every prompt is ready, and nothing is scored. */
async function runSerial(model, requests) {
  const { signal } = new AbortController();
  const replies = [];
  for (const { request, seeds } of requests) {
    replies.push(...(await Promise.all(model.sample(request, { seeds, signal }))));
  }
  return { answer: JSON.parse(replies.at(-1).text), samples: replies.length };
}

function install(run, folder) {
  run("python3", "-m", "venv", "venv");
  const pip = (...args) => run(join(folder, "venv/bin/pip"), "install", "--quiet", ...args);
  pip(...PACKAGE_NEEDS);
  pip("--no-deps", PACKAGE);
}

/** One process serves every round and times itself, so Python's start and its imports are not counted. */
async function startPackage(baseUrl) {
  const folder = await peer("graph-of-thoughts", install);
  const config = join(folder, "config.json");
  const account = { api_key: "none", organization: "none", prompt_token_cost: 0, response_token_cost: 0 };
  const loopback = { model_id: "loopback", temperature: 1, max_tokens: 1536, stop: null, ...account };
  writeFileSync(config, JSON.stringify({ loopback }));
  // With no other variables, the package can find neither a real key nor a proxy.
  const options = { env: { OPENAI_API_BASE: baseUrl }, stdio: ["pipe", "pipe", "inherit"] };
  const child = spawn(join(folder, "venv/bin/python"), [DRIVER, config], options);
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  async function run() {
    child.stdin.write(`${question}\n`);
    const { value, done } = await lines.next();
    if (done) throw new Error(`The peer ended early. To install it afresh, delete ${folder}.`);
    return JSON.parse(value);
  }
  return { run, stop: () => child.stdin.end() };
}

/** Each runner's milliseconds. They take turns to go first, and all must do the same work. */
async function race(server, runners, round) {
  const names = Object.keys(runners);
  const times = {};
  const bodies = {};
  for (let turn = 0; turn < names.length; turn++) {
    const name = names[(round + turn) % names.length];
    const { answer, samples, milliseconds } = await runners[name]();
    bodies[name] = await server.served();
    deepStrictEqual({ name, requests: bodies[name].length, samples, answer }, { name, ...SHAPE, answer: sorted });
    times[name] = milliseconds;
  }
  deepStrictEqual(bodies.serial, bodies.Coppice, "The serial run did not send Coppice's requests.");
  return times;
}

function report(races) {
  const rivals = Object.keys(races[0]).filter((name) => name !== "Coppice");
  const seconds = (name) => (median(races.map((times) => times[name])) / 1000).toFixed(2);
  console.log(`Every run sorted the list with ${SHAPE.samples} samples in ${SHAPE.requests} requests.`);
  console.log(`        Coppice: ${seconds("Coppice")} s`);
  for (const name of rivals) {
    const ratio = spread(races.map((times) => times[name] / times.Coppice));
    console.log(`        ${name}: ${seconds(name)} s, ${ratio.text}`);
    target(`times faster than ${name}`, ratio.median, { least: 2.7 });
  }
}

const hasPython = spawnSync("python3", ["-c", "import venv, ensurepip"]).status === 0;
if (!hasPython) console.log("skipped  graph_of_thoughts: it needs python3 with venv. The serial run stands for it.");

const server = await startLoopback();
let authors;
try {
  const model = await resolveModel({ name: "loopback", baseUrl: server.baseUrl, apiKey: "none" });
  await server.setLatency({ median: 0, sigma: 0 });
  const requests = await record(model);
  await server.served();

  const runners = { Coppice: timed(() => runCoppice(model)), serial: timed(() => runSerial(model, requests)) };
  if (hasPython) {
    authors = await startPackage(server.baseUrl);
    runners.graph_of_thoughts = authors.run;
  }
  for (let round = 0; round < WARM_UPS; round++) await race(server, runners, round);

  await server.setLatency({ median: LATENCY_MS, sigma: 0 });
  const races = [];
  for (let round = 0; round < rounds; round++) races.push(await race(server, runners, round));
  report(races);
} finally {
  authors?.stop();
  server.stop();
}
