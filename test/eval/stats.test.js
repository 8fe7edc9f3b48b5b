import { expect, test } from "vitest";
import { pairedInterval, runningMean, wilson } from "../../src/eval/stats/intervals.ts";
import { holm, mcNemar, signFlipTest } from "../../src/eval/stats/tests.ts";

const TRIALS = 3000;

function seeded(seed) {
  let state = seed;
  return () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
}

const draws = (n, draw) => Array.from({ length: n }, draw);
const shareOfTrials = (holds) => draws(TRIALS, holds).filter(Boolean).length / TRIALS;
const covers = ([low, high], truth) => low <= truth && truth <= high;

function signFlip(differences) {
  const flips = signFlipTest();
  for (const difference of differences) flips.add(difference);
  return flips.p();
}

test("intervals and tests give the values worked out by hand", () => {
  expect(wilson(61, 100).map((end) => end.toFixed(4))).toEqual(["0.5120", "0.6998"]);
  expect(wilson(0, 10)).toEqual([0, expect.closeTo(0.2775, 4)]);
  expect(mcNemar(9, 1)).toBeCloseTo(22 / 1024, 12);
  expect(mcNemar(0, 0)).toBe(1);
  expect(mcNemar(5100, 4900)).toBeCloseTo(0.0466, 3);
  expect(holm([0.01, 0.04, 0.03])).toEqual([0.03, 0.06, 0.06]);
  expect(signFlip([1, 2, 3, 0])).toBe(2 / 8);
  expect(signFlip([...draws(30, () => 1), ...draws(15, () => -1)])).toBeCloseTo(mcNemar(30, 15), 2);
});

test.each([
  [20, 0.5],
  [20, 0.85],
  [100, 0.4],
  [100, 0.97],
  [500, 0.1],
])("the interval of an accuracy covers it about 95 times in 100, on %i rows at %f", (n, truth) => {
  const random = seeded(n);
  const coverage = shareOfTrials(() => covers(wilson(draws(n, random).filter((x) => x < truth).length, n), truth));
  expect(coverage).toBeGreaterThan(0.93);
  expect(coverage).toBeLessThan(0.985);
});

function discordant(random, n, shareA, shareB) {
  const rows = draws(n, random);
  return [rows.filter((x) => x < shareA).length, rows.filter((x) => x > 1 - shareB).length];
}

test.each([
  [20, 0.3, 0.1],
  [100, 0.15, 0.05],
  [300, 0.1, 0.1],
])("the interval of a paired difference covers it, on %i rows", (n, a, b) => {
  const random = seeded(7);
  const coverage = shareOfTrials(() => covers(pairedInterval(...discordant(random, n, a, b), n), a - b));
  expect(coverage).toBeGreaterThan(0.935);
  expect(coverage).toBeLessThan(0.985);
});

test.each([3, 8, 40])("the interval of a mean covers it, on %i rows", (n) => {
  const random = seeded(11);
  const coverage = shareOfTrials(() => {
    const mean = runningMean();
    for (let row = 0; row < n; row++) mean.add(random() + random() + random());
    return covers(mean.estimate().interval, 1.5);
  });
  expect(coverage).toBeGreaterThan(0.935);
  expect(coverage).toBeLessThan(0.965);
});

test("equal methods are told apart at most 1 time in 20, however many pairs there are", () => {
  const random = seeded(3);
  const sixPairs = () => draws(6, () => mcNemar(...discordant(random, 100, 0.15, 0.15)));
  expect(shareOfTrials(() => sixPairs().some((p) => p < 0.05))).toBeGreaterThan(0.1);
  expect(shareOfTrials(() => holm(sixPairs()).some((p) => p < 0.05))).toBeLessThan(0.05);
  const errors = () => Math.floor(-3 * Math.log(random()));
  expect(shareOfTrials(() => signFlip(draws(50, () => errors() - errors())) < 0.05)).toBeLessThan(0.06);
  expect(shareOfTrials(() => signFlip(draws(50, () => errors() + 3 - errors())) < 0.05)).toBeGreaterThan(0.9);
});
