import type { StandardJSONSchemaV1, StandardSchemaV1 } from "@standard-schema/spec";
import { isLongInteger, isRecord, type JsonObject } from "../../core/json.ts";
import { BESIDE_ANSWER } from "../reading/markers.ts";
import { isoDate } from "../values/dates.ts";
import type { Shape } from "./shape.ts";

type Path = readonly PropertyKey[];
type Result = StandardSchemaV1.Result<unknown>;

/** What JSON can only write as a string, in each form that a validator may want instead. */
const STAND_INS: readonly ((text: string) => unknown)[] = [
  (text) => (isLongInteger(text) ? Number(text) : dateOf(text)),
  (text) => (isLongInteger(text) ? BigInt(text) : undefined),
  (text) => (isLongInteger(text) ? Math.sign(Number(text)) * Number.MAX_SAFE_INTEGER : undefined),
];

/**
 * Validates JSON that a model wrote, and gives the schema's output. Null is absence where the schema has no null, a
 * field's name may be in another case, a date is a string, and a long integer keeps its digits.
 */
export async function validateJson(validator: StandardSchemaV1, shape: Shape, written: unknown): Promise<Result> {
  const misnamed: StandardSchemaV1.Issue[] = [];
  const input = conformed(written, shape, [], misnamed);
  if (misnamed.length > 0) return { issues: misnamed };

  const first = await validator["~standard"].validate(input);
  if (!first.issues) return withDigits(first.value, input);
  const paths = first.issues.map(pathOf);
  const isRefused = (path: Path) => paths.some((refused) => refused.every((key, i) => key === path[i]));
  for (const standIn of STAND_INS) {
    let isChanged = false;
    const changed = mapLeaves(input, [], (leaf, path) => {
      if (!isRefused(path)) return leaf;
      const other = typeof leaf === "string" ? (standIn(leaf) ?? dateOf(leaf) ?? leaf) : (leaf ?? undefined);
      isChanged ||= other !== leaf;
      return other;
    });
    if (!isChanged) break;
    const again = await validator["~standard"].validate(changed);
    if (!again.issues) return withDigits(again.value, input);
  }
  return first;
}

export function pathOf({ path = [] }: StandardSchemaV1.Issue): Path {
  return Array.from(path, (segment) => (typeof segment === "object" ? segment.key : segment));
}

/** The JSON Schema of what the model writes, where the validator's library offers one. */
export function jsonSchemaOf(validator: StandardSchemaV1): JsonObject | undefined {
  const { jsonSchema }: Partial<StandardJSONSchemaV1.Props> = validator["~standard"];
  try {
    if (!jsonSchema) return undefined;
    // zod would otherwise refuse the whole schema over one date or custom check.
    const libraryOptions = { unrepresentable: "any", override: describeDate };
    const { $schema: _dialect, ...schema } = jsonSchema.input({ target: "draft-2020-12", libraryOptions });
    return JSON.parse(JSON.stringify(schema, withoutSafeBounds));
  } catch {
    // The standard lets a library throw for what JSON Schema cannot say. Validation works without it.
    return undefined;
  }
}

function describeDate({ zodSchema, jsonSchema }: { zodSchema: { type?: string }; jsonSchema: object }): void {
  if (zodSchema.type !== "date") return;
  Object.assign(jsonSchema, { type: "string", description: "An ISO 8601 date", ...jsonSchema });
}

/** zod bounds every integer by the largest safe one, which is only noise in a prompt. */
function withoutSafeBounds(key: string, value: unknown): unknown {
  const isBound = (key === "minimum" || key === "maximum") && typeof value === "number";
  return isBound && Math.abs(value) === Number.MAX_SAFE_INTEGER ? undefined : value;
}

const folded = (name: string) => name.toLowerCase().replace(/[ _-]/g, "");

