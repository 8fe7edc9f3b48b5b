import { scoreOf } from "../../config/acceptance.ts";
import type { Usage } from "../../core/result.ts";
import { mean } from "../../methods/statistics.ts";
import { plural } from "../format.ts";
import { isFinished } from "../job/trial.ts";
import { tokensOf } from "../job/usage.ts";
import type { Candidate } from "./candidates.ts";
import { accuracyOf, COVERAGE_TOLERANCE, choose, lead, prospects, type Standing, TOLERANCE } from "./choose.ts";
import { meanUsage, type Result, type Runner } from "./runner.ts";
import type { TuneRow } from "./split.ts";

export interface Entry extends Standing {
  readonly candidate: Candidate;
  readonly results: readonly Result[];
  readonly usage: Usage;
  readonly prefersShort: boolean;
  /** Why it left the race. */
  readonly dropped?: string;
}

export interface Race {
  readonly stage: string;
  /** The most that it may use, in order. */
  readonly rows: readonly TuneRow[];
  /** The most calls that the whole search may make, beside its budget. */
  readonly mostCalls: () => number;
  /** The share of the budget that the whole search may use. */
  readonly mostShare: number;
  /** Where a certificate will follow: how many rows it will have, if the race uses so many. */
  readonly certificate?: { readonly maxError: number; rowsLeft(used: number): number };
}

/** Enough to learn what a row costs. */
export const PROBE_ROWS = 2;
const FIRST_ROUND = 16;
/** Standard errors by which a candidate must trail to be dropped. */
const CLEARLY = 2;
/** A dearer way of sampling has had its chance once the cheaper has made this many errors for it to mend. */
const ERRORS_TO_MEND = 12;
/** Two ways that shared this many errors and never differed are one way. */
const ERRORS_SHARED = 3;
const MOST_FAILED = 0.25;
const MOST_SILENT = 0.5;
/** Of the budget, the most that is set aside for certifying, and what is left over for replies that run long. */
const SET_ASIDE = { most: 0.7, margin: 0.03 };

/** Whether costs can be compared in dollars. Otherwise they are in tokens. */
export function isPriced(usages: readonly Usage[]): boolean {
  return usages.every(({ costUsd }) => costUsd !== null) && usages.some(({ costUsd }) => costUsd);
}

/** Tokens settle a tie between free models. */
export function costOf(usage: Usage, priced: boolean): number {
  return priced ? (usage.costUsd ?? 0) + tokensOf(usage) * 1e-15 : tokensOf(usage);
}

