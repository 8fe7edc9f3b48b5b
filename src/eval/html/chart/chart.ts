import { html, type Markup } from "../markup.ts";
import type { Box } from "./geometry.ts";
import { type PlacedLabel, placeBeside, placeInColumn } from "./labels.ts";
import * as marks from "./marks.ts";
import { type Axis, fitScale, type Scale } from "./scale.ts";
import { CHART_STYLE, COLOURS } from "./style.ts";

export interface Point {
  readonly x: number;
  readonly y: number;
  /** Of `y`. */
  readonly interval?: readonly [low: number, high: number];
}

/** One point, or several joined by a line. The label goes by the last. */
export interface Series {
  readonly label: string;
  readonly points: readonly Point[];
  /** Its place in the palette. By default, its place in the chart. */
  readonly colour?: number;
  /** Something to compare against: grey, with hollow diamonds and a dashed line. */
  readonly reference?: boolean;
  /** Ringed, with a bold label. */
  readonly highlight?: boolean;
}

export interface Chart {
  /** The name for a screen reader. */
  readonly title: string;
  /** For a chart that stands alone: the title is drawn, with these short lines under it. */
  readonly notes?: readonly string[];
  readonly x: Axis;
  readonly y: Axis;
  readonly series: readonly Series[];
  readonly width?: number;
  readonly height?: number;
}

interface Layout {
  readonly area: Box;
  readonly series: readonly (Series & { readonly marks: readonly marks.Mark[] })[];
  readonly labels: readonly PlacedLabel[];
}

const MARGIN = { top: 36, right: 28, bottom: 48, left: 56 };
/** Keeps a point at the end of the x axis clear of the other axis' ticks. */
const INSET = 16;
const NOTE_HEIGHT = 18;

/** A complete SVG, for a page or a file of its own: `render(drawChart(chart))` is its text. */
export function drawChart(chart: Chart): Markup {
  const points = chart.series.flatMap((series) => series.points);
  const xs = points.map((point) => point.x);
  const ys = points.flatMap((point) => [point.y, ...(point.interval ?? [])]);
  const [x, y] = [fitScale(chart.x, xs), fitScale(chart.y, ys)];
  const { width = 880, height = 400 } = chart;
  const layout = arrange(chart, x, y, width, height);
  const { area, labels } = layout;
  const bottom = Math.ceil(
    Math.max(area.y + area.height + MARGIN.bottom, ...labels.map((label) => label.y + label.height + 8)),
  );
  return html`<svg xmlns="http://www.w3.org/2000/svg" class="chart" role="img" viewBox="0 0 ${width} ${bottom}" width="${width}" height="${bottom}">
<title>${chart.title}</title>
${CHART_STYLE}
<rect class="paper" width="${width}" height="${bottom}" rx="6"/>
${chart.notes && drawHeading(chart.title, chart.notes)}
${drawAxes(chart, x, y, area)}
${drawSeries(chart, layout)}
</svg>`;
}

/** Labels go beside their marks, and the plot narrows if that helps. Where they cannot all fit, they go in a column. */
function arrange(chart: Chart, x: Scale, y: Scale, width: number, height: number): Layout {
  const top = MARGIN.top + (chart.notes ? 32 + chart.notes.length * NOTE_HEIGHT : 0);
  const project = (right: number, plotHeight: number) => {
    const area = { x: MARGIN.left, y: top, width: width - MARGIN.left - right, height: plotHeight };
    const series = chart.series
      .filter(({ points }) => points.length > 0)
      .map((one) => ({ ...one, marks: one.points.map((point) => markOf(point, x, y, area)) }));
    return { area, series, wanted: series.map((one) => ({ text: one.label, anchor: one.marks.at(-1) ?? area })) };
  };

  const wide = project(MARGIN.right, height - MARGIN.top - MARGIN.bottom);
  const room = { ...wide.area, width: wide.area.width + MARGIN.right - 4 };
  const layouts = [0, width / 10, width / 5].flatMap((spare) => {
    const { wanted, ...plot } = project(MARGIN.right + spare, wide.area.height);
    const obstacles = plot.series.flatMap((series) => marks.footprint(series.marks));
    const labels = placeBeside(wanted, obstacles, room);
    return labels ? [{ ...plot, labels, leaders: labels.filter((label) => label.leader).length }] : [];
  });
  const [clearest] = layouts.toSorted((a, b) => a.leaders - b.leaders);
  if (clearest) return clearest;

  const stacked = placeInColumn(wide.wanted, 0, 0, 0);
  const columnWidth = Math.ceil(Math.max(...stacked.map((label) => label.width))) + 8;
  const columnHeight = Math.max(...stacked.map((label) => label.y + label.height));
  const narrow = project(columnWidth + MARGIN.right, Math.max(wide.area.height, columnHeight));
  return { ...narrow, labels: placeInColumn(narrow.wanted, width - columnWidth, top, top + narrow.area.height) };
}

