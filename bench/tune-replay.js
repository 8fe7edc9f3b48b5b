// Tunes on 400 rows of recorded replies, and grades the recipe on the other rows. No model runs.
// Usage: node bench/tune-replay.js [RECORDED_FOLDER] [--splits N] [--only TEXT]
import { existsSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { batch, evaluate, tune } from "../dist/eval/index.js";
import { recordedSet, splitRows } from "./support/recorded.js";
import { target } from "./support/targets.js";

const TUNING_ROWS = 400;
const FOUR = ["flash", "mini", "gpt-4o", "sonnet"];
const CASES = [
  { set: "gsm", models: FOUR, isTarget: true },
  { set: "gsm", models: FOUR, maxError: 0.05, isTarget: true },
  { set: "gsm", models: ["llama-8b", "haiku", "llama-70b", "sonnet"] },
  { set: "gsm", models: ["mini", "gpt-4o"] },
  { set: "crux", models: FOUR },
  { set: "crux", models: FOUR, maxError: 0.15 },
];

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { splits: { type: "string", default: "10" }, only: { type: "string", default: "" } },
});
const [folder = fileURLToPath(new URL("../../shared/data/recorded-models", import.meta.url))] = positionals;
const mean = (list) => list.reduce((sum, value) => sum + value, 0) / list.length;
const percent = (share) => `${(share * 100).toFixed(1)}%`;

/** Each row's grade and cost under one method, by its id. */
const graded = new Map();
async function gradesOf(set, rows, options) {
  const key = JSON.stringify([set, options.methods, options.model.name]);
  if (!graded.has(key)) {
    const byId = new Map();
    await evaluate(rows, { ...options, baseline: false, onRow: (row) => byId.set(row.id, row) });
    graded.set(key, byId);
  }
  return graded.get(key);
}

function scoreOn(rows, grades) {
  const own = rows.map(({ id }) => grades.get(id));
  return { accuracy: mean(own.map(({ correct }) => Number(correct))), cost: mean(own.map(({ costUsd }) => costUsd)) };
}

async function replay({ set, models: names, maxError }, split) {
  const { rows, model } = recordedSet(join(folder, `${set}.jsonl.gz`));
  const models = Object.fromEntries(names.map((name) => [name, model(name)]));
  const [labelled, rest] = splitRows(rows, TUNING_ROWS, split);
  const { recipe, chosen, usage } = await tune(labelled, { model: Object.values(models), maxError });
  const grades = await gradesOf(set, rows, { methods: [recipe.method], model: models[recipe.model], models });
  const alone = [];
  for (const one of Object.values(models)) {
    alone.push(scoreOn(rest, await gradesOf(set, rows, { methods: ["cot"], model: one })));
  }
  const [strongest] = alone.sort((a, b) => b.accuracy - a.accuracy);
  const { accuracy, cost } = scoreOn(rest, grades);
  const accepted = [];
  const onRow = ({ input, accepted: is }) => is && accepted.push(input);
  if (maxError) await batch(rest, { recipe, questionColumn: "question", onRow });
  const wrong = accepted.length > 0 ? 1 - scoreOn(accepted, grades).accuracy : 0;
  const shares = { cost: cost / strongest.cost, coverage: accepted.length / rest.length };
  return { chosen, accuracy, strongest: strongest.accuracy, ...shares, wrong, spent: usage.spentUsd };
}

if (!existsSync(folder)) console.log(`Skipped, since there are no recorded replies at ${folder}.`);
for (const one of existsSync(folder) ? CASES : []) {
  const name = `${one.set}, ${one.models.join(" ")}${one.maxError ? `, at most ${percent(one.maxError)} wrong` : ""}`;
  if (!name.includes(values.only)) continue;
  console.log(`\n${name}`);
  const results = [];
  for (let split = 0; split < Number(values.splits); split++) results.push(await replay(one, split));
  const line = ({ accuracy, strongest, cost, coverage, wrong, spent }) =>
    `${percent(accuracy)} against ${percent(strongest)} at ${percent(cost)} of its cost${one.maxError ? `, accepts ${percent(coverage)} with ${percent(wrong)} wrong` : ""}, tuned for $${spent.toFixed(2)}`;
  for (const result of results) console.log(`  ${line(result)}: ${result.chosen}`);
  const means = Object.keys(results[0]).map((key) => [key, mean(results.map((result) => result[key]))]);
  const within = results.filter(({ accuracy, strongest }) => strongest - accuracy <= 0.01);
  console.log(`  Mean: ${line(Object.fromEntries(means))}. Within 1 point in ${within.length} of ${results.length}.`);
  const met = within.filter(({ cost }) => cost <= 0.25).length / results.length;
  if (one.isTarget) target("share of splits within 1 point, at a quarter of the cost or less", met, { least: 0.9 });
}
