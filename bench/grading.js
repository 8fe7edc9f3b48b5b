// Measures reading and grading on public data. Usage: node bench/grading.js [DATA_FOLDER] [--misses]
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { gunzipSync } from "node:zlib";
import { sameMath } from "../dist/answers/math/equal.js";
import { answerType } from "../dist/answers/types.js";
import { comparer } from "../dist/answers/voting/compare.js";
import { vote } from "../dist/answers/voting/vote.js";
import { defineTask, solve } from "../dist/index.js";
import { mockModel } from "../dist/testing.js";
import { target } from "./support/targets.js";

const { values: flags, positionals } = parseArgs({ options: { misses: { type: "boolean" } }, allowPositionals: true });
const folder = positionals[0] ?? fileURLToPath(new URL("../../shared/data", import.meta.url));
if (!existsSync(join(folder, "math"))) {
  console.error(`No math/ folder in ${folder}. Pass the folder that holds math/ and sample-pools/.`);
  process.exit(2);
}

const math = answerType("math");
const compare = comparer(math, "", console.error);
const rowsOf = (name) =>
  readFileSync(join(folder, name), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

function report(what, rows, passes, describe) {
  const misses = rows.filter((row) => !passes(row));
  const passed = rows.length - misses.length;
  console.log(`${what}: ${passed} of ${rows.length} (${((100 * passed) / rows.length).toFixed(1)}%)`);
  if (flags.misses) for (const row of misses) console.log(`  ${JSON.stringify(describe(row))}`);
}

const problems = rowsOf("math/math500.jsonl");
report(
  "MATH-500 solutions whose extracted answer equals the label",
  problems,
  (row) => sameMath(math.read(row.solution, row.problem).answer ?? "", row.answer),
  (row) => [row.answer, math.read(row.solution, row.problem)],
);

// Both sides of a pair may be whole replies, so both are read first.
const answerIn = (text) => math.read(text).answer ?? text;
const pairs = rowsOf("math/answer-equivalence.jsonl");
const agrees = (row) => sameMath(answerIn(row.gold), answerIn(row.pred)) === row.expected;
const sides = (row) => [row.gold, row.pred].flatMap((text) => [text.slice(-70), answerIn(text).slice(-50)]);
report("Math-Verify pairs judged as expected", pairs, agrees, sides);
report(
  "  of them, unequal pairs kept apart",
  pairs.filter((row) => !row.expected),
  agrees,
  sides,
);

const pools = readdirSync(join(folder, "sample-pools")).filter((name) => name.startsWith("math500_"));
let votes = 0;
let seconds = 0;
for (const name of pools) {
  const rows = rowsOf(`sample-pools/${name}`);
  let [samples, identical, equal] = [0, 0, 0];
  for (const row of rows) {
    const gold = String(row.gold_answer);
    const answers = row.all_answers.map(([answer]) => String(answer ?? ""));
    samples += answers.length;
    identical += answers.filter((answer) => answer === gold).length;
    equal += answers.filter((answer) => sameMath(answer, gold)).length;
    const stated = answers.map((answer) => ({ answer }));
    const start = performance.now();
    for (let count = 4; count <= 40; count += 4, votes++) await vote(math, stated.slice(0, count), compare);
    seconds += (performance.now() - start) / 1000;
  }
  const share = (count) => `${((100 * count) / samples).toFixed(1)}%`;
  console.log(
    `${name}: ${samples} recorded answers, ${share(identical)} identical to the label, ${share(equal)} equal`,
  );
}
console.log(`A vote on 4 to 40 recorded answers: ${((1e6 * seconds) / votes).toFixed(1)} microseconds`);

// Each recorded reply goes through `cot`. Any second call is a follow-up.
for (const [set, kinds] of Object.entries({ gsm: ["auto", "number", "math"], crux: ["auto", "text"] })) {
  const lines = gunzipSync(readFileSync(join(folder, `recorded-models/${set}.jsonl.gz`)))
    .toString()
    .trim()
    .split("\n");
  for (const kind of kinds) {
    const task = defineTask({ answer: kind });
    let [replies, followUps] = [0, 0];
    for (const row of lines.map((line) => JSON.parse(line))) {
      for (const reply of Object.values(row.replies)) {
        const { usage } = await solve(row.question, { task, method: "cot", model: mockModel(reply), seed: 0 });
        replies++;
        followUps += usage.calls - 1;
      }
    }
    const share = (100 * followUps) / replies;
    target(`${set} as ${kind}: ${followUps} of ${replies} replies need a follow-up, in percent`, share, { most: 2 });
  }
}
