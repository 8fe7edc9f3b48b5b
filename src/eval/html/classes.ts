import { percent, plural, quantity } from "../format.ts";
import type { ClassFigures } from "../report.ts";
import { NO_LABEL } from "../results/classes.ts";
import { html, type Markup } from "./markup.ts";
import { table } from "./table.ts";

const MOST_OPEN = 15;

export function classesHtml({ classes, macroF1, microF1, confusions }: ClassFigures): Markup {
  const share = (value: number | null) => (value === null ? undefined : percent(value));
  const figures = (rows: typeof classes) =>
    table(rows, [
      { heading: "Class", text: true, cell: ({ label }) => html`<bdi>${label}</bdi>` },
      { heading: "Rows", cell: ({ support }) => quantity(support) },
      { heading: "Precision", cell: ({ precision }) => share(precision) },
      { heading: "Recall", cell: ({ recall }) => share(recall) },
      { heading: "F1", cell: ({ f1 }) => percent(f1) },
    ]);
  const rest = classes.slice(MOST_OPEN);
  const confused = table(confusions, [
    { heading: "Right label", text: true, cell: ({ label }) => html`<bdi>${label}</bdi>` },
    { heading: "Answered instead", text: true, cell: ({ answer }) => html`<bdi>${answer ?? NO_LABEL}</bdi>` },
    { heading: "Rows", cell: ({ count }) => quantity(count) },
  ]);
  return html`<p class="note">F1 is ${percent(macroF1)} averaged over classes, and ${percent(microF1)} over all labels. The weakest come first.
Precision is how often an answer of that class is right, and recall how many of its rows are found.</p>
${figures(classes.slice(0, MOST_OPEN))}
${rest.length > 0 && html`<details><summary>${plural(rest.length, "more label")}</summary>${figures(rest)}</details>`}
${confusions.length > 0 && html`<h3>Commonest confusions</h3>${confused}`}`;
}
