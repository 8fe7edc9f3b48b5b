import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import type { LlamaModel, Token } from "node-llama-cpp";
import type { Guess } from "./drafts.ts";
import type { KeptPrefixes } from "./kept-prefixes.ts";
import type { Logits } from "./native.ts";
import { createSeating } from "./seating.ts";
import { openSlots, type Slot, type Slots, setAside, sharedLength } from "./slots.ts";
import { ATTENTION_TILE, isWorthTile, type Offer, padded, planStep, STEP_TOKENS, TILE } from "./step-plan.ts";

/** Tokens after which the model's logits are needed. It keeps no state in a slot, so it can change slots. */
export interface Branch {
  readonly tokens: readonly Token[];
  /** Guesses at what follows. They are evaluated in the same pass, and never change what is drawn. */
  draft?(): Guess[];
  /** The longer branches that come of this one: several where samples part, and none where they end. */
  next(logits: Logits): Promise<Branch[]>;
}

/** The work of one request. */
export interface Job {
  /** The most tokens that a branch can have. */
  readonly capacity: number;
  /** How many of the first tokens to keep on disk for later runs. */
  readonly fixed: number;
  readonly signal: AbortSignal;
  readonly fail: (reason: unknown) => void;
}

interface Claim {
  readonly job: Job;
  readonly branch: Branch;
  /** It has read a piece of its prompt since the last step. */
  hadTurn?: boolean;
  /** Its fixed start is not on disk yet. */
  toKeep?: boolean;
}

interface BatchOptions {
  readonly slots: number;
  readonly contextTokens: number;
  readonly threads: number;
  /** How many of the threads to use just now. */
  readonly threadsNow: () => number;
  readonly prefixes: KeptPrefixes;
}

/** Slots cost memory for their whole size, so they start small and grow in these steps. */
const SIZE_STEP = 512;
/** The steps for which a freed slot is left as it is, since the next wave of its prompt is often about to arrive. */
const GRACE_STEPS = 2;
/** Before a freed slot goes to another prompt, its run has this long in which to ask for its next wave. */
const PAUSE_MS = 5;
/** Fewer tokens than this are read again, and not kept on disk. */
const WORTH_KEEPING = 32;

