// Runs methods over pools through the real engine, and sums up.
import { defineTask, selfConsistency, solve } from "../../dist/index.js";
import { count } from "./count.js";
import { deal, math, replaying, withShuffledLengths } from "./pools.js";

const task = defineTask({ answer: "math" });

const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
const isRight = ({ gold }, answer) => Number(typeof answer === "string" && math.same(gold, answer));
export const meanOf = (rows, key) => mean(rows.map((row) => row[key]));
const averaged = (rows) => Object.fromEntries(Object.keys(rows[0]).map((key) => [key, meanOf(rows, key)]));

async function run(method, model) {
  const result = await solve("A replayed problem.", { model, task, method, seed: 0 });
  if (result.status !== "answered" && result.status !== "no-answer") throw new Error(result.reason);
  return result.answer;
}

/** What the real `solve` and `selfConsistency` answer and spend on a deck. `auto` is run as the default, unnamed. */
async function throughEngine(deck, stop) {
  const model = replaying(deck);
  const answer = await run(selfConsistency({ samples: deck.length, stop: stop === "auto" ? undefined : stop }), model);
  return { answer: answer ?? undefined, tokens: model.tokens };
}

/** For each pool, whether the engine and `count` spend the same tokens on its first draw, and give the same answer. */
export async function engineAgrees(pools, stop, cap) {
  const verdicts = [];
  for (const pool of pools) {
    const deck = deal(pool, 0).slice(0, cap);
    const [real, counted] = [await throughEngine(deck, stop), count(deck, stop)];
    const same = real.answer === counted.answer || math.same(real.answer ?? "", counted.answer ?? "");
    verdicts.push(same && real.tokens === counted.tokens);
  }
  return verdicts;
}

/** Rules differ only where samples disagree, so that is where the draws go. Every problem still weighs the same. */
function drawsFor({ samples }, most) {
  const counts = new Map();
  for (const { meaning } of samples) counts.set(meaning, (counts.get(meaning) ?? 0) + 1);
  const dissent = 1 - Math.max(...counts.values()) / samples.length;
  return Math.max(1, Math.round(most * Math.min(1, 2 * dissent)));
}

/** Half the width of a 95% interval. Models share problems, so the problem is the unit. */
function margin(rows, key) {
  const byProblem = new Map();
  for (const row of rows) byProblem.set(row.problem, [...(byProblem.get(row.problem) ?? []), row[key]]);
  const values = [...byProblem.values()].map(mean);
  const centre = mean(values);
  const variance = mean(values.map((value) => (value - centre) ** 2)) / (values.length - 1);
  // Student's t, to first order.
  return (1.96 + 2.4 / (values.length - 1)) * Math.sqrt(variance);
}

/** Each rule against the full vote, all on the same draws. With `engine`, every draw goes through `solve`. */
export async function measureRules(pools, rules, { cap, draws, engine }) {
  const play = engine ? throughEngine : count;
  const rows = rules.map(() => []);
  for (const pool of pools) {
    const grades = new Map(pool.samples.map(({ meaning, right }) => [meaning, right]));
    const grade = (answer) => grades.get(answer) ?? isRight(pool, answer);
    const sums = rules.map(() => ({ problem: pool.problem, right: 0, change: 0, tokens: 0, fullTokens: 0 }));
    const total = drawsFor(pool, draws);
    for (let draw = 0; draw < total; draw++) {
      const deck = deal(pool, draw).slice(0, cap);
      const full = await play(deck, "none");
      for (const [i, { stop, shuffled }] of rules.entries()) {
        const dealt = shuffled ? withShuffledLengths(deck, `${pool.id} ${draw}`) : deck;
        const { answer, tokens } = stop === "none" ? full : await play(dealt, stop);
        sums[i].right += grade(answer) / total;
        sums[i].change += (grade(answer) - grade(full.answer)) / total;
        sums[i].tokens += tokens / total;
        sums[i].fullTokens += full.tokens / total;
      }
    }
    for (const [i, sum] of sums.entries()) rows[i].push(sum);
  }
  return rows.map((problems) => {
    const { right, change, tokens, fullTokens } = averaged(problems);
    return { right, change, margin: margin(problems, "change"), share: tokens / fullTokens };
  });
}

/** For each problem, one sample's grade and tokens: the means over its whole pool. */
export function measureOne(pools) {
  return pools.map(({ samples }) => ({ right: meanOf(samples, "right"), tokens: meanOf(samples, "outputTokens") }));
}

/**
 * For each problem, a method's means over `draws` runs through `solve`. `methodWith` is given a model that replays
 * `strongerPools`, whose tokens are counted apart.
 */
export async function measureMethod(pools, methodWith, draws, strongerPools = []) {
  const problems = [];
  for (const pool of pools) {
    const twin = strongerPools.find(({ problem }) => problem === pool.problem);
    const runs = [];
    for (let draw = 0; draw < draws; draw++) {
      const model = replaying(deal(pool, draw));
      const stronger = replaying(twin ? deal(twin, draw) : [], "stronger");
      const right = isRight(pool, await run(methodWith(stronger), model));
      const escalated = Number(stronger.tokens > 0);
      runs.push({ right, tokens: model.tokens, strongerTokens: stronger.tokens, escalated });
    }
    problems.push(averaged(runs));
  }
  return problems;
}
