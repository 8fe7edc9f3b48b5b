// What the engine adds to a run's time: `solve` against bare promises that send the same requests through the same client.
import { deepStrictEqual } from "node:assert";
import { resolveModel } from "../dist/config/models.js";
import { solve } from "../dist/index.js";
import { latencyOf, startLoopback } from "./support/loopback.js";
import { sortingQuestion } from "./support/questions.js";
import { median, target } from "./support/targets.js";

const WARM_UPS = 10;
const REPEATS = 5;
const LATENCIES = { fixed: { median: 100, sigma: 0 }, "log-normal": { median: 100, sigma: 0.5 } };

/** A request waits for the thoughts in its prompt, and for whatever else `selectedBy` says had a part in choosing them. */
const CASES = {
  "got(preset=paper), sorting 128": {
    question: sortingQuestion(128),
    options: { task: "sorting", method: "got(preset=paper)" },
    shape: { requests: 23, rounds: 8 },
    // Rivals are choices of one request, but for a refinement and its incumbent. There the refinement wins the tie.
    selectedBy: () => false,
  },
  "tot, a bare question": {
    question: "A lift holds 6 people. How many trips do 45 people need?",
    options: { method: "tot" },
    shape: { requests: 21, rounds: 6 },
    // The beam is known when the whole layer is valued. A state's next step is as deep as its value.
    selectedBy: (one, other) => one.step === "sample" && other.step === "value" && other.depth === one.depth,
  },
};

/** Runs the engine once, and returns its requests, each with the samples that it draws and the requests that it needs. */
async function record(model, { question, options, selectedBy }) {
  const byText = new Map();
  const byCall = new Map();
  function onEvent({ type, request, keys }) {
    if (type !== "request") return;
    const text = JSON.stringify(request);
    if (!byText.has(text)) byText.set(text, { request, calls: new Set() });
    for (const key of keys) {
      byText.get(text).calls.add(key);
      byCall.set(key, byText.get(text));
    }
  }
  const { graph } = await solve(question, { ...options, model, onEvent });

  const sources = new Map();
  for (const { id, parents, call, step } of graph.thoughts) {
    const needs = parents.flatMap((parent) => sources.get(parent));
    const depth = 1 + Math.max(0, ...needs.map((need) => need.depth));
    sources.set(id, call ? [Object.assign(byCall.get(call), { step, needs, depth })] : needs);
  }
  const requests = [...byText.values()];
  for (const one of requests) one.needs.push(...requests.filter((other) => selectedBy(one, other)));
  return requests;
}

/** The floor: every prompt is ready, nothing is parsed or scored, and each request starts when its needs have ended. */
function runBare(model, requests) {
  const { signal } = new AbortController();
  const started = new Map();
  async function send({ request, calls, needs }) {
    await Promise.all(needs.map(start));
    await Promise.all(model.sample(request, { seeds: Array.from(calls, (_, i) => i), signal }));
  }
  function start(one) {
    if (!started.has(one)) started.set(one, send(one));
    return started.get(one);
  }
  return Promise.all(requests.map(start));
}

async function runEngine(model, { question, options }) {
  const { status, reason } = await solve(question, { ...options, model });
  if (status !== "answered") throw new Error(`${options.method} ended ${status}: ${reason}`);
}

function criticalPath(requests, lengthOf) {
  const end = (one) => lengthOf(one) + Math.max(0, ...one.needs.map(end));
  return Math.max(...requests.map(end));
}

async function timed(server, run) {
  const began = performance.now();
  await run();
  const milliseconds = performance.now() - began;
  return { milliseconds, served: await server.served() };
}

/** Times both runs under one draw of latencies. They take turns to go first. */
async function race(server, model, problem, requests, latency) {
  await server.setLatency(latency);
  const runs = { engine: () => runEngine(model, problem), bare: () => runBare(model, requests) };
  const times = {};
  for (const name of latency.draw % 2 === 0 ? ["engine", "bare"] : ["bare", "engine"]) {
    times[name] = await timed(server, runs[name]);
  }
  deepStrictEqual(times.bare.served, times.engine.served, "The two runs did not send the same requests.");
  const path = criticalPath(requests, ({ request }) => latencyOf(request.messages, latency));
  return { engine: times.engine.milliseconds, bare: times.bare.milliseconds, path };
}

const server = await startLoopback();
try {
  const model = await resolveModel({ name: "loopback", baseUrl: server.baseUrl, apiKey: "none" });
  for (const [name, problem] of Object.entries(CASES)) {
    const instant = { median: 0, sigma: 0 };
    await server.setLatency(instant);
    const requests = await record(model, problem);
    deepStrictEqual({ requests: requests.length, rounds: criticalPath(requests, () => 1) }, problem.shape);
    for (let draw = 0; draw < WARM_UPS; draw++) await race(server, model, problem, requests, { ...instant, draw });

    for (const [kind, latency] of Object.entries(LATENCIES)) {
      const races = [];
      for (let draw = 0; draw < REPEATS; draw++) {
        races.push(await race(server, model, problem, requests, { ...latency, draw }));
      }
      const ratio = (over, under) => median(races.map((times) => times[over] / times[under]));
      target(`${name}, ${kind} 100 ms: times bare promises`, ratio("engine", "bare"), { most: 1.05 });
      const [engine, bare] = ["engine", "bare"].map((run) => ratio(run, "path").toFixed(3));
      const path = median(races.map((times) => times.path));
      console.log(`        times the critical path of ${path} ms: ${engine} (bare promises: ${bare})`);
    }
  }
} finally {
  server.stop();
}
