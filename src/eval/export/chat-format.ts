import { readArguments, writeArguments } from "../../answers/tool-calls/tool-arguments.ts";
import type { JsonObject } from "../../core/json.ts";
import type { Message, Part, ToolCall } from "../../core/model.ts";
import type { Transcript } from "./transcript.ts";

export const FORMATS = ["openai", "huggingface"] as const;

/** They differ in one thing. OpenAI wants a call's arguments as JSON text, and chat templates want an object. */
export type Format = (typeof FORMATS)[number];

/** One line of a training file. */
export type TrainingExample = { readonly messages: JsonObject[]; readonly tools?: JsonObject[] };

export function exampleOf({ messages, tools }: Transcript, format: Format): TrainingExample {
  const functions = tools?.map((tool) => ({ type: "function", function: { ...tool } }));
  return {
    messages: messages.map((message) => messageOf(message, format, tools)),
    ...(functions && { tools: functions }),
  };
}

function messageOf(message: Message, format: Format, tools: Transcript["tools"]): JsonObject {
  const { role, content } = message;
  const plain = { role, content: typeof content === "string" ? content : content.map(partOf) };
  if (message.role === "tool") return { ...plain, tool_call_id: message.toolCallId };
  if (message.role !== "assistant" || !message.toolCalls?.length) return plain;
  return { ...plain, tool_calls: message.toolCalls.map((call) => callOf(call, format, tools)) };
}

function partOf(part: Part): JsonObject {
  return part.type === "text" ? { ...part } : { type: "image_url", image_url: { url: part.url } };
}

/** The engine forgives arguments that are nearly JSON, and a trainer does not. */
function callOf({ id, name, arguments: written }: ToolCall, format: Format, tools: Transcript["tools"]): JsonObject {
  const schema = tools?.find((tool) => tool.name === name)?.parameters ?? {};
  const input = readArguments(written, schema) ?? {};
  const given = format === "openai" ? writeArguments(input, schema) : input;
  return { id, type: "function", function: { name, arguments: given } };
}
