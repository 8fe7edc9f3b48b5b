import { expect, test } from "vitest";
import { simulation, WORLDS } from "../../bench/support/simulated.js";
import { bandsOf, certify, cutsOf, errorBound, rowsNeeded } from "../../src/eval/tune/certify.ts";
import { choose } from "../../src/eval/tune/choose.ts";
import { shuffled } from "../../src/eval/tune/split.ts";

const tied = (rows, wrong, score = 1) => Array.from({ length: rows }, (_, i) => ({ score, correct: i >= wrong }));

test.each([
  [0.1, [22, 38, 52, 91]],
  [0.05, [45, 77, 105, 184]],
  [0.02, [114, 194, 265, 462]],
])("at %d, no row fewer than the binomial test needs is certified", (maxError, needed) => {
  for (const [i, wrong] of [0, 1, 2, 5].entries()) {
    expect(certify(tied(needed[i], wrong), maxError)).toEqual({ threshold: 1, rows: needed[i], wrong });
    expect(certify(tied(needed[i] - 1, wrong), maxError)).toBeUndefined();
  }
});

test("ties stay together, and a row with no answer is never accepted", () => {
  const scored = [...tied(60, 0), ...tied(30, 10, 0.5), ...tied(10, 10, -1)];
  expect(cutsOf(scored).map(({ rows }) => rows)).toEqual([60, 90]);
  expect(certify(scored, 0.1).threshold).toBe(1);
  expect(certify(scored, 0.3).threshold).toBe(0.5);
});

test("a looser threshold that would pass is not reached past one that fails, unless rows are plentiful", () => {
  expect(certify([...tied(50, 4), ...tied(150, 0, 0.5)], 0.1)).toBeUndefined();
  expect(certify([...tied(50, 4), ...tied(80, 0, 0.7), ...tied(300, 0, 0.5)], 0.1).threshold).toBe(0.5);
});

test("repeats are no evidence, but their errors count", () => {
  const repeated = (rows) => rows.map((row) => ({ ...row, isRepeat: true }));
  expect(certify([...tied(10, 0), ...repeated(tied(90, 0))], 0.1)).toBeUndefined();
  expect(certify(tied(100, 1), 0.1)).toBeDefined();
  expect(certify([...tied(100, 1), ...repeated(tied(20, 20))], 0.1)).toBeUndefined();
});

test("the rows that it asks for would do, and none are asked for in vain", () => {
  const needed = rowsNeeded(tied(50, 1), 0.05);
  expect(certify(tied(needed, Math.ceil(needed / 50)), 0.05)).toBeDefined();
  expect(needed).toBeLessThan(250);
  expect(rowsNeeded(tied(50, 5), 0.05)).toBeUndefined();
  expect(errorBound({ rows: 22, wrong: 0 })).toBeCloseTo(1 - 0.1 ** (1 / 22), 4);
});

test("confidence never falls as the score rises, and is never certainty", () => {
  const bands = bandsOf([...tied(40, 0), ...tied(20, 10, 0.7), ...tied(20, 2, 0.4)]);
  expect(bands.map(({ from, confidence }) => [from, confidence])).toEqual([
    [-1, 0.5],
    [0.4, 0.695],
    [0.7, 0.695],
    [1, 0.988],
  ]);
});

test("the split ignores the file's order, keeps duplicates together, and puts rows that only teach first", () => {
  const rows = Array.from({ length: 50 }, (_, i) => ({ id: `${i}`, question: `Case ${i}`, teachOnly: i === 7 }));
  const all = [...rows, { id: "copy", question: "  CASE 3?" }];
  const order = (given) => shuffled(given, 0).questions.map((one) => one.rows.map(({ id }) => id).sort());
  expect(order(all.toReversed())).toEqual(order(all));
  expect(order(all)).toContainEqual(["3", "copy"]);
  expect(order(all)[0]).toEqual(["7"]);
  expect(shuffled(all, 1).questions).not.toEqual(shuffled(all, 0).questions);
});

test("it picks the cheapest within a point, and with a certificate one that can be certified", () => {
  const standing = (wrong, cost, coverage) => ({ results: tied(1000, wrong), cost, coverage, isSingle: true });
  expect(choose([standing(50, 10), standing(58, 4), standing(65, 1)]).cost).toBe(4);
  expect(choose([standing(50, 10), standing(62, 4)]).cost).toBe(10);
  expect(choose([standing(50, 1, 0), standing(50, 2, 0.8)]).cost).toBe(2);
});

test("over many draws, the whole of tune keeps its promise and accepts what the plain rule does", async () => {
  const world = WORLDS["label probabilities, a sorted file"];
  const tuneOn = simulation({ ...world, rows: 120, options: () => ({ ...world.options(), shots: 0 }) }, 1000);
  const draws = [];
  for (let draw = 0; draw < 20; draw++) draws.push(await tuneOn(draw));
  const sum = (key) => draws.reduce((total, one) => total + one[key], 0);
  // At a true rate of one in ten, 20 draws give five or fewer 99 times in 100.
  expect(sum("isBroken")).toBeLessThanOrEqual(5);
  expect(sum("coverage")).toBeGreaterThan(0.8 * sum("plainCoverage"));
  expect(sum("coverage")).toBeGreaterThan(2);
});
