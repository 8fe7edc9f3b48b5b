import { tokensOf } from "../job/usage.ts";
import { classTally } from "../results/classes.ts";
import { wilson } from "../stats/intervals.ts";
import { rowsNeeded } from "./certify.ts";
import { accuracyOf, highest } from "./choose.ts";
import { type fitRule, scoredRows, type Tested } from "./held-out.ts";
import type { Plan } from "./plan.ts";
import { type Entry, isPriced } from "./race.ts";
import type { Measured, TuneReport } from "./report.ts";
import { meanUsage, type Result } from "./runner.ts";
import type { search } from "./search.ts";

type Found = Awaited<ReturnType<typeof search>>;
type Fitted = ReturnType<typeof fitRule>;

/** The report's figures on the candidates, and on the chosen one's held-out rows. */
export function findingsOf(found: Found, { questions, classifier }: Plan, tested: readonly Tested[], fitted?: Fitted) {
  const { candidate, raced, searched } = found;
  const entries = raced?.entries.filter(({ results }) => results.length > 0) ?? [];
  const heldOut = tested.map(({ result }) => result);
  const candidates = entries.map(({ candidate: { name, model, variant }, results, coverage, dropped }) => ({
    name,
    method: variant.spec,
    model,
    ...measured(results),
    expectedCoverage: coverage,
    dropped,
  }));
  const classes = classTally(classifier);
  for (const { row, result } of tested) classes.add(row.label, result.answer, result.correct);
  const strong = dearestAlone(entries);
  const [ours, theirs] =
    (strong && strong.candidate !== candidate && raced?.compare(candidate, strong.candidate)) || [];
  return {
    rows: {
      distinct: questions.length,
      // Rows on which examples were tried in vain had a part in the search too.
      searched: candidate.seat.lesson.examples ? searched : found.taken,
      examples: candidate.seat.lesson.examples?.length ?? 0,
      heldOut: tested.filter(({ isRepeat }) => !isRepeat).length,
    },
    chosen: candidate.name,
    priced: isPriced([meanUsage(heldOut), ...entries.map(({ usage }) => usage)]),
    candidates: candidates.sort((a, b) => b.rows - a.rows || b.accuracy - a.accuracy),
    against: ours &&
      theirs && { chosen: measured(ours.results), alone: measured(theirs.results), model: theirs.candidate.model },
    heldOut: heldOut.length > 0 ? measured(heldOut) : undefined,
    labels: tested.length > 0 ? classes.result() : undefined,
    certificate: fitted && {
      risk: fitted.rule.risk,
      ids: tested.map(({ row }) => row.id),
      curve: fitted.curve,
      labelsNeeded: fitted.rule.threshold === null ? labelsNeeded(found, fitted) : undefined,
    },
  } satisfies Partial<TuneReport>;
}

/** Among several models, the best single answer of the one that costs most. */
function dearestAlone(entries: readonly Entry[]): Entry | undefined {
  const singles = entries.filter(({ isSingle }) => isSingle);
  const models = [...new Set(singles.map(({ candidate }) => candidate.model))];
  const bestOf = (model: string) =>
    highest(
      singles.filter(({ candidate }) => candidate.model === model),
      (one) => one.results.length + accuracyOf(one),
    );
  if (models.length < 2) return undefined;
  const priced = isPriced(singles.map(({ usage }) => usage));
  return highest(models.map(bestOf), (one) => (priced ? one.cost : accuracyOf(one)));
}

function measured(results: readonly Result[]): Measured {
  const usage = meanUsage(results);
  const right = results.filter(({ correct }) => correct).length;
  return {
    rows: results.length,
    accuracy: accuracyOf({ results }),
    interval: wilson(right, results.length),
    perRow: { calls: usage.calls, tokens: tokensOf(usage), costUsd: usage.costUsd },
  };
}

/** The size of a labelled file that would likely give a certificate, to two figures. */
function labelsNeeded({ raced, taken }: Found, { rule, scored }: Fitted) {
  const searched = raced?.chosen.results.map((result) => ({ result, isRepeat: false })) ?? [];
  const { maxError, prefersShort } = rule;
  // With no certifying rows, the few that were searched cannot show that more would be in vain.
  const certifying =
    scored.length > 0
      ? rowsNeeded(scored, maxError)
      : (rowsNeeded(scoredRows(searched, prefersShort), maxError) ?? rowsNeeded([], maxError));
  if (certifying === undefined) return undefined;
  const all = certifying + (taken > 0 ? Math.max(taken, certifying / 2) : 0);
  const unit = 10 ** Math.max(1, Math.floor(Math.log10(all)) - 1);
  return Math.ceil(all / unit) * unit;
}
