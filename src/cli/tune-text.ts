import { percent, shellWord } from "../eval/format.ts";
import type { TuneReport } from "../eval/tune/report.ts";
import { costText, rowsText } from "../eval/tune/verdict.ts";
import { classesText } from "./classes-text.ts";
import { duration, printable, spending, table } from "./format.ts";

const CANDIDATES_SHOWN = 12;

export function tuneText(report: TuneReport): string {
  const { verdict, recipe, chosen, candidates, priced, data, runId, status, usage, seconds } = report;
  const shown = candidates.filter(({ name }, place) => place < CANDIDATES_SHOWN || name === chosen);
  const rows = shown.map((one) => [
    one.name === chosen ? "*" : "",
    one.name,
    String(one.rows),
    percent(one.accuracy),
    costText(one, priced),
  ]);
  const more =
    candidates.length > shown.length ? `\n   and ${candidates.length - shown.length} more, in --report and --json` : "";
  const { questionColumn, questionTemplate, fileColumn } = report.reading;
  const flags = Object.entries({
    "question-column": questionColumn,
    "question-template": questionTemplate?.replaceAll("\n", "\\n"),
    "file-column": fileColumn,
  }).map(([flag, value]) => (value === undefined ? "" : ` --${flag} ${shellWord(value)}`));
  const next =
    typeof recipe === "string" &&
    `\nIt is in ${recipe}. To use it: coppice batch DATA --recipe ${shellWord(recipe)}${flags.join("")} --out answers.csv`;
  const parts = [
    verdict,
    recipe !== null && `Recipe: ${chosen}${next || ""}`,
    rows.length > 1 &&
      table([["", "Candidate", "Rows", "Accuracy", priced ? "For 1,000 rows" : "For a row"], ...rows]) + more,
    report.labels && classesText(report.labels, "the recipe, on the held-out rows"),
    `${data.name}: ${rowsText(report)}\n${spending(usage)}, ${duration(seconds)} (tune ${runId}, ${status})`,
  ];
  return printable(parts.filter(Boolean).join("\n\n"));
}
