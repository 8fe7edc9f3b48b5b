import type { Checked, Summary, Usage } from "../core/result.ts";
import { money, plural } from "../eval/format.ts";

export { duration, money, plural } from "../eval/format.ts";

/** Model and user text can hold escape codes, which a terminal would obey. */
export function printable(text: string): string {
  return text.replaceAll(/[^\P{Cc}\n\t]/gu, "");
}

export function textOfAnswer(answer: unknown): string {
  return typeof answer === "string" ? answer : JSON.stringify(answer);
}

/** On one line, in at most `width` characters. */
export function brief(value: unknown, width: number): string {
  const characters = [
    ...printable(textOfAnswer(value).slice(0, width * 20))
      .replaceAll(/\s+/g, " ")
      .trim(),
  ];
  return characters.length > width ? `${characters.slice(0, width - 1).join("")}…` : characters.join("");
}

export function spending({
  calls,
  cachedCalls,
  inputTokens,
  outputTokens,
  costUsd,
  spentUsd,
  estimated,
}: Usage): string {
  const stored = cachedCalls > 0 ? ` (${cachedCalls} stored)` : "";
  const tokens = `${estimated ? "an estimated " : ""}${plural(inputTokens + outputTokens, "token")}`;
  const fresh = spentUsd !== costUsd ? ` (${money(spentUsd)} spent now)` : "";
  return `${plural(calls, "call")}${stored}, ${tokens}, ${money(costUsd)}${fresh}`;
}

/** Left-aligned columns. */
export function table(rows: readonly (readonly string[])[]): string {
  const widths = rows[0]?.map((_, column) =>
    rows.reduce((widest, row) => Math.max(widest, row[column]?.length ?? 0), 0),
  );
  return rows
    .map((row) =>
      row
        .map((cell, column) => cell.padEnd(widths?.[column] ?? 0))
        .join("  ")
        .trimEnd(),
    )
    .join("\n");
}

export function printJson(value: unknown): void {
  process.stdout.write(`${JSON.stringify(value, null, process.stdout.isTTY ? 2 : undefined)}\n`);
}

/** The command that continues a run, to paste. */
export function resumeCommand(runId: string, store: string | undefined): string {
  return `coppice resume ${runId}${storeFlag(store)}`;
}

/** What to add to a command that is offered, so that it finds the store. */
export function storeFlag(store: string | undefined): string {
  return store ? ` --store ${/^[\w./:\\-]+$/.test(store) ? store : JSON.stringify(store)}` : "";
}

export function checkText({ score, feedback }: Checked): string {
  if (score >= 1) return "passed";
  const verdict = score === 0 ? "failed" : `scored ${Number(score.toFixed(3))}`;
  return feedback ? `${verdict}: ${brief(feedback, 300)}` : verdict;
}

export function verdictText({ accepted, confidence }: Pick<Summary, "accepted" | "confidence">): string {
  const chance = typeof confidence === "number" ? ` (confidence ${Math.floor(confidence * 100)}%)` : "";
  return `${accepted ? "yes" : "no, so review it"}${chance}`;
}

/** "billing 91%, sales 8%". */
export function likeliest(probabilities: Readonly<Record<string, number>>): string {
  const ranked = Object.entries(probabilities).sort((a, b) => b[1] - a[1]);
  const shown = ranked.slice(0, 5).filter(([, probability], rank) => rank === 0 || probability >= 0.01);
  return shown.map(([label, probability]) => `${brief(label, 40)} ${Math.round(probability * 100)}%`).join(", ");
}
