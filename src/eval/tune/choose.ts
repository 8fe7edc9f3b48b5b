import { type Signals, scoreOf } from "../../config/acceptance.ts";
import { mean } from "../../methods/statistics.ts";
import { normalBelow } from "../stats/tests.ts";
import { cutsOf, fewestAccepted, testedCuts } from "./certify.ts";

/** How one row went under one candidate. */
export interface Attempted {
  readonly correct: boolean;
  readonly signals?: Signals;
}

/** A candidate's record. Those that are compared hold the same rows, in the same order. */
export interface Standing {
  readonly results: readonly Attempted[];
  /** For one row, in dollars or in tokens. */
  readonly cost: number;
  /** It is one model's one answer, with no vote or second opinion. */
  readonly isSingle: boolean;
  /** The share that its certificate is likely to accept, where one is asked for. */
  readonly coverage?: number;
}

/** The accuracy that is given up for a cheaper candidate. */
export const TOLERANCE = 0.01;
/** The same for the share of rows accepted. Estimates of it are rough. */
export const COVERAGE_TOLERANCE = 0.15;
/** A combination that is this many times cheaper than the leader gets the benefit of the doubt. */
const MUCH_CHEAPER = 3;
/** What is paid to be surer of the accuracy, as a share of the cost of the dearest model alone. */
const INSURANCE = 0.25;
/** The normal quantile of the certificate's risk. */
const Z = 1.28;
const FEWEST_TO_TRUST_LENGTH = 60;

export const accuracyOf = ({ results }: Pick<Standing, "results">) =>
  mean(results.map(({ correct }) => Number(correct))) ?? 0;

/** How far `a` is ahead of `b`, and the standard error of that. One row that differs is added, so it is never 0. */
export function lead(a: Pick<Standing, "results">, b: Pick<Standing, "results">) {
  const differing = a.results.filter(({ correct }, row) => correct !== b.results[row]?.correct).length;
  return { gap: accuracyOf(a) - accuracyOf(b), error: Math.sqrt(differing + 1) / Math.max(1, a.results.length) };
}

/** The cheapest candidate within a point of the best, among those likely to accept nearly the most rows. */
export function choose<S extends Standing>(standings: readonly S[]): S {
  const byCost = standings.toSorted((a, b) => a.cost - b.cost);
  const widest = highest(byCost, ({ coverage = 0 }) => coverage);
  const most = widest.coverage ?? 0;
  const covering = byCost.filter(
    ({ coverage = 0, cost }) =>
      coverage >= most - COVERAGE_TOLERANCE || (cost * MUCH_CHEAPER <= widest.cost && coverage >= most / 3),
  );
  const leader = highest(covering, accuracyOf);
  const [cheapest, ...dearer] = covering.filter((one) => {
    const { gap, error } = lead(leader, one);
    // A cascade differs from its strong model on few rows, and the leader of many candidates has usually had some luck.
    const doubt = !one.isSingle && one.cost * MUCH_CHEAPER <= leader.cost ? error : 0;
    return gap <= TOLERANCE + doubt + 1e-9;
  }) as [S, ...S[]];

  const premium = INSURANCE * Math.max(0, ...byCost.filter(({ isSingle }) => isSingle).map(({ cost }) => cost));
  let chosen = cheapest;
  for (const one of dearer.filter(({ cost }) => cost <= cheapest.cost + premium)) {
    const { gap, error } = lead(one, chosen);
    const isSafer = gap > 0 && gap + error > TOLERANCE;
    if (isSafer || (one.coverage ?? 0) > (chosen.coverage ?? 0) + COVERAGE_TOLERANCE) chosen = one;
  }
  return chosen;
}

/** The first of those that measure highest. */
export function highest<T>(items: readonly T[], measure: (item: T) => number): T {
  const values = items.map(measure);
  return items[values.indexOf(Math.max(...values))] as T;
}

/** What a certificate from `certifying` other rows is likely to accept, and whether the length of replies helps it. */
export function prospects(results: readonly Attempted[], maxError: number, certifying: number) {
  const [plain, byLength] = [false, true].map((prefersShort) => {
    const scored = results.map(({ correct, signals }) => ({ correct, score: scoreOf(signals, prefersShort) }));
    const scale = certifying / results.length;
    let [coverage, chance, before] = [0, 1, 0];
    for (const { rows, wrong } of testedCuts(cutsOf(scored), maxError, scale)) {
      const tested = rows * scale;
      const passMark = maxError - Z * Math.sqrt((maxError * (1 - maxError)) / tested);
      const rate = (wrong + 0.5) / (rows + 1);
      const spread = Math.sqrt(rate * (1 - rate) * (1 / rows + 1 / tested));
      chance = tested < fewestAccepted(maxError) ? 0 : Math.min(chance, normalBelow((passMark - rate) / spread));
      coverage += (chance * (rows - before)) / results.length;
      before = rows;
    }
    return coverage;
  }) as [number, number];
  const prefersShort = results.length >= FEWEST_TO_TRUST_LENGTH && byLength > plain + COVERAGE_TOLERANCE;
  return { coverage: prefersShort ? byLength : plain, prefersShort };
}
