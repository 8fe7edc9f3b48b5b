import type { MethodResult, Report } from "../report.ts";
import { type Chart, drawChart, type Point, type Series } from "./chart/chart.ts";
import type { Axis } from "./chart/scale.ts";
import { money, plural, quantity } from "./format.ts";
import { render } from "./markup.ts";

const share = (value: number) => `${quantity(value * 100)}%`;
const ACCURACY: Axis = { title: "Accuracy", format: share, scale: "linear" };

/** Undefined when no row was graded. */
export function costChart(report: Report): Chart | undefined {
  const graded = report.methods.filter((method) => method.accuracy !== null);
  if (graded.length === 0) return undefined;
  const priced = graded.every((method) => (method.perRow.costUsd ?? 0) > 0);
  const series = report.methods.map((method, colour): Series => {
    const { accuracy, interval, perRow } = method;
    return {
      label: labelOf(method),
      points: accuracy === null ? [] : [{ x: priced ? (perRow.costUsd ?? 0) : perRow.tokens, y: accuracy, interval }],
      colour,
      reference: method.baselineFor !== undefined,
      highlight: method.name === report.recommendation?.name,
    };
  });
  const x: Axis = priced
    ? { title: "Cost per row, US dollars", format: (usd) => (usd < 0.1 ? `$${quantity(usd)}` : money(usd)), include: 0 }
    : { title: "Tokens per row", format: quantity, include: 0, minStep: 1 };
  return { title: "Accuracy against cost", x, y: ACCURACY, series };
}

/** How to read the cost chart: only the marks that it has. */
export function costKey({ series }: Chart): string {
  const drawn = series.filter(({ points }) => points.length > 0);
  const parts = [
    "Bars are 95% intervals.",
    drawn.some((one) => one.highlight) && "The ring marks the recommendation.",
    drawn.some((one) => one.reference) && "A hollow diamond is a baseline: voting at a costlier method's token cost.",
  ];
  return parts.filter(Boolean).join(" ");
}

/** The accuracy-against-cost plot as an SVG file that explains itself. Undefined when no row was graded. */
export function renderPlot(report: Report): string | undefined {
  const chart = costChart(report);
  if (!chart) return undefined;
  const models = [...new Set(report.methods.map((method) => method.model))];
  const source = `${plural(report.data.rows, "row")} of ${report.data.name}`;
  const partial = report.methods.some((method) => method.n < report.data.rows) ? " Not every row was graded." : "";
  const notes = [
    `${models.length === 1 ? models[0] : plural(models.length, "model")} on ${source}.${partial}`,
    costKey(chart),
  ];
  return `${render(drawChart({ ...chart, notes }))}\n`;
}

export function samplesChart(report: Report): Chart | undefined {
  const series = curves(report, (method) =>
    method.bySamples?.map(({ samples, accuracy, interval }) => ({ x: samples, y: accuracy, interval })),
  );
  if (series.length === 0) return undefined;
  const x: Axis = { title: "Samples in the vote", format: quantity, minStep: 1 };
  return { title: "Accuracy against number of samples", x, y: ACCURACY, series, height: 300 };
}

export function agreementChart(report: Report): Chart | undefined {
  const series = curves(report, (method) =>
    method.byAgreement?.map(({ threshold, accuracy, interval }) => ({ x: threshold, y: accuracy, interval })),
  );
  if (series.length === 0) return undefined;
  const x: Axis = { title: "Least agreement accepted", format: share, scale: "linear" };
  const y = { ...ACCURACY, title: "Accuracy of the answers kept" };
  return { title: "Accuracy against agreement", x, y, series, height: 300 };
}

/** A method keeps its colour from chart to chart. Baselines would only repeat the curves of the methods asked for. */
function curves(report: Report, pointsOf: (method: MethodResult) => readonly Point[] | undefined): Series[] {
  const all = report.methods
    .map((method, colour) => ({
      label: labelOf(method),
      points: pointsOf(method) ?? [],
      colour,
      reference: method.baselineFor !== undefined,
    }))
    .filter(({ points }) => points.length > 1);
  const asked = all.filter((series) => !series.reference);
  return asked.length > 0 ? asked : all;
}

function labelOf(method: MethodResult): string {
  return method.oracle ? `${method.name} [oracle]` : method.name;
}
