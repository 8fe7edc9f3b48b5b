import { quantity } from "../format.ts";
import { type Measures, rangeOf, SHARE } from "../measures.ts";
import type { Comparison, Estimate, Interval, MethodResult, PairedTest } from "../report.ts";
import { points } from "./pairs.ts";

/** What methods are ranked by: accuracy, or the task's main metric. */
export interface RankingMetric {
  readonly name: string;
  /** 1 where higher is better, and -1 where lower is. */
  readonly sign: 1 | -1;
  readonly range: Interval;
  estimateOf(method: MethodResult): Estimate | undefined;
  testOf(pair: Comparison): PairedTest | undefined;
  /** In words: a mean, and a difference of two means. */
  value(mean: number): string;
  gap(difference: number): string;
}

const ACCURACY: RankingMetric = {
  name: "accuracy",
  sign: 1,
  range: SHARE,
  estimateOf: ({ accuracy, interval, n }) => (accuracy === null ? undefined : { mean: accuracy, interval, n }),
  testOf: (pair) => pair,
  value: (mean) => `${points(mean)}%`,
  gap: (difference) => `${points(difference)} points`,
};

export function rankingMetricOf(measures: Measures): RankingMetric {
  if (!measures.main) return ACCURACY;
  const { name, better } = measures.main;
  return {
    name,
    sign: better === "higher" ? 1 : -1,
    range: rangeOf(measures, name) ?? [-Infinity, Infinity],
    estimateOf: ({ metrics }) => metrics[name],
    testOf: ({ metrics }) => metrics[name],
    value: (mean) => quantity(mean),
    gap: (difference) => quantity(difference),
  };
}
