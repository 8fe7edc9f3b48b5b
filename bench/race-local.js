// The embedded model against llama-server: the same weights, prompt tokens, grammars and sampling, by wall time.
//   node bench/race-local.js [--job NAME]... [--scale 0.25] [--rounds 3] [--model SOURCE] [--peer="FLAGS"]...
// --scale multiplies each job's rows. Each --peer is a set-up of the server to try, and the fastest counts.
import { execFileSync } from "node:child_process";
import { subscribe } from "node:diagnostics_channel";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { getLlama } from "node-llama-cpp";
import { batch } from "../dist/eval/index.js";
import { answerRequest } from "../dist/methods/answer-step.js";
import { localModel } from "../dist/models/local/model.js";
import { createPrompter } from "../dist/models/local/prompt.js";
import { schemaGrammar } from "../dist/models/local/schema-grammar.js";
import { findWeights } from "../dist/models/local/weights.js";
import { installLlamaServer, startLlamaServer } from "./support/llama-server.js";
import { JOBS } from "./support/local-jobs.js";
import { spread, target } from "./support/targets.js";

const REPLY_TOKENS = 512;
const SLOT_TOKENS = 1536;
const WARM_UP = { messages: [{ role: "user", content: "." }], grammar: "root ::= [ab]" };
const SAMPLING = { top_k: 40, top_p: 0.95, min_p: 0.05 };
const { values } = parseArgs({
  options: {
    job: { type: "string", multiple: true, default: Object.keys(JOBS) },
    scale: { type: "string", default: "1" },
    rounds: { type: "string", default: "1" },
    model: { type: "string", default: "HuggingFaceTB/SmolLM3-3B" },
    peer: { type: "string", multiple: true },
    ours: { type: "string" },
  },
});
const { signal } = new AbortController();
const weights = await (await findWeights(values.model)).prepare({ signal, onProgress() {} });
const llama = await getLlama({ build: "never", skipDownload: true, gpu: false });
const promptFor = createPrompter(await llama.loadModel({ modelPath: weights, vocabOnly: true }), values.model);

function jobNamed(name) {
  if (!JOBS[name]) throw new Error(`There is no job "${name}". There are: ${Object.keys(JOBS).join(", ")}.`);
  const { load, rows, ...job } = JOBS[name];
  return { name, temperature: 0.7, reason: false, ...job, ...load(Math.ceil(rows * Number(values.scale))) };
}

// Each side starts afresh, with its weights loaded, its slots allocated and one empty question answered.
// Coppice has no store, so it keeps no prefix.
async function ours({ task, rows, reason, temperature, atOnce }, { samples, seed }) {
  const settings = { temperature, replyTokens: REPLY_TOKENS, providerOptions: SAMPLING, concurrency: atOnce };
  const model = await localModel(weights, settings);
  await Promise.all(model.sample({ ...WARM_UP, maxTokens: SLOT_TOKENS - 256 }, { seeds: [0], signal }));
  let evaluated = 0;
  subscribe("coppice:local:evaluate", ({ feeds }) => {
    for (const { tokens } of feeds) evaluated += tokens.length;
  });
  const one = reason ? "cot" : "io";
  const method = samples > 1 ? `self-consistency(samples=${samples},stop=none,repair=false,method=${one})` : one;
  let right = 0;
  const onRow = ({ input, answer }) => {
    if (answer === input.label) right++;
  };
  const start = performance.now();
  const { usage } = await batch(rows, { model, task, method, seed, concurrency: atOnce, onRow });
  if (usage.calls < rows.length * samples) throw new Error(`Coppice made only ${usage.calls} calls.`);
  return { seconds: (performance.now() - start) / 1000, evaluated, written: usage.outputTokens, right };
}

/** A process of its own gives the memory back before the peer runs. */
function oursApart({ name }, draws) {
  const flags = ["--job", name, "--scale", values.scale, "--model", weights, "--ours", JSON.stringify(draws)];
  const args = [fileURLToPath(import.meta.url), ...flags];
  return JSON.parse(execFileSync(process.execPath, args, { stdio: ["ignore", "pipe", "inherit"] }));
}