function across(x: Scale, area: Box, value: number): number {
  return marks.pixel(area.x + INSET + x.share(value) * (area.width - 2 * INSET));
}

function down(y: Scale, area: Box, value: number): number {
  return marks.pixel(area.y + (1 - y.share(value)) * area.height);
}

function markOf(point: Point, x: Scale, y: Scale, area: Box): marks.Mark {
  const [low, high] = point.interval ?? [point.y, point.y];
  return {
    x: across(x, area, point.x),
    y: down(y, area, point.y),
    top: down(y, area, high),
    bottom: down(y, area, low),
  };
}

function drawHeading(title: string, notes: readonly string[]): Markup {
  const lines = notes.map(
    (note, index) => html`<text class="note" x="14" y="${46 + index * NOTE_HEIGHT}">${note}</text>`,
  );
  return html`<text class="heading" x="14" y="26">${title}</text>${lines}`;
}

function drawAxes(chart: Chart, x: Scale, y: Scale, area: Box): Markup {
  const bottom = area.y + area.height;
  const columns = x.ticks.map((tick) => {
    const at = across(x, area, tick);
    return html`<path class="grid" d="M${at} ${area.y}V${bottom}"/><text class="note" x="${at}" y="${bottom + 19}" text-anchor="middle">${chart.x.format(tick)}</text>`;
  });
  const rows = y.ticks.map((tick) => {
    const at = down(y, area, tick);
    return html`<path class="grid" d="M${area.x} ${at}h${area.width}"/><text class="note" x="${area.x - 8}" y="${at}" dy="4" text-anchor="end">${chart.y.format(tick)}</text>`;
  });
  return html`${columns}${rows}
<text x="${area.x + area.width / 2}" y="${bottom + 39}" text-anchor="middle">${x.title}</text>
<text x="14" y="${area.y - 16}">${y.title}</text>`;
}

/** Every interval first, so that none lies over another series' point. */
function drawSeries(chart: Chart, layout: Layout): Markup {
  const layers = layout.series.map((series, index) => {
    const colour = series.reference ? "reference" : `c${(series.colour ?? index) % COLOURS}`;
    const classes = series.highlight ? `${colour} highlight` : colour;
    const values = series.points.map((point) => `${chart.y.format(point.y)} at ${chart.x.format(point.x)}`);
    const label = layout.labels[index];
    const last = series.marks.at(-1);
    const symbols = series.marks.map((mark) => [
      series.reference ? marks.drawDiamond(mark) : marks.drawDot(mark, series.marks.length > 5),
      series.highlight && marks.drawRing(mark),
    ]);
    return {
      back: html`<g class="${classes}">${marks.drawIntervals(series.marks)}</g>`,
      front: html`<g class="${classes}"><title>${series.label}: ${values.join(", ")}</title>${[
        series.marks.length > 1 && marks.drawLine(series.marks),
        label && last && marks.drawLabel(label, last),
        symbols,
      ]}</g>\n`,
    };
  });
  return html`${layers.map((layer) => layer.back)}\n${layers.map((layer) => layer.front)}`;
}
