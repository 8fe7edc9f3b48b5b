import { isRecord } from "../core/json.ts";

/** Writes no faster than the reader reads, and stops when it has gone, so output of any length takes little memory. */
export async function printParts(parts: Iterable<string>): Promise<void> {
  const write = (text: string) => new Promise((resolve) => process.stdout.write(text, resolve));
  let pending = "";
  for (const part of parts) {
    pending += part;
    if (pending.length < 65_536) continue;
    if (await write(pending)) return;
    pending = "";
  }
  await write(pending);
}

/** What `printJson` prints, with each item of a list as a part of its own. */
export function* jsonParts(value: unknown): Generator<string> {
  const indent = process.stdout.isTTY ? "  " : "";
  function* partsOf(item: unknown, line: string, isWhole: boolean): Generator<string> {
    const isList = Array.isArray(item);
    const entries = !isWhole && (isList || isRecord(item)) ? Object.entries(item) : [];
    const present = entries.filter(([, member]) => isList || member !== undefined);
    if (present.length === 0) return yield (JSON.stringify(item, null, indent) ?? "null").replaceAll("\n", line);
    for (const [index, [key, member]] of present.entries()) {
      yield `${index > 0 ? "," : isList ? "[" : "{"}${line}${indent}`;
      if (!isList) yield `${JSON.stringify(key)}:${indent && " "}`;
      yield* partsOf(member, line + indent, isList);
    }
    yield `${line}${isList ? "]" : "}"}`;
  }
  yield* partsOf(value, indent && "\n", false);
  yield "\n";
}
