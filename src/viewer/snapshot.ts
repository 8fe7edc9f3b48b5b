/** What a shared file holds: the server's answers, by their paths. */
export interface Snapshot {
  readonly runId: string;
  readonly answers: Readonly<Record<string, unknown>>;
}

/** Starts a string that stands for another, by its number. */
export const MARK = "\u0001";

/** Each line is JSON: a string defines the next long text, and a pair is a path with its answer. The first is the run's id. */
export function readSnapshot(written: string): Snapshot {
  const [first = "", ...lines] = written.trim().split("\n");
  const texts: string[] = [];
  const answers: Record<string, unknown> = {};
  const restore = (_: string, value: unknown) =>
    typeof value === "string" && value.startsWith(MARK) ? texts[Number(value.slice(1))] : value;
  for (const line of lines) {
    if (line.startsWith('"')) texts.push(JSON.parse(line));
    else Object.assign(answers, Object.fromEntries([JSON.parse(line, restore)]));
  }
  return { runId: JSON.parse(first), answers };
}
