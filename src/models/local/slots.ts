import { totalmem } from "node:os";
import type { LlamaModel, Token } from "node-llama-cpp";
import { CoppiceError, messageOf } from "../../core/errors.ts";
import { type Logits, nativeContext } from "./native.ts";
import { scratchFolder } from "./scratch.ts";

/** One of llama.cpp's sequences. It keeps what it last held, for whatever starts with the same tokens. */
export interface Slot {
  readonly id: number;
  tokens: readonly Token[];
}

export interface SlotFeed {
  readonly slot: Slot;
  readonly tokens: readonly Token[];
  readonly wanted?: readonly boolean[];
}

export interface Slots {
  readonly all: readonly Slot[];
  /** The tokens that each can hold. */
  readonly size: number;
  /** What a saved state must have in common with these slots, beside the weights. */
  readonly layout: string;
  /** Adds tokens to slots in one batch, and gives each slot's logits by position. */
  evaluate(feeds: readonly SlotFeed[]): Promise<Map<number, Logits>[]>;
  truncate(slot: Slot, length: number): void;
  /** Leaves `to` holding as much of the start of `tokens` as can be had from any slot without evaluating it. */
  reuse(to: Slot, tokens: readonly Token[]): Promise<void>;
  /** False where the file cannot be written. */
  save(slot: Slot, path: string): Promise<boolean>;
  /** Leaves the slot empty where the file cannot be read. */
  load(slot: Slot, path: string): Promise<void>;
  /** Deletes the file through which slots were copied. */
  tidy(): void;
  dispose(): Promise<void>;
}

/** The most tokens in one batch. */
const BATCH_TOKENS = 512;
/** Evaluating a token on a CPU takes about as long as copying the state of this many. */
const COPIES_PER_EVALUATION = 200;
const MEMORY_SHARE = 1 / 3;

/** Opens `wanted` slots, or fewer where memory is short. */
export async function openSlots(model: LlamaModel, wanted: number, size: number, threads: number): Promise<Slots> {
  const context = await createContext(model, wanted, size, threads);
  const native = nativeContext(context);
  const all = Array.from({ length: context.totalSequences }, (_, id): Slot => ({ id, tokens: [] }));
  const scratch = scratchFolder();
  let saved: readonly Token[] = [];

  function evaluate(feeds: readonly SlotFeed[]) {
    const placed = feeds.map(({ slot, tokens, wanted = [] }) => {
      const position = slot.tokens.length;
      slot.tokens = slot.tokens.concat(tokens);
      return { sequence: slot.id, position, tokens, wanted };
    });
    return native.evaluate(placed);
  }

  function truncate(slot: Slot, length: number): void {
    if (length < slot.tokens.length) slot.tokens = slot.tokens.slice(0, native.truncate(slot.id, length));
  }

  function save(slot: Slot, path: string): Promise<boolean> {
    return native.save(slot.id, slot.tokens, path).then(Boolean, () => false);
  }

  async function load(slot: Slot, path: string): Promise<void> {
    slot.tokens = await native.load(slot.id, path).catch(() => []);
    if (slot.tokens.length === 0) native.truncate(slot.id, 0);
  }

  /** The library has no copy in memory, so the state goes through a file, which serves every sample of a prompt. */
  async function copy(from: Slot, to: Slot, prefix: readonly Token[]): Promise<void> {
    const file = scratch.file("state");
    if (sharedLength(saved, prefix) < prefix.length) saved = (await save(from, file)) ? from.tokens : [];
    if (saved.length > 0) await load(to, file);
  }

  async function reuse(to: Slot, tokens: readonly Token[]): Promise<void> {
    const from = closestTo(tokens, all) ?? to;
    const shared = sharedLength(from.tokens, tokens);
    const gain = shared - sharedLength(to.tokens, tokens);
    // A copy only saves time. With no room for the file, the tokens are evaluated instead.
    if (gain > from.tokens.length / COPIES_PER_EVALUATION)
      await copy(from, to, tokens.slice(0, shared)).catch(() => {});
    truncate(to, sharedLength(to.tokens, tokens));
  }

  function tidy(): void {
    scratch.remove();
    saved = [];
  }

  const layout = JSON.stringify([all.length, context.flashAttention, model.gpuLayers, model.llama.llamaCppRelease]);
  return { all, size, layout, evaluate, truncate, reuse, save, load, tidy, dispose: native.dispose };
}

/** Keeps what `old` holds in files while `reopen` replaces it. Whatever cannot be kept is only evaluated again. */
export async function setAside(old: Slots | undefined, reopen: () => Promise<Slots>): Promise<Slots> {
  const scratch = scratchFolder();
  const files: string[] = [];
  try {
    for (const slot of old?.all.filter(({ tokens }) => tokens.length > 0) ?? []) {
      const file = scratch.file(`${slot.id}`);
      if (await old?.save(slot, file)) files.push(file);
    }
    const slots = await reopen();
    for (const slot of slots.all) {
      const file = files[slot.id];
      if (file) await slots.load(slot, file);
    }
    return slots;
  } finally {
    scratch.remove();
  }
}

/** The first of the slots that share the longest prefix with `tokens`. */
export function closestTo(tokens: readonly Token[], slots: readonly Slot[]): Slot | undefined {
  const lengths = slots.map((slot) => sharedLength(slot.tokens, tokens));
  return slots[lengths.indexOf(Math.max(...lengths))];
}

export function sharedLength(a: readonly Token[], b: readonly Token[]): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

async function createContext(model: LlamaModel, wanted: number, contextSize: number, threads: number) {
  const memory = Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY);
  for (let sequences = wanted; ; sequences = Math.ceil(sequences / 2)) {
    // Without the full cache, a model with sliding-window attention cannot go back to a prefix.
    const shape = { contextSize, sequences, batchSize: BATCH_TOKENS, swaFullCache: true };
    const needs = model.fileInsights.estimateContextResourceRequirements({ ...shape, modelGpuLayers: model.gpuLayers });
    if (sequences > 1 && needs.cpuRam > memory * MEMORY_SHARE) continue;
    try {
      const batching = { itemPrioritizationStrategy: "firstInFirstOut" } as const;
      return await model.createContext({ ...shape, threads, batching });
    } catch (error) {
      if (sequences > 1) continue;
      const message = `There is no room for a context of ${contextSize} tokens: ${messageOf(error)}. Lower --context or --reply-tokens, or use a smaller model.`;
      throw new CoppiceError("model", message, { cause: error });
    }
  }
}
