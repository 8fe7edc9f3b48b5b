import { dearestPrice } from "../core/budget.ts";
import type { Model } from "../core/model.ts";
import type { Budget } from "../core/result.ts";
import { badRequest } from "./errors.ts";

const SHORTEST_REPLY = 16;

export function limitsTokens({ tokens, costUsd }: Budget): boolean {
  return tokens !== undefined || costUsd !== undefined;
}

/** The most output tokens that the budget leaves after one prompt. Throws when that is less than `wanted`. */
export function roomForReplies(
  { tokens = Infinity, costUsd = Infinity }: Budget,
  model: Model,
  prompt: number,
  wanted = SHORTEST_REPLY,
): number {
  const price = dearestPrice(model, prompt);
  const money = costUsd * 1e6 - prompt * price.input;
  const byMoney = money < 0 ? 0 : price.output ? money / price.output : Infinity;
  const room = Math.floor(Math.min(tokens - prompt, byMoney));
  if (room >= wanted) return room;
  const limit = tokens - prompt < wanted ? `${tokens} tokens` : `$${costUsd}`;
  const message = `A prompt of about ${prompt} tokens and a reply of ${wanted} would pass the limit of ${limit} for one request. Shorten the prompt, or ask for a shorter reply.`;
  throw badRequest(null, message, "budget_exceeded");
}