/** A validator drops a field that it does not know, and a default would then stand in for what the model said. */
function conformed(value: unknown, shape: Shape, path: Path, misnamed: StandardSchemaV1.Issue[]): unknown {
  if (Array.isArray(value)) return value.map((item, i) => conformed(item, shape.at(i), [...path, i], misnamed));
  if (!isRecord(value)) return value;
  const missing = new Set(shape.isOpen ? [] : shape.fields.filter((field) => !Object.hasOwn(value, field)));
  const entries = Object.entries(value).map(([key, field]) => {
    const name = (!shape.declares(key) && [...missing].find((one) => folded(one) === folded(key))) || key;
    missing.delete(name);
    return [name, field] as const;
  });
  const strays = entries.filter(([name]) => !shape.declares(name));
  const meansMissing = ([name, field]: (typeof strays)[number]) =>
    [...missing].some((one) => Object.hasOwn(Object(field), one) || mayBeFor(name, field, one, shape));
  const stray = missing.size > 0 && (strays.length === entries.length ? strays[0] : strays.find(meansMissing));
  if (stray) misnamed.push({ path: [...path, stray[0]], message: `No such field. Use ${shape.fields.join(", ")}.` });
  return Object.fromEntries(
    entries
      .filter(([name, field]) => field !== null || shape.at(name).allows("null"))
      .map(([name, field]) => [name, conformed(field, shape.at(name), [...path, name], misnamed)]),
  );
}

/** Whether an unknown field may be a missing one: by its name, or because it fits where a default would be used. */
function mayBeFor(name: string, value: unknown, missing: string, shape: Shape): boolean {
  const type = typeof value;
  const fits = (type === "string" || type === "number" || type === "boolean") && shape.at(missing).allows(type);
  const words = name.split(/[ _-]|(?=\p{Lu})/u).map(folded);
  return (
    words.includes(folded(missing)) || (fits && shape.defaults[missing] !== undefined && !BESIDE_ANSWER.test(name))
  );
}

function dateOf(text: string): Date | undefined {
  const [, day = text, time = "T00:00", zone = "Z"] =
    /^(\d{4}-\d\d-\d\d)([T ]\d\d:\d\d(?::[\d.]+)?)(Z|[-+]\d\d:?\d\d)?$/.exec(text) ?? [];
  // Without a zone, the machine's own would change the answer.
  const date = isoDate(day) && new Date(`${isoDate(day)}T${time.slice(1)}${zone}`);
  return date && !Number.isNaN(date.getTime()) ? date : undefined;
}

/** The output, with its digits put back wherever the validator made a double of a long integer. */
function withDigits(output: unknown, input: unknown): Result {
  const issues: StandardSchemaV1.Issue[] = [];
  const written = new Map<string, string>();
  mapLeaves(input, [], (leaf, path) => isLongInteger(leaf) && written.set(path.join("."), leaf));
  if (written.size === 0) return { value: output };
  const standsFor = (leaf: unknown, digits: string) =>
    Math.abs(Number(leaf)) === Number.MAX_SAFE_INTEGER || (Number(leaf) === Number(digits) && `${leaf}` !== digits);
  const value = mapLeaves(output, [], (leaf, path) => {
    if (typeof leaf !== "number" && typeof leaf !== "string") return leaf;
    const digits = written.get(path.join("."));
    if (digits !== undefined && standsFor(leaf, digits)) return digits;
    const isRounded =
      ![...written.values()].includes(`${leaf}`) && [...written.values()].some((one) => standsFor(leaf, one));
    if (isRounded) issues.push({ path, message: "This number has too many digits to be kept." });
    return leaf;
  });
  return issues.length > 0 ? { issues } : { value };
}

/** A copy with each string, number, boolean and null changed. A field that becomes undefined is left out. */
function mapLeaves(value: unknown, path: Path, change: (leaf: unknown, path: Path) => unknown): unknown {
  if (Array.isArray(value)) return value.map((item, i) => mapLeaves(item, [...path, i], change) ?? item);
  if (!isRecord(value)) return change(value, path);
  const entries = Object.entries(value).map(([key, field]) => [key, mapLeaves(field, [...path, key], change)]);
  return Object.fromEntries(entries.filter(([, field]) => field !== undefined));
}
