// Replays recorded samples through self-consistency and escalate. No model runs.
// Usage: node bench/stopping.js [POOLS_FOLDER] [--effort N] [--engine]
// --effort multiplies the draws. --engine sends every draw through the engine rather than a sample of them, slowly.
import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { escalate, selfConsistency } from "../dist/index.js";
import { compareWithLarge } from "./support/comparison.js";
import { readPools, simulatePools } from "./support/pools.js";
import { engineAgrees, meanOf, measureOne, measureRules } from "./support/replay.js";
import { target } from "./support/targets.js";

const CAP = 40;
/** The default rule's constants were chosen on these models. Any other model checks it. */
const CHOOSING = [
  "AM-Thinking-v1",
  "EXAONE-Deep-32B",
  "LIMO-v2",
  "NVIDIA-Nemotron-Nano-9B-v2",
  "Qwen3-14B",
  "Qwen3-4B",
];
const SMALL = ["Qwen3-4B", "NVIDIA-Nemotron-Nano-9B-v2"];
const LARGE = "Qwen3-30B-A3B-Thinking-2507";

/** Draws for one contested problem in a set of 30. */
const DRAWS = 500;
const RULES = [
  ...["none", "decided", "window", "beta", "lead"].map((stop) => ({ name: stop, stop })),
  { name: "auto (the default)", stop: "auto" },
  { name: "auto, lengths shuffled", stop: "auto", shuffled: true },
];

const SIMULATED = [
  {
    name: "Weak model",
    cap: 8,
    gold: "0",
    chance: (random) => random() ** 1.3 * 0.8,
    mistake: (random) => 1 + Math.floor(40 * random() ** 2),
  },
  {
    name: "Four-way choice",
    cap: CAP,
    gold: "A",
    chance: (random) => Math.sqrt(random()),
    mistake: (random) => "BBBCCD"[Math.floor(6 * random())],
  },
  { name: "Two-way choice", cap: CAP, gold: "A", chance: (random) => Math.sqrt(random()), mistake: () => "B" },
];

const { values, positionals } = parseArgs({
  options: { effort: { type: "string" }, engine: { type: "boolean" } },
  allowPositionals: true,
});
const folder = positionals[0] ?? fileURLToPath(new URL("../../shared/data/sample-pools", import.meta.url));
const effort = Number(values.effort ?? 1);
const files = existsSync(folder) ? readPools(folder) : [];
if (files.length === 0) refuse(`No SET_MODEL.jsonl files in ${folder}. Pass the folder that holds the sample pools.`);
if (!(effort > 0 && effort < Infinity)) refuse(`--effort must be a number above 0, not ${values.effort}.`);
const short = files.flatMap(({ pools }) => pools).find(({ samples }) => samples.length < CAP);
if (short) refuse(`${short.id} has ${short.samples.length} samples. Every problem needs ${CAP}.`);

function refuse(message) {
  console.error(message);
  process.exit(2);
}

const percent = (share) => `${(100 * share).toFixed(1)}%`;
const points = ({ change, margin }) => `${(100 * change).toFixed(2)} ± ${(100 * margin).toFixed(2)}`;
const line = (name, ...cells) => console.log(name.padEnd(34) + cells.map((cell) => `${cell}`.padStart(15)).join(""));

async function compareRules(title, group) {
  const pools = group.flatMap((file) => file.pools);
  const draws = (effort * DRAWS * 30) / group[0].pools.length;
  const results = await measureRules(pools, RULES, { cap: CAP, draws, engine: values.engine });
  const [beta, auto] = ["beta", "auto"].map((name) => results[RULES.findIndex(({ stop }) => stop === name)]);
  console.log(`\n${title} (${group.length}), replayed`);
  line("", "accuracy", "points vs 40", "tokens vs 40", "tokens vs beta");
  line("one sample", percent(meanOf(measureOne(pools), "right")));
  for (const [i, result] of results.entries()) {
    const { right, share } = result;
    line(RULES[i].name, percent(right), points(result), percent(share), (share / beta.share).toFixed(3));
  }
  await checkEngine(pools);
  const ratio = auto.share / beta.share;
  target("points lost by the default", -100 * auto.change, { most: 0.3 });
  target("its tokens over beta's", ratio, { most: 0.65 });
  console.log(`The goal of 0.5 is ${ratio <= 0.5 && auto.change >= -0.003 ? "met" : "missed"}.`);
}

/** The default on every problem, and each other rule on a few contested ones. */
async function checkEngine(pools) {
  const contested = pools.filter(({ samples }) => new Set(samples.map(({ meaning }) => meaning)).size > 2);
  const verdicts = await engineAgrees(pools, "auto", CAP);
  for (const { stop } of RULES.filter((rule) => rule.stop !== "auto")) {
    verdicts.push(...(await engineAgrees(contested.slice(0, 20), stop, CAP)));
  }
  // Equality of rounded answers is not transitive, so the order of a draw can very rarely change the groups.
  const most = Math.floor(verdicts.length / 500);
  target(`of ${verdicts.length} runs through solve, those that differ`, verdicts.filter((same) => !same).length, {
    most,
  });
}

async function showEscalation(set, small, large) {
  const draws = Math.ceil((effort * 480) / small.pools.length);
  console.log(`\n${set}, from ${small.model} to ${large.model}, replayed`);
  await compareWithLarge(small.pools, large.pools, draws, [
    { name: "small, one sample" },
    { name: "small, self-consistency", method: () => selfConsistency() },
    { name: "escalate", method: (model) => escalate({ model }) },
    { name: "large, one sample", onLarge: true },
    { name: "large, self-consistency", onLarge: true, method: () => selfConsistency() },
  ]);
}

for (const set of new Set(files.map((file) => file.set))) {
  const models = files.filter((file) => file.set === set);
  const choosing = models.filter(({ model }) => CHOOSING.includes(model));
  const checking = models.filter(({ model }) => !CHOOSING.includes(model));
  if (choosing.length > 0) await compareRules(`${set}, choosing models`, choosing);
  if (checking.length > 0) await compareRules(`${set}, checking models`, checking);
  const named = (name) => models.find(({ model }) => model === name);
  const small = SMALL.map(named).find(Boolean);
  if (small && named(LARGE)) await showEscalation(set, small, named(LARGE));
}

console.log("\nSimulated models, whose lengths say nothing");
line("", "one sample", "full vote", "accuracy", "points vs full", "tokens vs full");
for (const model of SIMULATED) {
  const pools = simulatePools(model, Math.ceil(10_000 * effort));
  const rules = ["auto", "beta"].map((stop) => ({ stop }));
  const results = await measureRules(pools, rules, { cap: model.cap, draws: 1, engine: values.engine });
  for (const [i, result] of results.entries()) {
    const accuracies = [meanOf(measureOne(pools), "right"), result.right - result.change, result.right].map(percent);
    line(`${model.name}, cap ${model.cap}, ${rules[i].stop}`, ...accuracies, points(result), percent(result.share));
  }
}
