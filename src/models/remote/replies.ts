import type { ModelSettings, Reply } from "../../core/model.ts";
import { estimatePrompt, estimateTokens } from "../../core/tokens.ts";
import { splitReasoning } from "../split-reasoning.ts";
import type { Call, Choice, Completion, ReportedUsage } from "./backend.ts";
import type { Pricing } from "./prices.ts";

/** Turns one response into replies, each with its share of the bill. */
export function toReplies(call: Call, completion: Completion, settings: ModelSettings, pricing: Pricing): Reply[] {
  const { usage } = completion;
  const choices = completion.choices.slice(0, call.n);
  const notes = [...call.notes, ...(completion.notes ?? [])];
  // No prompt is empty, so a zero is a server's way to say that it does not count.
  const input = usage.input || estimatePrompt(call.request);
  const outputs = outputTokens(choices, usage);
  const estimated = !usage.input || outputs.estimated;
  const costs = shareCost({ ...usage, input }, outputs.counts, pricing);

  return choices.map((choice, index) => {
    const {
      text,
      reasoning: tagged,
      stopped,
    } = splitReasoning(choice.content, call.request.stop, settings.reasoningMarkers);
    // Some servers send the same reasoning both in its field and in tags.
    const reasoning = [...new Set([choice.reasoning.trim(), tagged])].filter(Boolean).join("\n");
    return {
      text,
      ...(reasoning && { reasoning }),
      ...(choice.toolCalls.length > 0 && { toolCalls: choice.toolCalls }),
      ...(choice.opaque !== undefined && { opaque: choice.opaque }),
      finish: finishOf(choice, stopped),
      inputTokens: index === 0 ? input : 0,
      outputTokens: outputs.counts[index] ?? 0,
      ...(index === 0 && tokensApart(usage)),
      ...(estimated && { estimated }),
      ...(costs && { costUsd: costs[index] }),
      ...(choice.logprob !== undefined && { logprob: choice.logprob }),
      ...(notes.length > 0 && { notes }),
    };
  });
}

/** With `stop` sent, this is a model that began to reason after all, and was stopped before it could answer. */
export function isEmpty(reply: Reply): boolean {
  return reply.finish === "stop" && reply.text === "";
}

function tokensApart({ cacheRead, cacheWrite, reasoning }: ReportedUsage): Partial<Reply> {
  return {
    ...(cacheRead && { cacheReadTokens: cacheRead }),
    ...(cacheWrite && { cacheWriteTokens: cacheWrite }),
    ...(reasoning && { reasoningTokens: reasoning }),
  };
}

function finishOf({ finish, toolCalls }: Choice, stopped: boolean): Reply["finish"] {
  if (finish === "refusal") return finish;
  if (toolCalls.length > 0) return finish === "length" ? finish : "tool-calls";
  return finish === "length" && !stopped ? finish : "stop";
}

function outputTokens(choices: readonly Choice[], usage: ReportedUsage): { counts: number[]; estimated: boolean } {
  const { output } = usage;
  if (output && choices.length === 1) return { counts: [output], estimated: false };
  const texts = choices.map(({ content, reasoning, toolCalls }) =>
    [reasoning, content, ...toolCalls.flatMap((call) => [call.name, call.arguments])].join(" "),
  );
  const guesses = texts.map(estimateTokens);
  if (!output) return { counts: guesses, estimated: output === undefined || sum(guesses) > 0 };

  // llama.cpp counts one choice of several. No tokenizer gets by on fewer tokens than words.
  const words = sum(texts.map((text) => text.match(/\S+/g)?.length ?? 0));
  const countsOne = output < words || (usage.perChoice && output < sum(guesses));
  if (countsOne) return { counts: guesses, estimated: true };
  return { counts: apportion(output, guesses), estimated: false };
}

/** Whole shares in proportion to `weights`, which add up to `total` exactly. */
function apportion(total: number, weights: readonly number[]): number[] {
  const whole = sum(weights) + weights.length;
  let weighed = 0;
  let given = 0;
  return weights.map((weight) => {
    weighed += weight + 1;
    const share = Math.round((total * weighed) / whole) - given;
    given += share;
    return share;
  });
}

/** Later replies pay for their output, and the first pays the rest, which is the prompt and its own output. */
function shareCost(usage: ReportedUsage, outputs: readonly number[], pricing: Pricing): number[] | undefined {
  const total = pricing.costOf({ ...usage, output: sum(outputs) });
  if (total === undefined) return undefined;
  const evenRate = total / ((usage.input ?? 0) + sum(outputs));
  const listRate = pricing.price ? pricing.price.output / 1e6 : evenRate;
  const rate = listRate * sum(outputs) <= total ? listRate : evenRate;
  const later = outputs.slice(1).map((tokens) => tokens * rate);
  return [total - sum(later), ...later];
}

function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}
