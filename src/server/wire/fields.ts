import { z } from "zod";
import type { JsonObject } from "../../core/json.ts";
import { isRecord } from "../../core/json.ts";
import type { Part, ToolDefinition } from "../../core/model.ts";
import { type Fields, fields } from "../../models/remote/untyped-json.ts";
import { badRequest } from "../errors.ts";

export const CANNOT = "This cannot be honoured here";
const MOST_NAMED = 50;

/** A field that is accepted only at the value that asks for nothing. */
export function only(value: string | number | boolean) {
  return z.literal(value, `${CANNOT}, except as ${JSON.stringify(value)}`).nullish();
}

/** A field of OpenAI's whose neglect would change what the reply means. */
export const unsupported = z.null(CANNOT).optional();

/** One of several kinds of thing, told apart by `type`. */
export function oneOf<const Kinds extends readonly [z.core.$ZodTypeDiscriminable, ...z.core.$ZodTypeDiscriminable[]]>(
  kinds: Kinds,
) {
  const error = (issue: z.core.$ZodRawIssue) =>
    issue.code === "invalid_union" ? `${CANNOT} as ${JSON.stringify(Object(issue.input).type)}` : undefined;
  return z.discriminatedUnion("type", kinds, { error });
}

/** A list of parts, or a string in place of one of type `textType`. */
export function partsOf<T extends z.ZodType>(textType: string, part: T) {
  return z.preprocess(
    (given) => (typeof given === "string" ? [{ type: textType, text: given }] : given),
    z.array(part),
  );
}

export const jsonObject = z.custom<JsonObject>(isRecord, "Expected a JSON object");

export const functionFields = {
  name: z.string().min(1),
  description: z.string().nullish(),
  parameters: jsonObject.nullish(),
};

export const schemaFields = { schema: jsonObject.optional(), description: z.string().nullish() };

/** What both protocols have. The last few label a request for the provider, and do not bear on the reply. */
export const commonFields = {
  model: z.string(),
  stream: z.boolean().optional(),
  temperature: z.number().min(0).max(2).optional(),
  top_p: z.number().min(0).max(1).optional(),
  parallel_tool_calls: z.boolean().optional(),
  top_logprobs: only(0),
  service_tier: z.enum(["auto", "default"], `${CANNOT}, except as "auto"`).optional(),
  store: z.boolean().optional(),
  metadata: jsonObject.optional(),
  user: z.string().optional(),
  safety_identifier: z.string().optional(),
  prompt_cache_key: z.string().optional(),
  prompt_cache_options: jsonObject.optional(),
  prompt_cache_retention: z.string().optional(),
};

/** A null is the same as no value. */
export function readBody<T>(schema: z.ZodType<T>, body: Fields): T {
  const result = schema.safeParse(Object.fromEntries(Object.entries(body).filter(([, value]) => value !== null)));
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  const param = z.core.toDotPath(issue?.path ?? []).slice(0, 200);
  const said = `${param}: ${issue?.message}.`;
  if (!issue?.message.startsWith(CANNOT)) throw badRequest(param, said);
  throw badRequest(param, `${said} Leave it out, or name an upstream model.`, "unsupported_parameter");
}

/** Warnings for the fields that `shape` lacks, since clients send other servers' fields and must still be served. */
export function unknownFields({ shape }: z.ZodObject, given: unknown, prefix = ""): string[] {
  const names = Object.entries(fields(given))
    .filter(([name, value]) => value !== null && !Object.hasOwn(shape, name))
    .map(([name]) => JSON.stringify(prefix + name.slice(0, 100)));
  const warnings = names.slice(0, MOST_NAMED).map((name) => `The field ${name} is not known here, and was ignored.`);
  return names.length > MOST_NAMED ? [...warnings, `So were ${names.length - MOST_NAMED} more.`] : warnings;
}

export function toolOf({
  name,
  description,
  parameters,
}: z.output<z.ZodObject<typeof functionFields>>): ToolDefinition {
  return { name, ...(description && { description }), parameters: parameters ?? { type: "object", properties: {} } };
}

export function imageOf(url: string, detail: string | null | undefined): Part {
  return { type: "image", url, ...(detail && detail !== "auto" && { detail }) };
}

export function joined(parts: readonly ({ readonly text: string } | { readonly refusal: string })[]): string {
  return parts.map((part) => ("text" in part ? part.text : part.refusal)).join("\n");
}

/** Text alone goes as a string, which every server takes. */
export function contentOf(parts: readonly Part[]): string | readonly Part[] {
  return parts.every((part) => part.type === "text") ? joined(parts) : parts;
}
