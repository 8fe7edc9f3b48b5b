// Simulated models and rows for tune, whose true error rates can be counted.
import { scoreOf, signalsOf } from "../../dist/config/acceptance.js";
import { prepare } from "../../dist/config/prepare.js";
import { problemFor } from "../../dist/config/problem.js";
import { run } from "../../dist/config/run.js";
import { digest } from "../../dist/core/json.js";
import { tune } from "../../dist/eval/index.js";
import { defineTask } from "../../dist/index.js";
import { mockModel } from "../../dist/testing.js";

const RISK = 0.1;
const LABELS = ["billing", "delivery", "returns"];

/** A number in [0, 1) that depends only on its arguments. */
export const unit = (...keys) => Number.parseInt(digest(keys.join(" ")).slice(0, 12), 16) / 2 ** 48;

const caseOf = (prompt) => Number(/Case (\d+)\D*$/.exec(prompt)?.[1]);
export const itemRow = (id) => ({ id: String(id), question: `Case ${id}`, answer: `item${id * 3}` });
export const labelRow = (id) => ({ ...itemRow(id), answer: LABELS[Math.floor(unit("label", id) * 3)] });
export const labelTask = defineTask({ name: "route", answer: LABELS });

/** `errorRate` takes a case's hardness, from 0 to 1. Every model's mistakes often fall on one tempting answer. */
export function itemModel(name, errorRate, options) {
  function reply({ request, prompt, random }) {
    const id = caseOf(prompt);
    const instruction = request.messages[0].content;
    const isHasty = instruction.includes("at once");
    const isWrong = random < errorRate(unit("hardness", id)) + (isHasty ? 0.3 : 0);
    const slip = unit(random) < 0.5 ? 1 : 2 + Math.floor(unit(random, "slip") * 9);
    const answer = id * 3 + (isWrong ? slip : 0);
    return { text: `Answer: item${answer}`, outputTokens: isHasty ? 5 : 100 };
  }
  return mockModel(reply, { name, ...options });
}

/** Its probabilities rank its answers well, and are far too sure. */
export function labelModel(name, errorRate, options) {
  function reply({ prompt }) {
    const id = caseOf(prompt);
    const hardness = unit("hardness", id);
    const right = LABELS.indexOf(labelRow(id).answer);
    const answer = LABELS[(right + Number(unit("slip", id) < errorRate(hardness))) % 3];
    const shares = LABELS.map((label) => [label, label === answer ? 1 - hardness / 10 : hardness / 20]);
    return { text: `Answer: ${answer}`, probabilities: Object.fromEntries(shares) };
  }
  return mockModel(reply, { name, ...options });
}

const priced = (input) => ({ price: { input, output: input * 4 } });

export const WORLDS = {
  "one model, its own candidates": {
    rows: 200,
    rowOf: itemRow,
    options: () => ({ maxError: 0.1, shots: 0, model: itemModel("small", (hardness) => 0.02 + 0.7 * hardness ** 3) }),
  },
  "two models, a budget that runs out": {
    rows: 300,
    rowOf: itemRow,
    options: () => ({
      maxError: 0.1,
      shots: 0,
      budget: { calls: 600 },
      model: [
        itemModel("cheap", (hardness) => 0.03 + 0.7 * hardness ** 3, priced(0.1)),
        itemModel("strong", (hardness) => 0.02 + 0.4 * hardness ** 3, priced(2)),
      ],
    }),
  },
  "label probabilities, a sorted file": {
    rows: 500,
    rowOf: labelRow,
    isSorted: true,
    options: () => ({
      maxError: 0.1,
      task: labelTask,
      methods: ["io"],
      model: labelModel("router", (hardness) => 0.02 + 0.5 * hardness ** 2),
    }),
  },
  "four models, all just too wrong": {
    rows: 200,
    rowOf: itemRow,
    options: () => ({
      maxError: 0.1,
      methods: ["cot"],
      model: ["a", "b", "c", "d"].map((name) => itemModel(name, () => 0.11)),
    }),
  },
};

/** The plain fixed-sequence rule, written apart from Coppice's, as the least that it should accept. */
export function plainThreshold(rows, maxError) {
  const scores = rows.map(({ score }) => score).sort((a, b) => b - a);
  const quantiles = Array.from({ length: 20 }, (_, i) => scores[Math.ceil(((i + 1) * scores.length) / 20) - 1]);
  const thresholds = [...new Set(quantiles)].filter((threshold) => threshold >= 0);
  const above = (threshold) => rows.filter(({ score }) => score >= threshold);
  const start = thresholds.findIndex((one) => above(one).length >= (2 * Math.log(RISK)) / Math.log(1 - maxError));
  let passed = Infinity;
  for (const threshold of thresholds.slice(start)) {
    const accepted = above(threshold);
    const wrong = accepted.filter(({ correct }) => !correct).length;
    let [term, tail] = [(1 - maxError) ** accepted.length, 0];
    for (let k = 0; k <= wrong; k++) {
      tail += term;
      term *= ((accepted.length - k) / (k + 1)) * (maxError / (1 - maxError));
    }
    if (tail > RISK) break;
    passed = threshold;
  }
  return passed;
}

/** Gives a function that tunes on one draw of rows from a population, and counts the recipe's errors on all of it. */
export function simulation({ rows, rowOf, isSorted, options }, size) {
  const population = Array.from({ length: size }, (_, id) => rowOf(id));
  const known = new Map();

  async function resultsUnder({ acceptance: _rule, ...recipe }) {
    const key = JSON.stringify([recipe.method, recipe.model, recipe.instructions]);
    if (!known.has(key)) {
      const results = [];
      const prepared = await prepare(recipe);
      for (const { question, answer } of population) {
        const result = await run({ ...prepared, problem: problemFor(prepared.task, question), seed: 0 });
        results.push({ signals: signalsOf(result), correct: String(result.answer) === answer });
      }
      known.set(key, results);
    }
    return known.get(key);
  }

  return async (draw) => {
    const labelled = Array.from({ length: rows }, (_, i) => population[Math.floor(unit("draw", draw, i) * size)]);
    if (isSorted) labelled.sort((a, b) => a.answer.localeCompare(b.answer));
    const report = await tune(labelled, options());
    const { threshold, prefersShort, maxError } = report.recipe.acceptance;
    const results = await resultsUnder(report.recipe);
    const scoredBy = (byLength) =>
      results.map(({ signals, correct }) => ({ score: scoreOf(signals, byLength), correct }));
    const accepted = scoredBy(prefersShort).filter(({ score }) => score >= (threshold ?? Infinity));
    const plain = scoredBy(false);
    const least = plainThreshold(
      report.certificate.ids.map((id) => plain[id]),
      maxError,
    );
    return {
      isBroken: accepted.filter(({ correct }) => !correct).length > maxError * accepted.length,
      coverage: accepted.length / size,
      plainCoverage: plain.filter(({ score }) => score >= least).length / size,
    };
  };
}
