import type { Entry, Stop } from "./journal.ts";
import type { Model, ModelRequest, Price, Reply } from "./model.ts";
import type { Budget, Usage } from "./result.ts";
import { estimatePrompt, generousTokens } from "./tokens.ts";

export const DEFAULT_CALLS = 2000;
/** A token or money budget can only hold if replies have a limit, so a model without one gets this. */
const DEFAULT_REPLY_TOKENS = 8192;
const SHORTEST_REPLY = 16;
/** A call that is kept back for has a longer prompt than the one before it, by about this much. */
const PROMPT_GROWTH = 200;
/** What a chat template adds to a prompt. */
const TEMPLATE_TOKENS = 32;
/** Allowed for until a reply shows how much a provider adds, such as a system prompt of its own. */
const HIDDEN_TOKENS = 2000;
/** Where the worst case does not fit, a reply gets this share of the likely room, and the rest is a margin. */
const REPLY_SHARE = 2 / 3;

interface Amount {
  readonly tokens: number;
  readonly costUsd: number;
}

const NOTHING: Amount = { tokens: 0, costUsd: 0 };

interface PromptSizes {
  readonly estimate: number;
  readonly generous: number;
  /** No tokenizer makes more than one token of a byte. */
  readonly bytes: number;
  /** The provider's count, once it has answered this request. */
  billed?: number;
}

/** Who makes a call. Room that is kept back for one caller is not given to another. */
export interface Caller {
  readonly caller?: object;
  /** Keep room for one more call of this caller's. */
  readonly keepBack?: boolean;
}

/** Room held in the budget for one call in flight. */
export interface Reservation extends Amount {
  /** What is taken as spent if no reply comes, since a provider may bill it all the same. */
  readonly forfeit?: Amount;
  /** Absent where only calls are limited. */
  readonly prompt?: PromptSizes;
  /** The reply limit to send. */
  readonly maxTokens?: number;
  /** The budget that lowered `maxTokens` below what was asked for. */
  readonly clippedBy?: Stop;
}

export function costOf(reply: Reply, price: Price | undefined): number | undefined {
  return reply.costUsd ?? (price && (reply.inputTokens * price.input + reply.outputTokens * price.output) / 1e6);
}

/** The most that the model may charge for the tokens of a call with a prompt of this length. */
export function dearestPrice({ dearest, price }: Model, promptTokens: number): Price {
  return dearest?.findLast(({ over }) => promptTokens > over) ?? price ?? { input: 0, output: 0 };
}

const rounded = (usd: number): number => Math.round(usd * 1e10) / 1e10;

/** A run's accounts. A call reserves the most that it could use before it is sent, and settles when it ends. */
export class BudgetTracker {
  readonly #limit: { calls: number; tokens: number; costUsd: number };
  readonly #held = { calls: 0, tokens: 0, costUsd: 0 };
  readonly #used = { calls: 0, cachedCalls: 0, inputTokens: 0, outputTokens: 0, costUsd: 0, spentUsd: 0 };
  /** Calls that went out and brought nothing back. */
  readonly #unanswered = { calls: 0, tokens: 0, costUsd: 0 };
  readonly #keptBack = new Map<object | undefined, Amount>();
  /** A request is counted once, however many samples share it and however long they wait. */
  readonly #prompts = new WeakMap<ModelRequest, PromptSizes>();
  /** The most that a prompt has been over our estimate of it, once a reply has told. */
  #undercount: number | undefined;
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

