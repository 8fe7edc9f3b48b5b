import { withoutThinking } from "../../answers/reading/reply.ts";
import { jsonValues } from "../../answers/typed/json.ts";
import { isRecord } from "../../core/json.ts";
import { COUNTRIES } from "./countries.ts";

export type Counts = Readonly<Record<string, number>>;

/** The longest first, so that Papua New Guinea is not Guinea. */
const NAMES = COUNTRIES.toSorted((a, b) => b.length - a.length).map((name) => name.replaceAll(" ", "\\s+"));
const MENTION = new RegExp(`\\b(?:${NAMES.join("|")})\\b`, "g");

export function tallied(entries: readonly (readonly [name: string, count: number])[]): Counts {
  const counts = new Map<string, number>();
  for (const [name, count] of entries) if (count !== 0) counts.set(name, (counts.get(name) ?? 0) + count);
  return Object.fromEntries(counts);
}

/** The true counts, from the text and the list of countries. */
export function countCountries(text: string): Counts {
  return tallied([...text.matchAll(MENTION)].map(([name]) => [name.replaceAll(/\s+/g, " "), 1]));
}

export const sumOf = (all: readonly Counts[]): Counts => tallied(all.flatMap((counts) => Object.entries(counts)));

/** The paper's error: how far each count is out, summed over the countries. */
export function countErrors(given: Counts, wanted: Counts): number {
  const owed = Object.entries(wanted).map(([name, count]) => [name, -count] as const);
  return Object.values(tallied([...Object.entries(given), ...owed])).reduce((sum, count) => sum + Math.abs(count), 0);
}

/** The last JSON object of a reply, if all its values are counts. */
export function readCounts(reply: string): Counts | undefined {
  const object = jsonValues(withoutThinking(reply)).find(isRecord);
  const entries = Object.entries(object ?? {});
  if (!object || entries.some(([, count]) => typeof count === "object" || !/^\d{1,9}$/.test(String(count))))
    return undefined;
  return tallied(entries.map(([name, count]) => [name.trim().replace(/^the /i, ""), Number(count)]));
}

export function written(counts: Counts): string {
  const fields = Object.entries(counts).map(([name, count]) => `${JSON.stringify(name)}: ${count}`);
  return `{${fields.join(", ")}}`;
}
