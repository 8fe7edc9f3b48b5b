import { CoppiceError } from "../core/errors.ts";
import { hash } from "../core/json.ts";
import type { ModelRef } from "../core/method.ts";
import type { Model, ModelSettings } from "../core/model.ts";
import { nearest, refuseUnknown } from "../core/suggest.ts";
import { type ProviderName, providers } from "../models/providers.ts";
import { refuseTier } from "../models/remote/settings.ts";
import { fieldNames, settingsWhere } from "./settings.ts";
import { address, text } from "./values.ts";

/** A model with its settings. */
export interface ModelOptions extends ModelSettings {
  /** `provider:model`, `local`, a plain name with `baseUrl`, or an AI SDK model. */
  readonly name?: string | AiSdkModel;
  readonly baseUrl?: string;
  readonly apiKey?: string;
}

interface AiSdkModel {
  readonly specificationVersion: string;
  readonly modelId: string;
}

export type ModelChoice = string | ModelOptions | AiSdkModel | Model;

const FIELDS = ["name", ...fieldNames("model")];
const TEXT_FIELDS = settingsWhere(({ model, expects }) => model && [text.expects, address.expects].includes(expects));
const REMEMBERED = 64;
const OWNERS = { openai: /^(gpt|o\d)/, anthropic: /^claude/, google: /^gemini/, local: /\.gguf$/ };

/** Naming a model twice gives the same one, so that its weights load once and its limits hold across runs. */
const named = new Map<string, Promise<Model>>();
const adapted = new WeakMap<object, Map<string, Promise<Model>>>();

export async function resolveModel(choice: ModelRef = "local"): Promise<Model> {
  const options = toOptions(choice);
  if (isModel(options)) return options;
  refuseUnknown("model setting", Object.keys(options), FIELDS);
  const notText = TEXT_FIELDS.map(([, { model }]) => model).find(
    (field) => field && !["undefined", "string"].includes(typeof options[field]),
  );
  if (notText) throw new CoppiceError("input", `The model's ${notText} must be text. Put it in quotes.`);
  const { name = options.baseUrl ? "" : "local", ...settings } = options;
  if (typeof name === "string") {
    const environment = Object.entries(process.env).filter(([variable]) =>
      /_KEY$|^(OLLAMA|COPPICE|HF)_/.test(variable),
    );
    return remember(named, hash([options, environment]), () => open(name, settings));
  }
  const variants = adapted.get(name) ?? new Map<string, Promise<Model>>();
  adapted.set(name, variants);
  return remember(variants, hash(settings), async () => {
    const { aiSdkModel, isAiSdkModel } = await import("../models/ai-sdk.ts");
    if (isAiSdkModel(name)) return aiSdkModel(name, settings);
    throw new CoppiceError("input", "That is not an AI SDK language model of specification v3 or v4 (AI SDK 6 or 7).");
  });
}

type Aliases = Readonly<Record<string, ModelRef>>;

/** The main model, where its name may be one of the aliases. */
export function mainChoice({ model, models = {} }: { model?: ModelRef; models?: Aliases }): ModelRef | undefined {
  return typeof model === "string" && Object.hasOwn(models, model) ? models[model] : model;
}

/** A name at the main model's provider, or at none, shares its endpoint. */
export function choiceBeside(model: ModelRef, main: ModelRef | undefined, aliases: Aliases = {}): ModelRef {
  if (typeof model !== "string") return model;
  if (Object.hasOwn(aliases, model)) return aliases[model] ?? model;
  const { name, baseUrl, apiKey, concurrency, rateLimit, tier } = main === undefined ? {} : toOptions(main);
  const { prefix } = splitName(model);
  const hasSameProvider = typeof name === "string" && prefix === splitName(name).prefix;
  const own = { name: model, concurrency, rateLimit };
  if (baseUrl && (!prefix || hasSameProvider)) return { ...own, baseUrl, apiKey, tier };
  return hasSameProvider ? { ...own, tier } : own;
}

