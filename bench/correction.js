// What a chain's score says of its answer, and what correcting it buys, at each threshold. It needs a real model.
//   node bench/correction.js GSM8K_FILE [--model NAME] [--offset 1019] [--limit 64] [--below 0.8]
import { readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { cot, fot, solve } from "../dist/index.js";
import { openStore } from "../dist/store/index.js";

const option = (value) => ({ type: "string", default: value });
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    model: option("local:HuggingFaceTB/SmolLM3-3B"),
    offset: option("1019"),
    limit: option("64"),
    below: option("0.8"),
  },
});
if (!positionals[0]) throw new Error("Name GSM8K's test file.");
const [offset, limit, below] = [values.offset, values.limit, values.below].map(Number);
const lines = readFileSync(positionals[0], "utf8").trim().split("\n");
const method = fot({ tree: cot(), size: 1, correctBelow: below });
const store = openStore(".coppice");

/** The first version's score, and whether the answer was right before and after its correction. */
async function chainFor({ question, answer: worked }) {
  const { answer, graph } = await solve(question, { model: values.model, task: "math", method, seed: 0, store });
  const isRight = (given) => Number(given) === Number(worked.split("####")[1].replaceAll(",", ""));
  const first = graph.thoughts.find(({ id }) => graph.scores.some(({ thought }) => thought === id));
  if (!first) return [];
  const { judge, value: score } = graph.scores.find(({ thought }) => thought === first.id);
  return [{ judge, score, before: isRight(first.value.answer), after: isRight(answer) }];
}

const chains = (
  await Promise.all(lines.slice(offset, offset + limit).map((line) => chainFor(JSON.parse(line))))
).flat();
store.close();

const summary = (some) => ({
  chains: some.length,
  wrong: some.filter(({ before }) => !before).length,
  fixed: some.filter(({ before, after }) => !before && after).length,
  broken: some.filter(({ before, after }) => before && !after).length,
});
const byProbability = chains.filter(({ judge }) => judge === "step-logprob");
const thresholds = Array.from({ length: 10 }, (_, i) => (10 + i) / 20).filter((threshold) => threshold <= below);
console.table({
  ...Object.fromEntries(thresholds.map((t) => [`under ${t}`, summary(byProbability.filter(({ score }) => score < t))])),
  "by the rule": summary(chains.filter(({ judge }) => judge === "step-rule")),
  all: summary(chains),
});
for (const right of [true, false]) {
  const scores = byProbability.filter(({ before }) => before === right).map(({ score }) => score.toFixed(2));
  console.log(`Scores of ${right ? "right" : "wrong"} chains: ${scores.sort().join(" ")}`);
}
