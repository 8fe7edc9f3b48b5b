import { randomUUID } from "node:crypto";
import { canonical, isLongInteger, isRecord, isTooDeep, type JsonObject, parseStrictly } from "../../core/json.ts";
import { jsonValues } from "../typed/json.ts";
import { type JsonType, Shape } from "../typed/shape.ts";

/** The parts of Python's keyword arguments that JSON writes otherwise. */
const PYTHON_TOKEN =
  /("""|'''|"|')((?:\\.|[^\\])*?)(?:\1|($))|\b([A-Za-z_]\w*)\s*[=:]|\b(?:True|False|None)\b|[()]|,(?=\s*(?:[\])}]|$))/gs;
const AS_JSON: Record<string, string> = { True: "true", False: "false", None: "null", "(": "[", ")": "]", ",": "" };
/** Random, so that no text of a model's can pass for a marked integer. */
const INTEGER_MARK = randomUUID();

/** A call's arguments from JSON, JSON inside a string, or `name=value` pairs, with the types that the schema asks for. */
export function readArguments(text: string, schema: JsonObject): JsonObject | undefined {
  const input = objectIn(text.trim(), Object.keys(Object(schema.properties)));
  return input && !isTooDeep(input) ? (mapValue(input, new Shape(schema), retyped) as JsonObject) : undefined;
}

/** Arguments as JSON text, in which a long integer that is held as a string is a number again. */
export function writeArguments(input: unknown, schema: JsonObject): string {
  return unquoteIntegers(JSON.stringify(markIntegers(input, schema)));
}

/** JSON.stringify cannot write a long integer, so each is marked for `unquoteIntegers` to find in the text. */
export function markIntegers(input: unknown, schema: JsonObject): unknown {
  return mapIntegers(input, schema, (digits) => INTEGER_MARK + digits);
}

export function unquoteIntegers(json: string): string {
  return json.replace(new RegExp(`"${INTEGER_MARK}(-?\\d+)"`, "g"), "$1");
}

/** Changes each long integer that is held as a string where the schema wants a number. */
export function mapIntegers(input: unknown, schema: JsonObject, change: (digits: string) => unknown): unknown {
  return mapValue(input, new Shape(schema), (value, shape) =>
    isLongInteger(value) && shape.allows("number") && !shape.allows("string") ? change(value) : value,
  );
}

/** JSON Schema's validators only check, so defaults are filled in here. */
export function withDefaults(input: unknown, schema: JsonObject): unknown {
  return mapValue(input, new Shape(schema), (value, shape) =>
    isRecord(value) ? { ...shape.defaults, ...value } : value,
  );
}

function objectIn(text: string, names: readonly string[]): Record<string, unknown> | undefined {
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
function retyped(value: unknown, shape: Shape): unknown {
  if (shape.allows(typeOf(value))) return value;
  if (typeof value !== "string") return value ?? undefined;
  const held = parseStrictly(value.trim().replace(PYTHON_TOKEN, asJson));
  if (held !== undefined && !isTooDeep(held) && shape.allows(typeOf(held))) return held;
  return held === null ? undefined : value;
}

function typeOf(value: unknown): JsonType {
  return value === null ? "null" : Array.isArray(value) ? "array" : (typeof value as JsonType);
}

/** Rewrites a value from the outside in. A field that becomes undefined is left out. */
function mapValue(given: unknown, shape: Shape, rewrite: (value: unknown, shape: Shape) => unknown): unknown {
  const value = rewrite(given, shape);
  if (Array.isArray(value)) return value.map((item, i) => mapValue(item, shape.at(i), rewrite) ?? item);
  if (!isRecord(value)) return value;
  const fields = Object.entries(value).map(([name, field]) => [name, mapValue(field, shape.at(name), rewrite)]);
  return Object.fromEntries(fields.filter(([, field]) => field !== undefined));
}
