import { acceptedText, gradedAcceptedText } from "../eval/accepted-rows.ts";
import type { BatchSummary } from "../eval/batch.ts";
import { percent, quantity } from "../eval/format.ts";
import { isField, rankingNote } from "../eval/measures.ts";
import type { Comparison, Interval, MethodResult, Report } from "../eval/report.ts";
import { classesShown } from "../eval/results/classes.ts";
import { points } from "../eval/results/pairs.ts";
import { BEST_NOTE, setsGrid } from "../eval/results/sets.ts";
import type { TuneReport } from "../eval/tune/report.ts";
import type { StoredJob } from "../store/index.ts";
import { classesText } from "./classes-text.ts";
import { brief, duration, money, plural, printable, spending, table } from "./format.ts";
import { tuneText } from "./tune-text.ts";

const POINTS_SHOWN = 8;
/** Past this many pairs, only those with the recommended method or a baseline are printed. */
const PAIRS_SHOWN = 10;

/** `coppice show ID` of an evaluation or a batch. */
export function jobText({ runId, kind, status, question, method, model, result }: StoredJob): string {
  if (!result)
    return printable(`${kind} ${runId} of ${question} (${method} on ${model}) is ${status}, with no result yet.`);
  const ended = result as unknown as Report | BatchSummary | TuneReport;
  const notes = [...ended.warnings.map((warning) => `Warning: ${warning}`), ...(ended.reason ? [ended.reason] : [])];
  const text = "candidates" in ended ? tuneText(ended) : "methods" in ended ? reportText(ended) : batchText(ended);
  return paragraphs([text, printable(notes.join("\n"))]);
}

export function batchText(summary: BatchSummary): string {
  const { runId, data, method, model, out, rows, usage, projected, seconds } = summary;
  const counts = Object.entries(rows)
    .filter(([status, count]) => count > 0 || status === "answered")
    .map(
      ([status, count]) =>
        `${count.toLocaleString("en-US")} ${status.replace("no-", "with no ").replace("-check", " the check").replace("-", " ")}`,
    );
  const lines = [
    `${data.name}: ${plural(data.rows, "row")} under ${method} on ${model} (batch ${runId}, ${summary.status})`,
    `${counts.join(", ")}${out ? `; in ${out}` : ""}`,
    summary.acceptance && acceptedText(summary.acceptance, data.rows),
    summary.reviewed > 0 &&
      `${plural(summary.reviewed, "row")} took a person's answer, marked in the column "reviewed".`,
    `${spending(usage)}, ${duration(seconds)}`,
    rows["not-run"] > 0 &&
      projected &&
      `All the rows would take about ${plural(projected.tokens, "token")}, ${money(projected.costUsd)}.`,
    summary.oracle && "An oracle, which works out the true answer, steered these answers.",
  ];
  return printable(lines.filter(Boolean).join("\n"));
}

export function reportText(report: Report): string {
  const { runId, status, data, task, methods, groups, recommendation, usage, seconds } = report;
  const models = [...new Set(methods.map(({ model }) => model))].join(", ");
  const heading = `${data.name}: ${plural(data.rows, "row")}, task ${task}, on ${models} (eval ${runId}, ${status})`;
  const classes = classesShown(report);
  const grouped = groups?.values.map(({ value, rows, methods, comparisons }) => {
    const found = comparisons
      .filter((pair) => [pair, ...Object.values(pair.metrics)].some(({ distinguishable }) => distinguishable))
      .flatMap(pairLines);
    const none = comparisons.length > 0 ? "These methods are not distinguishable here." : "";
    const title = `${groups.column} = ${brief(value, 60)} (${plural(rows, "row")})`;
    return [title, resultsTable(methods), metricsTable(methods), found.join("\n") || none].filter(Boolean).join("\n");
  });
  return printable(
    paragraphs([
      recommendation
        ? `Recommendation: ${recommendation.text}\n  ${recommendation.flags}`
        : "These results support no recommendation.",
      `${heading}\n${spending(usage)}, ${duration(seconds)}`,
      resultsTable(methods),
      notesOn(methods).join("\n"),
      metricsTable(methods),
      report.rankedBy ? rankingNote(report.rankedBy) : "",
      shownPairs(report).flatMap(pairLines).join("\n"),
      classes ? classesText(classes.labels, classes.name) : "",
      ...methods.filter(({ baselineFor }) => !baselineFor).map(curves),
      // With a line for every set in every group, the table that sums them up would be lost.
      ...(isAllSets(report) ? [] : (grouped ?? [])),
      setsText(report),
    ]),
  );
}

function isAllSets({ methods, overSets = [] }: Report): boolean {
  return overSets.flatMap(({ sets }) => sets).length === methods.length;
}

function setsText(report: Report): string {
  if (!report.overSets) return "";
  const { headings, rows } = setsGrid(report);
  const lines = rows.map(({ name, statistic, cells }) => [
    `${name}, ${statistic}`,
    ...cells.map((cell) => (cell ? percent(cell.accuracy) : "-")),
  ]);
  return `${table([["Over sets of examples", ...headings.map((heading) => brief(heading, 20))], ...lines])}\n${BEST_NOTE}`;
}

