import { percent } from "../format.ts";
import type { Report } from "../report.ts";
import { BEST_NOTE, setsGrid } from "../results/sets.ts";
import { html, type Markup } from "./markup.ts";
import { spec, stacked, table } from "./table.ts";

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
