import type { Message } from "../../core/model.ts";
import type { Call } from "../remote/backend.ts";
import { isStrict } from "../remote/strict.ts";
import { type Fields, fields, list } from "../remote/untyped-json.ts";

/** The names of the limit on a reply. The last is llama.cpp's. */
export const LIMIT_FIELDS = ["max_tokens", "max_completion_tokens", "max_output_tokens", "n_predict"];

/** The body of a chat completion request. Fields that are undefined are not sent. */
export function requestBody(model: string, call: Call): Fields {
  const { messages, tools, toolChoice, oneCall, topP, presencePenalty, frequencyPenalty } = call.request;
  return {
    model,
    messages: messages.map((message) => withCacheMarks(wireMessage(message), message, call)),
    n: call.n > 1 ? call.n : undefined,
    temperature: call.temperature,
    top_p: topP,
    presence_penalty: presencePenalty,
    frequency_penalty: frequencyPenalty,
    reasoning_effort: call.reasoningEffort,
    [call.limitField]: call.maxTokens,
    stop: call.stop,
    logprobs: call.logprobs,
    tools: tools?.length
      ? tools.map(({ name, description, parameters }) => ({
          type: "function",
          function: { name, description, parameters },
        }))
      : undefined,
    tool_choice: typeof toolChoice === "object" ? { type: "function", function: toolChoice } : toolChoice,
    parallel_tool_calls: oneCall ? false : undefined,
    response_format: call.json && responseFormat(call.json),
  };
}

/** Lowers a limit that came from `providerOptions`, which would otherwise undo the budget's. */
export function withinLimit(body: Record<string, unknown>, most = Infinity): Fields {
  for (const field of LIMIT_FIELDS) {
    const given = body[field];
    if (given !== undefined && most < (Number(given) > 0 ? Number(given) : Infinity)) body[field] = most;
  }
  return body;
}

function responseFormat({ schema }: NonNullable<Call["json"]>): Fields {
  if (!schema) return { type: "json_object" };
  return { type: "json_schema", json_schema: { name: "answer", schema, strict: isStrict(schema) } };
}

/** OpenRouter hands Anthropic's marks on, from the parts of a message. */
function withCacheMarks(written: Fields, message: Message, { cacheMarks }: Call): Fields {
  if (!cacheMarks || !written.content) return written;
  const mark = { cache_control: { type: "ephemeral" } };
  const { content } = message;
  if (typeof content === "string")
    return cacheMarks.has(message) ? { ...written, content: [{ type: "text", text: content, ...mark }] } : written;
  const parts = content.map((part, index) => ({
    ...fields(list(written.content)[index]),
    ...(cacheMarks.has(part) && mark),
  }));
  return { ...written, content: parts };
}

function wireMessage(message: Message): Fields {
  switch (message.role) {
    case "tool":
      return { role: "tool", tool_call_id: message.toolCallId, content: message.content };
    case "assistant": {
      const kept = fields(fields(message.opaque).openai);
      const calls = message.toolCalls?.map(({ id, name, arguments: text }) => ({
        ...fields(fields(kept.calls)[id]),
        id,
        type: "function",
        function: { name, arguments: text },
      }));
      const content = calls?.length
        ? { content: message.content || null, tool_calls: calls }
        : { content: message.content };
      return { ...fields(kept.message), role: "assistant", ...content };
    }
    default: {
      const { role, content } = message;
      if (typeof content === "string") return { role, content };
      const parts = content.map((part) =>
        part.type === "text" ? part : { type: "image_url", image_url: { url: part.url, detail: part.detail } },
      );
      return { role, content: parts };
    }
  }
}
