import { money, plural } from "../format.ts";
import type { Comparison, Estimate, MethodResult, PairedTest } from "../report.ts";
import { rowsToShow } from "../stats/tests.ts";
import { SIGNIFICANT } from "./pairs.ts";
import type { RankingMetric } from "./ranking-metric.ts";

export interface Ranked extends MethodResult {
  readonly score: Estimate;
  /** For one row, in dollars or else in tokens. */
  readonly cost: number;
}

/** How far one method is ahead of another, and how far it may be. Negative when it is behind. */
export interface Lead extends PairedTest {
  readonly size: number;
  readonly atMost: number;
}

export interface Choice {
  readonly pick: Ranked;
  readonly best: Ranked;
  /** The cheapest first. */
  readonly ranked: readonly Ranked[];
  readonly metric: RankingMetric;
  /** The largest loss that is worth a saving. */
  readonly small: number;
  readonly byMoney: boolean;
  leadOf(ahead: Ranked, behind: Ranked): Lead | undefined;
}

/** Says why a method was picked, and what these rows leave open. */
export function explain(choice: Choice, methods: readonly MethodResult[], comparisons: readonly Comparison[]): string {
  const { pick, best } = choice;
  const loss = pick === best ? undefined : choice.leadOf(best, pick);
  const reasons = loss ? cheaperThanBest(choice, loss) : [...againstCheaper(choice), ...againstCostlier(choice)];
  return [...reasons, ...bill(choice), ...otherMeasures(choice, comparisons), ...cautions(choice, methods)].join(" ");
}

function bill({ pick, best, byMoney }: Choice): string[] {
  const against = best === pick ? "" : `, against ${money(best.cost * 1000)}`;
  return byMoney ? [`It costs ${money(pick.cost * 1000)} for 1,000 rows${against}.`] : [];
}

function cheaperThanBest(choice: Choice, loss: Lead): string[] {
  const { pick, best, metric } = choice;
  const verdict = loss.distinguishable
    ? "but did no worse on the rows that both finished"
    : "and the two are not distinguishable";
  return [
    isWide(choice, loss)
      ? `Evaluate more rows before you decide. For now, ${pick.name} is the pick.`
      : `Use ${pick.name}.`,
    `It ${scored(pick, metric)} on ${costShare(choice, pick, best)} of ${best.name}, which ${scored(best, metric)}, ${verdict}.`,
    ...(loss.atMost > 0 ? [cannotRuleOut(best, loss, metric)] : []),
  ];
}

function againstCheaper(choice: Choice): string[] {
  const { pick, ranked, metric, leadOf } = choice;
  const [low, high] = pick.score.interval.map(metric.value);
  const result = `It ${scored(pick, metric)} (95% interval ${low} to ${high})`;
  const use = `Use ${pick.name}.`;
  if (ranked.length === 1) return [use, `${result}, with no other method to compare.`];
  const cheaper = ranked.slice(0, ranked.indexOf(pick));
  if (cheaper.length === 0) return [use, `${result}: no method did better, and none is cheaper.`];

  const [rival] = cheaper
    .filter((one) => !leadOf(pick, one)?.distinguishable)
    .toSorted((a, b) => metric.sign * (b.score.mean - a.score.mean));
  if (!rival) return [use, `${result}, and beats every cheaper method by more than chance explains.`];
  const lead = leadOf(pick, rival);
  const contrast = `${result}, where ${rival.name} ${scored(rival, metric)} on ${costShare(choice, rival, pick)}.`;
  if (!lead) return [use, contrast, "The two finished no row in common."];
  const settle = `About ${plural(rowsToShow(lead), "row")} would settle whether the extra cost pays.`;
  if (lead.p < SIGNIFICANT) {
    const doubt = "That gap is more than chance explains for one pair, though not once every pair is allowed for.";
    return [use, contrast, doubt];
  }
  const doubt = `That gap is too large to give up, but on ${plural(lead.n, "row")} it may be chance.`;
  return [`For now, use ${pick.name}.`, contrast, doubt, settle];
}

/** On a few rows, a costlier method that did no better may yet be much better. */
function againstCostlier(choice: Choice): string[] {
  const { pick, ranked, metric, leadOf } = choice;
  const [widest] = ranked
    .slice(ranked.indexOf(pick) + 1)
    .flatMap((rival) => {
      const lead = leadOf(rival, pick);
      return lead && isWide(choice, lead) ? [{ rival, lead }] : [];
    })
    .toSorted((a, b) => b.lead.atMost - a.lead.atMost);
  return widest ? [cannotRuleOut(widest.rival, widest.lead, metric)] : [];
}

function otherMeasures({ pick, metric }: Choice, comparisons: readonly Comparison[]): string[] {
  const differing = comparisons
    .filter(({ a, b }) => a === pick.name || b === pick.name)
    .flatMap((pair) => Object.entries({ accuracy: pair, ...pair.metrics }))
    .filter(([name, test]) => test.distinguishable && name !== metric.name);
  const names = [...new Set(differing.map(([name]) => name))].join(", ");
  return names ? [`This goes by ${metric.name} alone: the methods also differ on ${names}.`] : [];
}

function cautions({ pick, ranked, byMoney }: Choice, methods: readonly MethodResult[]): string[] {
  const missing = pick.failed + pick.notRun;
  const unranked = methods.map(({ name }) => name).filter((name) => !ranked.some((one) => one.name === name));
  const isUnpriced = !byMoney && ranked.some(({ perRow }) => perRow.costUsd === null);
  const sentences = [
    pick.oracle && "An oracle steered it, so expect this only where code can work out the true answer.",
    isUnpriced &&
      ranked.some(({ model }) => model !== pick.model) &&
      "A price is unknown, so cost is counted in tokens, though one model's tokens may cost far more than another's.",
    missing > 0 && `It rests on ${pick.n} of ${pick.n + missing} rows: the others failed or did not run.`,
    unranked.length > 0 && `Too few rows finished to judge ${unranked.join(", ")}.`,
  ];
  return sentences.filter((sentence) => typeof sentence === "string");
}

/** A lead that may be this large is worth more rows. */
function isWide({ small }: Choice, { atMost }: Lead): boolean {
  return atMost > 2 * small;
}

function cannotRuleOut({ name }: Ranked, { atMost }: Lead, metric: RankingMetric): string {
  return `These rows cannot rule out that ${name} is up to ${metric.gap(atMost)} better.`;
}

function scored({ score }: Ranked, { name, value }: RankingMetric): string {
  return name === "accuracy" ? `scored ${value(score.mean)}` : `averaged ${value(score.mean)} for ${name}`;
}

function costShare({ byMoney }: Choice, one: Ranked, other: Ranked): string {
  const share = other.cost > 0 ? one.cost / other.cost : 1;
  return `${Math.round(share * 100)}% of the ${byMoney ? "cost" : "tokens"}`;
}
