import { raw } from "../endpoint.js";
import { bearerOf, chat } from "./openai.js";

export const googleError = (code, status, message, details) => raw(code, { error: { code, message, status, details } });
const invalid = (message) => googleError(400, "INVALID_ARGUMENT", message);

const FIELDS =
  "contents systemInstruction generationConfig tools toolConfig safetySettings cachedContent serviceTier labels model".split(
    " ",
  );
const CONFIG_FIELDS =
  `maxOutputTokens temperature topP topK seed stopSequences presencePenalty frequencyPenalty candidateCount
  responseMimeType responseSchema responseJsonSchema responseLogprobs logprobs thinkingConfig mediaResolution`.split(
    /\s+/,
  );
const ROUTE = /^\/v1beta\/models\/([^/:]+):generateContent$/;

const isOld = (model) => model.startsWith("gemini-2");
const having = (parts, field) => parts.flatMap((part) => part[field] ?? []);

function refuseThinking(model, { thinkingLevel: level, thinkingBudget: budget } = {}) {
  if (level !== undefined && budget !== undefined)
    return invalid("You can only set only one of thinking budget and thinking level.");
  if (level && isOld(model)) return invalid("Thinking level is not supported for this model.");
  if (level && !["minimal", "low", "medium", "high"].includes(level.toLowerCase())) {
    return invalid(`Invalid value at 'generation_config.thinking_config.thinking_level', "${level}"`);
  }
}

function refuseTurns(model, contents) {
  for (const [index, { parts }] of contents.entries()) {
    const calls = parts.filter((part) => part.functionCall);
    if (calls.length === 0) continue;
    if (!isOld(model) && !/^(signed-|skip_thought_signature_validator)/.test(calls[0].thoughtSignature)) {
      return invalid("Function call is missing a thought_signature in functionCall parts.");
    }
    if (having(contents[index + 1]?.parts ?? [], "functionResponse").length !== calls.length) {
      return invalid(
        "Please ensure that the number of function response parts is equal to the number of function call parts of the function call turn.",
      );
    }
  }
}

const gemini = {
  name: "gemini",
  route: ROUTE,

  refuse(body, path) {
    const [, model] = ROUTE.exec(path);
    const config = body.generationConfig ?? {};
    const unknown =
      Object.keys(body).find((field) => !FIELDS.includes(field)) ??
      Object.keys(config).find((field) => !CONFIG_FIELDS.includes(field));
    if (unknown) return invalid(`Invalid JSON payload received. Unknown name "${unknown}": Cannot find field.`);
    if (config.candidateCount > 1 && !isOld(model)) return invalid("Multiple candidates is not enabled for this model");
    if (body.tools && config.responseMimeType && isOld(model)) {
      return invalid("Function calling with a response mime type: 'application/json' is unsupported");
    }
    return refuseThinking(model, config.thinkingConfig) ?? refuseTurns(model, body.contents);
  },

  read(body, path) {
    const parts = [body.systemInstruction ?? [], body.contents].flat().flatMap((content) => content.parts);
    const config = body.generationConfig ?? {};
    const results = having(parts, "functionResponse").map(({ response }) => response.content ?? response.output);
    const inline = having(parts, "inlineData").map(({ mimeType, data }) => `data:${mimeType};base64,${data}`);
    const budget = config.thinkingConfig?.thinkingBudget;
    return {
      model: ROUTE.exec(path)[1],
      n: config.candidateCount,
      prompt: [...having(parts, "text"), ...results].join("\n"),
      images: [...inline, ...having(parts, "fileData").map(({ fileUri }) => fileUri)],
      tools: having(body.tools ?? [], "functionDeclarations").map(({ name }) => name),
      results,
      schema: config.responseJsonSchema ?? config.responseSchema,
      limit: config.maxOutputTokens,
      thinkingBudget: budget >= 0 ? budget : undefined,
    };
  },

  write(replies, usage, { generationConfig: config = {} }, { model }) {
    const candidates = replies.map(({ id, text, reasoning, toolCalls, refusal, cut }, index) => {
      if (refusal) return { finishReason: "SAFETY", index };
      const thoughts = reasoning && config.thinkingConfig?.includeThoughts ? [{ text: reasoning, thought: true }] : [];
      // Of parallel calls, only the first is signed.
      const calls = toolCalls.map(({ name, input }, at) => ({
        functionCall: { name, args: input },
        ...(at === 0 && { thoughtSignature: `signed-${id}` }),
      }));
      const parts = [...thoughts, ...(text ? [{ text }] : []), ...calls];
      const chosenCandidates = [-0.25, -0.75].map((logProbability) => ({ token: text, logProbability }));
      return {
        content: { role: "model", ...(parts.length > 0 && { parts }) },
        finishReason: cut ? "MAX_TOKENS" : "STOP",
        index,
        ...(config.responseLogprobs && { logprobsResult: { chosenCandidates } }),
      };
    });
    // Protocol buffers leave a zero out.
    const usageMetadata = {
      promptTokenCount: usage.input,
      candidatesTokenCount: usage.output - usage.reasoning || undefined,
      thoughtsTokenCount: usage.reasoning || undefined,
      cachedContentTokenCount: usage.cacheRead || undefined,
      totalTokenCount: usage.input + usage.output,
      serviceTier: usage.tier,
    };
    return { candidates, usageMetadata, modelVersion: model, responseId: `response-${replies[0].id}` };
  },
};

const compatible = {
  ...chat,
  route: /^\/v1beta\/openai\/chat\/completions$/,
  refuse: ({ n, model }) =>
    n > 1 && !isOld(model) ? invalid("Multiple candidates is not enabled for this model") : undefined,
  write(replies, ...rest) {
    const written = chat.write(replies, ...rest);
    const blocked = (index) => ({ index, finish_reason: "content_filter: PROHIBITED_CONTENT" });
    return {
      ...written,
      choices: written.choices.map((choice, index) => (replies[index].refusal ? blocked(index) : choice)),
    };
  },
};

export const google = {
  root: "/v1beta",
  apis: [gemini, compatible],
  // Google's own API takes a bearer token for OAuth, and so refuses an API key in its place.
  keyOf: (request) =>
    request.path.startsWith("/v1beta/openai/")
      ? bearerOf(request)
      : !bearerOf(request) && request.headers["x-goog-api-key"],
  badKey: () => invalid("API key not valid. Please pass a valid API key."),
  notFound: (path) => googleError(404, "NOT_FOUND", `${path} is not found for API version v1beta.`),
};
