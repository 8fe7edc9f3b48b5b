import { percent, plural, quantity, roundPercent } from "../format.ts";
import { type Chart, drawChart, type Series } from "../html/chart/chart.ts";
import { classesHtml } from "../html/classes.ts";
import { html, type Markup } from "../html/markup.ts";
import { accuracyWithInterval } from "../html/methods.ts";
import { footer, page, section, warnings } from "../html/page.ts";
import { spec, stacked, table } from "../html/table.ts";
import type { CandidateResult, CurvePoint, TuneReport } from "./report.ts";
import { costText, rowsText } from "./verdict.ts";

/** More points than this cannot all be labelled. The table has the rest. */
const MOST_PLOTTED = 8;
/** One that is further behind would squeeze the others into a line. */
const FAR_BEHIND = 0.25;

/** The report as one HTML file, which loads nothing and runs no script. */
export function renderTuneHtml(report: TuneReport): string {
  const { data, task, chosen, verdict, reason, recipe, certified, maxError } = report;
  const isUseful = recipe !== null && (certified || maxError === null);
  return page(`Tuning on ${data.name}`, [
    html`<header><h1>Tuning on <bdi>${data.name}</bdi></h1><p class="note">${rowsText(report)} Task ${spec(task)}.</p></header>`,
    html`<main>${[
      html`<section class="panel ${isUseful ? "advice" : "caution"}"><h2>${recipe === null ? "No recipe" : html`Recipe: ${spec(chosen)}`}</h2>
<p>${verdict}</p>${reason && html`<p class="verbatim">${reason}</p>`}</section>`,
      warnings(report),
      section("Share accepted against error", acceptance(report)),
      section("Accuracy against cost", report.candidates.length > 1 && candidates(report)),
      section("Label by label, on the held-out rows", report.labels && classesHtml(report.labels)),
    ]}</main>`,
    footer(report),
  ]);
}

function acceptance({ certificate, maxError }: TuneReport): Markup | undefined {
  const { curve = [], risk = 0 } = certificate ?? {};
  if (maxError === null || curve.length === 0) return undefined;
  const at = (point: CurvePoint) => ({ x: point.coverage, y: point.wrong / point.rows });
  const chart: Chart = {
    title: "Share accepted against error",
    x: { title: "Share of rows accepted", format: roundPercent, scale: "linear", include: 0 },
    y: { title: "Wrong among those accepted", format: roundPercent, scale: "linear", include: 0 },
    series: [
      { label: `Limit: ${roundPercent(maxError)}`, points: [0, 1].map((x) => ({ x, y: maxError })), reference: true },
      { label: "Upper bound", points: curve.map(({ coverage, bound }) => ({ x: coverage, y: bound })), colour: 1 },
      { label: "Seen", points: curve.map(at), colour: 0 },
      { label: "Certified", points: curve.filter(({ certified }) => certified).map(at), colour: 0, highlight: true },
    ],
    height: 340,
  };
  const thresholds = table(curve, [
    {
      heading: "Accepted",
      text: true,
      cell: (point) => `${percent(point.coverage)}${point.certified ? " (certified)" : ""}`,
    },
    { heading: "Rows", cell: ({ rows }) => quantity(rows) },
    { heading: "Wrong", cell: ({ wrong, rows }) => `${wrong} (${percent(wrong / rows)})` },
    { heading: "Upper bound", cell: ({ bound }) => percent(bound) },
  ]);
  return html`<figure>${drawChart(chart)}<figcaption>Each point is a threshold on the score, on rows that the search never used.
Only the certified one is a promise. It holds on rows drawn like these, unless these misled, which has a chance of at most ${roundPercent(risk)}.</figcaption></figure>
<details><summary>Each threshold</summary>${thresholds}</details>`;
}

function candidates({ candidates: all, chosen, priced }: TuneReport): Markup {
  const costOf = ({ perRow }: CandidateResult) => (priced ? (perRow.costUsd ?? 0) * 1000 : perRow.tokens);
  const isBeaten = (one: CandidateResult) =>
    all.some((other) => other.rows >= one.rows && other.accuracy >= one.accuracy && costOf(other) < costOf(one));
  const rank = (one: CandidateResult) =>
    one.name === chosen ? 0 : !isBeaten(one) ? 1 : one.method.includes("(") ? 3 : 2;
  const best = Math.max(...all.map(({ accuracy }) => accuracy));
  const plotted = all
    .filter(({ name, accuracy }) => name === chosen || accuracy >= best - FAR_BEHIND)
    .sort((a, b) => rank(a) - rank(b))
    .slice(0, MOST_PLOTTED);
  const chart: Chart = {
    title: "Accuracy against cost",
    x: priced
      ? { title: "US dollars for 1,000 rows", format: (usd) => `$${quantity(usd)}`, include: 0 }
      : { title: "Tokens per row", format: quantity, include: 0, minStep: 1 },
    y: { title: "Accuracy", format: roundPercent, scale: "linear" },
    series: plotted.map(
      (one): Series => ({
        label: one.name,
        points: [{ x: costOf(one), y: one.accuracy, interval: one.interval }],
        highlight: one.name === chosen,
      }),
    ),
  };
  const listed = table(all, [
    {
      heading: "Candidate",
      text: true,
      cell: ({ name, dropped }) =>
        stacked(spec(name), name === chosen ? "Chosen" : dropped && `Dropped, since ${dropped}`),
    },
    { heading: "Rows", cell: ({ rows }) => quantity(rows) },
    { heading: "Accuracy", cell: ({ accuracy, interval }) => accuracyWithInterval(accuracy, interval) },
    { heading: priced ? "For 1,000 rows" : "For a row", cell: (one) => costText(one, priced) },
    {
      heading: "Likely to accept",
      cell: ({ expectedCoverage: share }) => (share === undefined ? undefined : `${Math.round(share * 100)}%`),
    },
  ]);
  return html`<figure>${drawChart(chart)}<figcaption>${plotted.length} of ${plural(all.length, "candidate")}, on the searched rows.
Higher and further left is better. Intervals are 95%, and the ring marks the recipe.</figcaption></figure>${listed}`;
}