/** Runs candidates on the same rows, in rounds that double, and drops those that fall behind. `used` counts the rows that it saw. */
export async function race(runner: Runner, all: readonly Candidate[], plan: Race) {
  const { rows, certificate } = plan;
  let live = all.filter(({ mayPay }) => !mayPay);
  let waiting = all.filter(({ mayPay }) => mayPay);
  const out: Entry[] = [];
  let used = 0;

  const seen = {
    silence: (one: Candidate) => mean(runner.finishedBy(one).map(({ answer }) => Number(answer === null))) ?? 0,
    errorRate: (one: Candidate) => mean(runner.finishedBy(one).map(({ correct }) => Number(!correct))) ?? 0,
    disagreement: (one: Candidate) =>
      mean(runner.finishedBy(one).map(({ agreement }) => Number((agreement ?? 1) < 1))) ?? 0,
  };
  const attemptsOf = (one: Candidate) => rows.slice(0, used).flatMap((row) => runner.resultOf(one, row) ?? []);
  /** The share of the budget that is left for certifying, however the race goes from here. */
  const left = () => Math.max(0, 1 - SET_ASIDE.margin - runner.spent.share);

  /** On the rows that all of them finished. */
  function entriesOf(candidates: readonly Candidate[]): Entry[] {
    const table = rows.slice(0, used).map((row) => candidates.map((one) => runner.resultOf(one, row)));
    const whole = table.filter((line) => line.every((result) => result && isFinished(result))) as Result[][];
    const priced = isPriced(all.map((one) => meanUsage(runner.finishedBy(one))));
    return candidates.map((candidate, column) => {
      const results = whole.map((line) => line[column] as Result);
      const usage = meanUsage(results);
      const affordable = left() / runner.shareOf(usage) || Infinity;
      const certifying = Math.min(certificate?.rowsLeft(used) ?? 0, affordable);
      const outlook = certificate && results.length > 0 && prospects(results, certificate.maxError, certifying);
      const { isSingle } = candidate;
      return { candidate, results, usage, isSingle, cost: costOf(usage, priced), prefersShort: false, ...outlook };
    });
  }

  /** What one more row adds to the bill under these candidates, as a share of the budget and in calls. */
  function priceOfRow(candidates: readonly Candidate[]) {
    const needs = new Map<Candidate, number>();
    for (const one of candidates) {
      for (const [place, part] of (one.opinions ?? [one]).entries()) {
        const isAsked = place < 2 && !(place === 1 && one.opinions?.[0]?.isPair);
        needs.set(part, Math.max(needs.get(part) ?? 0, isAsked ? 1 : seen.disagreement(one) || 0.5));
      }
    }
    const price = { share: 0, calls: 0 };
    for (const [part, need] of needs) {
      const { over } = part;
      const own = runner.finishedBy(part);
      const like = over?.first ?? all.find(({ model }) => model === part.model) ?? part;
      const usage = meanUsage(own.length > 0 ? own : runner.finishedBy(like));
      // A candidate that has not run may reason at length where the one beside it does not.
      const times = need * (own.length > 0 ? 1 : (over?.times ?? 2));
      const first = meanUsage(over && needs.has(over.first) ? runner.finishedBy(over.first) : []);
      price.share += Math.max(0, times * runner.shareOf(usage) - runner.shareOf(first));
      price.calls += Math.max(0, times * usage.calls - first.calls);
    }
    return price;
  }

  /** How many more rows these can run, once the calls for certifying are set aside. */
  function rowsAffordable(candidates: readonly Candidate[]): number {
    const likely = used > 0 && certificate ? runner.shareOf(choose(entriesOf(live)).usage) : Infinity;
    const setAside = certificate ? Math.min(SET_ASIDE.most, likely * certificate.rowsLeft(used) * 1.1) : 0;
    const room = Math.min(left() - setAside, plan.mostShare - runner.spent.share);
    const { share, calls } = priceOfRow(candidates);
    const fitting = (space: number, each: number) => (each > 0 ? space / each : Infinity);
    return Math.floor(Math.min(fitting(room, share), fitting(plan.mostCalls() - runner.spent.calls, calls)));
  }

  function drop(entry: Entry, why: string): void {
    out.push({ ...entry, dropped: why });
    live = live.filter((one) => one !== entry.candidate);
  }

  function dropFailing(): void {
    for (const one of live) {
      const attempts = attemptsOf(one);
      const failed = attempts.filter((result) => !isFinished(result));
      const othersFail = (other: Candidate) =>
        attemptsOf(other).filter(isFinished).length <= attempts.length - failed.length;
      if (failed.length <= MOST_FAILED * attempts.length || live.every(othersFail)) continue;
      drop(entriesOf([one])[0] as Entry, `it failed on ${plural(failed.length, "row")}`);
      if (!one.opinions)
        runner.warn(
          `${one.name} is left out, because it failed on ${failed.length} of ${attempts.length} rows. ${failed[0]?.reason}`,
        );
    }
  }

  function dropLosers(): void {
    const entries = entriesOf(live);
    const chosen = choose(entries);
    for (const entry of entries) {
      const rivals = entries.filter((other) => other !== entry && live.includes(other.candidate));
      const silent = entry.candidate.opinions?.find((one) => seen.silence(one) > MOST_SILENT);
      const why = rivals.map((rival) => whyBeaten(entry, rival)).find(Boolean);
      if (entry !== chosen && (silent || why)) drop(entry, why ?? `${silent?.name} seldom gives an answer`);
    }
  }

  /** A latecomer first catches up on the rows so far, if that leaves most of the room to the others. */
  async function admit(): Promise<void> {
    for (const one of waiting) {
      if (runner.isOver() || !one.mayPay?.(seen) || rowsAffordable([one]) < 3 * used) continue;
      await runner.search(plan.stage, rows.slice(0, used), [one]);
      waiting = waiting.filter((other) => other !== one);
      if (attemptsOf(one).length === used) live.push(one);
    }
  }

  // A few candidates on enough rows tell more than many on a handful, so the dearest spares go first.
  const spares = live.filter(({ isSpare }) => isSpare).sort((a, b) => priceOfRow([b]).share - priceOfRow([a]).share);
  for (const spare of spares) {
    if (rowsAffordable(live) >= Math.min(rows.length, 2 * FIRST_ROUND)) break;
    live = live.filter((one) => one !== spare && !one.opinions?.includes(spare));
  }

  while (used < rows.length && !runner.isOver() && (live.length > 1 || used === 0)) {
    const wanted = Math.min(rows.length, Math.max(FIRST_ROUND, 2 * used)) - used;
    const affordable = rowsAffordable(live);
    // Half at a time, since the price of a row is only an estimate.
    const isUnpriced = used === 0 && runner.finishedBy(live[0] as Candidate).length === 0;
    const step = Math.min(wanted, isUnpriced ? PROBE_ROWS : Math.ceil(affordable / 2));
    if (step <= 0) break;
    used += step;
    await runner.search(plan.stage, rows.slice(used - step, used), live);
    if (used < FIRST_ROUND && used < rows.length) continue;
    await admit();
    dropFailing();
    dropLosers();
  }

  dropFailing();
  const finalists = entriesOf(live);
  const hasRows = finalists.some(({ results }) => results.length > 0);
  const chosen = hasRows ? choose(finalists) : (finalists[0] as Entry);
  const isCutShort = used < rows.length && live.length > 1;
  return {
    chosen,
    entries: [...finalists, ...out],
    used,
    isCutShort,
    /** Two candidates, on the rows that both finished. */
    compare: (a: Candidate, b: Candidate) => entriesOf([a, b]) as [Entry, Entry],
  };
}

