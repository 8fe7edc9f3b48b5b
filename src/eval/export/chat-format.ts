import { jsonValues } from "../../answers/json.ts";
import type { Json, JsonObject } from "../../core/json.ts";
import { isRecord } from "../../core/json.ts";
import type { Message, Part, ToolCall } from "../../core/model.ts";
import type { Transcript } from "./transcript.ts";

export const FORMATS = ["openai", "huggingface"] as const;

/** They differ in one thing. OpenAI wants a call's arguments as JSON text, and chat templates want an object. */
export type Format = (typeof FORMATS)[number];

/** One line of a training file. */
export type TrainingExample = { readonly messages: JsonObject[]; readonly tools?: JsonObject[] };

export function exampleOf({ messages, tools }: Transcript, format: Format): TrainingExample {
  const functions = tools?.map((tool) => ({ type: "function", function: { ...tool } }));
  return { messages: messages.map((message) => messageOf(message, format)), ...(functions && { tools: functions }) };
}

function messageOf(message: Message, format: Format): JsonObject {
  const { role, content } = message;
  const plain = { role, content: typeof content === "string" ? content : content.map(partOf) };
  if (message.role === "tool") return { ...plain, tool_call_id: message.toolCallId };
  if (message.role !== "assistant" || !message.toolCalls?.length) return plain;
  return { ...plain, tool_calls: message.toolCalls.map((call) => callOf(call, format)) };
}

function partOf(part: Part): JsonObject {
  return part.type === "text" ? { ...part } : { type: "image_url", image_url: { url: part.url } };
}

/** The engine forgives arguments that are nearly JSON, and a trainer does not. */
function callOf({ id, name, arguments: written }: ToolCall, format: Format): JsonObject {
  const [parsed] = jsonValues(written);
  const input = (isRecord(parsed) ? parsed : {}) as Json;
  return { id, type: "function", function: { name, arguments: format === "openai" ? JSON.stringify(input) : input } };
}
