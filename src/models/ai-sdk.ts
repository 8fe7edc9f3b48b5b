import { CoppiceError } from "../core/errors.ts";
import type { Model, ModelSettings } from "../core/model.ts";
import { type AiSdkModel, generate } from "./ai-sdk/generate.ts";
import { resolveAddress } from "./openai/address.ts";
import type { Http } from "./openai/http.ts";
import { assertWholePrompt } from "./openai/truncation.ts";
import type { Backend } from "./remote/backend.ts";
import { pricing } from "./remote/prices.ts";
import { createSampler } from "./remote/sampler.ts";
import { checkSettings, refuseTier, settingsId } from "./remote/settings.ts";
import { fields, string } from "./remote/untyped-json.ts";

/** True for any version of the specification, so that `aiSdkModel` can say what is wrong with an old one. */
export function isAiSdkModel(value: unknown): value is AiSdkModel {
  const { specificationVersion, doGenerate } = fields(value);
  return typeof specificationVersion === "string" && typeof doGenerate === "function";
}

export async function aiSdkModel(model: AiSdkModel, settings: ModelSettings = {}): Promise<Model> {
  const { provider, modelId, specificationVersion: version } = model;
  // Providers are named like "openai.chat".
  const vendor = provider.split(".")[0] ?? provider;
  const name = `${vendor}:${modelId}`;
  if (version !== "v3" && version !== "v4") {
    throw new CoppiceError(
      "input",
      `${name} follows AI SDK specification ${version}, and Coppice takes v3 and v4. Use its package for AI SDK 6 or 7.`,
    );
  }
  checkSettings(settings);
  refuseTier(`The AI SDK's ${name}`, settings);

  const address = addressOf(model);
  let ollama: Promise<Http | undefined> | undefined;
  const backend: Backend = {
    label: name,
    endpoint: `${vendor} ${address}`,
    // The SDK drops or merges the choices of n, and has no common way to ask for logprobs.
    quirks: { maxChoices: 1, unsupported: ["logprobs"] },
    takesCacheMarks: vendor === "anthropic",
    keyAdvice: "Check the key that was given to the AI SDK provider.",
    secrets: () => secretsOf(model),
    modelAdvice: async () => "Check the model's name.",
    async send(call, abortSignal) {
      const { completion, body } = await generate(model, name, call, settings.providerOptions, abortSignal);
      if (vendor === "ollama" || body.system_fingerprint === "fp_ollama") {
        const evidence = { label: name, name: modelId, request: call.request, read: completion.usage.input };
        ollama ??= ollamaAt(address, modelId);
        await assertWholePrompt({ ...evidence, isOllama: true }, await ollama, abortSignal);
      }
      return completion;
    },
  };
  const price = settings.price ?? (vendor === "ollama" ? { input: 0, output: 0 } : undefined);
  // The gateway's model ids are like "openai/NAME".
  const [seller = vendor, listedAs = modelId] = vendor === "gateway" ? modelId.split("/") : [];
  const prices = await pricing(seller, listedAs, { ...settings, price });
  return {
    name,
    id: ["ai-sdk", provider, address, modelId, settingsId(settings)].filter(Boolean).join(" "),
    price: prices.price,
    dearest: prices.dearest,
    contextTokens: prices.contextTokens,
    replyTokens: settings.replyTokens,
    sample: createSampler(backend, settings, prices),
  };
}

/** A client for asking Ollama about its context window, where the provider shows its address. */
async function ollamaAt(baseUrl: string, name: string): Promise<Http | undefined> {
  if (!baseUrl) return undefined;
  const { createHttp } = await import("./openai/http.ts");
  return createHttp(resolveAddress({ name, baseUrl, env: {} }), process.env);
}

/**
 * The specification shows neither a model's address nor its key, but the SDK's own providers keep both in `config`.
 * Reading it is a best effort: it keeps two servers' replies apart in the store, and an echoed key out of errors.
 */
function configured(model: AiSdkModel, field: string): unknown {
  const value = fields(fields(model).config)[field];
  try {
    const result = typeof value === "function" ? value({ path: "", modelId: model.modelId }) : value;
    if (result instanceof Promise) result.catch(() => {});
    return result;
  } catch {
    return undefined;
  }
}

function addressOf(model: AiSdkModel): string {
  const text = string(configured(model, "baseURL") ?? configured(model, "url"));
  if (!URL.canParse(text)) return "";
  const { origin, pathname } = new URL(text);
  return origin + pathname;
}

function secretsOf(model: AiSdkModel): string[] {
  return Object.entries(fields(configured(model, "headers")))
    .filter(([header]) => /key|token|auth/i.test(header))
    .map(([, value]) => string(value).replace(/^Bearer /, ""));
}
