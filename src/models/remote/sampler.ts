import type { Model, ModelRequest, ModelSettings, Reply, SampleOptions } from "../../core/model.ts";
import type { Backend, Call, Completion } from "./backend.ts";
import { Failure } from "./failure.ts";
import type { Lesson } from "./lessons.ts";
import { createParameters } from "./parameters.ts";
import type { Pricing } from "./prices.ts";
import { toReplies } from "./replies.ts";
import { createRetry } from "./retry.ts";
import { createStallWatch } from "./stalls.ts";

const DEFAULT_CONCURRENCY = 16;
/** Tells an outage from a fault of one prompt. Some servers refuse a lower limit. */
const PROBE: ModelRequest = { messages: [{ role: "user", content: "Say OK." }], maxTokens: 16 };

/** A model's `sample`: as many replies as were asked for, in as few requests as the server allows. */
export function createSampler(backend: Backend, settings: ModelSettings, pricing: Pricing): Model["sample"] {
  const parameters = createParameters(backend, settings);
  async function probe(signal: AbortSignal): Promise<Reply> {
    const { call, completion } = await negotiate(PROBE, 1, (planned) => backend.send(planned, signal));
    return toReplies(call, completion, settings, pricing)[0] as Reply;
  }
  const retry = createRetry(backend, settings.concurrency ?? DEFAULT_CONCURRENCY, probe);
  const send = createStallWatch(backend);

  function draw(request: ModelRequest, count: number, options: SampleOptions): Promise<Reply>[] {
    const replies: Promise<Reply>[] = [];
    while (replies.length < count) {
      const size = Math.min(count - replies.length, parameters.maxChoices(request));
      const batch = drawBatch(request, size, options);
      for (let index = 0; index < size; index++) replies.push(batch.then((drawn) => drawn[index] as Promise<Reply>));
    }
    return replies;
  }

  function drawOne(request: ModelRequest, options: SampleOptions): Promise<Reply> {
    return draw(request, 1, options)[0] as Promise<Reply>;
  }

  /** Sends one request, and draws again for whatever it did not bring. Always gives `count` promises. */
  async function drawBatch(request: ModelRequest, count: number, options: SampleOptions): Promise<Promise<Reply>[]> {
    const answer = await retry(options, (controller) => attempt(request, count, controller, options.stalls));
    const replies = answer.replies.map(async (reply) =>
      answer.sentStop && isEmpty(reply) ? addBill(await drawOne(request, options), reply) : reply,
    );
    return [...replies, ...draw(request, count - replies.length, options)];
  }

  /** Plans only once it holds a slot, so that a queued call gains from all that was learned while it waited. */
  async function attempt(request: ModelRequest, count: number, controller: AbortController, stalls?: number) {
    if (count > parameters.maxChoices(request)) return { replies: [], sentStop: false };
    const { call, completion } = await negotiate(request, count, (planned) => send(planned, controller, stalls));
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

  return (request, options) => draw(request, options.seeds.length, options);
}

/** Replies that ran into their limit, where the provider says so with an error. It may bill them all the same. */
function cutShort({ n, maxTokens }: Call): Completion {
  const choices = Array(n).fill({ content: "", reasoning: "", toolCalls: [], finish: "length" });
  return { choices, usage: { output: maxTokens && n * maxTokens } };
}

/** With `stop` sent, this is a model that began to reason after all, and was stopped before it could answer. */
function isEmpty(reply: Reply): boolean {
  return reply.finish === "stop" && reply.text === "";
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
