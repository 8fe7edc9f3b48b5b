import { CoppiceError } from "../../core/errors.ts";
import { digest } from "../../core/json.ts";
import type { ModelSettings } from "../../core/model.ts";
import { nearest, unknownName } from "../../core/suggest.ts";
import { batchTier } from "../batch/tier.ts";
import { EXAMPLE_MODELS, type Provider, providers, type Quirks } from "../providers.ts";
import type { Backend, Wire } from "../remote/backend.ts";
import { quote, withoutKeys } from "../remote/failure.ts";
import type { Target } from "../remote/options.ts";
import { pricing } from "../remote/prices.ts";
import { createSampler } from "../remote/sampler.ts";
import { checkSettings, settingsId } from "../remote/settings.ts";
import { type Fields, fields, list, string } from "../remote/untyped-json.ts";
import { type Address, type AddressOptions, resolveAddress } from "./address.ts";
import { createHttp, type Http } from "./http.ts";
import type { Relaying } from "./relay.ts";
import { requestBody, withinLimit } from "./request.ts";
import { readResponse } from "./response.ts";
import { needsResponses, responsesWire } from "./responses.ts";
import { atServiceTier, openTiers } from "./tiers.ts";
import { assertWholePrompt } from "./truncation.ts";

export type EndpointOptions = ModelSettings & AddressOptions;

const UNKNOWN_SERVER: Quirks = { maxChoices: 64 };
const RESERVED_OPTIONS = ["model", "messages", "n"];
/** Options that only chat completions can carry. */
const CHAT_ONLY = ["stream", "tools", "tool_choice", "response_format"];
const LISTED_MODELS = 10;

/** A model at a named provider, or behind an OpenAI-compatible endpoint. Nothing is sent until the first sample. */
export async function endpointModel(options: EndpointOptions): Promise<Relaying> {
  checkOptions(options);
  const { provider, name, baseUrl } = options;
  const address = resolveAddress(options);
  // At another address a provider's quirks and prices no longer hold, but Ollama is Ollama anywhere.
  const known = provider && (baseUrl === undefined || provider === "ollama") ? providers[provider] : undefined;
  const prices = known?.free
    ? await pricing(undefined, name, { ...options, price: options.price ?? { input: 0, output: 0 } })
    : await pricing(known && provider, name, options);
  const http = createHttp(address, options.env ?? process.env);
  const backend = await createBackend(options, address, http, known);
  const id = [address.base, address.publicQuery, name, settingsId(options)].filter(Boolean).join(" ");
  const seller = sellerOf(options);
  const obstacle = (["anthropic", "google"].includes(seller) ? CHAT_ONLY : ["stream"]).find(
    (field) => options.providerOptions?.[field],
  );
  const batches = openTiers(seller, backend.label, http, options, obstacle);
  const batching = batches && batchTier(batches, { id, backend, settings: options, pricing: prices });
  return {
    name: provider ? `${provider}:${name}` : name,
    id,
    price: prices.price,
    dearest: prices.dearest,
    batching,
    contextTokens: prices.contextTokens,
    replyTokens: options.replyTokens,
    sample: createSampler(backend, options, prices, batching?.isUsed ? batching.send : undefined),
    relay: {
      limitField: known?.quirks.limitField ?? "max_tokens",
      // The model goes last, for servers that read field names in any case and keep the last.
      send: (path, { model: _model, ...body }, signal) => http.open(path, { ...body, model: name }, signal),
      withoutKeys: (text) => withoutKeys(text, address.secrets),
    },
  };
}

function sellerOf({ provider, baseUrl }: EndpointOptions): string {
  return provider && (baseUrl === undefined || provider === "ollama") ? provider : "compatible";
}

function checkOptions(options: EndpointOptions): void {
  const { provider, name, providerOptions = {} } = options;
  if (provider !== undefined && !Object.hasOwn(providers, provider)) {
    throw unknownName("provider", provider, Object.keys(providers));
  }
  if (!string(name).trim()) {
    throw new CoppiceError(
      "input",
      `The model has no name. Give one, as in openai:${EXAMPLE_MODELS.cheap} or ollama:llama3.2.`,
    );
  }
  const reserved = RESERVED_OPTIONS.find((field) => providerOptions[field] !== undefined);
  if (reserved) throw new CoppiceError("input", `Coppice sets "${reserved}" itself. Take it out of providerOptions.`);
  checkSettings(options);
}

