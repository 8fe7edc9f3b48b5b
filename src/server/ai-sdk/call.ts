import { CoppiceError } from "../../core/errors.ts";
import type { JsonObject } from "../../core/json.ts";
import { stringOrJson } from "../../core/json.ts";
import type { Message, Part, ToolCall } from "../../core/model.ts";
import { type Fields, fields, list, string } from "../../models/remote/untyped-json.ts";
import { type ClientRequest, replySchema, type Sampling } from "../client-request.ts";

/** As much of the AI SDK's call options as is read here, in specifications v3 and v4. */
export interface CallOptions extends Omit<Sampling, "maxTokens" | "reasoningEffort"> {
  readonly prompt: readonly {
    readonly role: string;
    readonly content: string | readonly Fields[];
    readonly providerOptions?: Fields;
  }[];
  readonly maxOutputTokens?: number;
  readonly reasoning?: string;
  readonly stopSequences?: readonly string[];
  readonly seed?: number;
  readonly topK?: number;
  readonly responseFormat?: { readonly type: string; readonly schema?: JsonObject; readonly description?: string };
  readonly tools?: readonly {
    readonly type: string;
    readonly name: string;
    readonly description?: string;
    readonly inputSchema: JsonObject;
  }[];
  readonly toolChoice?:
    | { readonly type: "auto" | "none" | "required" }
    | { readonly type: "tool"; readonly toolName: string };
  readonly headers?: Fields;
  readonly providerOptions?: JsonObject;
  readonly abortSignal?: AbortSignal;
}

export function clientRequestOf(call: CallOptions): ClientRequest {
  const { temperature, topP, presencePenalty, frequencyPenalty, responseFormat: format, toolChoice: choice } = call;
  const reasoningEffort = call.reasoning === "provider-default" ? undefined : call.reasoning;
  return {
    messages: call.prompt.flatMap(messagesOf),
    tools: call.tools?.map(({ type, name, description, inputSchema }) => {
      if (type !== "function") throw unsupported(`the provider's own tool ${name}`);
      return { name, description, parameters: JSON.parse(JSON.stringify(inputSchema)) };
    }),
    toolChoice: choice?.type === "tool" ? { name: choice.toolName } : choice?.type,
    schema: format?.type === "json" ? replySchema(format.schema, format.description) : undefined,
    stop: call.stopSequences,
    seed: call.seed,
    sampling: {
      temperature,
      topP,
      presencePenalty,
      frequencyPenalty,
      reasoningEffort,
      maxTokens: call.maxOutputTokens,
    },
  };
}

/** The SDK's way to say that a setting had no effect. */
export function warningsOf({ topK, headers = {}, prompt }: CallOptions) {
  const parts = prompt.flatMap(({ content }) => (typeof content === "string" ? [] : content));
  const given = {
    topK: topK !== undefined,
    headers: Object.keys(headers).some((name) => name.toLowerCase() !== "user-agent"),
    "providerOptions on a message": [...prompt, ...parts].some(({ providerOptions }) => providerOptions !== undefined),
  };
  return Object.entries(given).flatMap(([feature, isGiven]) => (isGiven ? { type: "unsupported", feature } : []));
}

function messagesOf({ role, content }: CallOptions["prompt"][number]): Message[] {
  if (typeof content === "string") return [{ role: "system", content }];
  if (role === "user") {
    const parts = content.map(partOf);
    const [first] = parts;
    return [{ role, content: parts.length === 1 && first?.type === "text" ? first.text : parts }];
  }
  if (role === "tool") return content.map(resultOf);
  let text = "";
  const toolCalls: ToolCall[] = [];
  for (const part of content) {
    if (part.type === "text") text += string(part.text);
    else if (part.type === "tool-call") {
      toolCalls.push({
        id: string(part.toolCallId),
        name: string(part.toolName),
        arguments: JSON.stringify(part.input ?? {}),
      });
    } else if (part.type !== "reasoning") throw unsupported(`a ${part.type} in an assistant's turn`);
  }
  return [{ role: "assistant", content: text, ...(toolCalls.length > 0 && { toolCalls }) }];
}

function partOf(part: Fields): Part {
  if (part.type === "text") return { type: "text", text: string(part.text) };
  const mediaType = string(part.mediaType);
  if (!mediaType.startsWith("image")) throw unsupported(`a file of type ${mediaType}`);
  // Version 4 wraps what version 3 gives bare.
  const data = fields(part.data).url ?? fields(part.data).data ?? part.data;
  if (data instanceof URL) return { type: "image", url: data.href };
  const base64 = data instanceof Uint8Array ? Buffer.from(data).toString("base64") : data;
  if (typeof base64 !== "string") throw unsupported("a reference to a stored file");
  return { type: "image", url: `data:${mediaType};base64,${base64}` };
}

function resultOf(part: Fields): Message {
  if (part.type !== "tool-result") throw unsupported(`a ${part.type}`);
  return { role: "tool", toolCallId: string(part.toolCallId), content: outputOf(fields(part.output)) };
}

function outputOf({ type, value, reason }: Fields): string {
  if (type === "execution-denied") return `The call was refused. ${string(reason)}`.trim();
  if (type !== "content") return stringOrJson(value);
  const parts = list(value).map(fields);
  if (parts.some((part) => part.type !== "text")) throw unsupported("a file in a tool's result");
  return parts.map((part) => string(part.text)).join("\n");
}

function unsupported(what: string): CoppiceError {
  return new CoppiceError("input", `A method cannot take ${what}. Leave it out, or call the model itself.`);
}
