import type { Token } from "node-llama-cpp";
import { closestTo, type Slot, sharedLength } from "./slots.ts";

/** A branch of some request, in a slot or in line for one. */
interface Claim {
  readonly job: object;
  readonly branch: { readonly tokens: readonly Token[] };
}

const MOST_OVERTAKES = 256;
const LONGEST_SEARCH = 256;
/** A prompt overtakes another when a free slot spares it the reading of this many more tokens. */
const WORTH_OVERTAKING = 64;
/** A prompt waits for another to read this many tokens that they share, and then copies them. */
const WORTH_WAITING = 8;

/** Gives a function that says who gets a slot next, and which. The slot may be one to take from a large request. */
export function createSeating() {
  let overtaken = 0;

  return <C extends Claim>(waiting: readonly C[], active: ReadonlyMap<Slot, C>, slots: readonly Slot[]) => {
    const shares = new Map<object, Slot[]>();
    for (const [slot, { job }] of active) shares.set(job, [...(shares.get(job) ?? []), slot]);
    const unseated = waiting.filter(({ job }) => !shares.has(job));
    const empty = slots.filter((slot) => !active.has(slot));
    const free = empty.length === 0 && unseated.length > 0 ? spareOf([...shares.values()], slots.length) : empty;
    if (free.length === 0) return undefined;

    const coming = [...active.values()].map(({ branch }) => branch);
    const isReady = (claim: C) => heldOf(claim, coming) - heldOf(claim, slots) < WORTH_WAITING;
    // A request with no slot goes before the further samples of one that has some.
    const line = (unseated.length > 0 ? unseated : waiting).slice(0, LONGEST_SEARCH).filter(isReady);
    const claim = (overtaken < MOST_OVERTAKES && bestHeld(line, free, slots)) || line[0];
    const slot = claim && closestTo(claim.branch.tokens, free);
    if (!claim || !slot) return undefined;
    overtaken = claim === line[0] ? 0 : overtaken + 1;
    return { claim, slot };
  };
}

/** A prompt that a slot still holds goes first, since it would have to be read again once that slot is reused. */
function bestHeld<C extends Claim>(line: readonly C[], free: readonly Slot[], slots: readonly Slot[]): C | undefined {
  const heldWhole = (among: readonly Slot[]) =>
    line.find((claim) => heldOf(claim, among) >= claim.branch.tokens.length - 1);
  // The next step of an episode or a search, whose earlier steps a free slot still holds.
  const inFree = line.map((claim) => heldOf(claim, free));
  const most = Math.max(0, ...inFree);
  const followUp = most - (inFree[0] ?? 0) >= WORTH_OVERTAKING ? line[inFree.indexOf(most)] : undefined;
  return heldWhole(free) ?? heldWhole(slots) ?? followUp;
}

/** The slot with the least to read again, of a request that has more than half of them. */
function spareOf(shares: readonly (readonly Slot[])[], slots: number): Slot[] {
  const large = shares.find(({ length }) => length > Math.max(1, slots / 2)) ?? [];
  return large.toSorted((a, b) => a.tokens.length - b.tokens.length).slice(0, 1);
}

function heldOf({ branch }: Claim, holders: readonly { readonly tokens: readonly Token[] }[]): number {
  return Math.max(0, ...holders.map(({ tokens }) => sharedLength(tokens, branch.tokens)));
}
