import { raw } from "../endpoint.js";

export const openaiError = (status, message, param = null, code = null) =>
  raw(status, { error: { message, type: "invalid_request_error", param, code } });

const words = (text) => text.split(/\s+/);
const SHARED = `model temperature top_p tools tool_choice parallel_tool_calls store stream metadata user service_tier
  top_logprobs safety_identifier prompt_cache_key prompt_cache_retention prompt_cache_options`;
const CHAT_FIELDS =
  words(`${SHARED} messages n stop seed logprobs logit_bias presence_penalty frequency_penalty verbosity
  max_tokens max_completion_tokens reasoning_effort response_format stream_options`);
const RESPONSES_FIELDS = words(`${SHARED} input instructions include max_output_tokens reasoning text truncation`);

const reasons = (model) => /^(gpt-[5-9]|o\d)/.test(model);
const reasonsUnasked = (model) => /^gpt-(5\.6|6)/.test(model);
const partsOf = (content) => (typeof content === "string" ? [{ text: content }] : (content ?? []));
const logprobsOf = (text) => [-0.25, -0.75].map((logprob) => ({ token: text, logprob, bytes: null, top_logprobs: [] }));

function refuseEither(body, known, effort) {
  const { model } = body;
  const unknown = Object.keys(body).find((field) => !known.includes(field));
  if (unknown) return openaiError(400, `Unknown parameter: '${unknown}'.`, unknown, "unknown_parameter");
  if (/astra/.test(model) && effort === "none") {
    const said = "Unsupported value: 'reasoning_effort' does not support 'none' with this model.";
    return openaiError(400, said, body.messages ? "reasoning_effort" : "reasoning.effort", "unsupported_value");
  }
  if (reasons(model) && effort !== "none" && (body.temperature ?? 1) !== 1) {
    const said = `Unsupported value: 'temperature' does not support ${body.temperature} with this model. Only the default (1) value is supported.`;
    return openaiError(400, said, "temperature", "unsupported_value");
  }
}

/** Chat completions, which Anthropic and Google serve too, each with refusals of its own. */
export const chat = {
  name: "chat",
  route: /^\/v1\/chat\/completions$/,

  refuse(body) {
    const { model, reasoning_effort: effort } = body;
    if (/-pro|codex/.test(model)) {
      return openaiError(404, "This model is only supported in v1/responses and not in v1/chat/completions.", "model");
    }
    if (body.tools && effort !== "none" && (reasonsUnasked(model) || (effort && /^gpt-5\.[45]/.test(model)))) {
      const said = `Function tools with reasoning_effort are not supported for ${model} in /v1/chat/completions. To use function tools, use /v1/responses or set reasoning_effort to 'none'.`;
      return openaiError(400, said, "reasoning_effort");
    }
    if (reasons(model) && "max_tokens" in body) {
      const said =
        "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.";
      return openaiError(400, said, "max_tokens", "unsupported_parameter");
    }
    const most = reasons(model) ? 8 : 128;
    if (body.n > most) {
      const said = `Invalid 'n': integer above maximum value. Expected a value <= ${most}, but got ${body.n} instead.`;
      return openaiError(400, said, "n", "integer_above_max_value");
    }
    return refuseEither(body, CHAT_FIELDS, effort);
  },

  read(body) {
    const parts = body.messages.flatMap(({ content }) => partsOf(content));
    return {
      model: body.model,
      n: body.n,
      prompt: parts.flatMap(({ text }) => text ?? []).join("\n"),
      images: parts.flatMap(({ image_url }) => image_url?.url ?? []),
      tools: body.tools?.map((tool) => tool.function.name) ?? [],
      results: body.messages.filter(({ role }) => role === "tool").map(({ content }) => content),
      schema: body.response_format?.json_schema?.schema,
      limit: body.max_completion_tokens ?? body.max_tokens,
    };
  },

  write(replies, usage, body) {
    const choices = replies.map(({ id, text, toolCalls, refusal, cut }, index) => {
      const calls = toolCalls.map(({ name, input }, at) => ({
        id: `call_${id}x${at}`,
        type: "function",
        function: { name, arguments: JSON.stringify(input) },
      }));
      const said = refusal
        ? { content: null, refusal: text }
        : { content: text || (calls.length ? null : ""), refusal: null };
      return {
        index,
        message: { role: "assistant", ...said, annotations: [], ...(calls.length > 0 && { tool_calls: calls }) },
        logprobs: body.logprobs ? { content: logprobsOf(text), refusal: null } : null,
        finish_reason: cut ? "length" : calls.length > 0 ? "tool_calls" : "stop",
      };
    });
    return {
      id: `chatcmpl-${replies[0].id}`,
      object: "chat.completion",
      created: 1,
      model: body.model,
      choices,
      service_tier: usage.tier ?? "default",
      usage: {
        prompt_tokens: usage.input,
        completion_tokens: usage.output,
        total_tokens: usage.input + usage.output,
        prompt_tokens_details: { cached_tokens: usage.cacheRead, cache_write_tokens: usage.cacheWrite },
        completion_tokens_details: { reasoning_tokens: usage.reasoning },
      },
    };
  },
};

