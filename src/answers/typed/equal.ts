import { canonical, isRecord } from "../../core/json.ts";
import { type Question, readQuestion } from "../reading/question.ts";
import { samePhrase } from "../values/phrase.ts";
import { Shape } from "./shape.ts";

export const ANY_SHAPE = new Shape(undefined);

/** A schema that wanted an amount would have asked for a number, so a string's digits are a name. */
const OF_A_STRING: Question = { ...readQuestion(), digits: "name" };

export function sameString(a: string, b: string): boolean {
  return samePhrase(a, b, OF_A_STRING);
}

/** Whether two JSON values say the same. Null and absent are one, and a list of labels is a set. */
export function sameJson(a: unknown, b: unknown, shape = ANY_SHAPE, sameText = sameString): boolean {
  if (a === b || (a == null && b == null)) return true;
  if (a instanceof Date || b instanceof Date) return sameJson(JSON.parse(canonical(a)), JSON.parse(canonical(b)));
  if (typeof a === "string" && typeof b === "string") return !shape.isLabel && sameText(a, b);
  if (Array.isArray(a) && Array.isArray(b)) {
    if (shape.isSet) return a.every((label) => b.includes(label)) && b.every((label) => a.includes(label));
    return a.length === b.length && a.every((item, i) => sameJson(item, b[i], shape.at(i), sameText));
  }
  if (!isRecord(a) || !isRecord(b)) return canonical(a) === canonical(b);
  return columnsOf([a, b]).every(({ name, values: [x, y] }) => sameJson(x, y, shape.at(name), sameText));
}

/** Each field of some objects, with its value in each. Names match whatever their case, unless one object has both. */
export function columnsOf(records: readonly (Record<string, unknown> | null | undefined)[]) {
  const names = records.map((record) => Object.keys(record ?? {}));
  const isCaseMeant = names.some((own) => new Set(own.map((name) => name.toLowerCase())).size < own.length);
  const columns = new Map<string, { name: string; values: unknown[] }>();
  for (const [i, record] of records.entries()) {
    for (const [name, value] of Object.entries(record ?? {})) {
      const key = isCaseMeant ? name : name.toLowerCase();
      const column = columns.get(key) ?? { name, values: records.map(() => undefined) };
      columns.set(key, column);
      column.values[i] = value;
    }
  }
  return [...columns.values()];
}
