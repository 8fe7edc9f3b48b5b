/** OpenAI's Responses API, for the requests that chat completions refuse. It has no `n` and no `stop`. */

import type { Json } from "../../core/json.ts";
import type { Message } from "../../core/model.ts";
import type { Call, Choice, Completion, HttpResponse, Wire } from "../remote/backend.ts";
import { assertSuccess, Failure, httpFailure } from "../remote/failure.ts";
import { carryOptions, merge, type OptionPlaces, type Target } from "../remote/options.ts";
import { isStrict } from "../remote/strict.ts";
import { count, type Fields, fields, list, meanOf, parseJson, string } from "../remote/untyped-json.ts";
import { events } from "./stream.ts";

const RESPONSES_ONLY = /-(pro|codex|deep-research)\b/;
const LEAST_LIMIT = 16;
const PLACES: OptionPlaces = {
  verbosity: "text.verbosity",
  stop: null,
  seed: null,
  logprobs: null,
  logit_bias: null,
  presence_penalty: null,
  frequency_penalty: null,
  stream_options: null,
};

/** "Function tools with reasoning_effort are not supported for MODEL in /v1/chat/completions." */
export function needsResponses(name: string, hasTools: boolean, effort: unknown): boolean {
  if (RESPONSES_ONLY.test(name) && !name.startsWith("ft:")) return true;
  if (!hasTools) return false;
  const [, major = 0, minor = 0] = /^gpt-(\d+)(?:\.(\d+))?/.exec(name) ?? [];
  const version = Number(major) * 100 + Number(minor);
  // From 5.6 a model reasons unless it is told not to.
  return effort !== "none" && version >= (effort === undefined ? 506 : 504);
}

export function responsesWire(target: Target): Wire {
  const { adjust, extra, notes } = carryOptions(target, PLACES);
  return async (call, post) => {
    const body = merge(requestBody(target.name, adjust(call)), extra);
    return { ...readResponse(await post({ api: "responses", path: "responses", body })), notes };
  };
}

function requestBody(model: string, call: Call): Fields {
  const { messages, tools, toolChoice, oneCall, topP } = call.request;
  const schema = call.json?.schema;
  const format = schema
    ? { type: "json_schema", name: "answer", schema, strict: isStrict(schema) }
    : { type: "json_object" };
  return {
    model,
    input: messages.flatMap(inputItems),
    // Nothing stays at OpenAI, so the reasoning comes back sealed, to be sent with the next turn.
    store: false,
    include: ["reasoning.encrypted_content", ...(call.logprobs ? ["message.output_text.logprobs"] : [])],
    temperature: call.temperature,
    top_p: topP,
    reasoning: call.reasoningEffort && { effort: call.reasoningEffort },
    max_output_tokens: call.maxTokens && Math.max(call.maxTokens, LEAST_LIMIT),
    // Strict is the default here, and would make every optional argument a required one.
    tools: tools?.length
      ? tools.map(({ name, description, parameters }) => ({
          type: "function",
          name,
          description,
          parameters,
          strict: false,
        }))
      : undefined,
    tool_choice: typeof toolChoice === "object" ? { type: "function", name: toolChoice.name } : toolChoice,
    parallel_tool_calls: oneCall ? false : undefined,
    text: call.json && { format },
  };
}

function inputItems(message: Message): readonly unknown[] {
  switch (message.role) {
    case "tool":
      return [{ type: "function_call_output", call_id: message.toolCallId, output: message.content }];
    case "assistant": {
      const { reasoning, phase } = fields(fields(message.opaque).responses);
      const { content, toolCalls = [] } = message;
      const calls = toolCalls.map(({ id, name, arguments: text }) => ({
        type: "function_call",
        call_id: id,
        name,
        arguments: text,
      }));
      return [...list(reasoning), ...(content ? [{ role: "assistant", content, phase }] : []), ...calls];
    }
    default: {
      const { role, content } = message;
      if (typeof content === "string") return [{ role, content }];
      const parts = content.map((part) =>
        part.type === "text"
          ? { type: "input_text", text: part.text }
          : { type: "input_image", image_url: part.url, detail: part.detail ?? "auto" },
      );
      return [{ role, content: parts }];
    }
  }
}

function readResponse(response: HttpResponse): Completion {
  assertSuccess(response);
  const { text, headers } = response;
  const body = fields(parseJson(text) ?? lastOfStream(text));
  if (body.error) throw httpFailure(200, JSON.stringify({ error: body.error }), headers);
  if (!Array.isArray(body.output) || !["completed", "incomplete"].includes(string(body.status))) {
    const { details } = httpFailure(200, "", headers);
    throw new Failure("malformed", `not a finished response: ${text.slice(0, 4000) || "an empty body"}`, details);
  }
  const usage = fields(body.usage);
  return {
    choices: [readOutput(body.output.map(fields), fields(body.incomplete_details).reason)],
    usage: {
      input: count(usage.input_tokens),
      output: count(usage.output_tokens),
      cacheRead: count(fields(usage.input_tokens_details).cached_tokens),
      cacheWrite: count(fields(usage.input_tokens_details).cache_write_tokens),
      reasoning: count(fields(usage.output_tokens_details).reasoning_tokens),
      tier: string(body.service_tier) || undefined,
    },
  };
}

/** A stream ends with the whole response, or with an error. */
function lastOfStream(text: string): unknown {
  const last = fields(parseJson(events(text).findLast((data) => data !== "[DONE]") ?? ""));
  return last.type === "error" ? { error: last.error ?? last } : last.response;
}

function readOutput(items: readonly Fields[], cutFor: unknown): Choice {
  const itemsOf = (type: string) => items.filter((item) => item.type === type);
  const [messages, reasoning] = [itemsOf("message"), itemsOf("reasoning")];
  const parts = messages.flatMap(({ content }) => list(content).map(fields));
  const toolCalls = itemsOf("function_call").map((item) => ({
    id: string(item.call_id),
    name: string(item.name),
    arguments: string(item.arguments) || "{}",
  }));
  const sealed = reasoning.filter((item) => item.encrypted_content);
  const phase = string(messages.at(-1)?.phase);
  const isRefusal = cutFor === "content_filter" || parts.some(({ type }) => type === "refusal");
  return {
    content: messages.map(({ content }) => textIn(content, "")).join("\n\n"),
    reasoning: textIn(
      reasoning.flatMap(({ summary }) => list(summary)),
      "\n",
    ),
    toolCalls,
    finish: isRefusal ? "refusal" : cutFor ? "length" : "stop",
    opaque: toolCalls.length > 0 ? ({ responses: { reasoning: sealed, ...(phase && { phase }) } } as Json) : undefined,
    logprob: meanOf(
      parts.flatMap(({ logprobs }) => list(logprobs)),
      "logprob",
    ),
  };
}

function textIn(parts: unknown, separator: string): string {
  return list(parts)
    .map((part) => string(fields(part).text ?? fields(part).refusal))
    .join(separator);
}