/** Texts as a tree of their characters, which llama.cpp follows faster than a flat list. */
function oneOf(texts) {
  const firsts = [...new Set(texts.map((text) => text.slice(0, 1)))];
  const rests = (first) => texts.filter((text) => text.startsWith(first)).map((text) => text.slice(1));
  const ways = firsts.map((first) => (first ? `${JSON.stringify(first)} ${oneOf(rests(first))}` : ""));
  return ways.length > 1 ? `(${ways.join(" | ")})` : ways[0];
}

function requestsOf({ task, rows, reason, temperature, samples }) {
  return rows.map(({ question }) => {
    const problem = { messages: [{ role: "user", content: question }] };
    const { messages, labels, schema, grammar } = answerRequest({ task }, problem, { reason });
    const listed = labels && `root ::= "${labels.lead}" ${oneOf(labels.names)}`;
    return {
      prompt: promptFor(messages, {}).tokens,
      grammar: listed ?? grammar ?? (schema && schemaGrammar(schema).grammar),
      n_cmpl: samples,
      n_predict: REPLY_TOKENS,
      temperature,
      ...SAMPLING,
    };
  });
}

async function theirs(job, requests, flags) {
  const slots = Number(flags.match(/-np (\d+)/)?.[1] ?? 1);
  const context = flags.includes("-c ") ? [] : ["-c", slots * SLOT_TOKENS];
  const server = await startLlamaServer(await installLlamaServer(), weights, [...flags.split(" "), ...context]);
  await server.complete({ prompt: promptFor(WARM_UP.messages, {}).tokens, n_predict: 1 });
  const before = await server.counters();
  const start = performance.now();
  const results = [];
  const line = requests.entries();
  const client = async () => {
    for (const [i, request] of line) results[i] = await server.complete(request);
  };
  // A request that waits inside the server gets whichever slot frees first, and may have to read the fixed start again.
  await Promise.all(Array.from({ length: Math.max(1, Math.floor(slots / job.samples)) }, client));
  const seconds = (performance.now() - start) / 1000;
  const { read, refused } = await server.counters();
  await server.stop();

  const replies = results.flat();
  if (replies.length !== requests.length * job.samples) throw new Error(`llama-server gave ${replies.length} replies.`);
  const written = replies.reduce((sum, reply) => sum + reply.tokens_predicted, 0);
  const right = results.filter((samples, i) => commonest(samples) === `Answer: ${job.rows[i].label}`).length;
  // A reply's last token is never evaluated.
  return { seconds, evaluated: read - before.read + refused + written - replies.length, written, right };
}

function commonest(samples) {
  const votes = (text) => samples.filter(({ content }) => content === text).length;
  return samples.map(({ content }) => content).sort((a, b) => votes(b) - votes(a))[0];
}

function report(job, side, { seconds, evaluated, written, right }) {
  const accuracy = job.rows[0].label ? `, ${right} right` : "";
  const tokens = `${evaluated} tokens evaluated, ${written} written`;
  console.log(`${job.name}, ${job.rows.length} rows, ${side}: ${seconds.toFixed(1)} s, ${tokens}${accuracy}`);
  return seconds;
}

async function race(job) {
  const requests = requestsOf(job);
  const [ratios, voteCosts] = [[], []];
  for (let seed = 0; seed < Number(values.rounds); seed++) {
    const seconds = {};
    const sides = ["Coppice", ...(values.peer ?? [job.peer])];
    for (const side of seed % 2 === 0 ? sides : sides.toReversed()) {
      seconds[side] =
        side === "Coppice"
          ? report(job, side, oursApart(job, { samples: job.samples, seed }))
          : report(job, `llama-server ${side}`, await theirs(job, requests, side));
    }
    const { Coppice, ...peers } = seconds;
    ratios.push(Math.min(...Object.values(peers)) / Coppice);
    if (job.name !== "vote") continue;
    voteCosts.push(Coppice / report(job, "Coppice with one sample", oursApart(job, { samples: 1, seed })));
  }
  const { median, text } = spread(ratios);
  target(`${job.name}: Coppice's speed over llama-server's, ${text}`, median, { least: job.least });
  if (voteCosts.length > 0) target("vote: its time over one sample's", spread(voteCosts).median, { most: 1.5 });
}

if (values.ours) console.log(JSON.stringify(await ours(jobNamed(values.job[0]), JSON.parse(values.ours))));
else for (const job of values.job.map(jobNamed)) await race(job);
