import type { Entry, Stop } from "./journal.ts";
import type { Model, ModelRequest, Price, Reply } from "./model.ts";
import type { Budget, Usage } from "./result.ts";
import { estimatePrompt } from "./tokens.ts";

export const DEFAULT_CALLS = 2000;
/** A token or money budget can only hold if replies have a limit, so a model without one gets this. */
const DEFAULT_REPLY_TOKENS = 8192;
const SHORTEST_REPLY = 16;
/** A call that is kept back for has a longer prompt than the one before it, by about this much. */
const PROMPT_GROWTH = 200;

/** Room held in the budget for one call in flight. */
export interface Reservation {
  readonly tokens: number;
  readonly costUsd: number;
  /** Our count of the prompt's tokens. */
  readonly estimate: number;
  /** The reply limit to send. */
  readonly maxTokens?: number;
  /** The budget that lowered `maxTokens` below what was asked for. */
  readonly clippedBy?: Stop;
}

export function costOf(reply: Reply, price: Price | undefined): number | undefined {
  return reply.costUsd ?? (price && (reply.inputTokens * price.input + reply.outputTokens * price.output) / 1e6);
}

const rounded = (usd: number): number => Math.round(usd * 1e10) / 1e10;

/** A run's accounts. A call reserves the most that it could use before it is sent, and settles when it ends. */
export class BudgetTracker {
  readonly #limit: { calls: number; tokens: number; costUsd: number };
  readonly #held = { calls: 0, tokens: 0, costUsd: 0 };
  readonly #used = { calls: 0, cachedCalls: 0, inputTokens: 0, outputTokens: 0, costUsd: 0, spentUsd: 0 };
  /** Calls that went out and brought nothing back. */
  #unanswered = 0;
  /** The most that a prompt has been over our count of it. */
  #undercount = 0;
  #priced: boolean;
  #estimated = false;

  constructor(budget: Budget, model: Model) {
    const bounded = Object.values(budget).some((limit) => limit !== undefined);
    this.#limit = {
      calls: budget.calls ?? (bounded ? Infinity : DEFAULT_CALLS),
      tokens: budget.tokens ?? Infinity,
      costUsd: budget.costUsd ?? Infinity,
    };
    this.#priced = model.price !== undefined;
  }

  get usage(): Usage {
    const { calls, cachedCalls, inputTokens, outputTokens } = this.#used;
    const costUsd = this.#priced ? rounded(this.#used.costUsd) : null;
    const spentUsd = this.#priced ? rounded(this.#used.spentUsd) : null;
    const usage = { calls, cachedCalls, inputTokens, outputTokens, costUsd, spentUsd };
    return this.#estimated ? { ...usage, estimated: true } : usage;
  }

  /** "wait" means that calls in flight may give back enough room. `keepBack` asks for room for two calls. */
  reserve(model: Model, request: ModelRequest, keepBack = false): Reservation | "wait" | Stop {
    const calls = keepBack ? 2 : 1;
    if (this.#outOfCalls(calls)) return "calls";
    if (this.#limit.tokens === Infinity && this.#limit.costUsd === Infinity) {
      return this.#hold({ tokens: 0, costUsd: 0, estimate: Infinity });
    }
    const price = model.price ?? { input: 0, output: 0 };
    const estimate = estimatePrompt(request);
    const input = Math.ceil(estimate * 1.25) + 32 + this.#undercount;
    const context = Math.max(SHORTEST_REPLY, (model.contextTokens ?? Infinity) - input);
    const wanted = request.maxTokens ?? model.replyTokens ?? Math.min(DEFAULT_REPLY_TOKENS, context);
    const inputs = keepBack ? 2 * input + PROMPT_GROWTH : input;
    const byTokens = Math.floor((this.#tokensLeft() - inputs) / calls);
    const moneyLeft = (this.#moneyLeft() * 1e6 - inputs * price.input) / calls;
    const byMoney = moneyLeft < 0 ? 0 : price.output > 0 ? Math.floor(moneyLeft / price.output) : Infinity;
    const maxTokens = Math.min(wanted, byTokens, byMoney);
    const reservation = {
      tokens: inputs + calls * maxTokens,
      costUsd: (inputs * price.input + calls * maxTokens * price.output) / 1e6,
      estimate,
      maxTokens,
    };
    if (maxTokens === wanted) return this.#hold(reservation);
    if (this.#held.calls > 0) return "wait";
    const clippedBy = byTokens <= byMoney ? "tokens" : "cost";
    // A reply that is likely to be cut short would be paid for and thrown away.
    const typical = Math.max(SHORTEST_REPLY, this.#used.outputTokens / (this.#used.calls || 1));
    return maxTokens < typical ? clippedBy : this.#hold({ ...reservation, clippedBy });
  }

  /** Whether a stored reply fits. Its size is known, so it needs no reservation. */
  admit(reply: Reply, costUsd = 0, keepBack = false): "fits" | "wait" | Stop {
    const calls = keepBack ? 2 : 1;
    if (this.#outOfCalls(calls)) return "calls";
    const tokens = calls * (reply.inputTokens + reply.outputTokens);
    const over = tokens > this.#tokensLeft() ? "tokens" : calls * costUsd > this.#moneyLeft() && "cost";
    if (!over) return "fits";
    return this.#held.calls > 0 ? "wait" : over;
  }

  release(reservation: Reservation, reply: Reply | undefined): void {
    this.#held.calls--;
    this.#held.tokens -= reservation.tokens;
    this.#held.costUsd = this.#held.calls > 0 ? this.#held.costUsd - reservation.costUsd : 0;
    if (reply) this.#undercount = Math.max(this.#undercount, reply.inputTokens - reservation.estimate);
    else this.#unanswered++;
  }

  charge({ reply, costUsd }: Entry, cached: boolean): void {
    if (!reply) return;
    const used = this.#used;
    used.calls++;
    used.inputTokens += reply.inputTokens;
    used.outputTokens += reply.outputTokens;
    used.costUsd += costUsd ?? 0;
    if (cached) used.cachedCalls++;
    else used.spentUsd += costUsd ?? 0;
    this.#priced = costUsd !== undefined && (this.#priced || used.calls === 1);
    this.#estimated ||= reply.estimated === true;
  }

  #hold(reservation: Reservation): Reservation {
    this.#held.calls++;
    this.#held.tokens += reservation.tokens;
    this.#held.costUsd += reservation.costUsd;
    return reservation;
  }

  #outOfCalls(wanted: number): boolean {
    return this.#used.calls + this.#unanswered + this.#held.calls + wanted - 1 >= this.#limit.calls;
  }

  #tokensLeft(): number {
    return this.#limit.tokens - this.#used.inputTokens - this.#used.outputTokens - this.#held.tokens;
  }

  #moneyLeft(): number {
    return this.#limit.costUsd - this.#used.costUsd - this.#held.costUsd;
  }
}
