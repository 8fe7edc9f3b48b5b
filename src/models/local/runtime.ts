import { availableParallelism } from "node:os";
import type { LlamaGrammar } from "node-llama-cpp";
import { CoppiceError, messageOf } from "../../core/errors.ts";
import type { ModelRequest, ModelSettings, Reply } from "../../core/model.ts";
import { createBatch, type Job } from "./batch.ts";
import { createForcer } from "./forced.ts";
import { type Draw, writeReplies } from "./generation.ts";
import { fixedLength, keptPrefixes } from "./kept-prefixes.ts";
import { labelWeigher } from "./labels.ts";
import type { Sampling } from "./native.ts";
import { createPrompter } from "./prompt.ts";
import { schemaGrammar } from "./schema-grammar.ts";
import { watchFreeCores } from "./threads.ts";
import { type Runtime, withTools } from "./tools.ts";
import type { Preparing, Weights } from "./weights.ts";

export interface LocalSettings extends Pick<ModelSettings, "reasoningEffort" | "reasoningMarkers"> {
  readonly name: string;
  readonly sampling: Sampling;
  readonly contextTokens: number;
  readonly replyTokens: number;
  readonly slots: number;
  readonly threads?: number;
}

const INSTALL = "npm install node-llama-cpp@3.21.1";

export async function loadRuntime(weights: Weights, settings: LocalSettings, preparing: Preparing): Promise<Runtime> {
  const { name } = settings;
  // The runtime comes first, so that nobody downloads a model only to learn that it cannot run.
  const { library, llama, lastError } = await startLlama();
  const threads = Math.min(settings.threads ?? llama.cpuMathCores, availableParallelism());
  const threadsNow = settings.threads ? () => threads : watchFreeCores(threads);
  const modelPath = await weights.prepare(preparing);
  preparing.onProgress({ stage: "load", message: `Loading ${name}` });
  const model = await llama.loadModel({ modelPath, loadSignal: preparing.signal }).catch((error: unknown) => {
    const reason = lastError() || messageOf(error);
    throw new CoppiceError(
      "model",
      `Could not load ${modelPath}: ${reason}. Check that it is a whole GGUF file that fits in memory.`,
      { cause: error },
    );
  });
  const promptFor = createPrompter(model, name);
  const contextTokens = Math.min(settings.contextTokens, model.trainContextSize || settings.contextTokens);
  const prefixes = keptPrefixes([name, weights.version, model.size, llama.gpu]);
  const generate = createBatch(model, { slots: settings.slots, contextTokens, threads, threadsNow, prefixes });
  const force = createForcer(model);
  const weigherOf = labelWeigher(model);
  const moreContext =
    contextTokens === model.trainContextSize
      ? "That is all that the model was trained for, so --context cannot raise it: shorten the prompt, or use another model."
      : `Raise --context (this model allows ${model.trainContextSize}), or shorten the prompt.`;

  async function grammarOf(request: ModelRequest, notes: string[]): Promise<LlamaGrammar | undefined> {
    const derived = request.grammar === undefined && request.schema ? schemaGrammar(request.schema) : undefined;
    const grammar = request.grammar ?? derived?.grammar;
    if (derived?.unenforced.length)
      notes.push(`${name} writes JSON but does not enforce the schema's ${derived.unenforced.join(", ")}.`);
    if (grammar === undefined) return undefined;
    try {
      return await llama.createGrammar({ grammar });
    } catch (error) {
      if (!derived) throw new CoppiceError("request", `The request's grammar is not valid GBNF: ${messageOf(error)}.`);
      notes.push(`${name} could not turn the schema into a grammar, and enforces only that the reply is JSON.`);
      return llama.createGrammar({ grammar: schemaGrammar({}).grammar });
    }
  }

  const runtime: Runtime = async (request, { seeds, signal, keepBefore, onWriting }) => {
    const notes: string[] = [];
    const grammar = await grammarOf(request, notes);
    const { reasoningEffort = settings.reasoningEffort } = request;
    const { temperature = settings.sampling.temperature, topP = settings.sampling.topP } = request;
    const prompt = promptFor(request.messages, {
      tools: request.tools,
      ...(reasoningEffort && { reasoning_effort: reasoningEffort }),
      ...((grammar || request.labels || reasoningEffort === "none") && { enable_thinking: false }),
    });
    const room = contextTokens - prompt.tokens.length;
    if (room < 1) {
      throw new CoppiceError(
        "context",
        `The prompt is ${prompt.tokens.length} tokens, and the context of ${name} holds ${contextTokens}. ${moreContext}`,
      );
    }
    const wanted = request.maxTokens ?? settings.replyTokens;
    const filled = `A reply was cut short because it filled the context of ${contextTokens} tokens. ${moreContext}`;

    const replies = seeds.map(() => deferred<Reply>());
    const draw: Draw = {
      prompt,
      maxTokens: Math.min(wanted, room),
      sampling: { ...settings.sampling, temperature, topP },
      seeds,
      logprobs: request.logprobs,
      onReply(index, reply) {
        const all = reply.finish === "length" && room < wanted ? [...notes, filled] : notes;
        const inputTokens = index === 0 ? prompt.tokens.length : 0;
        replies[index]?.resolve({ ...reply, inputTokens, ...(all.length > 0 && { notes: all }) });
      },
    };
    const labels = request.labels?.names.length ? weigherOf(request.labels) : undefined;
    const weighing = labels && labels.longest <= draw.maxTokens ? labels : undefined;
    const branches =
      weighing?.start(draw) ??
      writeReplies(model, {
        ...draw,
        grammar: grammar && new library.LlamaGrammarEvaluationState({ model, grammar }),
        force,
        onWriting,
        stop: request.stop,
        markers: settings.reasoningMarkers,
      });
    const job: Job = {
      capacity: prompt.tokens.length + (weighing?.longest ?? draw.maxTokens),
      fixed: fixedLength(model, prompt, keepBefore),
      signal,
      fail(reason) {
        for (const { reject } of replies) reject(reason);
      },
    };
    generate(job, branches);
    return replies.map(({ promise }) => promise);
  };
  return withTools(runtime, promptFor.toolFormat, name);
}

function deferred<T>() {
  let settlers!: { resolve(value: T): void; reject(reason: unknown): void };
  const promise = new Promise<T>((resolve, reject) => {
    settlers = { resolve, reject };
  });
  return { promise, ...settlers };
}

export function importLibrary() {
  return import("node-llama-cpp").catch((error: unknown) => {
    const message = `The embedded model needs the package node-llama-cpp. Run \`${INSTALL}\`, or name another model with --model.`;
    throw new CoppiceError("input", message, { cause: error });
  });
}

export async function startLlama() {
  const library = await importLibrary();
  const errors: string[] = [];
  const llama = await library
    .getLlama({
      gpu: "auto",
      build: "never",
      skipDownload: true,
      progressLogs: false,
      logLevel: library.LlamaLogLevel.error,
      logger: (_, message) => errors.length < 3 && errors.push(message.trim()),
    })
    .catch((error: unknown) => {
      const message = `node-llama-cpp has no binary that runs on this machine: ${messageOf(error)}. Run \`${INSTALL}\` with optional dependencies, or use an ollama: model.`;
      throw new CoppiceError("model", message, { cause: error });
    });
  errors.length = 0;
  return { library, llama, lastError: () => errors.join("; ") };
}
