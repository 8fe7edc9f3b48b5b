import { z } from "zod";
import { asCoppiceError, CoppiceError } from "../../core/errors.ts";
import type { Model, ModelRequest, ModelSettings } from "../../core/model.ts";
import { importLibrary, type LocalSettings, loadRuntime } from "./runtime.ts";
import { sharedLoad } from "./shared-load.ts";
import { findWeights } from "./weights.ts";

const DEFAULT = { temperature: 0.7, contextTokens: 4096, replyTokens: 768, slots: 16 };
const MAX_SLOTS = 64;

/** The defaults are llama.cpp's own. */
const ProviderOptions = z.strictObject({
  top_k: z.int().min(0).default(40),
  top_p: z.number().min(0).max(1).default(0.95),
  min_p: z.number().min(0).max(1).default(0.05),
});

/**
 * A model that runs in this process. `source` is a GGUF file, a folder of safetensors, or
 * `OWNER/REPOSITORY[/FILE.gguf][@REVISION]`. Nothing is downloaded or loaded before the first sample.
 */
export async function localModel(source: string | undefined, settings: ModelSettings = {}): Promise<Model> {
  const sampling = samplingOf(settings);
  const threads = threadsOf(process.env.COPPICE_THREADS);
  const weights = await findWeights(source).catch(async (error: unknown) => {
    // Without the runtime, it matters little that the hub is out of reach.
    if (error instanceof CoppiceError && error.code === "model") await importLibrary();
    throw error;
  });
  const {
    contextTokens = DEFAULT.contextTokens,
    replyTokens = DEFAULT.replyTokens,
    reasoningEffort,
    reasoningMarkers,
  } = settings;
  const name = `local:${weights.name}`;
  const writing = { sampling, replyTokens, reasoningEffort, reasoningMarkers };
  const slots = Math.min(settings.concurrency ?? DEFAULT.slots, MAX_SLOTS);
  const local: LocalSettings = { ...writing, name, contextTokens, slots, threads };
  const runtime = sharedLoad((preparing) =>
    loadRuntime(weights, local, preparing).catch((error: unknown) => {
      throw asCoppiceError(error, "model");
    }),
  );

  return {
    name,
    id: JSON.stringify([name, weights.version, writing]),
    price: settings.price ?? { input: 0, output: 0 },
    contextTokens,
    replyTokens,
    // Whether its template has tools is not known until it is loaded, so agents default to text.
    textOnly: true,
    mayTakeTools: true,
    sample(request, options) {
      const start = async () => {
        refuseImages(request, name);
        return (await runtime(options))(request, options);
      };
      const started = options.seeds.length > 0 ? start() : [];
      return options.seeds.map(async (_, index) => {
        try {
          const reply = await (await started)[index];
          // A reply that a grammar forces whole is done before the batch looks at its signal.
          options.signal.throwIfAborted();
          if (!reply) throw new Error(`${name} gave no reply.`);
          const notice = await weights.notice?.();
          return notice ? { ...reply, notes: [...(reply.notes ?? []), notice] } : reply;
        } catch (error) {
          options.signal.throwIfAborted();
          throw asCoppiceError(error, "provider");
        }
      });
    },
  };
}

function refuseImages({ messages }: ModelRequest, name: string): void {
  if (messages.some(({ content }) => typeof content !== "string" && content.some((part) => part.type === "image"))) {
    throw new CoppiceError("request", `${name} cannot read images. Name a model that can with --model.`);
  }
}

function samplingOf({ temperature = DEFAULT.temperature, providerOptions = {} }: ModelSettings) {
  const { data, error } = ProviderOptions.safeParse(providerOptions);
  if (error) {
    throw new CoppiceError(
      "input",
      `The embedded model's provider options are top_k, top_p and min_p. ${z.prettifyError(error)}`,
    );
  }
  return { temperature, topK: data.top_k, topP: data.top_p, minP: data.min_p };
}

function threadsOf(variable: string | undefined): number | undefined {
  if (!variable) return undefined;
  if (/^[1-9]\d*$/.test(variable)) return Number(variable);
  throw new CoppiceError("input", `COPPICE_THREADS is "${variable}". Set it to a whole number above 0, or unset it.`);
}
