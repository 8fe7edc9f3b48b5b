import type { StandardSchemaV1 } from "@standard-schema/spec";
import { z } from "zod";
import { schemaAnswer } from "../answers/kinds/schema.ts";
import { CoppiceError, messageOf } from "../core/errors.ts";
import type { Json, JsonObject } from "../core/json.ts";
import { isRecord } from "../core/json.ts";

/** What the model is told of a tool's input, and how what it writes is checked. */
export interface ToolInput {
  readonly parameters: JsonObject;
  /** Gives the input after the schema's defaults and transforms. Throws, in words that the model can act on. */
  parse(input: Json): Promise<unknown>;
}

const NO_INPUT = { type: "object", properties: {} };

export function badTool(name: string, cause: string): CoppiceError {
  return new CoppiceError("input", `The tool "${name}" ${cause}`);
}

export function isStandardSchema(value: unknown): value is StandardSchemaV1 {
  return "~standard" in Object(value);
}

/** `described` stands in for the JSON Schema that a validator would give. */
export function toolInput(name: string, schema: unknown = NO_INPUT, described?: JsonObject): ToolInput {
  const validator = isStandardSchema(schema) ? schema : validatorFor(name, objectSchema(name, schema));
  const parameters = described ?? (isStandardSchema(schema) ? schemaAnswer(schema).schema : schema);
  if (!parameters) {
    throw badTool(
      name,
      'has a schema that gives no JSON Schema to show the model. Use zod 4, give defineTool the JSON Schema as "parameters", or wrap an AI SDK tool\'s schema in zodSchema().',
    );
  }
  return {
    parameters: objectSchema(name, parameters),
    async parse(input) {
      const result = await validator["~standard"].validate(input);
      if (result.issues) throw new Error(z.prettifyError(result));
      return result.value;
    },
  };
}

/** Providers take nothing but an object as a call's arguments. */
export function objectSchema(name: string, schema: unknown): JsonObject {
  if (!isRecord(schema) || schema.type !== "object") {
    throw badTool(name, 'must take an object. Give it a schema such as z.object({ … }) or { type: "object", … }.');
  }
  return schema as JsonObject;
}

function validatorFor(name: string, schema: JsonObject): StandardSchemaV1 {
  try {
    return z.fromJSONSchema(schema);
  } catch (error) {
    throw badTool(name, `has a JSON Schema that cannot be checked (${messageOf(error)}). Give it a zod schema.`);
  }
}
