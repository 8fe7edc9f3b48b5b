import { type Signals, signalsOf } from "../../config/acceptance.ts";
import type { Prepared } from "../../config/prepare.ts";
import { run } from "../../config/run.ts";
import type { BatchKeeper } from "../../core/batches.ts";
import type { RowCalls } from "../../core/effects.ts";
import type { ErrorCode } from "../../core/errors.ts";
import type { RunEvent, Store } from "../../core/events.ts";
import type { Entry } from "../../core/journal.ts";
import { canonical } from "../../core/json.ts";
import type { ModelRef } from "../../core/method.ts";
import type { Model } from "../../core/model.ts";
import type { Result, Usage } from "../../core/result.ts";
import type { Problem, Stated } from "../../core/task.ts";
import type { Approver } from "../../core/tool.ts";
import type { RowStatus } from "../report.ts";
import { batchedBy } from "./batches.ts";
import { budgetGuard } from "./budget-guard.ts";
import { effectiveTokens } from "./effective-tokens.ts";
import type { JobBudget } from "./job-budget.ts";
import { rowJournal, wasted } from "./row-journal.ts";
import { candidatesOf, type Sample, samplesOf } from "./samples.ts";
import { NO_USAGE } from "./usage.ts";

/** One method on one model: the unit that an evaluation compares. */
export interface Variant extends Prepared {
  readonly name: string;
  readonly spec: string;
  /** Sets its runs apart from those of the job's other variants. */
  readonly key: string;
  /** It is self-consistency over single chains, so that its samples can be voted on again. */
  readonly votes: boolean;
  /** Set on a run of the benchmark's judge: the answer that it rates. */
  readonly judged?: unknown;
  /** Set on a run that rewrites the instructions: what it learns from. */
  readonly failures?: readonly Failure[];
  /** What stands in place of the task's own. */
  readonly instructions?: string;
}

/** A labelled row that a method got wrong. */
export interface Failure {
  readonly question: string;
  readonly answer: unknown;
  readonly label: unknown;
}

/** How one row went under one variant. It is plain JSON, and knows nothing of the label. */
export interface Trial extends Pick<Result, "accepted" | "confidence"> {
  readonly status: RowStatus;
  readonly runId: string | null;
  readonly answer: unknown;
  readonly unit?: string;
  readonly agreement: number | null;
  readonly fieldAgreement?: Result["fieldAgreement"];
  readonly signals?: Signals;
  readonly citations?: Result["citations"];
  readonly decidedBy?: Result["decidedBy"];
  /** The answer's score by the task's check. */
  readonly check?: number;
  /** Why there is no answer, why it was cut short, or what the check found against it. */
  readonly reason?: string;
  readonly error?: ErrorCode;
  /** It failed for what the row holds, which says nothing of the other rows. */
  readonly isRowFault?: boolean;
  readonly usage: Usage;
  /** Its tokens, with a prompt token that a cache would hold counted at a tenth. */
  readonly effectiveTokens: number;
  /** How long its calls took when they were first drawn. */
  readonly seconds: number;
  readonly oracle: boolean;
  readonly warnings: readonly string[];
  readonly candidates: readonly Stated[];
  readonly samples?: readonly Sample[];
}

export const NOT_RUN: Trial = {
  status: "not-run",
  runId: null,
  answer: null,
  agreement: null,
  usage: NO_USAGE,
  effectiveTokens: 0,
  seconds: 0,
  oracle: false,
  warnings: [],
  candidates: [],
};

export function isFinished({ status }: Pick<Trial, "status">): boolean {
  return status !== "failed" && status !== "not-run";
}

/** All that a trial is given. It has no place for a label. */
export interface TrialInput {
  readonly problem: Problem;
  readonly root: string;
  readonly seed: number;
  readonly runId: string;
  readonly parent: string;
  readonly store: Store;
  readonly signal: AbortSignal;
  readonly jobBudget?: Pick<JobBudget, "place">;
  readonly batches?: BatchKeeper;
  readonly rowCalls?: RowCalls;
  readonly approve?: Approver;
  readonly onEvent?: (event: RunEvent) => void;
}

