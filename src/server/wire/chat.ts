import type { ToolCall } from "../../core/model.ts";
import { coppiceField, type Outcome } from "../answer.ts";
import { errorBody } from "../errors.ts";
import { chatRequest, clientRequestOf } from "./chat-request.ts";
import type { EventStream } from "./event-stream.ts";
import { readBody, unknownFields } from "./fields.ts";
import type { Protocol, StreamWriter } from "./protocol.ts";

const FINISH = { stop: "stop", length: "length", "tool-calls": "tool_calls", refusal: "content_filter" };

/** What opens a completion, and each chunk of one. */
interface Head {
  readonly id: string;
  readonly created: number;
  readonly model: string;
}

export const chat: Protocol = {
  route: "chat/completions",
  read(body, runId) {
    const request = readBody(chatRequest, body);
    const head = { id: `chatcmpl-${runId}`, created: Math.floor(Date.now() / 1000), model: request.model };
    const withUsage = request.stream_options?.include_usage === true;
    return {
      ask: { ...clientRequestOf(request), warnings: unknownFields(chatRequest, body) },
      replying: { whole: (outcome) => completion(head, outcome), stream: (events) => chunks(head, events, withUsage) },
    };
  },
};

function completion(head: Head, { reply, summary, tokens }: Outcome) {
  const { text, reasoning, toolCalls, finish } = reply;
  const message = {
    role: "assistant",
    content: toolCalls ? text || null : text,
    refusal: null,
    reasoning_content: reasoning,
    tool_calls: toolCalls?.map(callOf),
  };
  return {
    ...head,
    object: "chat.completion",
    choices: [{ index: 0, message, logprobs: null, finish_reason: FINISH[finish] }],
    usage: usageOf(summary, tokens),
    coppice: coppiceField(summary),
  };
}

function chunks(head: Head, events: EventStream, withUsage: boolean): StreamWriter {
  const send = (fields: object) => events.send(JSON.stringify({ ...head, object: "chat.completion.chunk", ...fields }));
  const choices = (delta: object, reason: string | null = null) => [{ index: 0, delta, finish_reason: reason }];
  send({ choices: choices({ role: "assistant" }) });
  return {
    think: (text) => send({ choices: choices({ reasoning_content: text }) }),
    finish({ reply: { text, toolCalls = [], finish }, summary, tokens }) {
      const coppice = coppiceField(summary);
      if (text) send({ choices: choices({ content: text }) });
      for (const [index, call] of toolCalls.entries())
        send({ choices: choices({ tool_calls: [{ index, ...callOf(call) }] }) });
      send({ choices: choices({}, FINISH[finish]), coppice });
      if (withUsage) send({ choices: [], usage: usageOf(summary, tokens), coppice });
      events.send("[DONE]");
    },
    fail(error) {
      events.send(JSON.stringify(errorBody(error)));
      events.send("[DONE]");
    },
  };
}

function callOf({ id, name, arguments: text }: ToolCall) {
  return { id, type: "function", function: { name, arguments: text } };
}

function usageOf({ usage: { inputTokens, outputTokens } }: Outcome["summary"], tokens: Outcome["tokens"]) {
  return {
    prompt_tokens: inputTokens,
    prompt_tokens_details: { cached_tokens: tokens.cacheRead, cache_write_tokens: tokens.cacheWrite },
    completion_tokens: outputTokens,
    completion_tokens_details: { reasoning_tokens: tokens.reasoning },
    total_tokens: inputTokens + outputTokens,
  };
}
