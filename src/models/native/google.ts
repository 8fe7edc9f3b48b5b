import { createGoogleGenerativeAI } from "@ai-sdk/google";
import { isRecord } from "../../core/json.ts";
import type { Call, Wire } from "../remote/backend.ts";
import { carryOptions, merge, type OptionPlaces, type Target } from "../remote/options.ts";
import { type Fields, fields, list, meanOf } from "../remote/untyped-json.ts";
import { throughSdk } from "./through-sdk.ts";

const PLACES: OptionPlaces = {
  temperature: "generationConfig.temperature",
  top_p: "generationConfig.topP",
  top_k: "generationConfig.topK",
  seed: "generationConfig.seed",
  stop: "generationConfig.stopSequences",
  presence_penalty: "generationConfig.presencePenalty",
  frequency_penalty: "generationConfig.frequencyPenalty",
  logprobs: "generationConfig.responseLogprobs",
  top_logprobs: "generationConfig.logprobs",
  thinking_config: "generationConfig.thinkingConfig",
  user: null,
  metadata: null,
  logit_bias: null,
  parallel_tool_calls: null,
  stream: null,
  stream_options: null,
};
/** Gemini 2.5 thinks to a budget. These are the ones that Google's OpenAI-compatible layer gives each effort. */
const BUDGETS = new Map(Object.entries({ none: 0, minimal: 1024, low: 1024, medium: 8192, high: 24_576 }));
/** The top level, `generationConfig` and `thinkingConfig`. Deeper keys may be the user's own names. */
const FIELD_DEPTH = 3;

/** Gemini's generateContent API. */
export function geminiWire(target: Target): Wire {
  const name = target.name.replace(/^models\//, "");
  const path = `../models/${encodeURIComponent(name)}:generateContent`;
  const { adjust, extra: given, notes } = carryOptions({ ...target, providerOptions: flatten(target) }, PLACES);
  const extra = camelCase(given, FIELD_DEPTH);
  const { thinkingBudget, thinkingLevel } = fields(fields(extra.generationConfig).thinkingConfig);
  // Gemini refuses a level beside a budget.
  const setsThinking = (thinkingBudget ?? thinkingLevel) !== undefined;

  return async (planned, post) => {
    const call = adjust(planned);
    const thinkingConfig = setsThinking ? undefined : thinkingFor(name, call.reasoningEffort);
    const { tools, withoutSchemas } = schemasApart(call);
    const responseJsonSchema = call.json?.schema;
    const planning = {
      tools,
      generationConfig: { thinkingConfig, responseJsonSchema, responseLogprobs: call.logprobs },
    };
    const limit = { generationConfig: { maxOutputTokens: call.maxTokens } };
    const { completion, body } = await throughSdk(withoutSchemas, {
      label: target.label,
      create: (settings) => createGoogleGenerativeAI(settings)(name),
      async post(written) {
        const response = await post({ api: "gemini", path, body: [planning, extra, limit].reduce(merge, written) });
        if (call.request.maxTokens === undefined) return response;
        // The library would carry a very long reply on in further requests, whose prompts no budget has room for.
        return { ...response, text: response.text.replace(/("finishReason":\s*)"CONTINUATION"/, '$1"MAX_TOKENS"') };
      },
    });
    const { chosenCandidates } = fields(fields(list(body.candidates)[0]).logprobsResult);
    const choices = completion.choices.map((choice) => ({
      ...choice,
      logprob: meanOf(chosenCandidates, "logProbability"),
    }));
    return { ...completion, choices, notes: [...notes, ...(completion.notes ?? [])] };
  };
}

/** Gemini takes JSON Schema as it is. The library would rewrite it as OpenAPI's, which has no tuple, map or bound. */
function schemasApart(call: Call): { tools?: Fields[]; withoutSchemas: Call } {
  const { tools = [] } = call.request;
  const functionDeclarations = tools.map(({ name, description = "", parameters }) => ({
    name,
    description,
    parametersJsonSchema: parameters,
  }));
  const request = { ...call.request, tools: tools.map(({ name }) => ({ name, parameters: { type: "object" } })) };
  return {
    tools: tools.length > 0 ? [{ functionDeclarations }] : undefined,
    withoutSchemas: { ...call, request, json: call.json && {} },
  };
}

/** Brings Google's own fields out of the compatible layer's `extra_body`, and its limit out of `generationConfig`. */
function flatten({ providerOptions: { extra_body, ...options } }: Target): Fields {
  const { maxOutputTokens } = fields(camelCase(options, 2).generationConfig);
  return { ...fields(fields(extra_body).google), max_output_tokens: maxOutputTokens, ...options };
}

/** Google takes either spelling of a field, but not both in one request. */
function camelCase(options: Fields, depth: number): Fields {
  const renamed = Object.entries(options).map(([key, value]) => ({
    [key.replace(/_([a-z])/g, (_, letter: string) => letter.toUpperCase())]:
      depth > 1 && isRecord(value) && key !== "labels" ? camelCase(value, depth - 1) : value,
  }));
  return renamed.reduce(merge, {});
}

function thinkingFor(name: string, effort: string | undefined): Fields | undefined {
  if (effort === undefined) return undefined;
  if (name.startsWith("gemini-2.5") && BUDGETS.has(effort)) return { thinkingBudget: BUDGETS.get(effort) };
  return { thinkingLevel: effort === "none" ? "minimal" : effort };
}