const itemsOf = ({ input }) => (typeof input === "string" ? [{ role: "user", content: input }] : input);

const responses = {
  name: "responses",
  route: /^\/v1\/responses$/,

  refuse(body) {
    const items = itemsOf(body);
    const unsealed = items.find((item) => item.type === "reasoning" && !item.encrypted_content);
    if (unsealed && body.store === false) {
      return openaiError(
        404,
        `Item with id '${unsealed.id}' not found. Items are not persisted when \`store\` is set to false.`,
        "input",
      );
    }
    const called = items.filter(({ type }) => type === "function_call").map(({ call_id }) => call_id);
    const stray = items.find(({ type, call_id }) => type === "function_call_output" && !called.includes(call_id));
    if (stray)
      return openaiError(400, `No tool call found for function call output with call_id ${stray.call_id}.`, "input");
    if (body.max_output_tokens < 16) {
      const said = `Invalid 'max_output_tokens': integer below minimum value. Expected a value >= 16, but got ${body.max_output_tokens} instead.`;
      return openaiError(400, said, "max_output_tokens", "integer_below_min_value");
    }
    return refuseEither(body, RESPONSES_FIELDS, body.reasoning?.effort);
  },

  read(body) {
    const items = itemsOf(body);
    const parts = items.flatMap(({ content, output }) => partsOf(content ?? output));
    return {
      model: body.model,
      prompt: parts.flatMap(({ text }) => text ?? []).join("\n"),
      images: parts.flatMap(({ image_url }) => image_url ?? []),
      tools: body.tools?.map(({ name }) => name) ?? [],
      results: items.filter(({ type }) => type === "function_call_output").map(({ output }) => output),
      schema: body.text?.format?.schema,
      limit: body.max_output_tokens,
    };
  },

  write([{ id, text, reasoning, reasoningTokens, toolCalls, refusal, cut }], usage, body) {
    const status = cut ? "incomplete" : "completed";
    const includes = (what) => body.include?.includes(what);
    const thought = {
      type: "reasoning",
      id: `rs_${id}`,
      summary: body.reasoning?.summary ? [{ type: "summary_text", text: reasoning }] : [],
      ...(includes("reasoning.encrypted_content") && { encrypted_content: `sealed-${id}` }),
    };
    const logprobs = includes("message.output_text.logprobs") ? logprobsOf(text) : [];
    const part = refusal
      ? { type: "refusal", refusal: text }
      : { type: "output_text", text, annotations: [], logprobs };
    const calls = toolCalls.map(({ name, input }, at) => ({
      type: "function_call",
      id: `fc_${id}x${at}`,
      call_id: `call_${id}x${at}`,
      name,
      arguments: JSON.stringify(input),
      status,
    }));
    const message = { type: "message", id: `msg_${id}`, role: "assistant", status, content: [part] };
    return {
      id: `resp_${id}`,
      object: "response",
      created_at: 1,
      model: body.model,
      status,
      error: null,
      incomplete_details: cut ? { reason: "max_output_tokens" } : null,
      output: [...(reasoningTokens ? [thought] : []), ...(text || refusal ? [message] : []), ...calls],
      service_tier: usage.tier ?? "default",
      usage: {
        input_tokens: usage.input,
        input_tokens_details: { cached_tokens: usage.cacheRead, cache_write_tokens: usage.cacheWrite },
        output_tokens: usage.output,
        output_tokens_details: { reasoning_tokens: usage.reasoning },
        total_tokens: usage.input + usage.output,
      },
    };
  },
};

export const bearerOf = ({ headers }) => headers.authorization?.replace(/^Bearer /, "");

export const openai = {
  root: "/v1",
  apis: [chat, responses],
  keyOf: bearerOf,
  badKey: (key) => openaiError(401, `Incorrect API key provided: ${key}.`, null, "invalid_api_key"),
  notFound: (path) => openaiError(404, `Invalid URL (POST ${path})`),
};
