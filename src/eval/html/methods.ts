import { gradedAcceptedText } from "../accepted-rows.ts";
import { duration, money, percent, quantity } from "../format.ts";
import { isField } from "../measures.ts";
import type { Estimate, Interval, MethodResult, Report } from "../report.ts";
import { BEST_NOTE, setsGrid } from "../results/sets.ts";
import { html, type Markup } from "./markup.ts";
import { type Column, spec, stacked, table } from "./table.ts";

export function accuracyWithInterval(accuracy: number, [low, high]: Interval): Markup {
  return stacked(html`<b>${percent(accuracy)}</b>`, `${percent(low)} to ${percent(high)}`);
}

export function methodsTable(methods: readonly MethodResult[], recommended?: string): Markup {
  const priced = methods.some(
    (method) => method.n > 0 && method.perRow.costUsd !== 0 && method.perRow.costUsd !== null,
  );
  const graded = (cell: Column<MethodResult>["cell"]) => (method: MethodResult) =>
    method.n > 0 ? cell(method) : undefined;
  return table(withBaselinesBeside(methods), [
    { heading: "Method", text: true, cell: (method) => nameCell(method, method.name === recommended) },
    {
      heading: stacked("Accuracy", "95% interval"),
      cell: ({ accuracy, interval }) => (accuracy === null ? undefined : accuracyWithInterval(accuracy, interval)),
    },
    { heading: stacked("Right", "of graded"), cell: countsCell },
    {
      heading: "pass@k",
      cell: ({ passAtK }) => passAtK && stacked(percent(passAtK.share), `k = ${quantity(passAtK.k, 2)}`),
    },
    { heading: stacked("Calls", "per row"), cell: graded(({ perRow }) => quantity(perRow.calls)) },
    {
      heading: stacked("Tokens", "per row"),
      cell: graded(({ perRow, usage }) => `${usage.estimated ? "≈ " : ""}${quantity(perRow.tokens)}`),
    },
    {
      heading: stacked("Cost", "per row"),
      cell: graded(({ perRow }) => (priced && perRow.costUsd !== null ? money(perRow.costUsd) : undefined)),
    },
    {
      heading: stacked("Latency", "median"),
      cell: ({ latencySeconds: latency }) =>
        latency ? stacked(duration(latency.median), `p95 ${duration(latency.p95)}`) : undefined,
    },
  ]);
}

/** A row for each measure, since a JSON label may have dozens of fields, and a column for each method. */
export function metricsTable(methods: readonly MethodResult[]): Markup | undefined {
  const names = [...new Set(methods.flatMap((method) => Object.keys(method.metrics)))];
  if (names.length === 0) return undefined;
  const ordered = withBaselinesBeside(methods);
  const cell = (method: MethodResult, name: string) => {
    const estimate = method.metrics[name];
    return estimate && Object.hasOwn(method.metrics, name) ? estimateCell(name, estimate) : undefined;
  };
  if (names.length <= ordered.length) {
    return table(ordered, [
      { heading: "Method", text: true, cell: (method) => spec(method.name) },
      ...names.map((name) => ({ heading: metricName(name), cell: (method: MethodResult) => cell(method, name) })),
    ]);
  }
  return table(names, [
    { heading: "Measure", text: true, cell: metricName },
    ...ordered.map((method) => ({ heading: spec(method.name), cell: (name: string) => cell(method, name) })),
  ]);
}

/** The terms that the table uses, for a reader who did not run the evaluation. */
export function methodNotes(methods: readonly MethodResult[]): Markup {
  const notes = [
    ...methods.map(gradedAcceptedText),
    methods.some((method) => method.passAtK) &&
      "pass@k is the share of rows where any of k candidates was right. It takes the label to pick that one, so it is a ceiling, not an accuracy.",
    methods.some((method) => method.oracle) &&
      "An oracle method was steered by a scorer that works out the true answer. Do not expect its score where there is none.",
    methods.some((method) => method.failed > 0) &&
      "A failed row met a system error, and counts as neither right nor wrong.",
    methods.some((method) => method.unanswered > 0) && "An unanswered row counts as wrong.",
    methods.some((method) => method.usage.estimated) && "≈ marks token counts that are partly estimated.",
  ];
  return html`<p class="note">${notes.filter(Boolean).join(" ")}</p>`;
}

export function metricName(name: string): string {
  return name.replace(/^field:/, "Field ");
}

function estimateCell(name: string, { mean, interval }: Estimate): Markup {
  const format = isField(name) ? percent : quantity;
  return stacked(format(mean), `${format(interval[0])} to ${format(interval[1])}`);
}

function withBaselinesBeside(methods: readonly MethodResult[]): MethodResult[] {
  const asked = methods.filter((method) => method.baselineFor === undefined);
  const paired = asked.flatMap((method) => [method, ...methods.filter((other) => other.baselineFor === method.name)]);
  return [...new Set([...paired, ...methods])];
}

function nameCell(method: MethodResult, recommended: boolean): Markup {
  const { name, oracle, baselineFor, baseline } = method;
  return html`${[
    spec(name),
    recommended && html` <span class="tag good">recommended</span>`,
    oracle && html` <span class="tag warn">oracle</span>`,
    baselineFor !== undefined && html`<small>◇ baseline at the token cost of ${spec(baselineFor)}</small>`,
    baseline?.note && html`<small>${baseline.note}</small>`,
  ]}`;
}

function countsCell({ correct, n, unanswered, failed, notRun }: MethodResult): Markup {
  return html`${[
    `${quantity(correct)} / ${quantity(n)}`,
    unanswered > 0 && html`<small>${quantity(unanswered)} unanswered</small>`,
    failed > 0 && html`<small class="bad">${quantity(failed)} failed</small>`,
    notRun > 0 && html`<small class="warn">${quantity(notRun)} not run</small>`,
  ]}`;
}

export function setsTable(report: Report): Markup | undefined {
  if (!report.overSets) return undefined;
  const { headings, rows } = setsGrid(report);
  const scores = headings.map((heading, column) => ({
    heading: html`<bdi>${heading}</bdi>`,
    cell({ cells }: (typeof rows)[number]) {
      const cell = cells[column];
      if (!cell) return undefined;
      return cell.set === undefined ? percent(cell.accuracy) : stacked(percent(cell.accuracy), `set ${cell.set}`);
    },
  }));
  return html`${table(rows, [
    { heading: "Method", text: true, cell: ({ name, statistic }) => stacked(spec(name), statistic) },
    ...scores,
  ])}<p class="note">${BEST_NOTE}</p>`;
}
