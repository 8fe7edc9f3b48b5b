import { percent } from "../eval/format.ts";
import type { ClassFigures } from "../eval/report.ts";
import { NO_LABEL } from "../eval/results/classes.ts";
import { brief, table } from "./format.ts";

const SHOWN = { classes: 12, confusions: 5 };

export function classesText({ classes, macroF1, microF1, confusions }: ClassFigures, method: string): string {
  const share = (value: number | null) => (value === null ? "-" : percent(value));
  const rows = classes
    .slice(0, SHOWN.classes)
    .map(({ label, support, precision, recall, f1 }) => [
      brief(label, 50),
      `${support}`,
      ...[precision, recall, f1].map(share),
    ]);
  const confused = confusions
    .slice(0, SHOWN.confusions)
    .map(({ label, answer, count }) => [brief(label, 50), brief(answer ?? NO_LABEL, 50), `${count}`]);
  return [
    `By class, under ${method}: F1 is ${percent(macroF1)} averaged over classes, and ${percent(microF1)} over all labels.`,
    table([["Class", "Rows", "Precision", "Recall", "F1"], ...rows]),
    ...(rows.length < classes.length
      ? [`These are the weakest of ${classes.length}. --report and --json have all.`]
      : []),
    ...(confused.length > 0 ? ["", table([["Right label", "Answered instead", "Rows"], ...confused])] : []),
  ].join("\n");
}
