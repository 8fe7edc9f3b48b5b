/** Readers for JSON from a server, where any field may be missing, null or of another type. */

import { isTooDeep, parseStrictly } from "../../core/json.ts";

export type Fields = Readonly<Record<string, unknown>>;

export function fields(value: unknown): Fields {
  return typeof value === "object" && value !== null ? (value as Fields) : {};
}

export function list(value: unknown): readonly unknown[] {
  return Array.isArray(value) ? value : [];
}

export function string(value: unknown): string {
  return typeof value === "string" ? value : "";
}

export function amount(value: unknown): number | undefined {
  return typeof value === "number" && Number.isFinite(value) && value >= 0 ? value : undefined;
}

/** A count of tokens. */
export function count(value: unknown): number | undefined {
  return Number.isSafeInteger(value) ? amount(value) : undefined;
}

/** The mean of one field over a list of objects, where any has it. */
export function meanOf(items: unknown, field: string): number | undefined {
  const values = list(items)
    .map((item) => fields(item)[field])
    .filter((value): value is number => Number.isFinite(value));
  return values.length > 0 ? values.reduce((sum, value) => sum + value) / values.length : undefined;
}

/** Undefined for text that is not JSON, or is nested too deeply. */
export function parseJson(text: string): unknown {
  const value = parseStrictly(text);
  return isTooDeep(value) ? undefined : value;
}
