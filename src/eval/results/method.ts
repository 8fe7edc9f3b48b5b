import { promiseOf } from "../accepted-rows.ts";
import type { GradedTrial } from "../graded-trial.ts";
import type { Variant } from "../job/trial.ts";
import { addUsage, NO_USAGE, tokensOf } from "../job/usage.ts";
import { COUNT, isField, type Measures, rangeOf, SHARE } from "../measures.ts";
import type { AgreementPoint, Estimate, Interval, MethodResult, SamplesPoint } from "../report.ts";
import { quantile, runningMean, wilson } from "../stats/intervals.ts";

const THRESHOLDS = [0, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1];

/** Sums one variant's rows as they come. Of each row it keeps one number, its latency. */
export function methodTally(variant: Variant, measures: Measures) {
  const counts = { n: 0, correct: 0, unanswered: 0, failed: 0 };
  const pass = { candidates: 0, correct: 0, several: false };
  const verdicts = { accepted: 0, wrong: 0 };
  const metrics = new Map<string, ReturnType<typeof metricTally>>();
  const latencies: number[] = [];
  const agreements = THRESHOLDS.map((threshold) => ({ threshold, n: 0, correct: 0 }));
  let prefixes: { correct: number; tokens: number }[] | undefined;
  let usage = NO_USAGE;
  let effectiveTokens = 0;
  let oracle = false;

  function add(row: GradedTrial): void {
    const { grade, agreement } = row;
    if (row.status === "failed") counts.failed++;
    if (!grade) return;
    const right = Number(grade.correct);
    counts.n++;
    counts.correct += right;
    if (row.accepted) verdicts.accepted++;
    if (row.accepted && !right) verdicts.wrong++;
    if (row.answer === null) counts.unanswered++;
    usage = addUsage(usage, row.usage);
    effectiveTokens += row.effectiveTokens;
    oracle ||= row.oracle;
    latencies.push(row.seconds);
    pass.candidates += grade.candidates;
    pass.correct += Number(grade.anyCorrect);
    pass.several ||= grade.candidates > 1;
    for (const [name, value] of Object.entries(grade.metrics ?? {})) {
      if (!Number.isFinite(value)) continue;
      const mean = metrics.get(name) ?? metricTally(name, rangeOf(measures, name));
      metrics.set(name, mean);
      mean.add(value);
    }
    for (const level of agreements) {
      if (agreement === null || agreement < level.threshold - 1e-9) continue;
      level.n++;
      level.correct += right;
    }
    // Rows that stopped early are the easy ones, so the curve ends where the shortest row does.
    prefixes = grade.prefixes?.slice(0, prefixes?.length).map((prefix, index) => ({
      correct: (prefixes?.[index]?.correct ?? 0) + Number(prefix.correct),
      tokens: (prefixes?.[index]?.tokens ?? 0) + prefix.tokens,
    }));
  }

  function result(rows: number): MethodResult {
    const { n, correct, failed } = counts;
    const perRow = (sum: number) => (n > 0 ? sum / n : 0);
    const sorted = latencies.sort((a, b) => a - b);
    const bySamples = prefixes?.map(
      (prefix, index): SamplesPoint => ({
        samples: index + 1,
        accuracy: prefix.correct / n,
        interval: wilson(prefix.correct, n),
        tokens: prefix.tokens / n,
      }),
    );
    // Of thresholds that keep the same rows, the highest says the most.
    const byAgreement = agreements
      .filter((level, index) => level.n > (agreements[index + 1]?.n ?? 0))
      .map(
        (level): AgreementPoint => ({
          threshold: level.threshold,
          n: level.n,
          coverage: level.n / n,
          accuracy: level.correct / level.n,
          interval: wilson(level.correct, level.n),
        }),
      );
    return {
      name: variant.name,
      method: variant.spec,
      model: variant.model.name,
      ...counts,
      notRun: rows - n - failed,
      accuracy: n > 0 ? correct / n : null,
      interval: wilson(correct, n),
      ...(pass.several && { passAtK: { k: pass.candidates / n, share: pass.correct / n } }),
      metrics: Object.fromEntries([...metrics].map(([name, mean]) => [name, mean.estimate()])),
      usage,
      perRow: {
        calls: perRow(usage.calls),
        tokens: perRow(tokensOf(usage)),
        effectiveTokens: perRow(effectiveTokens),
        costUsd: usage.costUsd === null ? null : perRow(usage.costUsd),
      },
      latencySeconds: n > 0 ? { median: quantile(sorted, 0.5), p95: quantile(sorted, 0.95) } : null,
      ...(variant.acceptance && { acceptance: { ...promiseOf(variant.acceptance), ...verdicts } }),
      oracle,
      ...(bySamples?.length ? { bySamples } : {}),
      ...(byAgreement.length > 0 && { byAgreement }),
    };
  }

  return { add, result };
}

function metricTally(name: string, known: Interval | undefined) {
  const running = runningMean();
  const seen = { negative: false, aboveOne: false, fraction: false };
  return {
    add(value: number): void {
      running.add(value);
      seen.negative ||= value < 0;
      seen.aboveOne ||= value > 1;
      seen.fraction ||= !Number.isInteger(value);
    },
    estimate(): Estimate {
      // A user's grader does not say what values it can give, so those that it gave have to tell.
      const apparent = seen.fraction && !seen.aboveOne ? SHARE : COUNT;
      const estimate = running.estimate(known ?? (seen.negative ? undefined : apparent));
      if (!isField(name)) return estimate;
      // A field is right or wrong, so its accuracy is a share like any other.
      const { n } = estimate;
      const hits = Math.round(estimate.mean * n);
      return { mean: hits / n, interval: wilson(hits, n), n };
    },
  };
}
