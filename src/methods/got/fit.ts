import type { Context, DrawOptions, Method, Step } from "../../core/method.ts";
import { type ModelRequest, textOf } from "../../core/model.ts";
import type { Thought } from "../../core/thought.ts";
import { estimatePrompt, estimateTokens } from "../../core/tokens.ts";

/** What pieces are packed to when the model does not say. */
const ASSUMED_CONTEXT = 32_000;

/** More tokens than a tokenizer is likely to find in a text. Joining texts never makes it more than their sum. */
export function sizeOf(text: string): number {
  const wide = (Buffer.byteLength(text) - text.length) / 2;
  return Math.ceil(Math.max((estimateTokens(text) + wide) * 1.25, text.length / 3.5));
}

export function sizeOfPrompt(prompt: ReturnType<Step<unknown, unknown>["prompt"]>): number {
  if (typeof prompt === "string") return sizeOfPrompt([{ role: "user", content: prompt }]);
  const request: ModelRequest = "messages" in prompt ? prompt : { messages: prompt };
  const texts = request.messages.map(textOf);
  const margin = texts.reduce((sum, text) => sum + sizeOf(text) - estimateTokens(text), 0);
  // A chat template may add a system message of its own.
  return estimatePrompt(request) + margin + 32;
}

/** The size of the longest prompt that leaves room for a reply. */
export function promptRoom({ model }: Context): number {
  const context = model.contextTokens ?? ASSUMED_CONTEXT;
  return Math.floor(context - Math.min(model.replyTokens ?? Math.min(context / 4, 16_000), context / 2));
}

/** The same context, except that a prompt too long for the model gives no thought, where it would end the run. */
export function withinContext(cx: Context): Context {
  const { contextTokens } = cx.model;
  if (contextTokens === undefined) return cx;
  const fits = <I>(step: Step<I, unknown>, input: I): boolean => {
    if (sizeOfPrompt(step.prompt(input)) < contextTokens) return true;
    cx.warn(`The "${step.name}" step was left out: its prompt may not fit the context of ${contextTokens} tokens.`);
    return false;
  };
  const guards: Partial<Context> = {
    generate: async (from, step, options) => (fits(step, from.value) ? cx.generate(from, step, options) : []),
    refine: async (from, step, options) => (fits(step, from.value) ? cx.refine(from, step, options) : []),
    async aggregate<I, O>(from: readonly Thought<I>[], step: Step<I[], O>, options?: DrawOptions) {
      const values = from.map(({ value }) => value);
      return from.length > 0 && fits(step, values) ? cx.aggregate(from, step, options) : [];
    },
    run(method, problem) {
      const guarded: Method = (inner, posed) => method(withinContext(inner), posed);
      return cx.run(guarded, problem);
    },
    with: async (changes) => withinContext(await cx.with(changes)),
  };
  // A proxy, because `stopped` and `lost` have to stay live.
  return new Proxy(cx, {
    get(target, key: keyof Context) {
      const member = guards[key] ?? target[key];
      return typeof member === "function" ? member.bind(target) : member;
    },
  });
}
