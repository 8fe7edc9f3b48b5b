import { duration, money, percent, plural, quantity } from "../format.ts";
import { rankingNote } from "../measures.ts";
import type { Ending, Group, MethodResult, Report } from "../report.ts";
import { classesShown } from "../results/classes.ts";
import { type Chart, drawChart } from "./chart/chart.ts";
import { classesHtml } from "./classes.ts";
import { differences } from "./differences.ts";
import { type Content, html, type Markup, render } from "./markup.ts";
import { accuracyWithInterval, methodNotes, methodsTable, metricsTable, setsTable } from "./methods.ts";
import { pairs } from "./pairs.ts";
import { agreementChart, costChart, keyOf, samplesChart, withCurve } from "./plots.ts";
import { PAGE_STYLE } from "./style.ts";
import { spec, table, withSpecs } from "./table.ts";

const ENDINGS: Readonly<Record<Ending, string>> = {
  finished: "This evaluation is incomplete",
  stopped: "This evaluation stopped at its budget",
  interrupted: "This evaluation was interrupted",
  failed: "This evaluation ended on an error",
};

/** The report as one HTML file, which loads nothing and runs no script. */
export function renderHtml(report: Report): string {
  const { data, methods, comparisons, groups, rankedBy } = report;
  const cost = costChart(report);
  const compared = cost && methods.filter((method) => method.baselineFor === undefined).length > 1;
  const classes = classesShown(report);
  const sections = [
    ending(report),
    recommendation(report),
    warnings(report),
    cost && section(cost.title, figure(cost, costCaption(report))),
    section("Methods", [methodsTable(methods, report.recommendation?.name), methodNotes(methods)]),
    classes && section(html`By class, under ${spec(classes.name)}`, classesHtml(classes.labels)),
    section("Over sets of examples", setsTable(report)),
    section("The task's own measures", metricsTable(methods)),
    cost && comparisons.length > 0 && section("Pair by pair", [pairs(comparisons), PAIRS_NOTE]),
    samples(report),
    agreement(report),
    groups && section(html`By <bdi>${groups.column}</bdi>`, byGroup(groups.values)),
    compared && section("Rows where methods differ", differences(report.differences, rankedBy)),
  ];
  return page(
    `Evaluation of ${data.name}`,
    html`${header(report)}
<main>${sections}</main>
${footer(report)}`,
  );
}

export function page(title: string, body: Content): string {
  return render(html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title>
${PAGE_STYLE}
</head>
<body>
${body}
</body>
</html>
`);
}

const PAIRS_NOTE = html`<p class="note">Each pair is compared on the rows that both finished, by the exact McNemar test.
p has Holm's correction for the number of pairs; the interval does not. “Not distinguishable” does not mean equal:
the interval shows how large a gap these rows leave open.</p>`;

export function section(heading: Content, body: Content): Markup | undefined {
  return body ? html`<section><h2>${heading}</h2>\n${body}</section>\n` : undefined;
}

function figure(chart: Chart, caption: string): Markup {
  return html`<figure>${drawChart(chart)}<figcaption>${caption} ${keyOf(chart)}</figcaption></figure>`;
}

function costCaption({ rankedBy }: Report): string {
  const direction = `${rankedBy?.better === "lower" ? "Lower" : "Higher"} and further left is better.`;
  return rankedBy ? `${direction} ${rankingNote(rankedBy)}` : direction;
}

function header({ data, task, methods }: Report): Markup {
  const models = [...new Set(methods.map((method) => method.model))];
  return html`<header><h1>Evaluation of <bdi>${data.name}</bdi></h1>
<p class="note">${plural(data.rows, "row")} · task ${spec(task)}${models.map((model) => html` · ${spec(model)}`)}</p></header>`;
}

function ending({ status, reason }: Report): Markup | undefined {
  if (status === "finished" && reason === undefined) return undefined;
  return html`<section class="panel caution"><h2>${ENDINGS[status]}</h2>
<p class="verbatim">${reason ?? "The results cover only the rows that were graded."}</p></section>`;
}

function recommendation({ recommendation: advice, methods }: Report): Markup {
  if (!advice) {
    return html`<section class="panel"><h2>No recommendation</h2><p>These results are not enough to choose a method.</p></section>`;
  }
  return html`<section class="panel advice"><h2>Recommended: ${spec(advice.name)}</h2>
<p>${withSpecs(
    advice.text,
    methods.map(({ name }) => name),
  )}</p><pre><code>${advice.flags}</code></pre></section>`;
}

export function warnings(report: Pick<Report, "warnings">): Markup | undefined {
  if (report.warnings.length === 0) return undefined;
  const items = report.warnings.map((warning) => html`<li>${warning}</li>`);
  return html`<section class="panel caution"><h2>Warnings</h2><ul>${items}</ul></section>`;
}

function samples(report: Report): Markup | undefined {
  const chart = samplesChart(report);
  const caption =
    "A vote over each row's first samples. It stops at the count that every row has: rows that drew more are the harder ones.";
  return chart && section(chart.title, figure(chart, caption));
}

function agreement(report: Report): Markup | undefined {
  const chart = agreementChart(report);
  const caption =
    "Agreement is the winning answer's share of the votes, not its chance of being right. Pick a threshold, keep the answers that reach it and escalate the rest.";
  return chart && section(chart.title, [figure(chart, caption), withCurve(report, "byAgreement").map(thresholds)]);
}

function thresholds({ name, byAgreement = [] }: MethodResult): Markup {
  return html`<details><summary>Rows kept at each threshold: ${spec(name)}</summary>${table(byAgreement, [
    { heading: "Agreement of at least", text: true, cell: (point) => percent(point.threshold) },
    { heading: "Rows kept", cell: (point) => `${quantity(point.n)} (${percent(point.coverage)})` },
    { heading: "Their accuracy", cell: (point) => accuracyWithInterval(point.accuracy, point.interval) },
    { heading: "Left to escalate", cell: (point) => percent(1 - point.coverage) },
  ])}</details>`;
}

function byGroup(groups: readonly Group[]): Markup[] {
  return groups.map(
    ({ value, rows, methods, comparisons }) =>
      html`<details${groups.length <= 4 && html` open`}><summary><bdi>${value || "(empty)"}</bdi> <span class="note">${plural(rows, "row")}</span></summary>
${methodsTable(methods)}${metricsTable(methods)}${pairs(comparisons, 1)}</details>\n`,
  );
}

export function footer({
  runId,
  seed,
  data,
  usage,
  seconds,
}: Pick<Report, "runId" | "seed" | "data" | "usage" | "seconds">): Markup {
  const tokens = `${usage.estimated ? "an estimated " : ""}${plural(usage.inputTokens + usage.outputTokens, "token")}`;
  const bill = usage.spentUsd === null ? "The price is unknown." : `This run spent ${money(usage.spentUsd)}.`;
  return html`<footer><p>${plural(usage.calls, "call")} (${quantity(usage.cachedCalls)} from stored samples) and ${tokens} in ${duration(seconds)}.
${bill} A method's cost counts stored samples at what they first cost.</p>
<p>Made by Coppice · run <code>${runId}</code> · seed ${seed} · data fingerprint <code>${data.fingerprint}</code></p></footer>`;
}
