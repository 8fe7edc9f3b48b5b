import { stringOrJson } from "../core/json.ts";
import type { Tool, ToolUse } from "../core/tool.ts";
import { checkApproval } from "./check.ts";
import { parsingTool, type ToolPolicy } from "./define.ts";
import { badTool, isStandardSchema, objectSchema, type ToolInput, toolInput } from "./input.ts";

/** What the AI SDK's `tool()` returns, described here so that `ai` need not be installed. Add a policy by spreading. */
export interface AiSdkTool extends ToolPolicy {
  readonly description?: string;
  readonly inputSchema: unknown;
  readonly execute?: (input: never, options: never) => unknown;
  readonly needsApproval?: boolean | ((input: never, options: never) => boolean | PromiseLike<boolean>);
  /** Stands in place of `needsApproval`. */
  readonly requireApproval?: boolean;
  readonly toModelOutput?: (options: never) => unknown;
}

/** The same object from the side that calls it. */
interface Callable extends AiSdkTool {
  readonly execute?: (input: unknown, options: object) => unknown;
  readonly needsApproval?: boolean | ((input: unknown, options: object) => boolean | PromiseLike<boolean>);
  readonly toModelOutput?: (options: object) => ModelOutput | PromiseLike<ModelOutput>;
}

interface ModelOutput {
  readonly type: string;
  readonly value?: unknown;
}

/** What `jsonSchema()` and `zodSchema()` return. */
interface Wrapper {
  readonly jsonSchema: unknown;
  readonly validate?: (value: unknown) => Checked | PromiseLike<Checked>;
}

type Checked = { readonly success: true; readonly value: unknown } | { readonly success: false; readonly error: Error };

export function isAiSdkTool(value: unknown): value is AiSdkTool {
  return "inputSchema" in Object(value) || "execute" in Object(value);
}

export function fromAiSdk(name: string, tool: AiSdkTool): Tool {
  const { description, execute, needsApproval, toModelOutput, readOnly, repeatable, timeoutSeconds } = tool as Callable;
  if (typeof execute !== "function") throw badTool(name, 'has no "execute" function, so an agent cannot run it.');
  if ("parameters" in tool) throw badTool(name, 'is written for AI SDK 4. Rename its "parameters" to "inputSchema".');

  const run = async (input: unknown, use: ToolUse) => {
    const output = await lastOf(await execute(input, optionsOf(use)), use.signal);
    return toModelOutput ? observationOf(await toModelOutput({ toolCallId: use.callId, input, output })) : output;
  };
  const ownApproval =
    typeof needsApproval === "function"
      ? async (input: unknown, use: ToolUse) => needsApproval(input, optionsOf(use))
      : needsApproval;
  const requireApproval = tool.requireApproval ?? ownApproval;
  checkApproval(name, { ...tool, requireApproval });
  const body = { name, description, run, requireApproval, readOnly, repeatable, timeoutSeconds };
  return parsingTool(body, inputOf(name, tool.inputSchema));
}

/** The context goes under its name in AI SDK 6, and under its later one. */
function optionsOf({ signal, context, callId }: ToolUse) {
  return { toolCallId: callId, messages: [], abortSignal: signal, experimental_context: context, context };
}

function inputOf(name: string, given: unknown): ToolInput {
  const schema: unknown = typeof given === "function" && !isStandardSchema(given) ? given() : given;
  if (isStandardSchema(schema) || !("jsonSchema" in Object(schema))) return toolInput(name, schema);
  const { jsonSchema, validate } = schema as Wrapper;
  if ("then" in Object(jsonSchema)) throw badTool(name, "has a promise as its JSON Schema. Await it first.");
  async function check(value: unknown) {
    // As in the AI SDK, a wrapper with no `validate` lets everything through.
    const checked = (await validate?.(value)) ?? { success: true, value };
    if (checked.success) return checked;
    const { issues = [{ message: checked.error.message }] } = Object(checked.error);
    return { issues };
  }
  const standard = { "~standard": { version: 1, vendor: "ai", validate: check } };
  return toolInput(name, standard, objectSchema(name, jsonSchema));
}

/** A tool that streams yields its progress, and then its result. */
async function lastOf(result: unknown, signal: AbortSignal): Promise<unknown> {
  if (!(Symbol.asyncIterator in Object(result))) return result;
  let last: unknown;
  for await (last of result as AsyncIterable<unknown>) signal.throwIfAborted();
  return last;
}

function observationOf({ type, value }: ModelOutput): unknown {
  if (type.startsWith("error")) throw new Error(stringOrJson(value));
  if (type !== "content" || !Array.isArray(value)) return value;
  return value.map((part) => part.text ?? `[${part.type}, not shown]`).join("\n");
}
