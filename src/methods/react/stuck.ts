import { canonical, hash } from "../../core/json.ts";
import type { Exchange, History } from "./episode.ts";

const NUDGE = "\nYou have done this before, with the same result. Do something different.";
const NUDGE_AT = 3;
const STALLED_AT = 4;
const MOST_MALFORMED = 3;

/** Gives a step its key, and a nudge if it keeps coming round. The earlier steps must have come through here too. */
export function withLoopWarning({ move, observed }: Exchange, earlier: readonly Exchange[]): Exchange {
  const key = keyOf({ move, observed });
  const last = observed.at(-1);
  // A tool that works may be polled, but a second failure, or a second walk to the same place, is a loop already.
  const nudgeAt = last?.fault || last?.state !== undefined ? 2 : NUDGE_AT;
  if (!last || repeats(key, earlier) + 1 < nudgeAt) return { move, observed, key };
  return { move, key, observed: observed.with(-1, { ...last, observation: last.observation + NUDGE }) };
}

/** Why the episode should end here, if it should. */
export function whyStuck(exchanges: readonly Exchange[]): string | undefined {
  const recent = exchanges.slice(-MOST_MALFORMED);
  if (recent.length === MOST_MALFORMED && recent.every(isMalformed)) {
    return `The agent wrote ${MOST_MALFORMED} malformed actions in a row.`;
  }
  const key = exchanges.at(-1)?.key;
  if (key === undefined || repeats(key, exchanges) < STALLED_AT) return undefined;
  return `The agent stalled: it took the same step ${STALLED_AT} times, with the same result.`;
}

/** The actions that have been tried neither in this very state, nor since the agent's status last changed. */
export function untried(actions: readonly string[], { exchanges, state }: History): readonly string[] {
  const turns = exchanges.flatMap(({ observed }) => observed).filter((one) => one.state !== undefined);
  const now = canonical(state);
  const changed = turns.findLastIndex(({ status }, i) => i > 0 && status !== turns[i - 1]?.status);
  const isSpent = (i: number) => (turns[i]?.status && i > changed) || canonical(turns[i - 1]?.state) === now;
  const tried = new Set(turns.filter((_, i) => isSpent(i)).map(({ action }) => action));
  return actions.filter((action) => !tried.has(action));
}

export function withoutLoopWarning(observation: string): string {
  return observation.endsWith(NUDGE) ? observation.slice(0, -NUDGE.length) : observation;
}

function isMalformed({ observed }: Exchange): boolean {
  return observed.length > 0 && observed.every(({ fault }) => fault === "malformed");
}

/** How often a step has been taken since the agent last learnt something new. So a poll whose result changes is no loop. */
function repeats(wanted: string, among: readonly Exchange[]): number {
  const seen = new Set<string | undefined>();
  let count = 0;
  for (const { key, observed } of among) {
    if (!seen.has(key) && observed.some(({ fault }) => !fault)) count = 0;
    seen.add(key);
    if (key === wanted) count++;
  }
  return count;
}

function keyOf({ move, observed }: Exchange): string {
  if (observed.length === 0) return hash(move.thought ?? "");
  return hash(observed.map(({ action, observation, state }) => [action, observation, state]));
}
