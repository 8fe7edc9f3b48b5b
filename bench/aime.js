// Does Qwen3-4B with Coppice beat one sample of Qwen3-14B on AIME 2024? Recorded samples are replayed through `solve`.
// Usage: node bench/aime.js [POOLS_FOLDER] [--draws N]
import { existsSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { escalate, selfConsistency } from "../dist/index.js";
import { compareWithLarge, estimated } from "./support/comparison.js";
import { readPoolFile } from "./support/pools.js";
import { meanOf } from "./support/replay.js";

/** Billions of parameters, as the models' names give them. */
const SMALL = { file: "aime2024_Qwen3-4B.jsonl", billions: 4 };
const LARGE = { file: "aime2024_Qwen3-14B.jsonl", billions: 14 };

// These rows were fixed before the first run. Only the first is a claim; the others are there to set it in context.
const ROWS = [
  { name: "4B, self-consistency (the default)", method: () => selfConsistency() },
  { name: "14B, one sample", onLarge: true },
  { name: "4B, one sample" },
  { name: "4B, a fixed vote of 3", method: () => selfConsistency({ samples: 3, stop: "none" }) },
  { name: "4B, a fixed vote of 40", method: () => selfConsistency({ samples: 40, stop: "none" }) },
  { name: "escalate from 4B to 14B", method: (model) => escalate({ model }) },
  { name: "14B, self-consistency", onLarge: true, method: () => selfConsistency() },
];

function refuse(message) {
  console.error(message);
  process.exit(2);
}

const { values, positionals } = parseArgs({ options: { draws: { type: "string" } }, allowPositionals: true });
const folder = positionals[0] ?? fileURLToPath(new URL("../../shared/data/sample-pools", import.meta.url));
const draws = Number(values.draws ?? 100);
if (!Number.isInteger(draws) || draws < 1) refuse(`--draws must be a whole number above 0, not ${values.draws}.`);
const [small, large] = [SMALL, LARGE].map(({ file }) => {
  if (!existsSync(join(folder, file))) refuse(`No ${file} in ${folder}. Pass the folder that holds the sample pools.`);
  return readPoolFile(folder, file).pools;
});

console.log(`AIME 2024, replayed: ${small.length} questions, ${draws} draws each, 95% intervals over the questions\n`);
const results = await compareWithLarge(small, large, draws, ROWS);
const [vote, oneLarge] = results;

const compute = (problem) => SMALL.billions * problem.small + LARGE.billions * problem.large;
const tokens = (problem) => problem.small + problem.large;
const total = ({ problems }, cost) => problems.reduce((sum, problem) => sum + cost(problem), 0);
const times = (row, cost) => (total(row, cost) / total(oneLarge, cost)).toFixed(2);

console.log("\nCompute is parameters times output tokens, in units of 10^12 a question.");
for (const row of results) {
  const each = estimated(row.problems.map(compute), [0, Infinity], (value) => (value / 1000).toFixed(0));
  console.log(
    `${row.name}: ${each}; ${times(row, compute)} times one 14B sample, on ${times(row, tokens)} times its tokens`,
  );
}

const ahead = meanOf(vote.problems, "right") > meanOf(oneLarge.problems, "right");
const verdict = vote.p >= 0.05 ? "is not distinguishable from" : ahead ? "beats" : "loses to";
console.log(`\nQwen3-4B with the default vote ${verdict} one sample of Qwen3-14B (p = ${vote.p.toPrecision(3)}).`);
console.log("The default stopping rule was chosen with both of these pools in view, so they are no hold-out.");
