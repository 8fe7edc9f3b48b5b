import { createHash } from "node:crypto";
import type { EvaluationPriority, LlamaGrammarEvaluationState, LlamaModel, Token } from "node-llama-cpp";
import { CoppiceError } from "../../core/errors.ts";
import type { ModelSettings, Reply } from "../../core/model.ts";
import { splitReasoning } from "../split-reasoning.ts";
import type { Generation } from "./batch.ts";
import type { Prompt } from "./prompt.ts";

export interface Sampling {
  readonly temperature: number;
  readonly topK: number;
  readonly topP: number;
  readonly minP: number;
}

interface Draw {
  readonly prompt: Prompt;
  readonly maxTokens: number;
  readonly sampling: Sampling;
  readonly seed: number;
  readonly signal: AbortSignal;
  readonly grammar?: LlamaGrammarEvaluationState;
  readonly stop?: readonly string[];
  readonly logprobs?: boolean;
  readonly markers: ModelSettings["reasoningMarkers"];
}

export function createGeneration(model: LlamaModel, draw: Draw): Generation & { reply(): Omit<Reply, "inputTokens"> } {
  const { prompt, grammar, stop, markers = ["<think>", "</think>"] } = draw;
  const tokens = [...prompt.tokens];
  // Where the template has opened the reasoning, a reply that is cut short is all reasoning.
  const opening = !grammar && prompt.text.trimEnd().endsWith(markers[0]) ? markers[0] : "";
  const read = () =>
    splitReasoning(opening + model.detokenize(tokens.slice(prompt.tokens.length), true), stop, markers);
  let drawn = 0;
  let logprobSum = 0;
  let ended = false;

  return {
    tokens,
    capacity: tokens.length + draw.maxTokens,
    signal: draw.signal,

    async advance(sequence, slot) {
      const steps = sequence.evaluateWithMetadata(
        tokens.slice(-1),
        { confidence: draw.logprobs === true },
        {
          ...draw.sampling,
          seed: seedAt(draw.seed, drawn),
          grammarEvaluationState: grammar,
          // The type allows 1 to 5, but the number only passes through to our own ordering.
          evaluationPriority: slot as EvaluationPriority,
          yieldEogToken: true,
        },
      );
      const { value } = await steps.next();
      await steps.return();
      if (!value) throw new CoppiceError("provider", "llama.cpp gave no token.");
      const { token, confidence = 1 }: { token: Token; confidence?: number } = value;
      drawn++;
      logprobSum += Math.log(Math.max(confidence, Number.MIN_VALUE));
      ended = model.isEogToken(token);
      if (ended) return true;
      tokens.push(token);
      ended = Boolean(stop?.length) && read().stopped;
      return ended || drawn >= draw.maxTokens;
    },

    reply() {
      const { text, reasoning } = read();
      return {
        text,
        ...(reasoning && { reasoning }),
        finish: ended ? "stop" : "length",
        outputTokens: drawn,
        ...(draw.logprobs && { logprob: logprobSum / drawn }),
      };
    },
  };
}

/** A seed for each token keeps a reply's random numbers the same whichever slots it passes through. */
function seedAt(seed: number, position: number): number {
  return createHash("sha256").update(`${seed}:${position}`).digest().readUInt32LE() >>> 1;
}
