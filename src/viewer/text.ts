/** A string as it is, and anything else as JSON on one line, with a space after each comma so that it can wrap. */
export function asText(value: unknown): string {
  if (typeof value === "string") return value;
  return (JSON.stringify(value, null, 1) ?? "").replaceAll(/,\n */g, ", ").replaceAll(/\n */g, "");
}

/** On one line, in at most `width` characters. */
export function oneLine(text: string, width: number): string {
  const line = text
    .slice(0, width * 8)
    .replaceAll(/\s+/g, " ")
    .trim();
  return line.length > width ? `${line.slice(0, width - 1).replace(/[\ud800-\udbff]$/, "")}…` : line;
}