/** Writes the branches of any number of requests as one batch, whose slots are refilled as branches end. */
export function createBatch(model: LlamaModel, options: BatchOptions): (job: Job, branches: Branch[]) => void {
  // An abort is noticed between two pieces of a prompt: about a second apart on a slow CPU.
  const piece = model.gpuLayers > 0 ? 512 : ATTENTION_TILE;
  const active = new Map<Slot, Claim>();
  const nextSeat = createSeating();
  const failed = new WeakSet<Job>();
  let waiting: Claim[] = [];
  let slots: Slots | undefined;
  let running = false;
  let stepsSinceChange = 0;

  async function run(): Promise<void> {
    running = true;
    await nextTurn();
    while (dropAborted()) {
      try {
        model.llama.maxThreads = options.threadsNow();
        await work();
      } catch (error) {
        for (const { job } of [...active.values(), ...waiting.splice(0)]) job.fail(error);
        active.clear();
        await close().catch(() => {});
      }
    }
    running = false;
    slots?.tidy();
  }

  /** Runs only between native calls, so that a caller who exits on the rejection interrupts none. True if work is left. */
  function dropAborted(): boolean {
    const dropped = ({ job }: Claim) => {
      if (job.signal.aborted) job.fail(job.signal.reason);
      return job.signal.aborted || failed.has(job);
    };
    waiting = waiting.filter((claim) => !dropped(claim));
    for (const [slot, claim] of active) if (dropped(claim)) active.delete(slot);
    return active.size + waiting.length > 0;
  }

  /** Each prompt is read a piece at a time between the steps, so that a long one holds up no reply. */
  async function work(): Promise<void> {
    const open = slots;
    if (!open || waiting.some(({ job }) => job.capacity > open.size)) return grow();
    const seated = nextSeat(waiting, active, open.all);
    if (seated) {
      waiting.splice(waiting.indexOf(seated.claim), 1);
      return seat(open, seated.claim, seated.slot);
    }
    for (const [slot, claim] of active) {
      if (claim.toKeep && slot.tokens.length >= claim.job.fixed) {
        claim.toKeep = false;
        open.truncate(slot, claim.job.fixed);
        return slot.tokens.length > 0 ? options.prefixes.keep(open, slot) : undefined;
      }
      const tokens = pieceOf(slot, claim);
      if (tokens.length === 0 || claim.hadTurn) continue;
      claim.hadTurn = true;
      const read = slot.tokens.length + tokens.length;
      await open.evaluate([padded(model, open, slot, tokens)]);
      return open.truncate(slot, read);
    }
    for (const claim of active.values()) claim.hadTurn = false;
    if ([...active].every(([slot, claim]) => pieceOf(slot, claim).length > 0)) return;
    while (await closeGap(open));
    await step(open);
  }

  /** What to read next apart from the steps, which take a prompt's last few tokens. */
  function pieceOf({ tokens: { length: from } }: Slot, { job, branch: { tokens }, toKeep }: Claim): Token[] {
    if (toKeep) return tokens.slice(from, Math.min(from + piece, job.fixed));
    const unread = tokens.length - from;
    if (isWorthTile(model, from, unread - 1)) return tokens.slice(from, from + Math.min(piece, unread - 1));
    if (unread <= TILE || (active.size === 1 && unread <= STEP_TOKENS)) return [];
    return tokens.slice(from, from + Math.min(piece, TILE * Math.floor((unread - 1) / TILE)));
  }

  async function seat(open: Slots, claim: Claim, slot: Slot): Promise<void> {
    const displaced = active.get(slot);
    if (displaced) waiting.unshift(displaced);
    active.set(slot, claim);
    stepsSinceChange = 0;
    const { job, branch } = claim;
    await open.reuse(slot, branch.tokens.slice(0, -1));
    const isUnread = job.fixed - slot.tokens.length >= WORTH_KEEPING;
    claim.toKeep = isUnread && !(await options.prefixes.restore(open, slot, branch.tokens.slice(0, job.fixed)));
  }

  /** A step evaluates filler in the gaps between busy slots, so a wide or lasting gap costs more than a move. */
  async function closeGap(open: Slots): Promise<boolean> {
    const ids = [...active.keys()].map(({ id }) => id);
    const gaps = Math.max(...ids) - Math.min(...ids) + 1 - active.size;
    if (gaps < TILE && stepsSinceChange < GRACE_STEPS) return false;
    const runs = open.all.map((_, start) => open.all.slice(start, start + active.size));
    const busy = runs.map((run) => run.filter((slot) => active.has(slot)).length);
    const fullest = runs[busy.indexOf(Math.max(...busy))] ?? [];
    const gap = fullest.find((slot) => !active.has(slot));
    const outside = [...active].find(([slot]) => !fullest.includes(slot));
    if (!gap || !outside) return false;
    const [from, claim] = outside;
    active.delete(from);
    active.set(gap, claim);
    await open.reuse(gap, claim.branch.tokens.slice(0, -1));
    return true;
  }

  async function step(open: Slots): Promise<void> {
    stepsSinceChange++;
    const offers = new Map<Slot, Offer>();
    for (const [slot, { branch }] of active) {
      offers.set(slot, { unread: branch.tokens.slice(slot.tokens.length), draft: branch.draft?.() ?? [] });
    }
    const feeds = planStep(model, open, offers);
    const outputs = await open.evaluate(feeds);
    for (const [i, { slot, tokens }] of feeds.entries()) {
      const claim = active.get(slot);
      if (claim) await advance(open, slot, claim, outputs[i] ?? new Map());
      else open.truncate(slot, slot.tokens.length - tokens.length);
    }
    if (active.size < offers.size && waiting.length > 0) await sleep(PAUSE_MS);
  }

  /** Follows a branch for as long as it agrees with what its slot has evaluated. What parts from it waits for a slot. */
  async function advance(open: Slots, slot: Slot, claim: Claim, outputs: ReadonlyMap<number, Logits>): Promise<void> {
    const { job } = claim;
    const held = ({ tokens }: Branch) => sharedLength(tokens, slot.tokens);
    const logitsOf = (one: Branch) => (held(one) === one.tokens.length ? outputs.get(held(one) - 1) : undefined);
    let { branch } = claim;
    for (let logits = logitsOf(branch); logits; logits = logitsOf(branch)) {
      const onward = await branch.next(logits).catch((error: unknown) => {
        failed.add(job);
        job.fail(error);
        return [];
      });
      const [stays, ...others] = onward.sort((a, b) => held(b) - held(a));
      waiting.unshift(...others.map((other) => ({ job, branch: other })));
      if (!stays) {
        active.delete(slot);
        stepsSinceChange = 0;
        return;
      }
      branch = stays;
    }
    if (branch !== claim.branch) active.set(slot, { job, branch });
    open.truncate(slot, Math.min(held(branch), branch.tokens.length - 1));
  }

  /** Branches under way go back to the head of the line, and find their tokens in the larger slots. */
  async function grow(): Promise<void> {
    waiting.unshift(...active.values());
    active.clear();
    const needed = waiting.reduce((most, { job }) => Math.max(most, job.capacity), 0);
    const size = Math.min(options.contextTokens, Math.ceil(needed / SIZE_STEP) * SIZE_STEP);
    slots = await setAside(slots, async () => {
      await close();
      // A context never uses more threads than were allowed when it was made.
      model.llama.maxThreads = options.threads;
      return openSlots(model, options.slots, size, options.threads);
    });
  }

  async function close(): Promise<void> {
    const closing = slots;
    slots = undefined;
    closing?.tidy();
    await closing?.dispose();
  }

  return (job, branches) => {
    waiting.push(...branches.map((branch) => ({ job, branch })));
    if (!running) void run();
  };
}
