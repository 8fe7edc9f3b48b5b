// Sets methods on a small model beside one sample of a large one, both replayed. The problem is the unit of every
// interval: more draws steady a problem's mean, and add no problems.
import { runningMean } from "../../dist/eval/stats/intervals.js";
import { signFlipTest } from "../../dist/eval/stats/tests.js";
import { meanOf, measureMethod, measureOne } from "./replay.js";

/** A mean and its 95% interval, as text. `range` is what the values can be. */
export function estimated(values, range, format) {
  const running = runningMean();
  for (const value of values) running.add(value);
  const { mean, interval } = running.estimate(range);
  return `${format(mean)} (${interval.map(format).join(" to ")})`;
}

const points = (share) => (100 * share).toFixed(1);
const whole = (count) => Math.round(count).toLocaleString("en");

/** For each problem, { right, escalated, small, large }. The last two are each model's output tokens. */
async function measure({ method, onLarge }, smallPools, largePools, draws) {
  const pools = onLarge ? largePools : smallPools;
  const problems = method ? await measureMethod(pools, method, draws, largePools) : measureOne(pools);
  return problems.map(({ right, tokens, strongerTokens = 0, escalated = 0 }) =>
    onLarge
      ? { right, escalated, small: 0, large: tokens }
      : { right, escalated, small: tokens, large: strongerTokens },
  );
}

function print(name, problems, gaps, p) {
  const column = (key, range, format) => {
    const values = problems.map((problem) => problem[key]);
    return estimated(values, range, format);
  };
  console.log(name);
  console.log(`        accuracy, %: ${column("right", [0, 1], points)}`);
  if (gaps.some((gap) => gap !== 0)) {
    console.log(`        points over one large sample: ${estimated(gaps, [-1, 1], points)}, p = ${p.toPrecision(3)}`);
  }
  if (meanOf(problems, "escalated") > 0) console.log(`        escalated, %: ${column("escalated", [0, 1], points)}`);
  for (const size of ["small", "large"].filter((key) => meanOf(problems, key) > 0)) {
    console.log(`        output tokens of the ${size} model: ${column(size, [0, Infinity], whole)}`);
  }
}

/**
 * Prints each row, and returns it with its `problems` and the `p` of its gap in accuracy to one large sample.
 * A row is { name, method, onLarge }. `method` makes a method from the large model; without it, the row is one sample.
 */
export async function compareWithLarge(smallPools, largePools, draws, rows) {
  const questions = (pools) => JSON.stringify(pools.map(({ problem, gold }) => [problem, gold]));
  if (questions(smallPools) !== questions(largePools)) {
    throw new Error("The two models' pools must hold the same problems and labels, in the same order.");
  }
  const yardstick = measureOne(largePools);
  const results = [];
  for (const row of rows) {
    const problems = await measure(row, smallPools, largePools, draws);
    const gaps = problems.map(({ right }, i) => right - yardstick[i].right);
    const test = signFlipTest();
    for (const gap of gaps) test.add(gap);
    print(row.name, problems, gaps, test.p());
    results.push({ ...row, problems, p: test.p() });
  }
  return results;
}
