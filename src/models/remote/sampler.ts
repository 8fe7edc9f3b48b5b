import type { Model, ModelRequest, ModelSettings, Reply, SampleOptions } from "../../core/model.ts";
import type { Backend, Call, Completion } from "./backend.ts";
import { Failure } from "./failure.ts";
import type { Lesson } from "./lessons.ts";
import { createPacer } from "./pacing.ts";
import { createParameters } from "./parameters.ts";
import type { Pricing } from "./prices.ts";
import { cachePolicy, createPromptCache } from "./prompt-cache.ts";
import { isEmpty, toReplies } from "./replies.ts";
import { createRetry } from "./retry.ts";
import { createStallWatch } from "./stalls.ts";

const DEFAULT_CONCURRENCY = 16;
/** Tells an outage from a fault of one prompt. Some servers refuse a lower limit. */
const PROBE: ModelRequest = { messages: [{ role: "user", content: "Say OK." }], maxTokens: 16 };

type Send = (call: Call, signal: AbortSignal, options: SampleOptions) => Promise<Completion>;

/**
 * A model's `sample`: as many replies as were asked for, in as few requests as the server allows. With `inBatch`, they
 * go that way, where there is nothing to pace, no limit in flight and no sign of a request that hangs.
 */
export function createSampler(
  backend: Backend,
  settings: ModelSettings,
  pricing: Pricing,
  inBatch?: Send,
): Model["sample"] {
  const parameters = createParameters(backend, settings);
  const pace = createPacer(backend, settings.rateLimit);
  const watched = createStallWatch(backend, settings.tier === "flex");
  // Marks of the user's own would compete with ours.
  const takesMarks = backend.takesCacheMarks && !/cache_?control/i.test(JSON.stringify(settings.providerOptions ?? {}));
  const policy = cachePolicy(backend.label, takesMarks === true, pricing.discountsCache === true);
  const useCache = policy && createPromptCache(policy);
  const retry = createRetry(
    backend,
    inBatch ? Infinity : (settings.concurrency ?? DEFAULT_CONCURRENCY),
    async (signal, limits) => {
      const { call, completion } = await negotiate(PROBE, 1, async (planned) =>
        backend.send(planned, signal, undefined, await pace(planned, signal, limits.beforeRequest)),
      );
      return toReplies(call, completion, settings, pricing)[0] as Reply;
    },
  );

  function draw(request: ModelRequest, seeds: readonly number[], options: SampleOptions): Promise<Reply>[] {
    const replies: Promise<Reply>[] = [];
    while (replies.length < seeds.length) {
      const own = seeds.slice(replies.length, replies.length + parameters.maxChoices(request));
      const together = drawTogether(request, own, options);
      for (const index of own.keys()) replies.push(together.then((drawn) => drawn[index] as Promise<Reply>));
    }
    return replies;
  }

  /** Sends one request, and draws again for whatever it did not bring. Always gives a promise for each seed. */
  async function drawTogether(request: ModelRequest, seeds: readonly number[], options: SampleOptions) {
    const { signal, repeats } = options;
    // With `n`, the samples share one prompt already.
    const cache =
      parameters.maxChoices(request) === 1 ? useCache?.(request, { signal, repeats, isBatched: !!inBatch }) : undefined;
    let answer: Awaited<ReturnType<typeof attempt>> | undefined;
    try {
      if (cache) await cache.ready;
      answer = await retry(options, (controller) =>
        attempt(request, seeds.length, async (call) => {
          if (inBatch) return inBatch(cache?.marked(call) ?? call, controller.signal, { ...options, seeds });
          const around = await pace(call, controller.signal, options.beforeRequest);
          return watched(cache?.marked(call) ?? call, controller, options.stalls, around);
        }),
      );
    } finally {
      cache?.end(answer !== undefined);
    }
    const { sentStop } = answer;
    const replies = answer.replies.map(async (reply, index): Promise<Reply> => {
      if (!sentStop || !isEmpty(reply)) return reply;
      return addBill(await (draw(request, seeds.slice(index, index + 1), options)[0] as Promise<Reply>), reply);
    });
    return [...replies, ...draw(request, seeds.slice(replies.length), options)];
  }

  /** Plans only once it holds a slot, so that a queued call gains from all that was learned while it waited. */
  async function attempt(request: ModelRequest, count: number, exchange: (call: Call) => Promise<Completion>) {
    if (count > parameters.maxChoices(request)) return { replies: [], sentStop: false };
    const { call, completion } = await negotiate(request, count, exchange);
    const replies = toReplies(call, completion, settings, pricing);
    if (replies.length < call.n) parameters.limitChoices(replies.length);
    const sentStop = call.stop !== undefined;
    for (const reply of replies) {
      if (reply.reasoning || completion.usage.reasoning || (sentStop && isEmpty(reply))) parameters.sawReasoning(true);
      // A reply that was cut short may be reasoning whose opening tag was in the template.
      else if (completion.choices.every(({ finish }) => finish === "stop")) parameters.sawReasoning(false);
    }
    return { replies, sentStop };
  }

  /** Changes a call for as long as its refusals say how. Other calls follow suit only once the change has worked. */
  async function negotiate(request: ModelRequest, count: number, exchange: (call: Call) => Promise<Completion>) {
    const trial: Lesson[] = [];
    for (;;) {
      const call = parameters.plan(request, count, trial);
      try {
        const completion = await exchange(call);
        parameters.keep(trial);
        return { call, completion };
      } catch (error) {
        if (!(error instanceof Failure)) throw error;
        if (error.kind === "cut-short") return { call, completion: cutShort(call) };
        const lesson = parameters.learn(request, call, error, trial);
        // A gateway may pass on the advice to use an API that it does not have.
        if (!lesson) throw (error.kind === "no-model" && trial[0]?.failure) || error;
        trial.push(lesson);
      }
    }
  }

  // A batch waits out an outage as a whole, so its lines send no probes.
  return (request, options) => draw(request, options.seeds, inBatch ? { ...options, outageMs: undefined } : options);
}

/** Replies that ran into their limit, where the provider says so with an error. It may bill them all the same. */
function cutShort({ n, maxTokens }: Call): Completion {
  const choices = Array(n).fill({ content: "", reasoning: "", toolCalls: [], finish: "length" });
  return { choices, usage: { output: maxTokens && n * maxTokens } };
}

function addBill(reply: Reply, lost: Reply): Reply {
  const { costUsd, ...rest } = reply;
  return {
    ...rest,
    inputTokens: reply.inputTokens + lost.inputTokens,
    outputTokens: reply.outputTokens + lost.outputTokens,
    ...(lost.estimated && { estimated: true }),
    ...(costUsd !== undefined && lost.costUsd !== undefined && { costUsd: costUsd + lost.costUsd }),
  };
}