function chatWire({ name, providerOptions }: Target, always?: Fields): Wire {
  const streaming = providerOptions.stream === true && { stream_options: { include_usage: true } };
  const extra = { ...always, ...streaming, ...providerOptions };
  return async (call, post) => {
    const body = withinLimit({ ...requestBody(name, call), ...extra }, call.request.maxTokens);
    return readResponse(await post({ api: "chat", path: "chat/completions", body }));
  };
}

/** The provider's own API, unless the user's options need its OpenAI-compatible layer. */
async function ownWire(provider: "anthropic" | "google", target: Target): Promise<Wire> {
  const option = CHAT_ONLY.find((field) => target.providerOptions[field]);
  if (option) {
    const chat = chatWire(target);
    const note = `"${option}" in providerOptions sends ${target.label} through its OpenAI-compatible layer, which has fewer features. Take it out to use the provider's own API.`;
    return async (call, post) => ({ ...(await chat(call, post)), notes: [note] });
  }
  if (provider === "google") return (await import("../native/google.ts")).geminiWire(target);
  return (await import("../native/anthropic.ts")).messagesWire(target);
}

async function createBackend(
  options: EndpointOptions,
  address: Address,
  http: Http,
  known: Provider | undefined,
): Promise<Backend> {
  const { provider, name, providerOptions = {} } = options;
  const isHosted = known?.keyVariable !== undefined;
  const label = isHosted ? `${provider}:${name}` : `"${name}" at ${address.base}`;
  const target = { name, label, providerOptions };
  const hasOwnApi = known && (provider === "anthropic" || provider === "google");
  const wire = hasOwnApi ? await ownWire(provider, target) : chatWire(target, known?.body);
  const responses = responsesWire(target);

  return {
    label,
    // Rate limits belong to an account, so another key at the same address is not held up.
    endpoint: `${address.base} ${digest(address.authorization ?? "")}`,
    quirks: known?.quirks ?? UNKNOWN_SERVER,
    needsResponses: hasOwnApi
      ? undefined
      : (hasTools, effort) =>
          isHosted &&
          provider === "openai" &&
          needsResponses(name, hasTools, providerOptions.reasoning_effort ?? effort),
    // Anthropic's compatible layer caches nothing.
    takesCacheMarks:
      known &&
      (provider === "openrouter" || (provider === "anthropic" && !CHAT_ONLY.some((field) => providerOptions[field]))),
    keyAdvice: address.keyAdvice,
    secrets: () => address.secrets,

    async send(call, signal, onData, around = (post) => post) {
      const post = around((request) => http.post(atServiceTier(request, sellerOf(options), options), signal, onData));
      const completion = await (call.responses ? responses : wire)(call, post);
      if (!isHosted) {
        const isOllama = provider === "ollama" || fields(completion).fingerprint === "fp_ollama";
        const evidence = { label, name, request: call.request, read: completion.usage.input, isOllama };
        await assertWholePrompt(evidence, http, signal);
      }
      return completion;
    },

    async modelAdvice(signal) {
      const { data } = await http.get("models", signal);
      // Gemini lists "models/NAME", and Ollama "NAME:latest".
      const ids = list(data).map((model) => string(fields(model).id).replace(/^models\/|:latest$/g, ""));
      const names = ids.map((id) => quote(id, address.secrets));
      const guess = names.includes(name) ? undefined : nearest(name, names);
      const pull = provider === "ollama" ? ` To download it, run: ollama pull ${name}` : "";
      if (guess) return `Did you mean "${guess}"?${pull}`;
      if (names.length > 0 && names.length <= LISTED_MODELS) return `The server has: ${names.join(", ")}.${pull}`;
      if (names.length > 0 || known) return `Check the model's name.${pull}`;
      return "Check the model's name and the base URL, which usually ends in /v1.";
    },
  };
}
