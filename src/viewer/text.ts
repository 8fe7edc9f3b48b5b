/** A string as it is, and anything else as JSON on one line, with a space after each comma so that it can wrap. */
export function asText(value: unknown): string {
  if (typeof value === "string") return value;
  return (JSON.stringify(value, null, 1) ?? "").replaceAll(/,\n */g, ", ").replaceAll(/\n */g, "");
}

/** A judge's score, with the judge's name, since each has a scale of its own. */
export function scoreText({ judge, value }: { judge: string; value: number }): string {
  return `${judge} ${value > 0 && value < 0.005 ? "<0.01" : Number(value.toFixed(2))}`;
}

/** How many of a tally's votes its first row has, as in "3/5". */
export function shareText(votes: readonly { count: number }[]): string {
  return `${votes[0]?.count}/${votes.reduce((sum, { count }) => sum + count, 0)}`;
}

/** What a run's answer is called, where it cannot be relied on as it stands. */
export function provisionalName(status: string, accepted?: boolean): string | undefined {
  if (status === "answered") return accepted === false ? "Needs review" : undefined;
  return status === "failed-check" ? "Failed the check" : "Best so far";
}

/** On one line, in at most `width` characters. */
export function oneLine(text: string, width: number): string {
  const line = text
    .slice(0, width * 8)
    .replaceAll(/\s+/g, " ")
    .trim();
  return line.length > width ? `${line.slice(0, width - 1).replace(/[\ud800-\udbff]$/, "")}…` : line;
}