export async function runTrial(variant: Variant, input: TrialInput): Promise<Trial> {
  const { problem, root, seed, runId, parent, store, signal, jobBudget, rowCalls, approve } = input;
  const { view, entries } = rowJournal(store.journal, runId);
  const clock = callClock(entries);
  const effective = effectiveTokens(entries);
  const own = new AbortController();
  const stop = (): void => own.abort();
  const waste = (reply: Entry["reply"], costUsd?: number) =>
    store.journal.append(root, [wasted(runId, { reply, costUsd })]);
  const guarded = jobBudget ? budgetGuard(jobBudget, { stop, waste }) : (model: Model) => model;
  const batched = input.batches ? batchedBy(input.batches, { root, runId }) : (model: Model) => model;

  if (signal.aborted) stop();
  signal.addEventListener("abort", stop);
  const result = await run({
    ...variant,
    problem,
    seed,
    runId,
    parent,
    rowCalls,
    approve,
    ...modelsThrough((model) => guarded(batched(model)), variant),
    store: { journal: view, onDisk: store.onDisk, record: (event) => store.record(event) },
    signal: own.signal,
    onEvent(event) {
      clock.hear(event);
      effective.hear(event);
      input.onEvent?.(event);
    },
  }).finally(() => signal.removeEventListener("abort", stop));

  const { answer, unit, agreement, accepted, confidence, decidedBy, check, error, usage, warnings, graph } = result;
  const status = statusOf(result);
  if (status === "not-run") return { ...NOT_RUN, usage };
  const reason = status === "answered" && result.citations?.length !== 0 ? undefined : inRowTerms(result.reason);
  if (result.status === "waiting") return { ...NOT_RUN, status, runId, reason: toDecide(result, input), usage };
  if (status === "failed") return { ...NOT_RUN, status, runId, reason, error, usage };
  return {
    status,
    runId,
    answer,
    unit,
    agreement,
    fieldAgreement: result.fieldAgreement,
    accepted,
    confidence,
    signals: signalsOf(result),
    citations: result.citations,
    decidedBy,
    check: check?.score,
    reason,
    usage,
    effectiveTokens: effective.total(),
    seconds: clock.seconds(),
    oracle: result.oracle ?? false,
    warnings,
    candidates: candidatesOf(graph),
    samples: variant.votes ? samplesOf(graph, entries) : undefined,
  };
}

/** A variant's model, and those that its method names, each passed through `wrap`. */
export function modelsThrough(wrap: (model: Model) => Model, { model, resolveModel }: Prepared) {
  return { model: wrap(model), resolveModel: (other: ModelRef) => resolveModel(other).then(wrap) };
}

function statusOf({ status, error, limit, answer, deadEnds }: Result): RowStatus {
  if (status === "interrupted") return "not-run";
  // Time runs out in queues and retries, which says nothing about the method.
  const unlucky = answer === null && (limit === "time" || deadEnds.lost !== undefined);
  return error || unlucky || status === "waiting" ? "failed" : status;
}

function toDecide({ reason, pending = [] }: Result, { parent, rowCalls }: TrialInput): string {
  const calls = pending.map(({ id, tool, input }) => `${id.slice(0, 8)} is ${tool} ${canonical(input).slice(0, 200)}.`);
  const orRepeat = rowCalls?.graded ? " To let every method and model make its own calls, add --repeat." : "";
  const isDoubted = pending.some(({ cutOff }) => cutOff);
  const orMark = isDoubted ? ` If the tool changes nothing, name it in --read-only.${orRepeat}` : "";
  return `${reason} Call ${calls.join(" Call ")}${orMark} Decide with: coppice resume ${parent} --approve [CALL] (or --deny)`;
}

/** A run names the flags that bound it, and in a job those are the row's. */
function inRowTerms(reason: string): string {
  return reason.replace(/--(?:max-)?(calls|tokens|cost|timeout) \(budget\./, "--row-$1 (rowBudget.");
}

/** Times a run as if every call were drawn now: a call starts when it is asked for, and lasts as long as it first did. */
function callClock(entries: ReadonlyMap<string, Entry>) {
  const starts = new Map<string, number>();
  let now = 0;
  return {
    seconds: () => Math.round(now * 1000) / 1000,
    hear(event: RunEvent): void {
      if (event.type === "request") for (const key of event.keys) starts.set(key, starts.get(key) ?? now);
      const { call } = event.type === "thought" ? event.thought : event.type === "dead-end" ? event.deadEnd : {};
      if (call) now = Math.max(now, (starts.get(call) ?? 0) + (entries.get(call)?.seconds ?? 0));
    },
  };
}
