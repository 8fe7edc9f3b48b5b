import type { Estimate, Interval } from "../report.ts";

const Z = 1.959964;
/** Student's t at 97.5%, by degrees of freedom, where the expansion below is too coarse. */
const SMALL_T = [12.706, 4.303, 3.182, 2.776];

/** Wilson's 95% interval for a share. */
export function wilson(hits: number, n: number): Interval {
  if (n === 0) return [0, 1];
  const centre = (hits + Z ** 2 / 2) / (n + Z ** 2);
  const half = (Z * Math.sqrt((hits * (n - hits)) / n + Z ** 2 / 4)) / (n + Z ** 2);
  return [hits === 0 ? 0 : centre - half, hits === n ? 1 : centre + half];
}

/** Bonett and Price's 95% interval for the difference of two shares on the same `n` rows. */
export function pairedInterval(onlyA: number, onlyB: number, n: number): Interval {
  const a = (onlyA + 1) / (n + 2);
  const b = (onlyB + 1) / (n + 2);
  const half = Z * Math.sqrt((a + b - (a - b) ** 2) / (n + 2));
  return [Math.max(-1, a - b - half), Math.min(1, a - b + half)];
}

function studentT(freedom: number): number {
  const first = (Z ** 3 + Z) / 4;
  const second = (5 * Z ** 5 + 16 * Z ** 3 + 3 * Z) / 96;
  const third = (3 * Z ** 7 + 19 * Z ** 5 + 17 * Z ** 3 - 15 * Z) / 384;
  return SMALL_T[freedom - 1] ?? Z + first / freedom + second / freedom ** 2 + third / freedom ** 3;
}

/** A running mean, by Welford's method. Its interval is Student's, kept within the range of possible values. */
export function runningMean() {
  let n = 0;
  let mean = 0;
  let squares = 0;
  return {
    add(value: number): void {
      const step = value - mean;
      mean += step / ++n;
      squares += step * (value - mean);
    },
    estimate([least, most]: Interval = [-Infinity, Infinity]): Estimate {
      if (squares === 0 && Number.isFinite(most - least)) {
        // Equal values show no spread, yet this share of the rows not seen could lie anywhere in the range.
        const [, unseen] = wilson(0, n);
        return { mean, interval: [mean - unseen * (mean - least), mean + unseen * (most - mean)], n };
      }
      const half = n > 1 ? studentT(n - 1) * Math.sqrt(squares / (n - 1) / n) : 0;
      return { mean, interval: [Math.max(least, mean - half), Math.min(most, mean + half)], n };
    },
  };
}

/** By nearest rank. `sorted` is ascending and not empty. */
export function quantile(sorted: readonly number[], share: number): number {
  return sorted[Math.max(0, Math.ceil(share * sorted.length) - 1)] ?? 0;
}