/** Why `entry` need not run on, with `rival` in the race. */
function whyBeaten(entry: Entry, rival: Entry): string | undefined {
  const { gap, error } = lead(rival, entry);
  const addsCoverage = (entry.coverage ?? 0) > (rival.coverage ?? 0) + COVERAGE_TOLERANCE / 3;
  const errors = Math.round((1 - accuracyOf(rival)) * rival.results.length);
  // Until both have made some errors, the share accepted cannot be told, and the only one with a score has to stay.
  const isRated = (one: Entry) =>
    new Set(one.results.flatMap(({ signals }) => (signals ? scoreOf(signals, false) : []))).size > 1;
  const hasOnlyScore =
    entry.coverage !== undefined && !entry.isSingle && rival.isSingle && !isRated(rival) && isRated(entry);
  if (addsCoverage || hasOnlyScore) return undefined;
  if (gap - CLEARLY * error > TOLERANCE) return `it is less accurate than ${rival.candidate.name}`;
  if (entry.cost < rival.cost * 0.9) return undefined;
  const isTwin =
    entry.candidate.model === rival.candidate.model &&
    errors >= ERRORS_SHARED &&
    !isRated(entry) &&
    entry.cost >= rival.cost &&
    entry.results.every(({ answer }, row) => JSON.stringify(answer) === JSON.stringify(rival.results[row]?.answer));
  if (isTwin) return `it gives the same answers as ${rival.candidate.name}`;
  const cannotGain = gap - CLEARLY * error > -TOLERANCE;
  // A cascade is not dropped for its own first opinion, since it mends that one's errors on few rows.
  const isOwnOpinion = entry.candidate.opinions?.slice(0, 2).includes(rival.candidate);
  const hadItsChance = !entry.isSingle && !isOwnOpinion && errors >= ERRORS_TO_MEND && gap >= 0;
  const isDearer = entry.cost > rival.cost * 1.5;
  return isDearer && (cannotGain || hadItsChance)
    ? `it is dearer than ${rival.candidate.name}, and no better`
    : undefined;
}
