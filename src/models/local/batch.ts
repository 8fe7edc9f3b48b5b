import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import type { LlamaContextSequence, LlamaModel, Token } from "node-llama-cpp";
import { closestTo, openSlots, type Slots, setAside, sharedLength } from "./slots.ts";

/** One reply being written. It keeps no state in a slot that its tokens cannot rebuild, so it can change slots. */
export interface Generation {
  /** The prompt, then the reply so far. */
  readonly tokens: readonly Token[];
  /** The most that `tokens` can grow to. */
  readonly capacity: number;
  readonly signal: AbortSignal;
  /** Adds one token, on a sequence that holds all of `tokens` but the last. True when the reply has ended. */
  advance(sequence: LlamaContextSequence, slot: number): Promise<boolean>;
}

interface Job {
  readonly generation: Generation;
  readonly resolve: () => void;
  readonly reject: (reason: unknown) => void;
}

interface BatchOptions {
  readonly slots: number;
  readonly contextTokens: number;
  readonly threads: number;
  /** How many of the threads to use just now. */
  readonly threadsNow: () => number;
}

/** Slots cost memory for their whole size, so they start small and grow in these steps. */
const SIZE_STEP = 512;
/** The steps for which a freed slot is left as it is, since the next wave of its prompt is often about to arrive. */
const GRACE_STEPS = 2;
/** Before a freed slot goes to another prompt, its run has this share of a step in which to ask for its next wave. */
const PAUSE_SHARE = 1 / 16;
const MOST_OVERTAKES = 256;
const LONGEST_SEARCH = 1000;
/** A prompt overtakes another when a free slot spares it the reading of this many more tokens. */
const WORTH_OVERTAKING = 64;

