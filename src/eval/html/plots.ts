import { money, plural, quantity } from "../format.ts";
import { describeMain } from "../measures.ts";
import type { MethodResult, Report } from "../report.ts";
import { rankingMetricOf } from "../results/ranking-metric.ts";
import { type Chart, drawChart, type Point, type Series } from "./chart/chart.ts";
import type { Axis } from "./chart/scale.ts";
import { COLOURS } from "./chart/style.ts";
import { render } from "./markup.ts";

/** More curves than this are drawn without intervals, which would hide one another. */
const MAX_BANDS = 3;

const share = (value: number) => `${quantity(value * 100)}%`;
const ACCURACY: Axis = { title: "Accuracy", format: share, scale: "linear" };

/** Undefined when no row was graded. */
export function costChart(report: Report): Chart | undefined {
  const graded = report.methods.filter((method) => method.accuracy !== null);
  if (graded.length === 0) return undefined;
  const priced = graded.every((method) => (method.perRow.costUsd ?? 0) > 0);
  const { rankedBy } = report;
  const { estimateOf } = rankingMetricOf({ main: rankedBy });
  const series = report.methods.map((method, colour): Series => {
    const { perRow } = method;
    const score = estimateOf(method);
    return {
      label: labelOf(method),
      points: score
        ? [{ x: priced ? (perRow.costUsd ?? 0) : perRow.tokens, y: score.mean, interval: score.interval }]
        : [],
      colour,
      reference: method.baselineFor !== undefined,
      highlight: method.name === report.recommendation?.name,
    };
  });
  const x: Axis = priced
    ? { title: "Cost per row, US dollars", format: (usd) => (usd < 0.1 ? `$${quantity(usd)}` : money(usd)), include: 0 }
    : { title: "Tokens per row", format: quantity, include: 0, minStep: 1 };
  if (!rankedBy) return { title: "Accuracy against cost", x, y: ACCURACY, series };
  const y: Axis = { title: `Mean ${describeMain(rankedBy)}`, format: quantity, scale: "linear" };
  return { title: `Mean ${rankedBy.name} against cost`, x, y, series };
}

/** How to read a chart: only the marks that it has. */
export function keyOf({ series }: Chart): string {
  const drawn = series.filter(({ points }) => points.length > 0);
  const parts = [
    drawn.some((one) => one.points[0]?.interval) && "Intervals are 95%.",
    drawn.some((one) => one.highlight) && "The ring marks the recommendation.",
    drawn.some((one) => one.reference) && "A hollow diamond is a baseline: voting at a costlier method's token cost.",
  ];
  return parts.filter(Boolean).join(" ");
}

/** The plot against cost as an SVG file that explains itself. Undefined when no row was graded. */
export function renderPlot(report: Report): string | undefined {
  const chart = costChart(report);
  if (!chart) return undefined;
  const models = [...new Set(report.methods.map((method) => method.model))];
  const source = `${plural(report.data.rows, "row")} of ${report.data.name}`;
  const partial = report.methods.some((method) => method.n < report.data.rows) ? " Not every row was graded." : "";
  const notes = [
    `${models.length === 1 ? models[0] : plural(models.length, "model")} on ${source}.${partial}`,
    keyOf(chart),
  ];
  return `${render(drawChart({ ...chart, notes }))}\n`;
}

export function samplesChart(report: Report): Chart | undefined {
  const series = withCurve(report, "bySamples").map((method, _, all) => {
    const points = method.bySamples?.map(({ samples, accuracy, interval }) => ({ x: samples, y: accuracy, interval }));
    return curveOf(report, method, points ?? [], all.length);
  });
  if (series.length === 0) return undefined;
  const x: Axis = { title: "Samples in the vote", format: quantity, minStep: 1 };
  return { title: "Accuracy against number of samples", x, y: ACCURACY, series, height: 300 };
}

export function agreementChart(report: Report): Chart | undefined {
  const series = withCurve(report, "byAgreement").map((method, _, all) => {
    const points = method.byAgreement?.map(({ threshold, accuracy, interval }) => ({
      x: threshold,
      y: accuracy,
      interval,
    }));
    return curveOf(report, method, points ?? [], all.length);
  });
  if (series.length === 0) return undefined;
  const x: Axis = { title: "Least agreement accepted", format: share, scale: "linear" };
  const y = { ...ACCURACY, title: "Accuracy of the answers kept" };
  return { title: "Accuracy against agreement", x, y, series, height: 300 };
}

/** Baselines are left out where they would only repeat the curves of the methods asked for. */
export function withCurve(report: Report, curve: "bySamples" | "byAgreement"): MethodResult[] {
  const all = report.methods.filter((method) => (method[curve]?.length ?? 0) > 1);
  const asked = all.filter((method) => method.baselineFor === undefined);
  return asked.length > 0 ? asked : all;
}

/** A method keeps its colour from chart to chart, as long as there are colours enough for all. */
function curveOf(report: Report, method: MethodResult, points: readonly Point[], curves: number): Series {
  return {
    label: labelOf(method),
    points: curves > MAX_BANDS ? points.map(({ x, y }) => ({ x, y })) : points,
    colour: report.methods.length <= COLOURS ? report.methods.indexOf(method) : undefined,
    reference: method.baselineFor !== undefined,
  };
}

function labelOf(method: MethodResult): string {
  return method.oracle ? `${method.name} [oracle]` : method.name;
}
