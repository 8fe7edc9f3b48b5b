import type { Entry } from "../../core/journal.ts";
import type { Usage } from "../../core/result.ts";
import { newRunId } from "../../core/run.ts";
import type { PendingCall } from "../../core/tool.ts";
import type { JobBudget } from "../../eval/job/job-budget.ts";
import { isUsable } from "../../eval/job/row-journal.ts";
import { NOT_RUN, type Trial, type TrialInput, type Variant } from "../../eval/job/trial.ts";
import { addUsage, NO_USAGE } from "../../eval/job/usage.ts";
import type { Grant, Report, Ticket, WorkerMessage } from "../protocol.ts";
import { openRunRecorder } from "./run-recorder.ts";
import { openWorkerBudget, type WorkerBudget } from "./worker-budget.ts";

/** Tries at a trial that fails for want of replies. */
const MOST_TRIES = 3;

interface Attempt {
  readonly number: number;
  readonly worker: string;
  readonly workerBudget?: WorkerBudget;
  reports: number;
}

interface AssignmentOptions {
  /** What a worker knows the variant's method by. */
  readonly method: string;
  readonly jobBudget?: JobBudget;
  readonly sendGrant: (worker: string, grant: Grant) => void;
}

export type Assignment = ReturnType<typeof openAssignment>;

/** The coordinator's side of one trial, over all its tickets and attempts. */
export function openAssignment(
  variant: Variant,
  input: TrialInput,
  { method, jobBudget, sendGrant }: AssignmentOptions,
) {
  const { problem, root, seed, runId, store, rowCalls, approve } = input;
  const recorder = openRunRecorder(store, input.onEvent);
  /** What each reply that was drawn for this trial cost, by its key. */
  const drawn = new Map<string, number>();
  let storedBefore: ReadonlySet<string> | undefined;
  let attempt: Attempt | undefined;
  let attempts = 0;
  let triesWithoutReplies = 0;

  function drop(): void {
    attempt?.workerBudget?.close();
    attempt = undefined;
    recorder.abandon();
  }

  function begin({ attempt: number, worker }: Report): Attempt {
    drop();
    attempts++;
    const workerBudget = jobBudget && openWorkerBudget(jobBudget, variant.model, (grant) => sendGrant(worker, grant));
    return { number, worker, workerBudget, reports: 0 };
  }

  async function journal(entries: readonly Entry[]): Promise<void> {
    await store.journal.append(root, entries);
    for (const { key, reply, stop, costUsd = 0 } of entries) {
      if (reply && (stop || !storedBefore?.has(key))) drawn.set(key, costUsd);
    }
  }

  /** A successor finds its predecessor's replies stored, but this job paid for them. */
  function billed(usage: Usage): Usage {
    if (attempts < 2) return usage;
    const spent = [...drawn.values()].reduce((sum, cost) => sum + cost, 0);
    const unspent = { ...usage, cachedCalls: Math.max(0, usage.calls - drawn.size), spentUsd: 0 };
    return addUsage(unspent, { ...NO_USAGE, spentUsd: usage.spentUsd === null ? null : spent });
  }

  function outcome({ trial, lostReplies }: Extract<WorkerMessage, { type: "end" }>): Trial | "again" {
    drop();
    const isHandedBack = trial.status === "not-run" && !jobBudget?.isSpent();
    if (isHandedBack || (lostReplies && ++triesWithoutReplies < MOST_TRIES)) return "again";
    return { ...trial, usage: billed(trial.usage) };
  }

  return {
    drop,

    async ticket(): Promise<Ticket> {
      const history = usableBy(runId, await store.journal.read(root));
      storedBefore ??= new Set(history.filter(isUsable).map(({ key }) => key));
      const { name, spec, key, votes, budget, judged, failures, acceptance } = variant;
      const sent = { name, spec, key, votes, budget, judged, failures, acceptance };
      const described = { variant: sent, method, model: variant.model.id };
      // Only the first ticket carries decisions, or a call that was approved and cut off would be made again unasked.
      const waiting = attempts === 0 ? waitingCalls(runId, history) : [];
      const decisions = await Promise.all(waiting.map(async (call) => ({ ...call, allowed: await approve?.(call) })));
      return { id: newRunId(), problem, root, seed, runId, rowCalls, ...described, history, decisions };
    },

    /** Takes in a report on the latest ticket. After its last, it gives the trial, or asks for another ticket. */
    async take(report: Report): Promise<Trial | "again" | undefined> {
      if (!attempt || report.attempt > attempt.number) attempt = begin(report);
      if (report.attempt < attempt.number || report.number <= attempt.reports) return undefined;
      attempt.reports = report.number;
      const { workerBudget } = attempt;
      for (const note of report.notes) {
        if (note.type === "event") recorder.record(note.event);
        else if (note.type === "entries") await journal(note.entries);
        else if (note.type === "order") workerBudget?.order(note);
        else if (note.type === "settle") workerBudget?.settle(note);
        else if (note.type === "end") return outcome(note);
      }
      return undefined;
    },

    /** Its successor may itself be stuck behind calls that wait for the room that a dead worker holds. */
    releaseHeldBy(worker: string): void {
      if (attempt?.worker === worker) attempt.workerBudget?.close();
    },

    unfinished: (): Trial => (attempts === 0 ? NOT_RUN : { ...NOT_RUN, usage: billed(recorder.usage()) }),
  };
}

function waitingCalls(runId: string, history: readonly Entry[]): PendingCall[] {
  const latest = new Map(history.filter((entry) => entry.runId === runId).map(({ key, effect }) => [key, effect]));
  return [...latest.values()].flatMap((effect) => (effect?.state === "waiting" ? [effect.call] : []));
}

/** The run's own entries, and of the others' only the first reply to each call, which is all that it would read. */
function usableBy(runId: string, history: readonly Entry[]): Entry[] {
  const seen = new Set<string>();
  return history.filter((entry) => {
    const isFirst = isUsable(entry) && !seen.has(entry.key);
    if (isFirst) seen.add(entry.key);
    return isFirst || entry.runId === runId;
  });
}
