import type { ModelRequest } from "../../core/model.ts";
import { estimatePrompt } from "../../core/tokens.ts";
import { clip } from "../prompts.ts";
import type { Episode, Exchange, History, Protocol } from "./episode.ts";

/** Where the model does not say. */
const CONTEXT_TOKENS = 100_000;
const REPLY_TOKENS = 1024;
/** Our count of tokens can be low. */
const MARGIN = 1.15;
const SHORT_OBSERVATION = 160;
const STEPS_IN_BLOCK = 12;

/** The request for the fullest history that fits the context. The instructions and the task are always in it. */
export function fittingRequest(episode: Episode, history: History, request: Protocol["request"]): ModelRequest {
  const { contextTokens = CONTEXT_TOKENS, replyTokens = REPLY_TOKENS } = episode.cx.model;
  const room = (contextTokens - Math.min(replyTokens, contextTokens / 4)) / MARGIN;
  let candidate = request(episode, history);
  for (const shorter of shortenings(history)) {
    if (estimatePrompt(candidate) <= room) break;
    candidate = request(episode, shorter);
  }
  return candidate;
}

/**
 * Shortens old observations, then drops examples, then old steps. Each goes in blocks, to keep a cached prefix. Where a
 * status sums up the old steps, they go first, since any other cut has the model read the whole episode again.
 */
function* shortenings(history: History): Generator<History> {
  const old = Math.max(0, history.exchanges.length - 1);
  let { exchanges } = history;
  if (exchanges.at(-1)?.observed.some(({ status }) => status)) {
    for (let skipped = STEPS_IN_BLOCK; skipped < old; skipped += STEPS_IN_BLOCK) {
      yield { ...history, exchanges: exchanges.slice(skipped), skipped };
    }
  }
  for (const count of blocks(old)) {
    exchanges = history.exchanges.map((exchange, i) => (i < count ? shortened(exchange) : exchange));
    yield { ...history, exchanges };
  }
  for (let kept = history.examples.length - 1; kept >= 0; kept--) {
    yield { ...history, exchanges, examples: history.examples.slice(0, kept) };
  }
  for (const skipped of blocks(old)) yield { ...history, examples: [], exchanges: exchanges.slice(skipped), skipped };
  yield { ...history, examples: [], exchanges: exchanges.slice(old).map(shortened), skipped: old };
}

function* blocks(most: number): Generator<number> {
  for (let count = 4; count < most; count += Math.max(4, count >> 2)) yield count;
  if (most > 0) yield most;
}

function shortened({ move, observed }: Exchange): Exchange {
  return { move, observed: observed.map((one) => ({ ...one, observation: clip(one.observation, SHORT_OBSERVATION) })) };
}
