import { isRecord, parseStrictly } from "../../core/json.ts";
import type { AnswerType } from "../../core/task.ts";
import { exactLabel } from "../kinds/label.ts";
import { isTyped } from "../kinds/schema.ts";
import { plainNumber } from "../values/quantity.ts";
import type { Shape } from "./shape.ts";

/** Deeper objects stay whole, which also ends a schema that holds itself. */
const DEEPEST = 3;

/** A part of a typed answer that fills one cell of a table. */
export interface Field {
  /** Such as `total`, or `address.city`. */
  readonly name: string;
  readonly path: readonly string[];
  readonly shape: Shape;
}

/** Empty unless the answer is an object whose fields the schema names. */
export function fieldsOf(type: AnswerType): Field[] {
  const within = (shape: Shape, path: readonly string[]): Field[] => {
    if (shape.fields.length > 0 && path.length < DEEPEST) {
      return shape.fields.flatMap((name) => within(shape.at(name), [...path, name]));
    }
    return path.length === 0 ? [] : [{ name: path.join("."), path, shape }];
  };
  return isTyped(type) ? within(type.shape, []) : [];
}

export function valueAt(root: unknown, path: readonly string[]): unknown {
  return path.reduce((value, name) => (isRecord(value) && Object.hasOwn(value, name) ? value[name] : undefined), root);
}

export function withValue(root: unknown, [name, ...below]: readonly string[], value: unknown): unknown {
  if (name === undefined) return value;
  const record = isRecord(root) ? root : {};
  return { ...record, [name]: withValue(record[name], below, value) };
}

/** Whether these fields hold all of an answer. A schema's transform may give it others. */
export function holdsAll(fields: readonly Field[], value: unknown, depth = 0): boolean {
  if (value === null || fields.some(({ path }) => path.length === depth)) return true;
  const below = (name: string) => fields.filter(({ path }) => path[depth] === name);
  return isRecord(value) && Object.entries(value).every(([name, part]) => holdsAll(below(name), part, depth + 1));
}

const TRUTHS = new Map(
  Object.entries({ true: true, yes: true, y: true, 1: true, false: false, no: false, n: false, 0: false }),
);

/** What a person means by this text in a cell or a form, going by what the field may hold. */
export function readField(text: string, shape: Shape): unknown {
  const parsed = parseStrictly(text);
  if (parsed === null && (shape.allows("null") || !shape.allows("string"))) return null;
  if (Object(parsed) === parsed && shape.allows(Array.isArray(parsed) ? "array" : "object")) return parsed;
  if (shape.allows("string")) return (shape.labels && exactLabel(shape.labels)(text)) ?? text;
  if (shape.allows("array")) {
    const items = text.split(/[\n;]/.test(text) ? /[\n;]/ : ",").map((item) => item.trim());
    return items
      .filter(Boolean)
      .map((item) => (item === text && shape.at(0).allows("array") ? item : readField(item, shape.at(0))));
  }
  const number = shape.allows("number") ? parseStrictly(plainNumber(text) ?? text) : undefined;
  if (typeof number === "number") return number;
  return (shape.allows("boolean") ? TRUTHS.get(text.toLowerCase()) : undefined) ?? text;
}