/** The same choice under other settings. A model that is already built has none to change. */
export function withSettings(choice: ModelRef, settings: ModelSettings): ModelRef | undefined {
  const options = toOptions(choice);
  return isModel(options) ? undefined : { ...options, ...settings };
}

/** Whether a choice is an object of a model's settings, and not a name or a model. */
export function isModelOptions(choice: unknown): choice is ModelOptions {
  return typeof choice === "object" && choice !== null && !isModel(choice) && !("specificationVersion" in choice);
}

export function isModel(options: object): options is Model {
  return "sample" in options && typeof options.sample === "function";
}

export function toOptions(choice: ModelRef): ModelOptions {
  const isOptions = Object(choice) === choice && !("specificationVersion" in Object(choice));
  const options: ModelOptions = isOptions ? Object(choice) : { name: choice as string | AiSdkModel };
  const { name = "" } = options;
  if (typeof name === "string" || Object(name) === name) return options;
  throw new CoppiceError("input", `A model is a name, an object of settings or an AI SDK model, not ${name}.`);
}

function remember(models: Map<string, Promise<Model>>, key: string, make: () => Promise<Model>): Promise<Model> {
  const model = models.get(key) ?? make();
  models.delete(key);
  models.set(key, model);
  model.catch(() => models.delete(key));
  if (models.size > REMEMBERED) models.delete(models.keys().next().value as string);
  return model;
}

/** Plain names hold colons too (`llama3:8b`), so only a known provider counts as a prefix. */
export function splitName(name: string): { prefix?: ProviderName | "local"; rest: string } {
  const [first = "", ...rest] = name.split(":");
  if (first === "local" || Object.hasOwn(providers, first))
    return { prefix: first as ProviderName, rest: rest.join(":") };
  return { rest: name };
}

async function open(name: string, { baseUrl, apiKey, ...settings }: Omit<ModelOptions, "name">): Promise<Model> {
  const { prefix, rest } = splitName(name);
  if (prefix === "local" && !(baseUrl && !rest)) {
    refuseTier("The embedded model", settings);
    const { localModel } = await import("../models/local/model.ts");
    return localModel(rest || undefined, settings);
  }
  if (prefix === "local") return endpoint({ ...settings, name, baseUrl, apiKey });
  if (!rest) throw new CoppiceError("input", `Name the model to use there: --model ${prefix ? `${prefix}:` : ""}NAME.`);
  if (prefix || baseUrl) return endpoint({ ...settings, provider: prefix, name: rest, baseUrl, apiKey });
  throw unplaced(name);
}

async function endpoint(options: Parameters<typeof import("../models/openai/model.ts").endpointModel>[0]) {
  const { endpointModel } = await import("../models/openai/model.ts");
  return endpointModel(options);
}

/** The name with the prefix that it lacks, or with its misspelt prefix corrected. */
function likelyName(name: string, prefixes: readonly string[]): string | undefined {
  const [owner] = Object.entries(OWNERS).find(([, pattern]) => pattern.test(name)) ?? [];
  if (owner) return `${owner}:${name}`;
  const [first = "", ...rest] = name.split(/[:/]/);
  const provider = nearest(first, prefixes);
  return provider && rest.length > 0 ? `${provider}:${name.slice(first.length + 1)}` : provider;
}

function unplaced(name: string): CoppiceError {
  const prefixes = [...Object.keys(providers), "local"];
  const guess = likelyName(name, prefixes);
  return new CoppiceError(
    "input",
    `Unknown model "${name}".${guess ? ` Did you mean "${guess}"?` : ""} Write provider:model (${prefixes.join(", ")}), or give --base-url with a plain name.`,
  );
}

/** The name that a choice carries in itself. With none, it is the embedded model. */
export function nameOf(choice: ModelChoice): string {
  if (typeof choice === "string") return choice;
  if ("modelId" in choice) return choice.modelId;
  return nameOf(choice.name ?? "local");
}
