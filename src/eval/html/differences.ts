import type { Json } from "../../core/json.ts";
import { stringOrJson } from "../../core/json.ts";
import { plural, quantity } from "../format.ts";
import type { DifferingRow, MainMetric, Report, RowAnswer, RowStatus } from "../report.ts";
import { html, type Markup } from "./markup.ts";
import { spec, table } from "./table.ts";

const MAX_OPEN = 10;

const NO_ANSWER: Readonly<Record<RowStatus, string>> = {
  answered: "null",
  "failed-check": "null",
  "no-answer": "no answer",
  stopped: "no answer",
  failed: "failed",
  "not-run": "not run",
};

export function differences({ total, rows }: Report["differences"], main?: MainMetric): Markup {
  if (total === 0) return html`<p>There is no row that one method got right and another wrong.</p>`;
  const how = `One method was right and another wrong${main ? `, or they differ in ${main.name},` : ""}`;
  const shown = (one: DifferingRow) => row(one, main);
  const rest = rows.slice(MAX_OPEN);
  return html`<p class="note">${how} on ${plural(total, "row")}.
${rows.length < total && `The first ${rows.length} are here.`} <code>coppice show RUN</code> prints the reasoning behind an answer.</p>
${rows.slice(0, MAX_OPEN).map(shown)}
${rest.length > 0 && html`<details><summary>${plural(rest.length, "more row")}</summary>${rest.map(shown)}</details>`}`;
}

function row({ id, question, label, group, answers }: DifferingRow, main: MainMetric | undefined): Markup {
  return html`<article>
<h3>Row <bdi>${id}</bdi>${group !== undefined && html` <bdi class="tag">${group}</bdi>`}</h3>
<p class="verbatim" dir="auto">${question}</p>
${label !== null && html`<p><span class="note">Expected</span> <b>${value(label)}</b></p>`}
${table(answers, [
  { heading: "Method", text: true, cell: ({ name }) => spec(name) },
  { heading: "Answer", text: true, cell: answerCell },
  { heading: main?.name, cell: ({ score }) => (score === undefined ? undefined : quantity(score)) },
  {
    heading: "Agreement",
    cell: ({ agreement }) => (agreement === null ? undefined : `${Math.round(agreement * 100)}%`),
  },
  { heading: "Run", cell: ({ runId }) => (runId === null ? undefined : html`<code class="note">${runId}</code>`) },
])}
</article>\n`;
}

function answerCell({ answer, correct, status }: RowAnswer): Markup {
  return html`${[
    correct === true && html`<b class="good" role="img" aria-label="right">✓</b> `,
    correct === false && html`<b class="bad" role="img" aria-label="wrong">✗</b> `,
    answer === null ? html`<i class="note">${NO_ANSWER[status]}</i>` : value(answer),
    status === "stopped" && html` <span class="tag warn">stopped at its budget</span>`,
  ]}`;
}

function value(json: Json): Markup {
  return html`<bdi class="verbatim">${stringOrJson(json)}</bdi>`;
}
