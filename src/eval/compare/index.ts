import { checkStore } from "../../config/prepare.ts";
import { CoppiceError } from "../../core/errors.ts";
import { canonical, groupBy, parseStrictly } from "../../core/json.ts";
import { refuseUnknown } from "../../core/suggest.ts";
import type { RunStore } from "../../store/types.ts";
import { BENCHMARKS } from "../benchmarks/index.ts";
import { plural } from "../format.ts";
import type { MainMetric, Report } from "../report.ts";
import { bounded, cut } from "../results/collect.ts";
import { pairsTally, SIGNIFICANT } from "../results/pairs.ts";
import { rankingMetricOf } from "../results/ranking-metric.ts";
import { holm } from "../stats/tests.ts";
import type { ChangedRow, Changes, MethodChanges } from "./changes.ts";
import { type Line, readSide, type Side } from "./sides.ts";

type Source = string | Pick<Report, "runId">;
type Pair = readonly [old: Line, now: Line];

/** The rows that were fixed and broken between two evaluations. Each is an id or a report in `store`, or an `--out` file. */
export async function compare(old: Source, now: Source, options: { readonly store?: RunStore } = {}): Promise<Changes> {
  refuseUnknown("option of compare", Object.keys(options), ["store"]);
  checkStore(options.store);
  return changesBetween(old, now, () => {
    if (options.store) return options.store;
    throw new CoppiceError("input", "To compare stored evaluations, give their store: compare(old, new, { store }).");
  });
}

/** `store` is asked for only if an evaluation is in it. */
export async function changesBetween(old: Source, now: Source, store: () => RunStore): Promise<Changes> {
  const [before, after] = [await readSide(old, store), await readSide(now, store)];
  const rankedBy = after.rankedBy ?? before.rankedBy ?? mainMetricIn(after);
  const warnings = new Set<string>();
  const tested = methodPairs(before, after, warnings).map(([oldName, newName]) => {
    const pairs = rowPairs(before.methods.get(oldName) ?? [], after.methods.get(newName) ?? [], warnings);
    const changes = changesIn(pairs, rankedBy);
    if (changes) return { old: oldName, new: newName, ...changes };
    const message = `${before.name} and ${after.name} have no graded row in common under ${newName}.`;
    throw new CoppiceError("input", `${message} Evaluate both on the same rows and labels.`);
  });
  const adjusted = holm(tested.map(({ p }) => p));
  const methods = tested.map((one, index): MethodChanges => {
    const adjustedP = adjusted[index] ?? 1;
    const distinguishable = adjustedP < SIGNIFICANT;
    const worse = distinguishable && rankingMetricOf({ main: rankedBy }).sign * one.difference < 0;
    const changes = { ...one, adjustedP, distinguishable, worse };
    return { ...changes, verdict: verdictOf(changes, rankedBy) };
  });
  const worse = methods.some((one) => one.worse);
  return { old: before.name, new: after.name, worse, rankedBy, methods, warnings: [...warnings] };
}

/** A file does not name its task, but its measures show which of ours it is. */
function mainMetricIn({ methods }: Side): MainMetric | undefined {
  const { metrics = {} } = [...methods.values()].flat().find(({ grade }) => grade)?.grade ?? {};
  return BENCHMARKS.find(({ main }) => main && Object.hasOwn(metrics, main.name))?.main;
}

/** Methods of the same name, or else the best of each evaluation. */
function methodPairs(before: Side, after: Side, warnings: Set<string>): (readonly [string, string])[] {
  const shared = [...after.methods.keys()].filter((name) => before.methods.has(name));
  const right = (lines: readonly Line[]) => lines.filter(({ grade }) => grade?.correct).length;
  const bestOf = ({ methods }: Side) => [...methods].sort(([, a], [, b]) => right(b) - right(a))[0]?.[0] ?? "";
  const pairs =
    shared.length > 0 ? shared.map((name) => [name, name] as const) : [[bestOf(before), bestOf(after)] as const];
  for (const [index, { name, methods }] of [before, after].entries()) {
    const left = [...methods.keys()].filter((method) => !pairs.some((pair) => pair[index] === method));
    if (left.length > 0) warnings.add(`Only ${name} has ${left.join(", ")}, which is left out.`);
  }
  return pairs;
}

