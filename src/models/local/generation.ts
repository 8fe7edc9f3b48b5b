import { createHash } from "node:crypto";
import type { LlamaGrammarEvaluationState, LlamaModel, Token } from "node-llama-cpp";
import type { ModelSettings, Reply, SampleOptions } from "../../core/model.ts";
import { splitReasoning } from "../split-reasoning.ts";
import type { Branch } from "./batch.ts";
import { createDrafter } from "./drafts.ts";
import type { Forcer } from "./forced.ts";
import type { Logits, Sampling } from "./native.ts";
import type { Prompt } from "./prompt.ts";

/** What the samples of one request have in common. */
export interface Draw {
  readonly prompt: Prompt;
  readonly maxTokens: number;
  readonly sampling: Sampling;
  readonly seeds: readonly number[];
  readonly logprobs?: boolean;
  /** Called once for each seed, as its reply ends. */
  readonly onReply: (index: number, reply: Omit<Reply, "inputTokens">) => void;
}

interface TextDraw extends Draw {
  readonly grammar?: LlamaGrammarEvaluationState;
  readonly force: Forcer;
  readonly onWriting?: SampleOptions["onWriting"];
  readonly stop?: readonly string[];
  readonly markers: ModelSettings["reasoningMarkers"];
}

/** Samples that have written the same tokens so far. */
interface Agreeing {
  readonly tokens: readonly Token[];
  readonly samples: number[];
  readonly grammar?: LlamaGrammarEvaluationState;
  readonly logprobSum: number;
}

/** Writes a request's samples as one branch, which forks where they part. Each draws its tokens with its own seed. */
export function writeReplies(model: LlamaModel, draw: TextDraw): Branch[] {
  const { prompt, sampling, seeds, stop, markers = ["<think>", "</think>"] } = draw;
  // Where the template has opened the reasoning, a reply that is cut short is all reasoning.
  const opening = !draw.grammar && prompt.text.trimEnd().endsWith(markers[0]) ? markers[0] : "";
  const read = (tokens: readonly Token[]) =>
    splitReasoning(opening + model.detokenize(tokens.slice(prompt.tokens.length), true), stop, markers);
  const drafter = createDrafter();

  /** Adds a drawn token, and those that the grammar then forces. No branch is left when they end the reply. */
  function extended(group: Agreeing, drawn?: Token): Branch[] {
    const tokens = [...group.tokens];
    function ends(token: Token): boolean {
      const outputTokens = tokens.length - prompt.tokens.length + 1;
      const isLast = model.isEogToken(token);
      if (!isLast) tokens.push(token);
      const stopped = isLast || (Boolean(stop?.length) && read(tokens).stopped);
      if (!stopped && outputTokens < draw.maxTokens) return false;
      const { text, reasoning } = read(tokens);
      for (const index of group.samples) {
        draw.onReply(index, {
          text,
          ...(reasoning && { reasoning }),
          finish: stopped ? "stop" : "length",
          outputTokens,
          ...(draw.logprobs && { logprob: group.logprobSum / outputTokens }),
        });
      }
      return true;
    }
    if (drawn !== undefined && ends(drawn)) return [];
    if (group.grammar && draw.force(group.grammar).some(ends)) return [];
    for (const index of group.samples)
      draw.onWriting?.(index, () => model.detokenize(tokens.slice(prompt.tokens.length)));
    return [{ tokens, draft: () => drafter.draft(tokens), next: (logits) => fork({ ...group, tokens }, logits) }];
  }

  async function fork({ tokens, samples, grammar: shared, logprobSum }: Agreeing, logits: Logits): Promise<Branch[]> {
    const groups = new Map<Token, Agreeing>();
    const drawing = sampling.temperature > 0 ? samples.map((index) => [index]) : [samples];
    for (const alike of drawing) {
      const grammar = drawing.length > 1 ? shared?.clone() : shared;
      const seed = seedAt(seeds[alike[0] ?? 0] ?? 0, tokens.length - prompt.tokens.length);
      const { token, probability } = await logits.draw({ ...sampling, seed, grammar, withProbability: draw.logprobs });
      const logprob = Math.log(Math.max(probability, Number.MIN_VALUE));
      const group = groups.get(token) ?? { tokens, samples: [], grammar, logprobSum: logprobSum + logprob };
      groups.set(token, group);
      group.samples.push(...alike);
    }
    return [...groups].flatMap(([token, group]) => {
      drafter.learn(tokens, token);
      return extended(group, token);
    });
  }

  return extended({ tokens: prompt.tokens, samples: [...seeds.keys()], grammar: draw.grammar, logprobSum: 0 });
}

/** A seed for each token keeps a reply's random numbers the same whatever it is evaluated with. Below 2^31. */
export function seedAt(seed: number, position: number): number {
  return createHash("sha256").update(`${seed}:${position}`).digest().readUInt32LE() >>> 1;
}