function paragraphs(parts: readonly string[]): string {
  return parts.filter(Boolean).join("\n\n");
}

const range = ([low, high]: Interval, show: (value: number) => string): string => `${show(low)} to ${show(high)}`;
const nameOf = ({ name, oracle, baselineFor }: MethodResult): string =>
  `${name}${baselineFor ? " [baseline]" : ""}${oracle ? " [oracle]" : ""}`;

function resultsTable(methods: readonly MethodResult[]): string {
  const columns: [heading: string, cell: (method: MethodResult) => string][] = [
    ["Method", nameOf],
    ["Right", ({ correct, n }) => `${correct}/${n}`],
    ["Accuracy", ({ accuracy }) => (accuracy === null ? "" : percent(accuracy))],
    ["95% interval", ({ n, interval }) => (n > 0 ? range(interval, percent) : "")],
    ["pass@k", ({ passAtK }) => (passAtK ? `${percent(passAtK.share)} @${Number(passAtK.k.toFixed(1))}` : "")],
    ["Calls/row", ({ n, perRow }) => (n > 0 ? quantity(perRow.calls) : "")],
    ["Tokens/row", ({ n, perRow }) => (n > 0 ? quantity(perRow.tokens) : "")],
    ["Cost/row", ({ perRow }) => (perRow.costUsd ? money(perRow.costUsd) : "")],
    ["Latency", ({ latencySeconds: latency }) => (latency ? duration(latency.median) : "")],
    ["No answer", ({ unanswered }) => (unanswered > 0 ? String(unanswered) : "")],
    ["Failed", ({ failed }) => (failed > 0 ? String(failed) : "")],
    ["Not run", ({ notRun }) => (notRun > 0 ? String(notRun) : "")],
  ];
  const used = columns.filter(([, cell]) => methods.some(cell));
  return table([
    used.map(([heading]) => heading),
    ...methods.map((method) => used.map(([, cell]) => cell(method) || "-")),
  ]);
}

function notesOn(methods: readonly MethodResult[]): string[] {
  const notes = [
    ...methods.map(gradedAcceptedText),
    methods.some(({ passAtK }) => passAtK) &&
      "pass@k counts a row when any of its k candidates is right: a ceiling, not an accuracy.",
    methods.some(({ failed, notRun }) => failed + notRun > 0) &&
      "Rows that failed or were not run count as neither right nor wrong.",
    methods.some(({ oracle }) => oracle) && "[oracle]: steered by a scorer that works out the true answer.",
    ...methods.map(
      ({ name, baseline }) =>
        baseline && `${name}: ${baseline.note ?? `its baseline at equal token cost is ${baseline.name}.`}`,
    ),
  ];
  return notes.filter((note) => typeof note === "string");
}

function metricsTable(methods: readonly MethodResult[]): string {
  const names = [...new Set(methods.flatMap(({ metrics }) => Object.keys(metrics)))];
  const rows = names.flatMap((name) => {
    const show = isField(name) ? percent : quantity;
    return methods.flatMap((method) => {
      const metric = method.metrics[name];
      return metric ? [[brief(name, 40), nameOf(method), show(metric.mean), range(metric.interval, show)]] : [];
    });
  });
  return rows.length > 0 ? table([["Measure", "Method", "Mean", "95% interval"], ...rows]) : "";
}

function shownPairs({ comparisons, methods, recommendation }: Report): readonly Comparison[] {
  if (comparisons.length <= PAIRS_SHOWN || !recommendation) return comparisons;
  const isBaseline = (a: string, b: string) => methods.some(({ name, baseline }) => name === a && baseline?.name === b);
  return comparisons.filter(({ a, b }) => [a, b].includes(recommendation.name) || isBaseline(a, b) || isBaseline(b, a));
}

function pairLines({ a, b, verdict, metrics }: Comparison): string[] {
  const measures = Object.entries(metrics).map(([name, { difference, distinguishable }]) => {
    const size = Math.abs(difference);
    const finding = `${difference > 0 ? a : b} is higher by ${isField(name) ? `${points(size)} points` : quantity(size)}`;
    return `  ${brief(name, 40)}: ${distinguishable ? finding : "not distinguishable"}`;
  });
  return [verdict, ...measures];
}

function curves({ name, bySamples = [], byAgreement = [] }: MethodResult): string {
  const step = Math.ceil(bySamples.length / POINTS_SHOWN);
  const shown = bySamples.filter(
    ({ samples }) => samples === 1 || samples % step === 0 || samples === bySamples.length,
  );
  const samples = [
    ["  Samples", ...shown.map((point) => String(point.samples))],
    ["  Accuracy", ...shown.map((point) => percent(point.accuracy))],
  ];
  const agreement = [
    ["  Agreement at least", ...byAgreement.map((point) => String(point.threshold))],
    ["  Rows kept", ...byAgreement.map((point) => percent(point.coverage))],
    ["  Their accuracy", ...byAgreement.map((point) => percent(point.accuracy))],
  ];
  const tables = [...(shown.length > 1 ? [table(samples)] : []), ...(byAgreement.length > 1 ? [table(agreement)] : [])];
  return tables.length > 0 ? `${name}, from the samples already drawn:\n${tables.join("\n\n")}` : "";
}