/** Rows are known by their question, so their order does not matter. Where the questions were reworded, ids are used. */
function rowPairs(before: readonly Line[], after: readonly Line[], warnings: Set<string>): Pair[] {
  const pairedBy = (keyOf: (line: Line) => string) => {
    const waiting = groupBy(before.toReversed(), (line) => keyOf(line) + labelKey(line));
    return after.flatMap((line): Pair[] => {
      const partner = waiting.get(keyOf(line) + labelKey(line))?.pop();
      return partner ? [[partner, line]] : [];
    });
  };
  const [byQuestion, byId] = [pairedBy(({ question }) => question.trim()), pairedBy(({ id }) => id)];
  // Ids may be mere positions, so they count only if the labels agree all the way down.
  const isReworded = byQuestion.length < after.length / 2 && byId.length === Math.min(before.length, after.length);
  if (isReworded && byId.length > byQuestion.length)
    warnings.add("The questions differ, so rows are paired by their ids.");
  const pairs = isReworded ? byId : byQuestion;
  const alone = before.length + after.length - 2 * pairs.length;
  if (alone > 0) warnings.add(`Left out: ${plural(alone, "row")} that only one has, or whose label changed.`);
  const graded = pairs.filter((pair) => pair.every(({ grade }) => grade));
  const ungraded = pairs.length - graded.length;
  if (ungraded > 0) warnings.add(`Left out: ${plural(ungraded, "row")} that failed or did not run in one of them.`);
  return graded;
}

/** The same from the store and from a file, where every value is text. */
function labelKey({ label }: Line): string {
  return `\n${canonical((typeof label === "string" ? (parseStrictly(label) ?? label) : label) ?? "")}`;
}

function changesIn(pairs: readonly Pair[], main: MainMetric | undefined) {
  const metric = rankingMetricOf({ main });
  const tally = pairsTally(["new", "old"], {});
  for (const pair of pairs) tally.add(pair.toReversed());
  const [comparison] = tally.result();
  const test = comparison && metric.testOf(comparison);
  if (!test) return undefined;
  const scoreOf = ({ grade }: Line) => (main ? (grade?.metrics?.[main.name] ?? 0) : Number(grade?.correct));
  const moved = (sign: number) =>
    pairs.filter(([old, now]) => sign * metric.sign * (scoreOf(now) - scoreOf(old)) > 0).map(changedRow);
  const { n, difference, interval, p } = test;
  const mean = (side: 0 | 1) => pairs.reduce((sum, pair) => sum + scoreOf(pair[side]), 0) / pairs.length;
  return { n, before: mean(0), after: mean(1), difference, interval, p, fixed: moved(1), broken: moved(-1) };
}

function changedRow([old, now]: Pair): ChangedRow {
  const shown = ({ answer, runId }: Line) => ({ answer: bounded(answer), runId });
  return { id: now.id, question: cut(now.question), label: bounded(now.label), old: shown(old), new: shown(now) };
}

function verdictOf(changes: Omit<MethodChanges, "verdict">, main: MainMetric | undefined): string {
  const { n, before, after, interval, adjustedP, distinguishable, worse, fixed, broken } = changes;
  const { name, value, gap } = rankingMetricOf({ main });
  if (fixed.length + broken.length === 0)
    return `No change: ${name} is ${value(after)} in both, on ${plural(n, "row")}.`;
  const finding = distinguishable ? (worse ? "Worse" : "Better") : "No clear change";
  const chance = adjustedP < 0.001 ? "p < 0.001" : `p = ${Number(adjustedP.toPrecision(2))}`;
  return (
    `${finding}: ${name} went from ${value(before)} to ${value(after)} on ${plural(n, "row")}, with ${fixed.length} fixed and ${broken.length} broken. ` +
    `That ${distinguishable ? "is more than chance explains" : "may be chance"} (${chance}; 95% interval ${interval.map(gap).join(" to ")}).`
  );
}
