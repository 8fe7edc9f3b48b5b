import type { Model } from "../../core/model.ts";
import { newRunId } from "../../core/run.ts";
import type { JobBudget, Permit } from "../../eval/job/job-budget.ts";
import type { Grant, WorkerMessage } from "../protocol.ts";

export type WorkerBudget = ReturnType<typeof openWorkerBudget>;

/** What one attempt on a worker has asked of the job's budget, and holds of it. `model` is the trial's stand-in. */
export function openWorkerBudget(jobBudget: JobBudget, model: Model, sendGrant: (grant: Grant) => void) {
  const held = new Map<string, Permit>();
  const unfilled = new Set<string>();
  const closing = new AbortController();

  function refuse(order: string): void {
    unfilled.delete(order);
    sendGrant({ order, permits: [] });
  }

  function hold(permit: Permit): Grant["permits"][number] {
    const id = newRunId();
    held.set(id, permit);
    return { id, maxTokens: permit.maxTokens, isClipped: permit.isClipped };
  }

  return {
    order({ order, request, count, model: theirs }: Extract<WorkerMessage, { type: "order" }>): void {
      if (closing.signal.aborted) {
        refuse(order);
        return;
      }
      let left = count;
      unfilled.add(order);
      jobBudget.place({
        model: { ...model, ...theirs },
        request,
        count,
        signal: closing.signal,
        grant(permits) {
          left -= permits.length;
          if (left === 0) unfilled.delete(order);
          sendGrant({ order, permits: permits.map(hold) });
        },
        refuse: () => refuse(order),
      });
    },

    settle({ permit: id, reply, costUsd }: Extract<WorkerMessage, { type: "settle" }>): void {
      const permit = held.get(id);
      held.delete(id);
      if (permit) permit.settle(reply);
      // The worker was given up on, and came back with a reply that was paid for.
      else jobBudget.charge({ runId: "", key: "", reply, costUsd });
    },

    /**
     * Settles the permits that are held as unanswered, since they may have been made. If the
     * worker is alive after all, it is refused from here on, and so hands the trial back.
     */
    close(): void {
      closing.abort();
      for (const order of unfilled) refuse(order);
      const permits = [...held.values()];
      held.clear();
      for (const permit of permits) permit.settle(undefined);
    },
  };
}
