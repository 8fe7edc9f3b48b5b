import { fields, list } from "./untyped-json.ts";

const KEYWORDS = new Set(
  `$schema $defs $ref definitions title description type enum const anyOf properties required additionalProperties
  items minItems maxItems pattern minimum maximum exclusiveMinimum exclusiveMaximum multipleOf`.split(/\s+/),
);

/** Whether OpenAI's strict mode takes this schema: an object, closed and wholly required throughout, in plain keywords. */
export function isStrict(schema: unknown): boolean {
  return fields(schema).type === "object" && qualifies(schema);
}

function qualifies(schema: unknown): boolean {
  const node = fields(schema);
  if (!Object.keys(node).every((keyword) => KEYWORDS.has(keyword))) return false;
  if (!(node.type || node.anyOf || node.$ref)) return false;
  const types = [node.type].flat();
  if (types.includes("array") && !node.items) return false;
  if (types.includes("object")) {
    const allRequired = Object.keys(fields(node.properties)).every((name) => list(node.required).includes(name));
    if (node.additionalProperties !== false || !allRequired) return false;
  }
  const named = [node.properties, node.$defs, node.definitions].flatMap((group) => Object.values(fields(group)));
  return [...named, ...list(node.anyOf), ...(node.items ? [node.items] : [])].every(qualifies);
}