  /** "wait" means that calls in flight may give back enough room. */
  reserve(model: Model, request: ModelRequest, by: Caller = {}): Reservation | "wait" | Stop {
    const left = this.#leftFor(by);
    if (left.calls < (by.keepBack ? 2 : 1)) return "calls";
    if (this.#limit.tokens === Infinity && this.#limit.costUsd === Infinity) {
      return this.#hold(NOTHING, by, NOTHING);
    }
    function amount(input: number, output: number): Amount {
      const price = dearestPrice(model, input);
      return { tokens: input + output, costUsd: (input * price.input + output * price.output) / 1e6 };
    }
    const prompt = this.#prompts.get(request) ?? sizesOf(request);
    this.#prompts.set(request, prompt);
    const { estimate, generous, bytes, billed } = prompt;
    const likely =
      (billed ?? Math.max(generous, Math.ceil(estimate * 1.25) + (this.#undercount ?? 0))) + TEMPLATE_TOKENS;
    const worst = billed ? likely : Math.max(likely, bytes + (this.#undercount ?? HIDDEN_TOKENS) + TEMPLATE_TOKENS);
    const context = Math.max(SHORTEST_REPLY, (model.contextTokens ?? Infinity) - likely);
    const wanted = request.maxTokens ?? model.replyTokens ?? Math.min(DEFAULT_REPLY_TOKENS, context);
    const typical = Math.min(wanted, Math.max(SHORTEST_REPLY, this.#used.outputTokens / (this.#used.calls || 1)));
    const kept = by.keepBack ? amount(likely + PROMPT_GROWTH, 2 * typical) : NOTHING;

    const byTokens = (input: number) => left.tokens - kept.tokens - input;
    function byMoney(input: number): number {
      const price = dearestPrice(model, input);
      const money = (left.costUsd - kept.costUsd) * 1e6 - input * price.input;
      return money < 0 ? 0 : price.output > 0 ? money / price.output : Infinity;
    }
    const roomAfter = (input: number) => Math.min(byTokens(input), byMoney(input));
    if (roomAfter(worst) < wanted && this.#held.calls > 0) return "wait";
    const maxTokens = Math.floor(Math.min(wanted, Math.max(roomAfter(worst), roomAfter(likely) * REPLY_SHARE)));
    const tightest = byTokens(likely) <= byMoney(likely) ? "tokens" : "cost";
    // A reply that is likely to be cut short would be paid for and thrown away.
    if (maxTokens < typical) return tightest;
    const clippedBy = maxTokens < wanted ? tightest : undefined;
    const forfeit = amount(estimate, typical);
    return this.#hold({ ...amount(worst, maxTokens), forfeit, prompt, maxTokens, clippedBy }, by, kept);
  }

  /** Whether a stored reply fits. Its size is known, so it needs no reservation. */
  admit(reply: Reply, costUsd = 0, by: Caller = {}): "fits" | "wait" | Stop {
    const calls = by.keepBack ? 2 : 1;
    const left = this.#leftFor(by);
    if (left.calls < calls) return "calls";
    const tokens = reply.inputTokens + reply.outputTokens;
    const over = calls * tokens > left.tokens ? "tokens" : calls * costUsd > left.costUsd && "cost";
    if (over) return this.#held.calls > 0 ? "wait" : over;
    this.#keep(by, { tokens, costUsd });
    return "fits";
  }

  release({ tokens, costUsd, prompt, forfeit = NOTHING }: Reservation, reply: Reply | undefined): void {
    this.#held.calls--;
    this.#held.tokens -= tokens;
    this.#held.costUsd = this.#held.calls > 0 ? this.#held.costUsd - costUsd : 0;
    if (!reply) {
      this.#unanswered.calls++;
      this.#unanswered.tokens += forfeit.tokens;
      this.#unanswered.costUsd += forfeit.costUsd;
    } else if (prompt && reply.inputTokens > 0) {
      this.#undercount = Math.max(this.#undercount ?? 0, reply.inputTokens - prompt.estimate);
      prompt.billed = reply.inputTokens;
    }
  }

  /** Gives up what was kept back for a caller that has ended. */
  dismiss(caller: object): void {
    this.#keptBack.delete(caller);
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

  #hold(reservation: Reservation, by: Caller, kept: Amount): Reservation {
    this.#held.calls++;
    this.#held.tokens += reservation.tokens;
    this.#held.costUsd += reservation.costUsd;
    this.#keep(by, kept);
    return reservation;
  }

  #keep({ caller, keepBack }: Caller, kept: Amount): void {
    if (keepBack) this.#keptBack.set(caller, kept);
    else this.#keptBack.delete(caller);
  }

  #leftFor({ caller }: Caller) {
    const [limit, used, held, unanswered] = [this.#limit, this.#used, this.#held, this.#unanswered];
    const left = {
      calls: limit.calls - used.calls - held.calls - unanswered.calls,
      tokens: limit.tokens - used.inputTokens - used.outputTokens - held.tokens - unanswered.tokens,
      costUsd: limit.costUsd - used.costUsd - held.costUsd - unanswered.costUsd,
    };
    for (const [other, { tokens, costUsd }] of this.#keptBack) {
      if (other === caller) continue;
      left.calls--;
      left.tokens -= tokens;
      left.costUsd -= costUsd;
    }
    return left;
  }
}

function sizesOf(request: ModelRequest): PromptSizes {
  return {
    estimate: estimatePrompt(request),
    generous: estimatePrompt(request, generousTokens),
    bytes: estimatePrompt(request, Buffer.byteLength),
  };
}
