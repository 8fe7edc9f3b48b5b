import { canonical } from "../../core/json.ts";
import type { Exchange } from "./episode.ts";

const NUDGE = "\nYou have done this before, with the same result. Do something different.";
const NUDGE_AT = 3;
const STALLED_AT = 4;
const MOST_MALFORMED = 3;

/** Adds a nudge to the last observation of a step that keeps coming round. */
export function nudged(exchange: Exchange, earlier: readonly Exchange[]): Exchange {
  const { move, observed } = exchange;
  const last = observed.at(-1);
  if (!last || repeats(exchange, earlier) + 1 < NUDGE_AT) return exchange;
  return { move, observed: observed.with(-1, { ...last, observation: last.observation + NUDGE }) };
}

/** Why the episode should end here, if it should. */
export function whyStuck(exchanges: readonly Exchange[]): string | undefined {
  const recent = exchanges.slice(-MOST_MALFORMED);
  if (recent.length === MOST_MALFORMED && recent.every(isMalformed)) {
    return `The agent wrote ${MOST_MALFORMED} malformed actions in a row.`;
  }
  const last = exchanges.at(-1);
  if (!last || repeats(last, exchanges) < STALLED_AT) return undefined;
  return `The agent stalled: it took the same step ${STALLED_AT} times, with the same result.`;
}

export function withoutNudge(observation: string): string {
  return observation.endsWith(NUDGE) ? observation.slice(0, -NUDGE.length) : observation;
}

function isMalformed({ observed }: Exchange): boolean {
  return observed.length > 0 && observed.every(({ fault }) => fault === "malformed");
}

/** How often a step has been taken since the agent last learnt something new. So a poll whose result changes is no loop. */
function repeats(exchange: Exchange, among: readonly Exchange[]): number {
  const wanted = keyOf(exchange);
  const seen = new Set<string>();
  let count = 0;
  for (const other of among) {
    const key = keyOf(other);
    if (!seen.has(key) && other.observed.some(({ fault }) => !fault)) count = 0;
    seen.add(key);
    if (key === wanted) count++;
  }
  return count;
}

function keyOf({ move, observed }: Exchange): string {
  if (observed.length === 0) return move.thought ?? "";
  return canonical(observed.map(({ action, observation, state }) => [action, withoutNudge(observation), state]));
}
