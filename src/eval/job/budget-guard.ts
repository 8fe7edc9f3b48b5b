import { costOf } from "../../core/budget.ts";
import type { Model, ModelRequest, Reply, SampleOptions } from "../../core/model.ts";
import type { JobBudget, Permit } from "./job-budget.ts";

/** What the guard needs of the run that a call belongs to. */
interface GuardedRun {
  /** Ends the run once its other calls have ended, so that nothing paid for is dropped. */
  stop(): void;
  /** Records a reply that the job's budget cut short: it is paid for, but must not be taken for the model's own. */
  waste(reply: Reply, costUsd: number | undefined): Promise<void>;
}

interface Sample {
  readonly seed: number;
  readonly resolve: (reply: Reply) => void;
  readonly reject: (error: unknown) => void;
}

/** The same model, drawn from in another way. Field by field, since a user's model may be an instance of a class. */
export function withSample(model: Model, sample: Model["sample"]): Model {
  const { name, id, price, dearest, batching, contextTokens, replyTokens, textOnly, standsFor } = model;
  return { name, id, price, dearest, batching, contextTokens, replyTokens, textOnly, standsFor, sample };
}

/**
 * Gives a function that puts one run's models under the job's budget. A call that does not fit is never answered: its
 * run is stopped from outside, so no method mistakes the job's limit for its own.
 */
export function budgetGuard(jobBudget: Pick<JobBudget, "place">, { stop, waste }: GuardedRun): (model: Model) => Model {
  let inFlight = 0;
  let refused = false;

  function stopIfIdle(): void {
    // A turn later, when the run has taken in its last reply.
    if (refused && inFlight === 0) setImmediate(stop);
  }

  async function finishCall(model: Model, permit: Permit, sample: Sample, drawn: Promise<Reply>): Promise<void> {
    inFlight++;
    const reply = await drawn.catch((error: unknown) => void sample.reject(error));
    permit.settle(reply);
    if (reply?.finish === "length" && permit.isClipped) {
      refused = true;
      await waste(reply, costOf(reply, model.price)).catch(sample.reject);
    } else if (reply) sample.resolve(reply);
    inFlight--;
    stopIfIdle();
  }

  function order(model: Model, request: ModelRequest, options: SampleOptions): Promise<Reply>[] {
    const waiting: Sample[] = [];
    const replies = options.seeds.map(
      (seed) => new Promise<Reply>((resolve, reject) => waiting.push({ seed, resolve, reject })),
    );
    jobBudget.place({
      model,
      request,
      count: waiting.length,
      signal: options.signal,
      grant(permits) {
        const samples = waiting.splice(0, permits.length);
        // Only a call that is alone in flight is ever clipped, so these all share one limit.
        const [{ maxTokens, isClipped } = {}] = permits;
        const share = {
          seeds: samples.map(({ seed }) => seed),
          repeats: options.repeats || waiting.length > 0,
          isClipped: options.isClipped || isClipped,
        };
        const ask = async () => model.sample(maxTokens ? { ...request, maxTokens } : request, { ...options, ...share });
        const asked = ask();
        for (const [index, sample] of samples.entries()) {
          const drawn = asked.then((all) => all[index] as Promise<Reply>);
          void finishCall(model, permits[index] as Permit, sample, drawn);
        }
      },
      refuse() {
        refused = true;
        stopIfIdle();
      },
    });
    return replies;
  }

  return (model) => withSample(model, (request, options) => order(model, request, options));
}
