import { createAnthropic } from "@ai-sdk/anthropic";
import type { Wire } from "../remote/backend.ts";
import { carryOptions, merge, type OptionPlaces, type Target } from "../remote/options.ts";
import { fields, list, parseJson } from "../remote/untyped-json.ts";
import { throughSdk } from "./through-sdk.ts";

const PLACES: OptionPlaces = {
  stop: "stop_sequences",
  user: "metadata.user_id",
  seed: null,
  store: null,
  logprobs: null,
  top_logprobs: null,
  logit_bias: null,
  presence_penalty: null,
  frequency_penalty: null,
  parallel_tool_calls: null,
  stream_options: null,
};

/** Anthropic's Messages API. */
export function messagesWire(target: Target): Wire {
  const { adjust, extra: given, notes } = carryOptions(target, PLACES);
  // The library has to know of thinking, which rules out a temperature and a forced tool.
  const { thinking, ...extra } = given;
  const { budget_tokens: budgetTokens, ...mode } = fields(thinking);
  const providerOptions = thinking ? { anthropic: { thinking: { ...mode, budgetTokens } } } : undefined;

  return async (planned, post) => {
    const call = adjust(planned);
    const { completion } = await throughSdk(call, {
      label: target.label,
      create: (settings) => createAnthropic(settings)(target.name),
      providerOptions,
      async post(written, headers) {
        const body = { ...merge(written, extra), max_tokens: call.maxTokens ?? written.max_tokens };
        const beta = headers.get("anthropic-beta");
        const betas = beta ? { "anthropic-beta": beta } : undefined;
        const response = await post({ api: "messages", path: "messages", body, headers: betas });
        return { ...response, text: withoutCitations(response.text) };
      },
    });
    return { ...completion, notes: [...notes, ...(completion.notes ?? [])] };
  };
}

/** Anthropic's types allow `citations: null`, and the library would throw such a reply away. Nothing here reads them. */
function withoutCitations(text: string): string {
  const reply = fields(text.includes('"citations"') && parseJson(text));
  if (!reply.content) return text;
  return JSON.stringify({
    ...reply,
    content: list(reply.content).map((block) => ({ ...fields(block), citations: undefined })),
  });
}
