import type { Comparison, MethodResult, Recommendation } from "../report.ts";
import { points } from "./pairs.ts";

/** A gap that the rows cannot rule out is worth more rows from this size. */
const WIDE = 0.1;

/** The cheapest method that is not distinguishable from the most accurate. */
export function recommend(methods: readonly MethodResult[], comparisons: readonly Comparison[]): Recommendation | null {
  const most = Math.max(...methods.map(({ n }) => n));
  // A score on a small part of the rows says little about the rest.
  const graded = methods.filter(({ n }) => n > 0 && n >= most / 2);
  const byMoney = graded.every(({ perRow }) => perRow.costUsd !== null) && graded.some(({ perRow }) => perRow.costUsd);
  const cost = ({ perRow }: MethodResult) => (byMoney ? (perRow.costUsd ?? 0) : perRow.tokens);
  const cheapestFirst = graded.toSorted((a, b) => cost(a) - cost(b) || (b.accuracy ?? 0) - (a.accuracy ?? 0));
  const [best] = cheapestFirst.toSorted((a, b) => (b.accuracy ?? 0) - (a.accuracy ?? 0));
  if (!best || best.correct === 0) return null;

  const between = (x: MethodResult, y: MethodResult) =>
    comparisons.find(({ a, b }) => (a === x.name && b === y.name) || (a === y.name && b === x.name));
  const pick = cheapestFirst.find((one) => one === best || between(one, best)?.distinguishable === false) ?? best;
  const pair = between(pick, best);
  const sentences = pair
    ? cheaperThanBest(
        pick,
        best,
        pair,
        `${Math.round((cost(pick) / cost(best)) * 100)}% of the ${byMoney ? "cost" : "tokens"}`,
      )
    : [`Use ${pick.name}. It scored ${score(pick)}${standing(pick, cheapestFirst)}.`];

  const measures = comparisons
    .filter(({ a, b }) => a === pick.name || b === pick.name)
    .flatMap(({ metrics }) => Object.keys(metrics).filter((name) => metrics[name]?.distinguishable));
  if (measures.length > 0 && pair) {
    sentences.push(`This goes by accuracy alone: the methods also differ on ${[...new Set(measures)].join(", ")}.`);
  }
  if (pick.oracle) sentences.push("An oracle steered it, so expect this only where code can work out the true answer.");
  if (pick.failed + pick.notRun > 0) {
    sentences.push(
      `It rests on ${pick.n} of ${pick.n + pick.failed + pick.notRun} rows: the others failed or did not run.`,
    );
  }
  const left = methods.filter((one) => !graded.includes(one)).map(({ name }) => name);
  if (left.length > 0) sentences.push(`Too few rows finished to judge ${left.join(", ")}.`);

  const { name, method, model } = pick;
  const modelFlag = methods.some((one) => one.model !== model) ? ` --model ${quoted(model)}` : "";
  return {
    name,
    method,
    model,
    best: best.name,
    text: sentences.join(" "),
    flags: `--method ${quoted(method)}${modelFlag}`,
  };
}

function cheaperThanBest(pick: MethodResult, best: MethodResult, pair: Comparison, share: string): string[] {
  const gap = pair.a === best.name ? pair.interval[1] : -pair.interval[0];
  const lead =
    gap > WIDE ? `Evaluate more rows before you decide. For now, ${pick.name} is the pick.` : `Use ${pick.name}.`;
  return [
    lead,
    `It scored ${score(pick)} on ${share} of ${best.name}, which scored ${score(best)}, and the two are not distinguishable.`,
    `These rows cannot rule out that ${best.name} is up to ${points(gap)} points better.`,
  ];
}

function standing(pick: MethodResult, cheapestFirst: readonly MethodResult[]): string {
  const [low, high] = pick.interval;
  const range = ` (95% interval ${points(low)}% to ${points(high)}%)`;
  if (cheapestFirst.length === 1) return `${range}, with no other method to compare`;
  if (cheapestFirst[0] === pick) return `${range}: no method scored higher, and none is cheaper`;
  return `${range}, and beats every cheaper method by more than chance explains`;
}

function score({ accuracy }: MethodResult): string {
  return `${points(accuracy ?? 0)}%`;
}

function quoted(word: string): string {
  return /^[\w./:@-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
