import { costOf } from "../../core/budget.ts";
import type { Reply } from "../../core/model.ts";
import { newRunId } from "../../core/run.ts";
import type { Order, Permit } from "../../eval/job/job-budget.ts";
import { ignore } from "../connection.ts";
import type { Grant, WorkerMessage } from "../protocol.ts";

const FREE: Permit = { settle: ignore };

/** Where an attempt's notes go: with its next report, or at once. */
interface Notes {
  add(note: WorkerMessage): void;
  sendNow(note: WorkerMessage): void;
}

export type Permits = ReturnType<typeof openPermits>;

/** Reserves a worker's calls with the coordinator if the job has a budget, and refuses all once the worker is stopping. */
export function openPermits(hasBudget: boolean, leaving: AbortSignal) {
  const open = new Map<string, { readonly order: Order; readonly notes: Notes; left: number }>();
  leaving.addEventListener("abort", () => {
    for (const order of open.keys()) hear({ order, permits: [] });
  });

  function hear({ order: id, permits }: Grant): void {
    const placed = open.get(id);
    if (!placed) return;
    const { order, notes } = placed;
    placed.left -= permits.length;
    if (permits.length === 0 || placed.left === 0) open.delete(id);
    const settle = (permit: string) => (reply: Reply | undefined) =>
      notes.add({
        type: "settle",
        permit,
        reply: reply && countsOf(reply),
        costUsd: reply && costOf(reply, order.model.price),
      });
    if (permits.length === 0) order.refuse();
    else order.grant(permits.map((permit) => ({ ...permit, settle: settle(permit.id) })));
  }

  function ask(order: Order, notes: Notes): void {
    const { request, count } = order;
    const { sample: _sample, batching: _batching, ...model } = order.model;
    const id = newRunId();
    open.set(id, { order, notes, left: count });
    notes.sendNow({ type: "order", order: id, model, request, count });
  }

  return {
    hear,

    place(order: Order, notes: Notes): void {
      if (leaving.aborted) order.refuse();
      else if (hasBudget) ask(order, notes);
      else order.grant(Array(order.count).fill(FREE));
    },

    /** Forgets the orders of an attempt that is over. */
    withdraw(notes: Notes): void {
      for (const [id, placed] of open) if (placed.notes === notes) open.delete(id);
    },
  };
}

function countsOf({ finish, inputTokens, outputTokens, costUsd }: Reply): Reply {
  return { text: "", finish, inputTokens, outputTokens, costUsd };
}
