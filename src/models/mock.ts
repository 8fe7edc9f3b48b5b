import { setTimeout as sleep } from "node:timers/promises";
import { type Model, type ModelRequest, type ModelSettings, type Reply, textOf } from "../core/model.ts";
import { estimatePrompt, estimateTokens } from "../core/tokens.ts";
import { splitReasoning } from "./split-reasoning.ts";

/** One sample that the mock was asked for. */
export interface MockCall {
  readonly request: ModelRequest;
  /** The text of the request's last message. */
  readonly prompt: string;
  /** This sample's own seed, which is the same on every run with the same seed, whatever the order of calls. */
  readonly seed: number;
  /** The seed as a number in [0, 1). */
  readonly random: number;
  readonly signal: AbortSignal;
}

export type MockReply = string | Partial<Reply>;

/** With no `price`, the mock is free. */
export interface MockOptions extends Pick<ModelSettings, "price" | "contextTokens" | "replyTokens"> {
  /** Mocks that share a store need different names, or they share replies. */
  readonly name?: string;
  readonly latencyMs?: number | ((call: MockCall) => number);
}

export interface MockModel extends Model {
  /** Every call so far, in the order that they arrived. */
  readonly calls: readonly MockCall[];
}

/** A model that answers by request, not by call order. An error thrown by `reply` loses that sample. */
export function mockModel(
  reply: MockReply | ((call: MockCall) => MockReply | Promise<MockReply>),
  { name = "mock", latencyMs, price = { input: 0, output: 0 }, ...limits }: MockOptions = {},
): MockModel {
  const calls: MockCall[] = [];

  async function answer(call: MockCall): Promise<Reply> {
    calls.push(call);
    const { request, signal } = call;
    const wait = typeof latencyMs === "function" ? latencyMs(call) : latencyMs;
    // Like any model, it rejects with the signal's own reason.
    if (wait) await sleep(wait, undefined, { signal }).catch(() => signal.throwIfAborted());
    const given = typeof reply === "function" ? await reply(call) : reply;
    const { text: raw = "", ...rest } = typeof given === "string" ? { text: given } : given;
    const wanted = rest.outputTokens ?? estimateTokens(raw);
    const outputTokens = Math.min(wanted, request.maxTokens ?? limits.replyTokens ?? Infinity);
    const cut = outputTokens < wanted;
    const { stopped, ...said } = splitReasoning(
      cut ? raw.slice(0, (raw.length * outputTokens) / wanted) : raw,
      request.stop,
    );
    const ending = rest.finish ?? (rest.toolCalls?.length ? "tool-calls" : "stop");
    const finish = stopped ? "stop" : cut ? "length" : ending;
    return { ...said, inputTokens: estimatePrompt(request), ...rest, outputTokens, finish };
  }

  return {
    ...limits,
    name,
    id: `mock:${name}`,
    price,
    calls,
    sample(request, { seeds, signal }) {
      const last = request.messages.at(-1);
      const prompt = last ? textOf(last) : "";
      return seeds.map((seed) => answer({ request, prompt, seed, random: seed / 2 ** 31, signal }));
    },
  };
}
