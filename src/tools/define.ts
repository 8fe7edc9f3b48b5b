import type { StandardSchemaV1 } from "@standard-schema/spec";
import type { JsonObject } from "../core/json.ts";
import { refuseUnknown } from "../core/suggest.ts";
import type { Tool, ToolUse } from "../core/tool.ts";
import { checkTool } from "./check.ts";
import { type ToolInput, toolInput } from "./input.ts";

type InputOf<Schema> = Schema extends StandardSchemaV1 ? StandardSchemaV1.InferOutput<Schema> : JsonObject;

/** How a tool is treated. */
export type ToolPolicy = Pick<Tool, "readOnly" | "repeatable" | "timeoutSeconds">;

interface ToolBody<Input, Context> extends ToolPolicy {
  readonly name: string;
  /** Tells the model when to call it. */
  readonly description?: string;
  /** A result that is not a string is shown as JSON. Whatever it throws is shown to the model. */
  run(input: Input, use: ToolUse<Context>): unknown;
  /** A person must allow the call first. */
  readonly requireApproval?: boolean | ((input: Input, use: ToolUse<Context>) => boolean | Promise<boolean>);
}

interface ToolOptions<Schema, Context> extends ToolBody<InputOf<Schema>, Context> {
  /** A Standard Schema or a JSON Schema, of an object. The default takes nothing. */
  readonly input?: Schema;
  /** The JSON Schema to show the model, where `input` comes from a library that gives none. */
  readonly parameters?: JsonObject;
}

const FIELDS = [
  "name",
  "description",
  "input",
  "parameters",
  "run",
  "readOnly",
  "repeatable",
  "requireApproval",
  "timeoutSeconds",
];

/** A typed function that an agent can call. `run` and `requireApproval` get the input as its schema gives it back. */
export function defineTool<Schema extends StandardSchemaV1 | JsonObject = JsonObject, Context = unknown>(
  options: ToolOptions<Schema, Context>,
): Tool {
  refuseUnknown("tool field", Object.keys(options ?? {}), FIELDS);
  const { input, parameters, ...body } = { ...options };
  return parsingTool(body, toolInput(body.name, input ?? parameters, parameters));
}

/** The journal holds the input as the model wrote it, so it is parsed again wherever it is used. */
export function parsingTool<Input, Context>(body: ToolBody<Input, Context>, { parameters, parse }: ToolInput): Tool {
  checkTool({ ...body, parameters });
  const { run, requireApproval } = body as ToolBody<unknown, unknown>;
  return {
    ...body,
    parameters,
    validate: parse,
    run: async (input, use) => run(await parse(input), use),
    requireApproval:
      typeof requireApproval === "function"
        ? async (input, use) => requireApproval(await parse(input), use)
        : requireApproval,
  };
}
