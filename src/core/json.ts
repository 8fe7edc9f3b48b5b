import { hash as sha } from "node:crypto";

export type Json = null | boolean | number | string | readonly Json[] | JsonObject;
export type JsonObject = { readonly [key: string]: Json | undefined };

/** JSON with sorted keys, so that equal values have equal text. */
export function canonical(value: unknown): string {
  if (value === null || typeof value !== "object") return JSON.stringify(value) ?? "null";
  if (Array.isArray(value)) return `[${value.map(canonical).join(",")}]`;
  if ("toJSON" in value && typeof value.toJSON === "function") return canonical(value.toJSON());
  const record = value as Record<string, unknown>;
  let fields = "";
  for (const key of Object.keys(record).sort()) {
    if (record[key] !== undefined) fields += `${fields && ","}${JSON.stringify(key)}:${canonical(record[key])}`;
  }
  return `{${fields}}`;
}

/** 96 bits of SHA-256, in hex. Stored runs are addressed by it, so it can never change. */
export function digest(text: string): string {
  return sha("sha256", text, "hex").slice(0, 24);
}

export function hash(value: unknown): string {
  return digest(canonical(value));
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  if (value === null || typeof value !== "object") return false;
  return [Object.prototype, null].includes(Object.getPrototypeOf(value));
}

/** Levels of nesting. Hashing, validating and writing JSON all recurse, and would overflow the stack. */
export const DEEPEST_JSON = 100;

export function isTooDeep(value: unknown, levels = DEEPEST_JSON): boolean {
  if (value === null || typeof value !== "object") return false;
  return levels === 0 || Object.values(value).some((inner) => isTooDeep(inner, levels - 1));
}

/** A string or a number. A string left open is taken too, and so read once. */
export const LITERAL = /"[^"\\]*(?:\\.[^"\\]*)*"?|-?\d[\d.eE+-]*/gs;

/** JSON, or undefined. An integer that a double would change comes as a string of its digits. */
export function parseStrictly(text: string): unknown {
  try {
    const value: unknown = JSON.parse(text);
    if (!/\d{16}/.test(text)) return value;
    return JSON.parse(text.replace(LITERAL, (literal) => (isLongInteger(literal) ? `"${literal}"` : literal)));
  } catch {
    return undefined;
  }
}

/** Whether these are the digits of an integer that a double would change. */
export function isLongInteger(value: unknown): value is string {
  return typeof value === "string" && /^-?[1-9]\d{15,}$/.test(value) && String(Number(value)) !== value;
}

/** The fields that are not undefined. */
export function defined<T extends object>(values: T): { -readonly [Key in keyof T]?: T[Key] } {
  return Object.fromEntries(Object.entries(values).filter(([, value]) => value !== undefined)) as Partial<T>;
}

/** A string as it is, and anything else as JSON. */
export function stringOrJson(value: unknown): string {
  return typeof value === "string" ? value : JSON.stringify(value);
}

/** `Map.groupBy`, which Node 20 lacks. */
export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}
