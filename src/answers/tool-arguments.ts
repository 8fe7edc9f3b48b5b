import { randomUUID } from "node:crypto";
import { canonical, isRecord, isTooDeep, type JsonObject } from "../core/json.ts";
import { jsonValues, parseStrictly } from "./json.ts";

type Fields = Record<string, unknown>;

/** The parts of Python's keyword arguments that JSON writes otherwise. */
const PYTHON_TOKEN =
  /("""|'''|"|')((?:\\.|[^\\])*?)(?:\1|($))|\b([A-Za-z_]\w*)\s*[=:]|\b(?:True|False|None)\b|[()]|,(?=\s*(?:[\])}]|$))/gs;
const AS_JSON: Record<string, string> = { True: "true", False: "false", None: "null", "(": "[", ")": "]", ",": "" };
const LONG_INTEGER = /^-?[1-9]\d{15,}$/;
/** Random, so that no text of a model's can pass for a marked integer. */
const INTEGER_MARK = randomUUID();

/** A call's arguments from JSON, JSON inside a string, or `name=value` pairs, with the types that the schema asks for. */
export function readArguments(text: string, schema: JsonObject): JsonObject | undefined {
  const input = objectIn(text.trim(), Object.keys(Object(schema.properties)));
  return input && !isTooDeep(input) ? (mapBySchema(input, schema, retyped) as JsonObject) : undefined;
}

/** Arguments as JSON text, in which a long integer that is held as a string is a number again. */
export function writeArguments(input: unknown, schema: JsonObject): string {
  return unquoteIntegers(JSON.stringify(markIntegers(input, schema)));
}

/** JSON.stringify cannot write a long integer, so each is marked for `unquoteIntegers` to find in the text. */
export function markIntegers(input: unknown, schema: JsonObject): unknown {
  return mapBySchema(input, schema, (value, options) =>
    typeof value === "string" && LONG_INTEGER.test(value) && allows(options, 0) && !allows(options, value)
      ? INTEGER_MARK + value
      : value,
  );
}

export function unquoteIntegers(json: string): string {
  return json.replace(new RegExp(`"${INTEGER_MARK}(-?\\d+)"`, "g"), "$1");
}

/** JSON Schema's validators only check, so defaults are filled in here. A union has none, as its branches may differ. */
export function withDefaults(input: unknown, schema: JsonObject): unknown {
  return mapBySchema(input, schema, (value, options) => {
    const [only, ...others] = options.filter(({ properties }) => properties);
    if (!isRecord(value) || !only || others.length > 0) return value;
    const defaults = Object.entries<Fields>(Object(only.properties)).map(([name, field]) => [name, field?.default]);
    return { ...Object.fromEntries(defaults), ...value };
  });
}

function objectIn(text: string, names: readonly string[]): Fields | undefined {
  if (text.startsWith("{")) {
    const [object, ...earlier] = jsonValues(text);
    // Some servers stream an empty object first, or the same one twice. Two that differ are two calls.
    const isOne = earlier.every((one) => ["{}", canonical(object)].includes(canonical(one)));
    return isRecord(object) && isOne ? object : undefined;
  }
  if (!text) return {};
  const inner = parseStrictly(text);
  const object =
    typeof inner === "string"
      ? objectIn(inner.trim(), names)
      : parseStrictly(`{${text.replace(PYTHON_TOKEN, asJson)}}`);
  // `x = 1` and "{}" can also be the value of a tool's one parameter.
  return isRecord(object) && (names.length === 0 || names.some((name) => name in object)) ? object : undefined;
}

function asJson(token: string, quote?: string, content = "", unclosed?: string, keyword?: string): string {
  if (keyword) return `"${keyword}":`;
  if (!quote || unclosed !== undefined) return AS_JSON[token] ?? token;
  const escaped = content.replace(/\\["\\/bfnrtu]|\\'|["\\\n\r\t]/g, (sign) => {
    if (sign.length === 1) return JSON.stringify(sign).slice(1, -1);
    return sign === "\\'" ? "'" : sign;
  });
  return `"${escaped}"`;
}

/** Where the schema refuses it, a string is the JSON that it holds, and null is as if absent. */
function retyped(value: unknown, options: readonly Fields[]): unknown {
  if (allows(options, value)) return value;
  if (typeof value !== "string") return value ?? undefined;
  const text = value.trim();
  const held = parseStrictly(text.replace(PYTHON_TOKEN, asJson));
  if (held !== undefined && !isTooDeep(held) && allows(options, held)) return held;
  return held === null ? undefined : value;
}

/** Whether a value's type is one that the schema takes. The validator checks the rest. */
function allows(options: readonly Fields[], value: unknown): boolean {
  const typeOf = (one: unknown) => (one === null ? "null" : Array.isArray(one) ? "array" : typeof one);
  const takes = ({ type, nullable, enum: listed }: Fields) => {
    const types = [type ?? (Array.isArray(listed) ? listed.map(typeOf) : typeOf(value)), nullable && "null"].flat();
    return types.some((one) => (one === "integer" ? "number" : one) === typeOf(value));
  };
  return options.length === 0 || options.some(takes);
}

/** Rewrites a value from the outside in, each part beside the schemas that may describe it. Undefined drops a field. */
function mapBySchema(input: unknown, root: JsonObject, rewrite: (value: unknown, options: Fields[]) => unknown) {
  function visit(given: unknown, schemas: readonly unknown[]): unknown {
    const options = optionsOf(schemas, root);
    const value = options.length > 0 && given !== undefined ? rewrite(given, options) : given;
    if (Array.isArray(value)) {
      const itemAt = (i: number) => options.map(({ prefixItems, items }) => Object(prefixItems ?? items)[i] ?? items);
      return value.map((item, i) => visit(item, itemAt(i)) ?? item);
    }
    if (!isRecord(value)) return value;
    const fieldAt = (name: string) =>
      options.map(({ properties, additionalProperties }) => Object(properties)[name] ?? additionalProperties);
    const fields = Object.entries(value).map(([name, field]) => [name, visit(field, fieldAt(name))]);
    return Object.fromEntries(fields.filter(([, field]) => field !== undefined));
  }
  return visit(input, [root]);
}

/** The plain schemas behind references and unions. Each is taken once, since references can go round in a circle. */
function optionsOf(schemas: readonly unknown[], root: JsonObject): Fields[] {
  const all = new Set(schemas.filter(isRecord));
  const options: Fields[] = [];
  for (const schema of all) {
    const { $ref, anyOf, oneOf, allOf } = schema;
    const path = typeof $ref === "string" ? $ref.split("/").slice(1) : undefined;
    const target = path?.reduce<unknown>((part, key) => Object(part)[key], root);
    const inner = [target, anyOf, oneOf, allOf].flat().filter(isRecord);
    for (const one of inner) all.add(one);
    if (inner.length === 0 || schema.type) options.push(schema);
  }
  return options;
}
