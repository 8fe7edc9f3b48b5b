// Runs methods over pools through the real engine, and sums up.
import { defineTask, escalate, selfConsistency, solve } from "../../dist/index.js";
import { count } from "./count.js";
import { deal, math, replaying, withShuffledLengths } from "./pools.js";

const task = defineTask({ answer: "math" });

const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
const isRight = ({ gold }, answer) => Number(typeof answer === "string" && math.same(gold, answer));
const meanOf = (rows, key) => mean(rows.map((row) => row[key]));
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

/** One sample, averaged over every sample of every pool. */
export function measureOne(pools) {
  const overAll = (key) => mean(pools.map(({ samples }) => meanOf(samples, key)));
  return { right: overAll("right"), outputTokens: overAll("outputTokens") };
}

/** The default `escalate`, and each model's own default vote. Tokens are for one problem. */
export async function measureEscalation(smallPools, largePools, draws) {
  const rows = { small: [], large: [], escalate: [] };
  for (const pool of smallPools) {
    const twin = largePools.find(({ problem }) => problem === pool.problem);
    for (let draw = 0; draw < draws; draw++) {
      for (const name of Object.keys(rows)) {
        const small = replaying(deal(pool, draw), "small");
        const large = replaying(deal(twin, draw), "large");
        const method = name === "escalate" ? escalate({ model: large }) : selfConsistency();
        const right = isRight(pool, await run(method, name === "large" ? large : small));
        rows[name].push({ right, escalated: Number(large.tokens > 0), small: small.tokens, large: large.tokens });
      }
    }
  }
  return { small: averaged(rows.small), large: averaged(rows.large), escalate: averaged(rows.escalate) };
}
