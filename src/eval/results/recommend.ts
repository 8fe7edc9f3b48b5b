import { shellWord } from "../format.ts";
import type { Measures } from "../measures.ts";
import type { Comparison, MethodResult, Recommendation } from "../report.ts";
import { type Choice, explain, type Lead, type Ranked } from "./advice.ts";
import { SIGNIFICANT } from "./pairs.ts";
import { type RankingMetric, rankingMetricOf } from "./ranking-metric.ts";

/** A loss is small up to both of these shares: of the whole scale (5 points of accuracy), and of the best score. */
const SMALL = { ofScale: 0.05, ofBest: 0.1 };
const ROUNDING = 1e-9;

/**
 * The best method, unless a cheaper one lost little and that little may be chance. Lack of evidence is no reason to
 * take a clearly lower score, so this reads each pair's own p: Holm's correction guards claims of a difference.
 */
export function recommend(
  methods: readonly MethodResult[],
  comparisons: readonly Comparison[],
  measures: Measures = {},
): Recommendation | null {
  const metric = rankingMetricOf(measures);
  const { ranked, byMoney } = cheapestFirst(methods, metric);
  const [best] = ranked.toSorted((a, b) => metric.sign * (b.score.mean - a.score.mean));
  if (!best || achievedNothing(best, metric)) return null;

  const [low, high] = metric.range;
  const small = Math.min(SMALL.ofScale * (high - low), SMALL.ofBest * Math.abs(best.score.mean));
  const leadOf = (ahead: Ranked, behind: Ranked) => lead(comparisons, metric, ahead.name, behind.name);
  const isBearable = (loss: Lead | undefined) =>
    loss !== undefined && loss.size <= small + ROUNDING && (loss.p >= SIGNIFICANT || loss.size <= 0);
  const pick = ranked.find((one) => one === best || isBearable(leadOf(best, one))) ?? best;

  const choice: Choice = { pick, best, ranked, metric, small, byMoney, leadOf };
  const { name, method, model } = pick;
  const modelFlag = methods.some((one) => one.model !== model) ? ` --model ${shellWord(model)}` : "";
  return {
    name,
    method,
    model,
    best: best.name,
    text: explain(choice, methods, comparisons),
    flags: `--method ${shellWord(method)}${modelFlag}`,
  };
}

function cheapestFirst(methods: readonly MethodResult[], { estimateOf, sign }: RankingMetric) {
  const most = Math.max(...methods.map((method) => estimateOf(method)?.n ?? 0));
  const scored = methods.flatMap((method) => {
    const score = estimateOf(method);
    // A score on a small part of the rows says little about the rest.
    return score && score.n >= most / 2 ? [{ ...method, score }] : [];
  });
  const byMoney = scored.every(({ perRow }) => perRow.costUsd !== null) && scored.some(({ perRow }) => perRow.costUsd);
  const ranked: Ranked[] = scored
    .map((one) => ({ ...one, cost: byMoney ? (one.perRow.costUsd ?? 0) : one.perRow.tokens }))
    .sort((a, b) => a.cost - b.cost || sign * (b.score.mean - a.score.mean));
  return { ranked, byMoney };
}

function achievedNothing({ score, n, unanswered }: Ranked, { sign, range }: RankingMetric): boolean {
  return unanswered === n || score.mean === range[sign > 0 ? 0 : 1];
}

function lead(comparisons: readonly Comparison[], metric: RankingMetric, ahead: string, behind: string) {
  const pair = comparisons.find(({ a, b }) => (a === ahead && b === behind) || (a === behind && b === ahead));
  const test = pair && metric.testOf(pair);
  if (!test) return undefined;
  const sign = pair.a === ahead ? metric.sign : -metric.sign;
  return { ...test, size: sign * test.difference, atMost: Math.max(...test.interval.map((end) => sign * end)) };
}
