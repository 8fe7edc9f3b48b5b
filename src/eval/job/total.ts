import type { Entry, Stop } from "../../core/journal.ts";
import { costOf, Ledger, type Reservation } from "../../core/ledger.ts";
import type { Model, ModelRequest, Reply, SampleOptions } from "../../core/model.ts";
import type { Budget } from "../../core/result.ts";
import { tokensOf } from "./usage.ts";

/** What the total needs of the run that a call belongs to. */
export interface Spender {
  /** Ends the run. It is called once the run's other calls have landed, so that nothing paid for is dropped. */
  stop(): void;
  /** Records a reply that the total cut short: it is paid for, but must not be taken for the model's own. */
  waste(reply: Reply, costUsd: number | undefined): Promise<void>;
}

interface Account extends Spender {
  inFlight: number;
  refused: boolean;
}

interface Sample {
  readonly seed: number;
  readonly resolve: (reply: Reply) => void;
  readonly reject: (error: unknown) => void;
}

interface Order {
  readonly account: Account;
  readonly model: Model;
  readonly request: ModelRequest;
  readonly options: SampleOptions;
  readonly samples: Sample[];
}

export type Total = ReturnType<typeof openTotal>;

/**
 * Holds a whole job to its budget, with one ledger that every row reserves from. A call that does not fit is never
 * answered: its run is stopped from outside, so no method mistakes the job's limit for its own.
 */
export function openTotal(budget: Budget, main: Model, onSpent: (limit: Stop) => void) {
  const { calls = Infinity, tokens = Infinity, costUsd = Infinity } = budget;
  const ledger = new Ledger({ calls, tokens, costUsd }, main);
  const waiting: Order[] = [];
  let spent = false;

  function pump(): void {
    for (let order = waiting[0]; order; order = waiting[0]) {
      if (!order.options.signal.aborted && admit(order) === "wait") return;
      waiting.shift();
    }
  }

  function admit(order: Order): "wait" | "done" {
    const admitted: [Sample, Reservation][] = [];
    for (const sample of order.samples) {
      const reservation = spent ? undefined : ledger.reserve(order.model, order.request);
      if (typeof reservation === "object") admitted.push([sample, reservation]);
      else {
        if (reservation && reservation !== "wait") {
          spent = true;
          onSpent(reservation);
        }
        break;
      }
    }
    order.samples.splice(0, admitted.length);
    if (admitted.length > 0) send(order, admitted);
    if (order.samples.length === 0) return "done";
    if (!spent) return "wait";
    order.account.refused = true;
    stopIfIdle(order.account);
    return "done";
  }

  function send({ account, model, request, options }: Order, admitted: readonly [Sample, Reservation][]): void {
    // Only a call that is alone in flight is ever clipped, so these all share one limit.
    const maxTokens = admitted[0]?.[1].maxTokens;
    const seeds = admitted.map(([{ seed }]) => seed);
    const ask = async () => model.sample(maxTokens ? { ...request, maxTokens } : request, { ...options, seeds });
    const replies = ask();
    admitted.forEach(async ([sample, reservation], index) => {
      account.inFlight++;
      let reply: Reply | undefined;
      try {
        reply = await ((await replies)[index] as Promise<Reply>);
        const cost = costOf(reply, model.price);
        if (reply.finish === "length" && reservation.clippedBy) {
          account.refused = true;
          spent = true;
          onSpent(reservation.clippedBy);
          await account.waste(reply, cost);
        } else sample.resolve(reply);
      } catch (error) {
        sample.reject(error);
      }
      ledger.release(reservation, reply);
      if (reply) ledger.charge({ runId: "", key: "", reply, costUsd: costOf(reply, model.price) }, false);
      account.inFlight--;
      stopIfIdle(account);
      pump();
    });
  }

  function stopIfIdle(account: Account): void {
    // A turn later, when the run has taken in its last reply.
    if (account.refused && account.inFlight === 0) setImmediate(account.stop);
  }

  return {
    /** Counts what an earlier attempt at this job paid for. */
    chargeEarlier: (entry: Entry): void => ledger.charge(entry, false),

    /** The share of the tightest limit that is used. */
    used(): number {
      const { usage } = ledger;
      return Math.max(usage.calls / calls, tokensOf(usage) / tokens, (usage.costUsd ?? 0) / costUsd || 0) || 0;
    },

    /** Gives a function that puts one run's models under the total. */
    guard(spender: Spender): (model: Model) => Model {
      const account: Account = { ...spender, inFlight: 0, refused: false };
      return (model) => {
        const { name, id, price, contextTokens, replyTokens } = model;
        const sample: Model["sample"] = (request, options) => {
          const samples: Sample[] = [];
          const replies = options.seeds.map(
            (seed) => new Promise<Reply>((resolve, reject) => samples.push({ seed, resolve, reject })),
          );
          waiting.push({ account, model, request, options, samples });
          pump();
          return replies;
        };
        return { name, id, price, contextTokens, replyTokens, sample };
      };
    },
  };
}