/** Writes any number of generations as one batch, whose slots are refilled as replies end. */
export function createBatch(model: LlamaModel, options: BatchOptions): (generation: Generation) => Promise<void> {
  // An abort is noticed between two pieces of a prompt: about a second apart on a slow CPU.
  const piece = model.gpuLayers > 0 ? 512 : 32;
  const active = new Map<LlamaContextSequence, Job>();
  let waiting: Job[] = [];
  let slots: Slots | undefined;
  let running = false;
  let stepsSinceChange = 0;
  let overtaken = 0;

  async function run(): Promise<void> {
    running = true;
    await nextTurn();
    while (dropAborted()) {
      try {
        model.llama.maxThreads = options.threadsNow();
        await work();
      } catch (error) {
        for (const job of [...active.values(), ...waiting.splice(0)]) job.reject(error);
        active.clear();
        await close().catch(() => {});
      }
    }
    running = false;
    slots?.tidy();
  }

  /** Runs only between native calls, so that a caller who exits on the rejection interrupts none. True if work is left. */
  function dropAborted(): boolean {
    const dropped = ({ generation: { signal }, reject }: Job) => {
      if (signal.aborted) reject(signal.reason);
      return signal.aborted;
    };
    waiting = waiting.filter((job) => !dropped(job));
    for (const [sequence, job] of active) if (dropped(job)) active.delete(sequence);
    return active.size + waiting.length > 0;
  }

  /** Prompts are read one at a time and apart from the steps, so that the next can copy what this one shares with it. */
  async function work(): Promise<void> {
    const next = waiting[0];
    if (!slots || (next && next.generation.capacity > slots.size)) return grow();

    for (const [sequence, { generation }] of active) {
      const unread = generation.tokens.slice(sequence.nextTokenIndex, -1);
      if (unread.length > 0) return sequence.evaluateWithoutGeneratingNewTokens(unread.slice(0, piece));
    }
    const free = slots.sequences.filter((sequence) => !active.has(sequence));
    const job = next && free.length > 0 && nextInLine(slots, free);
    const place = job && closestTo(job.generation.tokens, free);
    if (job && place) {
      overtaken = job === next ? 0 : overtaken + 1;
      waiting.splice(waiting.indexOf(job), 1);
      stepsSinceChange = 0;
      return seat(slots, job, place);
    }
    if (stepsSinceChange >= GRACE_STEPS && (await closeGap(slots))) return;
    slots.tidy();
    await step(slots);
  }

  /** A prompt that a slot still holds goes first, since it would have to be read again once that slot is reused. */
  function nextInLine({ sequences, size }: Slots, free: readonly LlamaContextSequence[]): Job | undefined {
    const mayOvertake = overtaken < MOST_OVERTAKES && waiting.length <= LONGEST_SEARCH;
    const line = mayOvertake ? waiting.filter(({ generation }) => generation.capacity <= size) : [];
    const inFree = tokensHeld(line, free);
    const heldWhole = (held: readonly number[]) =>
      line.find(({ generation }, i) => (held[i] ?? 0) >= generation.tokens.length - 1);
    const repeat = heldWhole(inFree);
    if (repeat) return repeat;
    // The next step of an episode or a search, whose earlier steps a free slot still holds.
    const most = Math.max(0, ...inFree);
    const followUp = most - (inFree[0] ?? 0) >= WORTH_OVERTAKING ? line[inFree.indexOf(most)] : undefined;
    return heldWhole(tokensHeld(line, sequences)) ?? followUp ?? waiting[0];
  }

  async function seat({ reuse }: Slots, job: Job, sequence: LlamaContextSequence): Promise<void> {
    active.set(sequence, job);
    await reuse(sequence, job.generation.tokens.slice(0, -1));
  }

  /** llama.cpp makes a pass over the weights for each unbroken run of slots, so a gap costs more than a move. */
  async function closeGap(slots: Slots): Promise<boolean> {
    const runs = slots.sequences.map((_, start) => slots.sequences.slice(start, start + active.size));
    const busy = runs.map((run) => run.filter((sequence) => active.has(sequence)).length);
    const fullest = runs[busy.indexOf(Math.max(...busy))] ?? [];
    const gap = fullest.find((sequence) => !active.has(sequence));
    const outside = [...active].find(([sequence]) => !fullest.includes(sequence));
    if (!gap || !outside) return false;
    const [from, job] = outside;
    active.delete(from);
    await seat(slots, job, gap);
    return true;
  }

  /** Left to their own pace, sequences drift apart into smaller batches. */
  async function step({ sequences }: Slots): Promise<void> {
    stepsSinceChange++;
    const began = performance.now();
    const advancing = sequences.map(async (sequence, slot) => {
      const job = active.get(sequence);
      if (!job) return;
      try {
        if (!(await job.generation.advance(sequence, slot))) return;
        job.resolve();
      } catch (error) {
        job.reject(error);
      }
      active.delete(sequence);
      stepsSinceChange = 0;
    });
    await Promise.all(advancing);
    if (stepsSinceChange === 0 && waiting.length > 0) await sleep((performance.now() - began) * PAUSE_SHARE);
  }

  /** Replies under way go back to the head of the line, and find their tokens in the larger slots. */
  async function grow(): Promise<void> {
    waiting.unshift(...active.values());
    active.clear();
    const needed = waiting.reduce((most, job) => Math.max(most, job.generation.capacity), 0);
    const size = Math.min(options.contextTokens, Math.ceil(needed / SIZE_STEP) * SIZE_STEP);
    await setAside(slots?.sequences ?? [], async () => {
      await close();
      // A context never uses more threads than were allowed when it was made.
      model.llama.maxThreads = options.threads;
      slots = await openSlots(model, options.slots, size, options.threads);
      return slots.sequences;
    });
  }

  async function close(): Promise<void> {
    const closing = slots;
    slots = undefined;
    closing?.tidy();
    await closing?.dispose();
  }

  return (generation) =>
    new Promise((resolve, reject) => {
      waiting.push({ generation, resolve, reject });
      if (!running) void run();
    });
}

/** For each job, the most of its tokens that one of these sequences holds. */
function tokensHeld(jobs: readonly Job[], sequences: readonly LlamaContextSequence[]): number[] {
  const held = sequences.map((sequence) => sequence.contextTokens);
  return jobs.map(({ generation }) => Math.max(...held.map((own) => sharedLength(own, generation.tokens))));
}
