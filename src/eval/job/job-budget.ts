import { BudgetTracker, costOf, type Reservation } from "../../core/budget.ts";
import type { Entry, Stop } from "../../core/journal.ts";
import type { Model, ModelRequest, Reply } from "../../core/model.ts";
import type { Budget } from "../../core/result.ts";
import { tokensOf } from "./usage.ts";

/** A reservation for one call. */
export interface Permit {
  /** The reply limit to send. */
  readonly maxTokens?: number;
  /** The budget set that limit below what was asked for. */
  readonly isClipped?: boolean;
  /** Gives the room back, and charges the reply if one came. */
  settle(reply: Reply | undefined): void;
}

/** A request to reserve `count` samples of one prompt. */
export interface Order {
  readonly model: Model;
  readonly request: ModelRequest;
  readonly count: number;
  /** Withdraws what has not been granted. */
  readonly signal: AbortSignal;
  /** It may be called several times, as room comes free. */
  grant(permits: readonly Permit[]): void;
  /** No more of it will be granted. */
  refuse(): void;
}

export type JobBudget = ReturnType<typeof openJobBudget>;

/** Holds a whole job to its budget, with one budget tracker that every row reserves from, in this process or on a worker. */
export function openJobBudget(budget: Budget, main: Model, onSpent: (limit: Stop) => void) {
  const { calls = Infinity, tokens = Infinity, costUsd = Infinity } = budget;
  const tracker = new BudgetTracker({ calls, tokens, costUsd }, main);
  const waiting: { readonly order: Order; left: number }[] = [];
  let spent = false;

  function spend(limit: Stop): void {
    spent = true;
    onSpent(limit);
  }

  function pump(): void {
    for (let first = waiting[0]; first; first = waiting[0]) {
      const { order } = first;
      if (!order.signal.aborted) {
        const permits = reserve(order, first.left);
        first.left -= permits.length;
        if (permits.length > 0) order.grant(permits);
        if (first.left > 0 && !spent) return;
        if (first.left > 0) order.refuse();
      }
      waiting.shift();
    }
  }

  function reserve({ model, request }: Order, count: number): Permit[] {
    const permits: Permit[] = [];
    while (permits.length < count && !spent) {
      const reservation = tracker.reserve(model, request);
      if (reservation === "wait") break;
      if (typeof reservation === "string") spend(reservation);
      else permits.push(permitFor(reservation, model));
    }
    return permits;
  }

  function permitFor(reservation: Reservation, { price }: Model): Permit {
    const { maxTokens, clippedBy } = reservation;
    function settle(reply: Reply | undefined): void {
      if (clippedBy && reply?.finish === "length") spend(clippedBy);
      tracker.release(reservation, reply);
      if (reply) tracker.charge({ runId: "", key: "", reply, costUsd: costOf(reply, price) }, false);
      // A turn later, so that the room of one request's replies goes to one request, whose prompt is billed once.
      if (waiting.length > 0) setImmediate(pump);
    }
    return { maxTokens, isClipped: clippedBy !== undefined, settle };
  }

  return {
    place(order: Order): void {
      waiting.push({ order, left: order.count });
      pump();
    },

    /** Counts a call that holds no permit, such as one that an earlier attempt at this job paid for. */
    charge: (entry: Entry): void => tracker.charge(entry, false),

    isSpent: (): boolean => spent,

    /** The share of the tightest limit that is used. */
    used(): number {
      const { usage } = tracker;
      return Math.max(usage.calls / calls, tokensOf(usage) / tokens, (usage.costUsd ?? 0) / costUsd || 0) || 0;
    },
  };
}
