import { NO_SCORE, type ScoreBand } from "../../config/acceptance.ts";
import { binomialTail } from "../../methods/statistics.ts";

/** The chance, over the labelled rows, that a certificate is wrong. */
export const RISK = 0.1;
const THRESHOLDS = 20;
/**
 * One unlucky error among the surest rows ends the sequence of tests. With rows to spare, part of the risk is kept for a
 * second start further on. Sizes are multiples of `fewestAccepted`.
 */
const STARTS = { first: 2, second: 6, secondNeeds: 18, secondShare: 0.4 };

export interface Scored {
  readonly score: number;
  readonly correct: boolean;
  /** An earlier row has the same question. */
  readonly isRepeat?: boolean;
}

/** The distinct rows that a threshold accepts. */
export interface Cut {
  readonly threshold: number;
  readonly rows: number;
  readonly wrong: number;
}

/** With fewer accepted rows than this, not even a perfect record passes. */
export function fewestAccepted(maxError: number): number {
  return Math.ceil(Math.log(RISK) / Math.log1p(-maxError));
}

/** About 20 thresholds at quantiles of the score, from strict to loose. No label bears on where they fall, and ties stay together. */
export function cutsOf(scored: readonly Scored[]): Cut[] {
  const distinct = scored.filter(({ isRepeat }) => !isRepeat);
  const ranked = distinct.filter(({ score }) => score > NO_SCORE).sort((a, b) => b.score - a.score);
  const cuts: Cut[] = [];
  const quantileOf = (rows: number) => Math.floor((rows * THRESHOLDS) / distinct.length);
  let wrong = 0;
  for (const [index, { score, correct }] of ranked.entries()) {
    if (!correct) wrong++;
    const next = ranked[index + 1];
    const isNewQuantile = quantileOf(index + 1) > quantileOf(cuts.at(-1)?.rows ?? 0);
    if (!next || (next.score !== score && isNewQuantile)) cuts.push({ threshold: score, rows: index + 1, wrong });
  }
  return cuts;
}

/** The cuts that are tested, when each row here stands for `scale` certifying rows. */
export function testedCuts(cuts: readonly Cut[], maxError: number, scale = 1): Cut[] {
  // With no cut so large, the index is -1, which leaves the loosest.
  return cuts.slice(cuts.findIndex(({ rows }) => rows * scale >= STARTS.first * fewestAccepted(maxError)));
}

/**
 * The loosest cut that is certified, by Learn then Test (arXiv 2110.01052) with exact binomial tests in a fixed sequence.
 * A test that passes hands its share of the risk to the next, and one that fails loses it.
 */
export function certify(scored: readonly Scored[], maxError: number): Cut | undefined {
  const cuts = testedCuts(cutsOf(scored), maxError);
  const fewest = fewestAccepted(maxError);
  const hasRowsToSpare = scored.filter(({ isRepeat }) => !isRepeat).length >= STARTS.secondNeeds * fewest;
  const second = hasRowsToSpare ? cuts.findLastIndex(({ rows }) => rows <= STARTS.second * fewest) : 0;
  const keptBack = second > 0 ? RISK * STARTS.secondShare : 0;
  let level = RISK - keptBack;
  let certified: Cut | undefined;
  for (const [index, cut] of cuts.entries()) {
    if (index === second) level += keptBack;
    // A repeated question is no new evidence, but a wrong answer to it is wrong each time, so both counts must pass.
    const all = scored.filter(({ score }) => score >= cut.threshold);
    const counts = [cut, { rows: all.length, wrong: all.filter(({ correct }) => !correct).length }];
    if (level > 0 && counts.every(({ wrong, rows }) => binomialTail(wrong, rows, maxError) <= level)) certified = cut;
    else level = 0;
  }
  return certified;
}

/** The least error rate that this record would certify: Clopper and Pearson's upper bound. */
export function errorBound({ wrong, rows }: Pick<Cut, "wrong" | "rows">): number {
  let [low, high] = [0, 1];
  while (high - low > 1e-5) {
    const middle = (low + high) / 2;
    if (binomialTail(wrong, rows, middle) <= RISK) high = middle;
    else low = middle;
  }
  return high;
}

/** How many certifying rows would likely do, if the error rates stay as seen. Undefined when no number would. */
export function rowsNeeded(scored: readonly Scored[], maxError: number): number | undefined {
  const distinct = scored.filter(({ isRepeat }) => !isRepeat).length;
  const least = STARTS.first * fewestAccepted(maxError);
  if (distinct === 0) return least;
  // The surest few rows are often all right by luck, so a small cut says little.
  const sizes = cutsOf(scored)
    .filter(({ rows, wrong }) => rows >= distinct / 5 && wrong < rows * maxError)
    .map(({ rows, wrong }) => {
      let accepted = least;
      while (accepted < 1e6 && errorBound({ rows: accepted, wrong: Math.ceil((wrong / rows) * accepted) }) > maxError) {
        accepted = Math.ceil(accepted * 1.25);
      }
      return Math.ceil((accepted * distinct) / rows);
    });
  return sizes.length > 0 ? Math.max(Math.min(...sizes), Math.ceil(distinct * 1.5)) : undefined;
}

/** Bands of scores, with a chance of being right that never falls as the score rises (pooling adjacent violators). */
export function bandsOf(scored: readonly Scored[]): ScoreBand[] {
  const cuts = cutsOf(scored);
  if (cuts.length === 0) return [];
  const bands = cuts
    .map(({ threshold, rows, wrong }, index) => {
      const above = cuts[index - 1] ?? { rows: 0, wrong: 0 };
      return { from: threshold, rows: rows - above.rows, wrong: wrong - above.wrong };
    })
    .reverse();
  // Half a row each way keeps a small band from claiming certainty.
  const rate = ({ rows, wrong }: { rows: number; wrong: number }) => (rows - wrong + 0.5) / (rows + 1);
  const pools: { rows: number; wrong: number; bands: number }[] = [];
  for (const { rows, wrong } of bands) {
    let pool = { rows, wrong, bands: 1 };
    for (let below = pools.at(-1); below && rate(below) >= rate(pool); below = pools.at(-1)) {
      pools.pop();
      pool = { rows: below.rows + pool.rows, wrong: below.wrong + pool.wrong, bands: below.bands + pool.bands };
    }
    pools.push(pool);
  }
  const chances = pools.flatMap((pool) => Array<number>(pool.bands).fill(Math.round(rate(pool) * 1000) / 1000));
  const unanswered = scored.filter(({ score, isRepeat }) => score === NO_SCORE && !isRepeat).length;
  // No labelled row vouches for a score under all of theirs.
  const lowest = { from: NO_SCORE, rows: unanswered, confidence: Math.min(0.5, ...chances) };
  return [lowest, ...bands.map(({ from, rows }, index) => ({ from, rows, confidence: chances[index] ?? 0 }))];
}
