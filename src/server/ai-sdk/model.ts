import { resolveModel } from "../../config/models.ts";
import { type Choices, checkOptions, optionNames, type Prepared, prepare } from "../../config/prepare.ts";
import type { SolveOptions } from "../../config/solve.ts";
import { CoppiceError } from "../../core/errors.ts";
import type { RunEvent } from "../../core/events.ts";
import { newRunId } from "../../core/run.ts";
import { EXAMPLE_MODELS } from "../../models/providers.ts";
import { answer, coppiceField, type Outcome } from "../answer.ts";
import { HttpError } from "../errors.ts";
import { type Job, jobFor } from "../job.ts";
import { progressText } from "../progress.ts";
import { openSignatures } from "../signatures.ts";
import { type CallOptions, clientRequestOf, warningsOf } from "./call.ts";

/** A recipe names a model of its own, so it has no place here. */
const OPTIONS = [...optionNames("serve").filter((name) => name !== "model" && name !== "recipe"), "store", "onEvent"];

export type WithMethodOptions = Omit<Choices, "model" | "seed" | "memory"> & Pick<SolveOptions, "store" | "onEvent">;

/** The AI SDK's own types are not a dependency, so the wrapper borrows them from the model that it wraps. */
interface LanguageModel {
  readonly specificationVersion: "v3" | "v4";
  readonly provider: string;
  readonly modelId: string;
  readonly supportedUrls: unknown;
  doGenerate(options: never): unknown;
  doStream(options: never): unknown;
}

/** An AI SDK model that answers by running a method on `model`. The default is self-consistency. */
export function withMethod<M extends LanguageModel>(
  model: M,
  given: string | WithMethodOptions = {},
): Pick<M, keyof LanguageModel> {
  const options = typeof given === "string" ? { method: given } : given;
  checkOptions("withMethod", options, OPTIONS);
  if (typeof model?.doGenerate !== "function") {
    throw new CoppiceError(
      "input",
      `withMethod takes an AI SDK model object, such as openai("${EXAMPLE_MODELS.cheap}").`,
    );
  }
  const { store, onEvent, ...choices } = options;
  const signatures = openSignatures();
  let prepared: Promise<Prepared> | undefined;

  async function jobOf(call: CallOptions): Promise<Job> {
    prepared ??= prepare({ ...choices, model });
    const choice = { name: model, providerOptions: call.providerOptions };
    const target = { ...(await prepared), model: await resolveModel(choice), choice };
    const ask = clientRequestOf(call);
    return jobFor(target, { ...ask, messages: signatures.restore(ask.messages) }).catch(rethrow);
  }

  async function work(job: Job, signal: AbortSignal | undefined, narrate?: (event: RunEvent) => void) {
    const listener = (event: RunEvent): void => {
      narrate?.(event);
      onEvent?.(event);
    };
    const outcome = await answer(job, { runId: newRunId(), store, signal, onEvent: listener }).catch(rethrow);
    signatures.keep(job.problem.messages, outcome.reply);
    return outcome;
  }

  async function doGenerate(call: CallOptions) {
    const outcome = await work(await jobOf(call), call.abortSignal);
    const { text, reasoning } = outcome.reply;
    const said = [
      { type: "reasoning", text: reasoning },
      { type: "text", text },
    ].filter((part) => part.text);
    return { content: [...said, ...callsOf(outcome)], warnings: warningsOf(call), ...endingOf(outcome) };
  }

  async function doStream(call: CallOptions) {
    const job = await jobOf(call);
    const cancelled = new AbortController();
    const signal = call.abortSignal ? AbortSignal.any([call.abortSignal, cancelled.signal]) : cancelled.signal;
    async function write(controller: ReadableStreamDefaultController<object>): Promise<void> {
      const send = (part: object) => cancelled.signal.aborted || controller.enqueue(part);
      const think = (delta: string) => send({ type: "reasoning-delta", id: "progress", delta });
      send({ type: "stream-start", warnings: warningsOf(call) });
      send({ type: "reasoning-start", id: "progress" });
      try {
        const outcome = await work(job, signal, progressText(think));
        const { text, reasoning } = outcome.reply;
        if (reasoning) think(`\n${reasoning}`);
        send({ type: "reasoning-end", id: "progress" });
        for (const part of [...textParts(text), ...callsOf(outcome), { type: "finish", ...endingOf(outcome) }])
          send(part);
      } catch (error) {
        if (signal.aborted) return controller.error(error);
        send({ type: "error", error });
      }
      if (!cancelled.signal.aborted) controller.close();
    }
    return {
      stream: new ReadableStream({ start: (controller) => void write(controller), cancel: () => cancelled.abort() }),
    };
  }

  const { specificationVersion, provider, modelId, supportedUrls } = model;
  const wrapped: LanguageModel = { specificationVersion, provider, modelId, supportedUrls, doGenerate, doStream };
  return wrapped as Pick<M, keyof LanguageModel>;
}

/** With no server between, a refusal is the library's own kind of error. */
function rethrow(error: unknown): never {
  if (!(error instanceof HttpError)) throw error;
  throw new CoppiceError(error.status === 400 ? "input" : "method", error.message);
}

function textParts(delta: string): object[] {
  const id = "answer";
  return delta
    ? [
        { type: "text-start", id },
        { type: "text-delta", id, delta },
        { type: "text-end", id },
      ]
    : [];
}

function callsOf({ reply: { toolCalls = [] } }: Outcome): object[] {
  return toolCalls.map(({ id, name, arguments: input }) => ({
    type: "tool-call",
    toolCallId: id,
    toolName: name,
    input,
  }));
}

function endingOf({ reply: { finish }, summary, tokens }: Outcome) {
  const { inputTokens, outputTokens } = summary.usage;
  const { cacheRead, cacheWrite, reasoning } = tokens;
  return {
    finishReason: { unified: finish === "refusal" ? "content-filter" : finish, raw: finish },
    usage: {
      inputTokens: { total: inputTokens, cacheRead, cacheWrite },
      outputTokens: { total: outputTokens, reasoning },
    },
    providerMetadata: { coppice: coppiceField(summary) },
  };
}
