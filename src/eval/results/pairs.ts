import type { Grade } from "../benchmark.ts";
import { plural } from "../format.ts";
import { type Measures, rangeOf } from "../measures.ts";
import type { Comparison, PairedTest } from "../report.ts";
import { pairedInterval, runningMean } from "../stats/intervals.ts";
import { holm, mcNemar, signFlipTest } from "../stats/tests.ts";

export const SIGNIFICANT = 0.05;

type Graded = { readonly grade?: Grade };
type Uncorrected = Omit<PairedTest, "adjustedP" | "distinguishable">;

/** Compares every pair of variants, each on the rows that both finished. */
export function pairsTally(names: readonly string[], measures: Measures) {
  const pairs = names.flatMap((a, i) => names.slice(i + 1).map((b, gap) => pairOf(a, i, b, i + 1 + gap)));
  return {
    add(row: readonly Graded[]): void {
      for (const pair of pairs) pair.add(row);
    },
    result(): Comparison[] {
      const found = pairs.map((pair) => pair.result(measures)).filter(({ n }) => n > 0);
      const accuracy = corrected(found);
      const metricNames = new Set(found.flatMap(({ metrics }) => [...metrics.keys()]));
      const byMetric = [...metricNames].map(
        (name) => [name, corrected(found.flatMap(({ metrics }) => metrics.get(name) ?? []))] as const,
      );
      return found.map((pair) => {
        const metrics = byMetric.flatMap(([name, correct]) => {
          const test = pair.metrics.get(name);
          return test ? [[name, correct(test)] as const] : [];
        });
        const tested = { ...pair, ...accuracy(pair), metrics: Object.fromEntries(metrics) };
        return { ...tested, verdict: verdictOf(tested) };
      });
    },
  };
}

function pairOf(a: string, first: number, b: string, second: number) {
  const counts = { n: 0, onlyA: 0, onlyB: 0 };
  const metrics = new Map<string, { mean: ReturnType<typeof runningMean>; test: ReturnType<typeof signFlipTest> }>();
  return {
    add(row: readonly Graded[]): void {
      const [ours, theirs] = [row[first]?.grade, row[second]?.grade];
      if (!ours || !theirs) return;
      counts.n++;
      if (ours.correct && !theirs.correct) counts.onlyA++;
      if (theirs.correct && !ours.correct) counts.onlyB++;
      for (const [name, value] of Object.entries(ours.metrics ?? {})) {
        const difference = value - (theirs.metrics?.[name] ?? Number.NaN);
        if (!Number.isFinite(difference)) continue;
        const metric = metrics.get(name) ?? { mean: runningMean(), test: signFlipTest() };
        metrics.set(name, metric);
        metric.mean.add(difference);
        metric.test.add(difference);
      }
    },
    result(measures: Measures) {
      const { n, onlyA, onlyB } = counts;
      const tests = [...metrics].map(([name, { mean, test }]): [string, Uncorrected] => {
        const [least, most] = rangeOf(measures, name) ?? [-Infinity, Infinity];
        const { n, mean: difference, interval } = mean.estimate([least - most, most - least]);
        return [name, { n, difference, interval, p: test.p() }];
      });
      const accuracy = { difference: (onlyA - onlyB) / n, interval: pairedInterval(onlyA, onlyB, n) };
      return { a, b, ...counts, ...accuracy, p: mcNemar(onlyA, onlyB), metrics: new Map(tests) };
    },
  };
}

/** Gives a function that corrects one test for the family that it belongs to. */
function corrected(family: readonly Uncorrected[]): (test: Uncorrected) => PairedTest {
  const adjusted = holm(family.map(({ p }) => p));
  return (test) => {
    const adjustedP = adjusted[family.indexOf(test)] ?? 1;
    return { ...test, adjustedP, distinguishable: adjustedP < SIGNIFICANT };
  };
}

function verdictOf(pair: Omit<Comparison, "verdict">): string {
  const { a, b, n, difference, interval, p, adjustedP, distinguishable, metrics } = pair;
  // Beside other measures, the sentence has to say which one it is about.
  const measure = Object.keys(metrics).length > 0 ? " in accuracy" : "";
  const [ahead, behind] = difference >= 0 ? [a, b] : [b, a];
  const [low, high] = difference >= 0 ? interval : [-interval[1], -interval[0]];
  const gap = `${(Math.abs(difference) * 100).toFixed(1)} points`;
  const range = `95% interval ${points(low)} to ${points(high)}`;
  const chance = adjustedP < 0.001 ? "p < 0.001" : `p = ${Number(adjustedP.toPrecision(2))}`;
  const test = `${adjustedP > p ? "corrected " : ""}${chance}, ${plural(n, "row")}`;
  if (distinguishable) return `${ahead} beats ${behind}${measure} by ${gap} (${range}, ${test}).`;

  const finding = `${ahead} and ${behind} are not distinguishable${measure}: a gap of ${gap}`;
  if (low <= 0) return `${finding} (${range}, ${test}).`;
  const why =
    p < SIGNIFICANT
      ? "it is for this pair alone, and among several pairs a gap like this can be chance"
      : "it is approximate, and too few rows differ for the exact test to rule out chance";
  return `${finding} (${test}). The ${range} leaves out zero, but ${why}.`;
}

/** A difference of shares, in percentage points. */
export function points(difference: number): string {
  return String(Number((difference * 100).toFixed(1)));
}
