import type { StandardSchemaV1 } from "@standard-schema/spec";
import { z } from "zod";
import { withDefaults } from "../answers/tool-calls/tool-arguments.ts";
import { jsonSchema } from "../answers/typed/json-schema.ts";
import { Shape } from "../answers/typed/shape.ts";
import { jsonSchemaOf, validateJson } from "../answers/typed/validate.ts";
import { CoppiceError } from "../core/errors.ts";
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
  if (!isStandardSchema(schema)) {
    const own = objectSchema(name, schema);
    const check = inputCheck(name, own);
    return {
      parameters: objectSchema(name, described ?? own),
      parse: async (input) => check(withDefaults(input, own)),
    };
  }
  const parameters = described ?? jsonSchemaOf(schema);
  if (!parameters) {
    throw badTool(
      name,
      'has a schema that gives no JSON Schema to show the model. Use zod 4, give defineTool the JSON Schema as "parameters", or wrap an AI SDK tool\'s schema in zodSchema().',
    );
  }
  const shape = new Shape(parameters);
  return {
    parameters: objectSchema(name, parameters),
    async parse(input) {
      const result = await validateJson(schema, shape, input);
      if (result.issues) throw new Error(z.prettifyError(result));
      return result.value;
    },
  };
}

/** Gives back an input that fits a JSON Schema. A fault of the schema itself is a CoppiceError. */
export function inputCheck(name: string, parameters: JsonObject): (input: unknown) => unknown {
  const { issuesIn } = jsonSchema(parameters, `The schema of the tool "${name}"`);
  return (input) => {
    const issues = issuesIn(input);
    if (issues.length > 0) throw new Error(z.prettifyError({ issues }));
    return input;
  };
}

/** Providers take nothing but an object as a call's arguments. */
export function objectSchema(name: string, schema: unknown): JsonObject {
  if (!isRecord(schema) || schema.type !== "object") {
    throw badTool(name, 'must take an object. Give it a schema such as z.object({ … }) or { type: "object", … }.');
  }
  return schema as JsonObject;
}
