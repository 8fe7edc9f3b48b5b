import { binomialTail } from "../../methods/statistics.ts";
import type { PairedTest } from "../report.ts";

/** Up to this many rows that differ, every pattern of signs is tried. */
const EXACT_ROWS = 16;
/** To be found four times in five, a gap must be this many times half of its 95% interval: (1.96 + 0.84) / 1.96. */
const POWER = 1.43;
/** An exact test finds nothing until six rows differ, which fewer rows than this seldom give. */
const FEWEST_ROWS = 20;

/** The exact two-sided McNemar test, from the rows that only one of two methods got right. */
export function mcNemar(onlyA: number, onlyB: number): number {
  return Math.min(1, 2 * binomialTail(Math.min(onlyA, onlyB), onlyA + onlyB));
}

/** Holm's correction, which holds the chance of any false finding among these tests to that of one test. */
export function holm(ps: readonly number[]): number[] {
  const adjusted = [...ps];
  let floor = 0;
  for (const [rank, [index, p]] of [...ps.entries()].sort(([, a], [, b]) => a - b).entries()) {
    floor = Math.max(floor, Math.min(1, p * (ps.length - rank)));
    adjusted[index] = floor;
  }
  return adjusted;
}

/** A two-sided paired test with no assumption of shape: if neither method is better, each difference's sign is a coin's. */
export function signFlipTest() {
  const first: number[] = [];
  let sum = 0;
  let squares = 0;
  let smallest = Infinity;
  return {
    add(difference: number): void {
      if (difference === 0) return;
      if (first.length <= EXACT_ROWS) first.push(difference);
      sum += difference;
      squares += difference ** 2;
      smallest = Math.min(smallest, Math.abs(difference));
    },
    p(): number {
      // The smallest difference is the continuity correction: half of the least step that the sum can take.
      if (first.length > EXACT_ROWS) return normalTails(Math.max(0, Math.abs(sum) - smallest) / Math.sqrt(squares));
      let sums = [0];
      for (const difference of first) sums = sums.flatMap((total) => [total + difference, total - difference]);
      return sums.filter((total) => Math.abs(total) >= Math.abs(sum) * (1 - 1e-9)).length / sums.length;
    },
  };
}

/** Roughly how many rows would show a gap to be real, if it is as large as it looks. The gap is not zero. */
export function rowsToShow({ n, difference, interval: [low, high] }: PairedTest): number {
  const needed = Math.max(FEWEST_ROWS, 2 * n, n * ((POWER * (high - low)) / 2 / difference) ** 2);
  const unit = 10 ** Math.floor(Math.log10(needed));
  return Math.ceil(needed / unit) * unit;
}

/** The chance that a standard normal value is under `z`. */
export function normalBelow(z: number): number {
  return z < 0 ? normalTails(-z) / 2 : 1 - normalTails(z) / 2;
}

/** Both tails of the normal distribution, to 1.5e-7 (Abramowitz and Stegun, 7.1.26). */
function normalTails(z: number): number {
  const x = z / Math.SQRT2;
  const t = 1 / (1 + 0.3275911 * x);
  const series = [1.061405429, -1.453152027, 1.421413741, -0.284496736, 0.254829592].reduce((s, c) => (s + c) * t, 0);
  return Math.min(1, series * Math.exp(-x * x));
}
