import { isRecord, type Json, type JsonObject } from "../../core/json.ts";
import { integerGrammar } from "./integer-grammar.ts";

/** White space is fixed, so that all between two values is forced, and is read where it would be written. */
export const JSON_RULES = String.raw`
char ::= [^"\\\x00-\x1F] | "\\" (["\\/bfnrt] | "u" [0-9a-fA-F]{4})
string ::= "\"" char* "\""
unsigned ::= ("0" | [1-9] [0-9]{0,15}) ("." [0-9]{1,16})? ([eE] [-+]? [0-9]{1,2})?
number ::= "-"? unsigned
boolean ::= "true" | "false"
null ::= "null"
array ::= "[" (value (", " value)*)? "]"
object ::= "{" (string ": " value (", " string ": " value)*)? "}"
value ::= object | array | string | number | boolean | null
`;

const UNENFORCED = [
  "pattern",
  "format",
  "multipleOf",
  "uniqueItems",
  "contains",
  "not",
  "if",
  "patternProperties",
  "minProperties",
  "maxProperties",
];
const BOUNDS = ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"];
/** llama.cpp writes out every repetition, and refuses a grammar with thousands. */
const MAX_REPEATS = 500;

/**
 * A GBNF grammar for a JSON Schema, with the keywords that it leaves to validation. node-llama-cpp's own converter
 * makes every field required, and knows neither `anyOf` nor bounds.
 */
export function schemaGrammar(schema: JsonObject): { grammar: string; unenforced: string[] } {
  const { rules, unenforced } = schemaRules(schema, "root");
  return { grammar: `${rules}${JSON_RULES}`, unenforced };
}

/** The rule `start` and those that it needs, apart from `JSON_RULES`. */
export function schemaRules(root: JsonObject, start: string): { rules: string; unenforced: string[] } {
  const rules: string[] = [];
  const names = new Map<JsonObject, string>();
  const unenforced = new Set<string>();

  function ruleFor(schema: Json | undefined): string {
    if (!isRecord(schema)) return "value";
    const known = names.get(schema);
    if (known) return known;
    const name = `${start}-${names.size}`;
    names.set(schema, name);
    rules.push(`${name} ::= ${expressionFor(schema)}`);
    return name;
  }

  function expressionFor(schema: JsonObject): string {
    for (const keyword of UNENFORCED) if (schema[keyword] !== undefined) unenforced.add(keyword);
    if (typeof schema.$ref === "string") {
      const target = lookUp(root, schema.$ref);
      if (target === undefined) unenforced.add("$ref");
      return ruleFor(target);
    }
    if (schema.const !== undefined) return literal(schema.const);
    if (isList(schema.enum)) return schema.enum.map(literal).join(" | ");
    const options = schema.anyOf ?? schema.oneOf;
    if (isList(options) && !schema.properties) return options.map(ruleFor).join(" | ");
    if (options) unenforced.add(schema.anyOf ? "anyOf" : "oneOf");
    if (isList(schema.allOf)) {
      if (schema.allOf.length === 1 && !schema.type) return ruleFor(schema.allOf[0]);
      unenforced.add("allOf");
    }
    const types = isList(schema.type) ? schema.type : [schema.type ?? (schema.properties ? "object" : "any")];
    return types.map((type) => typeExpression(type, schema)).join(" | ");
  }

  function typeExpression(type: Json, schema: JsonObject): string {
    const [min, max, above, below] = BOUNDS.map((keyword) => numberIn(schema[keyword]));
    switch (type) {
      case "object":
        return objectExpression(schema);
      case "array":
        return arrayExpression(schema);
      case "string":
        return `"\\"" char${repeats(numberIn(schema.minLength), numberIn(schema.maxLength), "length")} "\\""`;
      case "integer":
        return integerGrammar(
          Math.max(Math.ceil(min ?? -Infinity), Math.floor(above ?? -Infinity) + 1),
          Math.min(Math.floor(max ?? Infinity), Math.ceil(below ?? Infinity) - 1),
        );
      case "number":
        if (min || [max, above, below].some((bound) => bound !== undefined)) unenforced.add("bounds on a number");
        return (min ?? above ?? -1) >= 0 ? "unsigned" : "number";
      case "boolean":
      case "null":
        return type;
      default:
        return "value";
    }
  }

  function objectExpression({ properties, required, additionalProperties, propertyNames }: JsonObject): string {
    const fields = Object.entries(isRecord(properties) ? properties : {}).map(([key, schema]) => ({
      text: `${literal(key)} ": " ${ruleFor(schema)}`,
      required: isList(required) && required.includes(key),
    }));
    if (fields.length === 0) {
      if (additionalProperties === false) return `"{" "}"`;
      if (isList(required) && required.length > 0) unenforced.add("required");
      const key = isRecord(propertyNames) ? ruleFor({ type: "string", ...propertyNames }) : "string";
      const entry = `${key} ": " ${ruleFor(additionalProperties)}`;
      return `"{" (${entry} (", " ${entry})*)? "}"`;
    }
    // Fields keep their order. Any field up to the first required one may come first, and so without a comma.
    const firstRequired = fields.findIndex((field) => field.required);
    const later = fields.map(({ text, required }) => `(", " ${text})${required ? "" : "?"}`);
    const openers = firstRequired < 0 ? fields : fields.slice(0, firstRequired + 1);
    const bodies = openers.map(({ text }, i) => [text, ...later.slice(i + 1)].join(" "));
    return `"{" (${bodies.join(" | ")})${firstRequired < 0 ? "?" : ""} "}"`;
  }

  function arrayExpression(schema: JsonObject): string {
    const tuple = schema.prefixItems ?? schema.items;
    if (isList(tuple)) return `"[" ${tuple.map(ruleFor).join(' ", " ')} "]"`;
    const min = numberIn(schema.minItems) ?? 0;
    const max = numberIn(schema.maxItems) ?? Infinity;
    if (max === 0) return `"[" "]"`;
    const item = ruleFor(schema.items);
    return `"[" (${item} (", " ${item})${repeats(Math.max(0, min - 1), max - 1, "number of items")})${min ? "" : "?"} "]"`;
  }

  function repeats(min = 0, max = Infinity, what: string): string {
    if (min > MAX_REPEATS || (max > MAX_REPEATS && max < Infinity)) unenforced.add(`bounds on ${what}`);
    return `{${Math.min(min, MAX_REPEATS)},${max > MAX_REPEATS ? "" : max}}`;
  }

  const first = ruleFor(root);
  return { rules: [`${start} ::= ${first}`, ...rules].join("\n"), unenforced: [...unenforced] };
}

/** JSON text holds no control characters, so quoting it once more gives a valid GBNF literal. */
export function literal(value: Json): string {
  return JSON.stringify(JSON.stringify(value));
}

function lookUp(root: JsonObject, pointer: string): Json | undefined {
  const [base, ...keys] = pointer.split("/");
  let found: Json | undefined = base === "#" ? root : undefined;
  for (const key of keys) found = isRecord(found) ? found[key.replaceAll("~1", "/").replaceAll("~0", "~")] : undefined;
  return found;
}

function isList(value: Json | undefined): value is readonly Json[] {
  return Array.isArray(value);
}

function numberIn(value: Json | undefined): number | undefined {
  return typeof value === "number" ? value : undefined;
}
