import type { LlamaModel, Token } from "node-llama-cpp";
import type { Guess } from "./drafts.ts";
import type { Slot, SlotFeed, Slots } from "./slots.ts";

/** What a busy slot could evaluate next. */
export interface Offer {
  /** Known tokens. The logits after the last are what is wanted. */
  readonly unread: readonly Token[];
  readonly draft: readonly Guess[];
}

/** llama.cpp's CPU routines multiply this many tokens at once, and the remainder one by one. */
export const TILE = 4;
/** The most tokens that a step takes, unless more slots than this are busy. */
export const STEP_TOKENS = 48;

/** On a CPU, llama.cpp has a much faster routine for attention once a sequence has this many tokens in a batch. */
export const ATTENTION_TILE = 64;
/** At about these places in a sequence, a token's attention takes as long as its pass over the weights. */
const ATTENTION_DOUBLES_AT = { oneByOne: 1_000, tiled: 6_000 };
const FILLER = 0 as Token;

/** A recurrent model cannot take back a token, so it is given no draft and no filler. */
function canRewind({ fileInsights }: LlamaModel): boolean {
  return !fileInsights.isRecurrent && !fileInsights.isHybrid;
}

/** Whether so many tokens, from this place on, are read sooner as a whole tile. Far into a prompt, half a tile is. */
export function isWorthTile(model: LlamaModel, from: number, count: number): boolean {
  if (model.gpuLayers > 0 || !canRewind(model)) return false;
  const { oneByOne, tiled } = ATTENTION_DOUBLES_AT;
  return count * (1 + from / oneByOne) > ATTENTION_TILE * (1 + from / tiled);
}

/** A piece of a prompt, with filler after it where that saves time. The caller takes the filler back. */
export function padded(model: LlamaModel, { size }: Slots, slot: Slot, tokens: readonly Token[]): SlotFeed {
  const from = slot.tokens.length;
  if (from + ATTENTION_TILE > size || !isWorthTile(model, from, tokens.length)) return { slot, tokens };
  return { slot, tokens: Array.from({ length: ATTENTION_TILE }, (_, i) => tokens[i] ?? FILLER) };
}

/** The time of a batch, where one token alone takes about 1. Fixed numbers keep a job's batches the same on each run. */
function timeOf(model: LlamaModel, tokens: number, logits: number): number {
  if (model.gpuLayers > 0) return 1 + tokens / 32;
  return 0.4 + Math.floor(tokens / TILE) + 0.55 * (tokens % TILE) + 0.1 * logits;
}

/**
 * llama.cpp makes one pass over the weights only for neighbouring slots with equally many tokens. So every slot in a run
 * gets the same number, of known tokens, then drafted ones, then filler: the number that promises most for its time.
 */
export function planStep(model: LlamaModel, { all, size }: Slots, offers: ReadonlyMap<Slot, Offer>): SlotFeed[] {
  const busy = all.filter((slot) => offers.has(slot));
  if (!canRewind(model)) return busy.map((slot) => feed(slot, offers.get(slot), 1));

  const [first = 0, last = 0] = [busy[0]?.id, busy.at(-1)?.id];
  const room = size - Math.max(...busy.map(({ tokens }) => tokens.length));
  let best = { rate: 0, width: 1, count: 0 };
  for (let count = last - first + 1; count <= Math.min(all.length, last - first + TILE); count++) {
    for (let width = 1; width === 1 || (width <= room && width * count <= STEP_TOKENS); width++) {
      let [gain, logits] = [0, 0];
      for (const { unread, draft } of offers.values()) {
        const drafted = draft.slice(0, Math.max(0, width - unread.length));
        gain += drafted.reduce((sum, { chance }) => sum + chance, Math.min(width, unread.length));
        logits += width < unread.length ? 0 : drafted.length + 1;
      }
      const rate = gain / timeOf(model, width * count, logits);
      if (rate > best.rate) best = { rate, width, count };
    }
  }
  const start = Math.min(first, all.length - best.count);
  const run = all.slice(start, start + best.count);
  return run
    .filter(({ tokens }) => tokens.length + best.width <= size)
    .map((slot) => feed(slot, offers.get(slot), best.width));
}

function feed(slot: Slot, { unread, draft }: Offer = { unread: [], draft: [] }, width: number): SlotFeed {
  const useful = [...unread, ...draft.map(({ token }) => token)];
  const tokens = Array.from({ length: width }, (_, i) => useful[i] ?? FILLER);
  return { slot, tokens, wanted: tokens.map((_, i) => i >= unread.length - 1 && i < useful.length) };
}
