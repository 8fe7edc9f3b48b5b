import { CoppiceError, isFatal } from "../../core/errors.ts";
import type { Store } from "../../core/events.ts";
import { approverFor } from "../../core/tool.ts";
import type { Order } from "../../eval/job/job-budget.ts";
import { NOT_RUN, runTrial, type Trial, type Variant } from "../../eval/job/trial.ts";
import { isIntent, type Ticket, type WorkerMessage } from "../protocol.ts";
import type { Permits } from "./permits.ts";
import type { ReportChannel } from "./report-channel.ts";

/** Attempts that may die with nothing to show, before the trial is taken to be the cause. */
const MOST_STARTS = 3;
/** How often events are sent when no reply carries them, and a fence is looked for. */
const REPORT_MS = 1000;

const KILLS_WORKERS: Trial = {
  ...NOT_RUN,
  status: "failed",
  error: "method",
  reason: `${MOST_STARTS} workers in a row died or stalled on this row. See their logs. If a step blocks for long, raise --stall-timeout.`,
};

interface AttemptOptions {
  readonly jobId: string;
  readonly permits: Permits;
  /** Fires when the round is over, and nothing more can be delivered. */
  readonly over: AbortSignal;
  /** Hears of an error that every trial on this worker would meet. */
  readonly retire: (error: unknown) => void;
  readonly onProgress: (message: string) => void;
}

/** Runs one ticket and reports its end. It gives what it reported, or nothing if the trial was taken from it. */
export async function attempt(
  ticket: Ticket,
  variant: Variant,
  channel: ReportChannel,
  attemptOptions: AttemptOptions,
) {
  const ran =
    channel.starts > MOST_STARTS ? { trial: KILLS_WORKERS } : await run(ticket, variant, channel, attemptOptions);
  if (channel.fenced.aborted || attemptOptions.over.aborted) return undefined;
  const { error, reason = "" } = ran.trial;
  // A bad key or a missing model is this worker's own, so the trial goes back for another.
  const isOurs = error !== undefined && error !== "budget" && isFatal(error);
  if (isOurs) attemptOptions.retire(new CoppiceError(error, reason));
  const end: Extract<WorkerMessage, { type: "end" }> = { type: "end", ...(isOurs ? { trial: NOT_RUN } : ran) };
  await channel.send(end);
  return channel.fenced.aborted ? undefined : end;
}

async function run(
  ticket: Ticket,
  variant: Variant,
  channel: ReportChannel,
  { jobId, permits, over, retire, onProgress }: AttemptOptions,
) {
  const { problem, root, seed, runId, rowCalls, history, decisions } = ticket;
  const stopping = new AbortController();
  const stop = (): void => stopping.abort();
  let hasLost = false;

  function sendNow(note?: WorkerMessage): void {
    channel.send(note).catch((error: unknown) => {
      retire(error);
      stop();
    });
  }
  const notes = { add: channel.add, sendNow };
  const jobBudget = { place: (order: Order) => permits.place(order, notes) };
  const store: Store = {
    record(event) {
      if (event.type === "progress") onProgress(event.progress.message);
      // Whoever watches the job needs to know why it waits, but not how each worker loads its model.
      if (event.type !== "progress" || event.progress.stage === "retry") channel.add({ type: "event", event });
    },
    journal: {
      read: async () => [...history, ...channel.inherited],
      async append(_, entries) {
        hasLost ||= entries.some(({ lost }) => lost !== undefined);
        await channel.send({ type: "entries", entries });
        // Redis may lose what it holds, so the world is changed only once the store has the intent.
        if (isIntent(entries) && !channel.fenced.aborted) await channel.stored(stopping.signal);
        // Nothing may follow from an entry that was not written, least of all a tool call.
        channel.fenced.throwIfAborted();
      },
    },
  };

  const timer = setInterval(sendNow, REPORT_MS);
  channel.fenced.addEventListener("abort", stop);
  over.addEventListener("abort", stop);
  if (over.aborted) stop();
  try {
    const trial = await runTrial(variant, {
      problem,
      root,
      seed,
      runId,
      parent: jobId,
      store,
      jobBudget,
      rowCalls,
      approve: channel.inherited.length === 0 ? approverFor(decisions) : undefined,
      signal: stopping.signal,
    });
    return { trial, lostReplies: hasLost && trial.status === "failed" };
  } finally {
    clearInterval(timer);
    over.removeEventListener("abort", stop);
    permits.withdraw(notes);
  }
}
