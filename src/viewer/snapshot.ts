/** What a shared file holds: the server's answers, by their paths. */
export interface Snapshot {
  readonly runId: string;
  readonly answers: Readonly<Record<string, unknown>>;
}

const LONG = 80;
/** Starts a string that stands for another, by its number. */
const MARK = "\u0001";

/** JSON that holds each long string once, since every sample repeats its prompt. */
export function writeSnapshot(snapshot: Snapshot): string {
  const texts = new Map<string, number>();
  const body = JSON.stringify(snapshot, (_, value) => {
    if (typeof value !== "string" || (value.length < LONG && !value.startsWith(MARK))) return value;
    if (!texts.has(value)) texts.set(value, texts.size);
    return `${MARK}${texts.get(value)}`;
  });
  return `${JSON.stringify([...texts.keys()])}\n${body}`;
}

export function readSnapshot(written: string): Snapshot {
  const [first = "", body = ""] = written.split("\n");
  const texts: string[] = JSON.parse(first);
  return JSON.parse(body, (_, value) =>
    typeof value === "string" && value.startsWith(MARK) ? texts[Number(value.slice(1))] : value,
  );
}
