import { canonical, isRecord } from "../core/json.ts";
import { isProse } from "./text.ts";

/** Equal for JSON values that differ only in the order of keys, or in the case and spacing of strings. */
export function valueKey(value: unknown): string {
  if (value === undefined) return "";
  return canonical(mapStrings(value, (text) => text.trim().toLowerCase().replace(/\s+/g, " ").replace(/\.$/, "")));
}

export function sameValue(a: unknown, b: unknown): boolean {
  return valueKey(a) === valueKey(b);
}

/** The value with its prose blanked, so that list items can match on everything else. */
export function withoutProse(value: unknown): unknown {
  return mapStrings(value, (text) => (isProse(text) ? "" : text));
}

function mapStrings(value: unknown, change: (text: string) => string): unknown {
  if (typeof value === "string") return change(value);
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, change));
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, mapStrings(field, change)]));
}
