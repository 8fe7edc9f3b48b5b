import { raw } from "../endpoint.js";
import { bearerOf, chat, openaiError } from "./openai.js";

export const anthropicError = (status, type, message) =>
  raw(status, { type: "error", error: { type, message }, request_id: "req_1" });
const invalid = (message) => anthropicError(400, "invalid_request_error", message);

const FIELDS = `model messages max_tokens system temperature top_p top_k stop_sequences tools tool_choice thinking
  output_config metadata service_tier stream cache_control container inference_geo speed`.split(/\s+/);

const takesBudget = (model) => /-4-[015]/.test(model);
const blocksOf = (content) => (typeof content === "string" ? [{ type: "text", text: content }] : (content ?? []));
const textOf = (content) => blocksOf(content).flatMap(({ text }) => text ?? []);
const thinks = ({ model, thinking }) => (thinking ? thinking.type !== "disabled" : !/-4-/.test(model));

function refuseThinking(body) {
  const { model, thinking, max_tokens: limit, tool_choice: choice } = body;
  if (thinking?.type === "adaptive" && takesBudget(model))
    return invalid("adaptive thinking is not supported on this model");
  if (body.output_config?.effort && takesBudget(model))
    return invalid("This model does not support the effort parameter.");
  const isForced = ["any", "tool"].includes(choice?.type);
  if (isForced && /opus-5-5|fable/.test(model))
    return invalid('tool_choice: type "tool" and "any" are not supported for this model.');
  if (thinking?.type !== "enabled") return undefined;
  if (/-5-5/.test(model))
    return invalid('"thinking.type.enabled" is not supported for this model. Use "thinking.type.adaptive".');
  if (thinking.budget_tokens < 1024)
    return invalid("thinking.enabled.budget_tokens: Input should be greater than or equal to 1024");
  if (thinking.budget_tokens >= limit) return invalid("`max_tokens` must be greater than `thinking.budget_tokens`.");
  if ((body.temperature ?? 1) !== 1) return invalid("`temperature` may only be set to 1 when thinking is enabled.");
  if (isForced) return invalid("Thinking may not be enabled when tool_choice forces tool use.");
}

function refuseTurns({ messages }) {
  for (const [index, { role, content }] of messages.entries()) {
    const blocks = blocksOf(content);
    if (!["user", "assistant"].includes(role)) return invalid(`messages: Unexpected role "${role}".`);
    if (blocks.some(({ text }) => text === "")) return invalid("messages: text content blocks must be non-empty");
    const forged = blocks.findIndex(({ type, signature }) => type === "thinking" && !signature?.startsWith("signed-"));
    if (forged >= 0) return invalid(`messages.${index}.content.${forged}: Invalid \`signature\` in \`thinking\` block`);
    const answered = blocksOf(messages[index + 1]?.content).map(({ tool_use_id }) => tool_use_id);
    const open = blocks.find(({ type, id }) => type === "tool_use" && !answered.includes(id));
    if (open)
      return invalid(
        `messages.${index}: \`tool_use\` ids were found without \`tool_result\` blocks immediately after: ${open.id}.`,
      );
  }
}

const messages = {
  name: "messages",
  route: /^\/v1\/messages$/,

  refuse(body) {
    const unknown = Object.keys(body).find((field) => !FIELDS.includes(field));
    if (unknown) return invalid(`${unknown}: Extra inputs are not permitted`);
    if (body.max_tokens === undefined) return invalid("max_tokens: Field required");
    const most = takesBudget(body.model) ? 64_000 : 128_000;
    if (body.max_tokens > most) {
      return invalid(
        `max_tokens: ${body.max_tokens} > ${most}, which is the maximum allowed number of output tokens for ${body.model}`,
      );
    }
    if ((body.temperature ?? 1) !== 1 && !/-4-[0-6]/.test(body.model))
      return invalid("`temperature` is deprecated for this model.");
    return refuseThinking(body) ?? refuseTurns(body);
  },

  read(body) {
    const blocks = [...blocksOf(body.system), ...body.messages.flatMap(({ content }) => blocksOf(content))];
    const urlOf = ({ url, media_type, data }) => url ?? `data:${media_type};base64,${data}`;
    return {
      model: body.model,
      prompt: blocks.flatMap((block) => block.text ?? textOf(block.content)).join("\n"),
      images: blocks.filter(({ type }) => type === "image").map(({ source }) => urlOf(source)),
      tools: body.tools?.map(({ name }) => name) ?? [],
      results: blocks.filter(({ type }) => type === "tool_result").map(({ content }) => textOf(content).join("")),
      schema: body.output_config?.format?.schema,
      limit: body.max_tokens,
      thinkingBudget: thinks(body) ? body.thinking?.budget_tokens : 0,
    };
  },

  write([{ id, text, reasoning, reasoningTokens, toolCalls, refusal, cut }], usage, body) {
    const calls = toolCalls.map(({ name, input }, at) => ({
      type: "tool_use",
      id: `toolu_${id}x${at}`,
      name,
      input,
      caller: { type: "direct" },
    }));
    return {
      id: `msg_${id}`,
      type: "message",
      role: "assistant",
      model: body.model,
      content: [
        ...(reasoningTokens ? [{ type: "thinking", thinking: reasoning, signature: `signed-${id}` }] : []),
        ...(text ? [{ type: "text", text }] : []),
        ...calls,
      ],
      stop_reason: refusal ? "refusal" : cut ? "max_tokens" : calls.length > 0 ? "tool_use" : "end_turn",
      stop_details: refusal ? { type: "refusal", category: null, explanation: null } : null,
      stop_sequence: null,
      container: null,
      usage: {
        input_tokens: usage.input - usage.cacheRead - usage.cacheWrite,
        cache_read_input_tokens: usage.cacheRead,
        cache_creation_input_tokens: usage.cacheWrite,
        cache_creation: { ephemeral_5m_input_tokens: usage.cacheWrite, ephemeral_1h_input_tokens: 0 },
        output_tokens: usage.output,
        output_tokens_details: { thinking_tokens: usage.reasoning },
        service_tier: usage.tier ?? "standard",
      },
    };
  },
};

const compatible = {
  ...chat,
  refuse({ n = 1, response_format: format }) {
    if (n !== 1) return openaiError(400, "n: Input should be 1");
    if (format?.type === "json_object") return openaiError(400, "response_format.type: Input should be 'json_schema'");
    if (format && !format.json_schema.strict)
      return openaiError(400, "response_format.json_schema.strict: Input should be True");
  },
};

export const anthropic = {
  root: "/v1",
  apis: [messages, compatible],
  keyOf: (request) =>
    compatible.route.test(request.path)
      ? bearerOf(request)
      : request.headers["anthropic-version"] && (request.headers["x-api-key"] ?? bearerOf(request)),
  badKey: () => anthropicError(401, "authentication_error", "invalid x-api-key"),
  notFound: () => anthropicError(404, "not_found_error", "Not found"),
};
