import { withoutThinking } from "../../answers/reading/reply.ts";
import type { AnswerType } from "../../core/task.ts";
import { SIZE } from "./board.ts";

const LABEL = /^.*\b(?:answer|output|grid|solution)\b[^:\n]{0,20}:/i;
const ROW_LABEL = /^(?:[-•] )?(?:h|row )?[1-5][.:)] ?/i;

/** The five rows in capitals, with a space between them. `_` is an empty cell. */
export const gridAnswer: AnswerType<string> = {
  kind: "grid",
  format: 'End with a line that has "Answer:" and then the five rows, h1 to h5, as five words with spaces between.',
  read(reply) {
    const lines = withoutThinking(reply)
      .slice(-10_000)
      .replace(/[*`]/g, "")
      .split("\n")
      .filter((line) => /\w/.test(line));
    const rows = closingLine(lines) ?? lastGrid(lines);
    return rows
      ? { answer: rows.join(" ").toUpperCase() }
      : { error: 'The reply gives no grid. End with "Answer:" and the five rows.' };
  },
  write: (rows) => `Answer: ${rows}`,
  same: (a, b) => a === b,
};

function closingLine(lines: readonly string[]): string[] | undefined {
  const labelled = lines.findLast((line) => LABEL.test(line))?.replace(LABEL, "");
  const words = (line = "") => line.replace(/\b[hv][1-5]\b/gi, "").match(/[a-z_]+/gi) ?? [];
  // A word of the wrong length spoils its own row and no other.
  const fitted = words(labelled).map((word) => word.slice(0, SIZE).padEnd(SIZE, "_"));
  if (fitted.length === SIZE && words(labelled).some(isRow)) return fitted;
  return [words(labelled), words(lines.at(-1))]
    .find((found) => [SIZE, 2 * SIZE].includes(found.length) && found.every(isRow))
    ?.slice(0, SIZE);
}

/** The last five lines in a row that each hold five letters, spaced or not. */
function lastGrid(lines: readonly string[]): string[] | undefined {
  const rows = lines.map((line) =>
    line
      .trim()
      .replace(ROW_LABEL, "")
      .replace(/[\s|,]/g, ""),
  );
  const start = rows.findLastIndex((_, i) => i + SIZE <= rows.length && rows.slice(i, i + SIZE).every(isRow));
  return start < 0 ? undefined : rows.slice(start, start + SIZE);
}

function isRow(text: string): boolean {
  return /^[a-z_]{5}$/i.test(text);
}
