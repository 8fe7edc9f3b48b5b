import { totalmem } from "node:os";
import type { BatchItem, LlamaContextSequence, LlamaModel, Token } from "node-llama-cpp";
import { CoppiceError, messageOf } from "../../core/errors.ts";
import { scratchFolder } from "./scratch.ts";

/** Sequences that are decoded together. Each remembers the tokens that it last held. */
export interface Slots {
  readonly sequences: readonly LlamaContextSequence[];
  /** The tokens that each can hold. */
  readonly size: number;
  /** Leaves `to` holding as much of the start of `tokens` as can be had from any slot without evaluating it. */
  reuse(to: LlamaContextSequence, tokens: readonly Token[]): Promise<void>;
  /** Deletes the file through which slots were copied. */
  tidy(): void;
  dispose(): Promise<void>;
}

/** Evaluating a token on a CPU takes about as long as copying the state of this many. */
const COPIES_PER_EVALUATION = 32;
const MEMORY_SHARE = 1 / 3;

/** Opens `wanted` slots, or fewer where memory is short. */
export async function openSlots(model: LlamaModel, wanted: number, size: number, threads: number): Promise<Slots> {
  const context = await createContext(model, wanted, size, threads);
  const sequences = Array.from({ length: context.totalSequences }, () => context.getSequence());
  const scratch = scratchFolder();
  let saved: readonly Token[] = [];

  function tidy(): void {
    scratch.remove();
    saved = [];
  }

  /** The library has no copy in memory, so the state goes through a file, which serves every sample of a prompt. */
  async function copy(from: LlamaContextSequence, to: LlamaContextSequence, prefix: readonly Token[]): Promise<void> {
    const file = scratch.file("state");
    if (sharedLength(saved, prefix) < prefix.length) {
      saved = [];
      await from.saveStateToFile(file);
      saved = from.contextTokens;
    }
    await to.loadStateFromFile(file, { acceptRisk: true });
  }

  async function reuse(to: LlamaContextSequence, tokens: readonly Token[]): Promise<void> {
    const from = closestTo(tokens, sequences) ?? to;
    const shared = sharedLength(from.contextTokens, tokens);
    const gain = shared - sharedLength(to.contextTokens, tokens);
    if (gain > from.nextTokenIndex / COPIES_PER_EVALUATION) {
      // A copy only saves time. With no room for the file, the tokens are evaluated instead.
      await copy(from, to, tokens.slice(0, shared)).catch(() => to.clearHistory());
    }
    await to.adaptStateToTokens([...tokens], false);
  }

  return { sequences, size, reuse, tidy, dispose: () => context.dispose() };
}

/** Keeps what `old` holds in files while `reopen` replaces it. Whatever cannot be kept is only evaluated again. */
export async function setAside(
  old: readonly LlamaContextSequence[],
  reopen: () => Promise<readonly LlamaContextSequence[]>,
): Promise<void> {
  const filled = old.filter((sequence) => sequence.nextTokenIndex > 0);
  const scratch = scratchFolder();
  try {
    for (const [i, sequence] of filled.entries()) await sequence.saveStateToFile(scratch.file(`${i}`)).catch(() => {});
    for (const [i, sequence] of (await reopen()).slice(0, filled.length).entries()) {
      await sequence.loadStateFromFile(scratch.file(`${i}`), { acceptRisk: true }).catch(() => sequence.clearHistory());
    }
  } finally {
    scratch.remove();
  }
}

/** The first of the sequences that share the longest prefix with `tokens`. */
export function closestTo(tokens: readonly Token[], sequences: readonly LlamaContextSequence[]) {
  const lengths = sequences.map((sequence) => sharedLength(sequence.contextTokens, tokens));
  return sequences[lengths.indexOf(Math.max(...lengths))];
}

export function sharedLength(a: readonly Token[], b: readonly Token[]): number {
  const different = a.findIndex((token, i) => token !== b[i]);
  return different < 0 ? a.length : different;
}

async function createContext(model: LlamaModel, wanted: number, contextSize: number, threads: number) {
  const memory = Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY);
  for (let sequences = wanted; ; sequences = Math.ceil(sequences / 2)) {
    // Without the full cache, a model with sliding-window attention cannot go back to a prefix.
    // On a CPU, flash attention writes a batch of replies about a quarter slower.
    const flashAttention = model.gpuLayers > 0 ? undefined : false;
    const shape = { contextSize, sequences, batchSize: 512, swaFullCache: true, flashAttention };
    const needs = model.fileInsights.estimateContextResourceRequirements({ ...shape, modelGpuLayers: model.gpuLayers });
    if (sequences > 1 && needs.cpuRam > memory * MEMORY_SHARE) continue;
    try {
      return await model.createContext({ ...shape, threads, batching: { itemPrioritizationStrategy: inSlotOrder } });
    } catch (error) {
      if (sequences > 1) continue;
      const message = `There is no room for a context of ${contextSize} tokens: ${messageOf(error)}. Lower --context or --reply-tokens, or use a smaller model.`;
      throw new CoppiceError("model", message, { cause: error });
    }
  }
}

/**
 * In any other order, llama.cpp reorders its outputs while the samplers read them, and replies are silently given each
 * other's tokens. Every evaluation passes its slot's number as its priority.
 */
function inSlotOrder({ items }: { items: readonly BatchItem[] }) {
  return items
    .toSorted((a, b) => a.evaluationPriority - b.evaluationPriority)
    .map((item) => ({ item, processAmount: item.tokens.length }));
}
