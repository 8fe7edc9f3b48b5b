import type { Json } from "../../core/json.ts";
import type { Reply } from "../../core/model.ts";
import type { Choice, Completion, HttpResponse, ReportedUsage } from "../remote/backend.ts";
import { assertSuccess, Failure, httpFailure } from "../remote/failure.ts";
import { amount, count, type Fields, fields, list, meanOf, parseJson, string } from "../remote/untyped-json.ts";
import { foldStream } from "./stream.ts";

/** What DeepSeek, OpenRouter, Gemini and LiteLLM want back with a turn that called tools. */
const SENT_BACK = ["reasoning_content", "reasoning", "reasoning_details", "thinking_blocks", "extra_content"];
const BROKEN_OFF = ["error", "abort", "insufficient_system_resource"];

/** Reads a response, streamed or not. Anything that is not a reply is a Failure, whatever its status. */
export function readResponse(response: HttpResponse): Completion & { readonly fingerprint: string } {
  assertSuccess(response);
  const { headers, text } = response;
  const parsed = parseJson(text) ?? (/^data:/m.test(text) ? foldStream(text) : undefined);
  const body = fields(list(parsed)[0] ?? parsed);
  const all = list(body.choices).map(fields);
  // Gemini's safety block is a choice with no message.
  const isReply = (each: Fields) => each.message || finishOf(string(each.finish_reason)) === "refusal";
  const whole = all.filter((each) => isReply(each) && !each.error && !BROKEN_OFF.includes(string(each.finish_reason)));
  const error = body.error ?? (whole.length === 0 ? all[0]?.error : undefined);
  if (error) throw httpFailure(200, JSON.stringify({ error }), headers);
  if (whole.length === 0) {
    const { details } = httpFailure(200, "", headers);
    throw new Failure("malformed", `not a chat completion: ${text.slice(0, 4000) || "an empty body"}`, details);
  }
  return { choices: whole.map(readChoice), usage: readUsage(body), fingerprint: string(body.system_fingerprint) };
}

function readChoice(choice: Fields): Choice {
  const message = fields(choice.message);
  const parts = list(message.content).map(fields);
  const calls = list(message.tool_calls).map((each, index) => {
    const { id, type: _type, index: _index, function: called, ...extra } = fields(each);
    const { name, arguments: input } = fields(called);
    const text = typeof input === "string" ? input : JSON.stringify(input ?? {});
    return { call: { id: string(id) || `call_${index}`, name: string(name), arguments: text || "{}" }, extra };
  });
  const thinking = parts.map((part) => string(part.thinking) || textIn(part.thinking)).join("");
  return {
    content: string(message.content) || textIn(parts) || string(message.refusal),
    reasoning: string(message.reasoning_content) || string(message.reasoning) || thinking,
    toolCalls: calls.map(({ call }) => call),
    finish: message.refusal ? "refusal" : finishOf(string(choice.finish_reason)),
    opaque: calls.length > 0 ? opaque(message, calls) : undefined,
    logprob: meanOf(fields(choice.logprobs).content, "logprob"),
  };
}

function textIn(parts: unknown): string {
  return list(parts)
    .map(fields)
    .map((part) => (part.type === "text" ? string(part.text) : ""))
    .join("");
}

function finishOf(reason: string): Reply["finish"] {
  if (["length", "max_tokens", "model_length", "model_context_window_exceeded"].includes(reason)) return "length";
  return reason.startsWith("content_filter") || reason === "refusal" ? "refusal" : "stop";
}

function opaque(message: Fields, calls: readonly { call: { id: string }; extra: Fields }[]): Json | undefined {
  const kept = SENT_BACK.filter((key) => message[key] != null).map((key) => [key, message[key]]);
  const extras = calls.filter(({ extra }) => Object.keys(extra).length > 0).map(({ call, extra }) => [call.id, extra]);
  if (kept.length + extras.length === 0) return undefined;
  return { openai: { message: Object.fromEntries(kept), calls: Object.fromEntries(extras) } };
}

function readUsage(body: Fields): ReportedUsage {
  const usage = fields(body.usage);
  const prompt = fields(usage.prompt_tokens_details);
  const input = count(usage.prompt_tokens);
  const completion = count(usage.completion_tokens);
  // Gemini bills its thinking, but shows it only in the total.
  const hidden =
    input && completion !== undefined ? Math.max(0, (count(usage.total_tokens) ?? 0) - input - completion) : 0;
  const cost = amount(usage.cost);
  // With the user's own upstream key, OpenRouter's cost is only its fee.
  const upstream = usage.is_byok ? (amount(fields(usage.cost_details).upstream_inference_cost) ?? 0) : 0;
  return {
    input,
    output: completion === undefined ? undefined : completion + hidden,
    cacheRead: count(prompt.cached_tokens) ?? count(usage.prompt_cache_hit_tokens),
    cacheWrite: count(prompt.cache_write_tokens),
    reasoning: count(fields(usage.completion_tokens_details).reasoning_tokens) || hidden,
    costUsd: cost === undefined ? undefined : cost + upstream,
    tier: string(body.service_tier) || undefined,
    // llama.cpp's timings are those of one slot.
    perChoice: completion !== undefined && fields(body.timings).predicted_n === completion,
  };
}
