import type { Reviewer } from "../core/edits.ts";
import { CoppiceError } from "../core/errors.ts";
import type { RunEvent, RunHeader, Store } from "../core/events.ts";
import { digest } from "../core/json.ts";
import type { Method, ModelRef } from "../core/method.ts";
import type { Model } from "../core/model.ts";
import type { Budget, Result } from "../core/result.ts";
import { newRunId } from "../core/run.ts";
import { unknownName } from "../core/suggest.ts";
import type { Task } from "../core/task.ts";
import type { Approver } from "../core/tool.ts";
import type { RunStore } from "../store/types.ts";
import { type Tools, toolsOf } from "../tools/tool-set.ts";
import { type Knowledge, resolveKnowledge } from "./knowledge.ts";
import { openMemory } from "./memory.ts";
import { methodFor } from "./methods.ts";
import { type ModelChoice, resolveModel, resolverBeside } from "./models.ts";
import { type ProblemInput, problemFor } from "./problem.ts";
import { type RunOptions, run } from "./run.ts";
import { resolveTask } from "./tasks.ts";

/** What to run, by name or by value. */
export interface Choices<A = unknown> {
  /** The default is the embedded model. */
  readonly model?: ModelChoice;
  /** Other models, by the names that a method spec calls them. */
  readonly models?: Readonly<Record<string, ModelChoice>>;
  readonly task?: Task<A> | string;
  /** A method, or its spec. The default is self-consistency, over any knowledge base, or `react` with tools. */
  readonly method?: Method | string;
  /** What an agent may call, beside the task's own. */
  readonly tools?: Tools;
  readonly budget?: Budget;
  /** What `fot` and `augment` retrieve from. */
  readonly knowledge?: Knowledge;
  /** A file that keeps self-correction's failures from run to run. */
  readonly memory?: string;
}

export interface SolveOptions<A = unknown> extends Choices<A> {
  /** The same seed reuses the store's replies. The default is a fresh one. */
  readonly seed?: number;
  /** With no store, nothing is written. */
  readonly store?: Store;
  /** Names the run. If the store has it already, it is resumed: finished calls are not paid for again. */
  readonly runId?: string;
  /** With `runId`: repeat that run exactly, and make no call. */
  readonly replay?: boolean;
  /** Handed to every tool, and never stored. */
  readonly context?: unknown;
  /** Decides on calls that need approval. Without it, such a call ends the run as `waiting`. */
  readonly approve?: Approver;
  /** Pauses at each thought, to accept or rewrite it. */
  readonly review?: Reviewer;
  readonly signal?: AbortSignal;
  readonly onEvent?: (event: RunEvent) => void;
}

export type Prepared = Pick<
  RunOptions,
  "model" | "task" | "method" | "budget" | "resolveModel" | "knowledge" | "memory"
>;

export const SOLVE_OPTIONS = [
  "model",
  "models",
  "task",
  "method",
  "tools",
  "budget",
  "knowledge",
  "memory",
  "seed",
  "store",
  "runId",
  "replay",
  "context",
  "approve",
  "review",
  "signal",
  "onEvent",
];

/** Answers one problem. It throws on bad input, before any call. After that, every ending is in the result. */
export async function solve<A = string>(input: ProblemInput, options: SolveOptions<A> = {}): Promise<Result<A>> {
  const stray = Object.keys(options).find((name) => !SOLVE_OPTIONS.includes(name));
  if (stray) throw unknownName("option of solve", stray, SOLVE_OPTIONS);
  const { store, replay, context, approve, review, signal, onEvent, runId = newRunId() } = options;
  const edited = options.runId === undefined ? undefined : editedHeader(store, runId);
  const { seed = edited?.seed ?? seedOf(runId) } = options;
  if (replay && !(store && options.runId)) throw new CoppiceError("input", "A replay needs a store and a runId.");
  if (!Number.isSafeInteger(seed)) throw new CoppiceError("input", `The seed must be a whole number, not ${seed}.`);
  checkStore(store);
  const task = resolveTask(options.task);
  const problem = problemFor(task, input);
  const prepared = await prepare({ ...options, task });
  const hooks = { context, approve, review, signal, onEvent };
  return run({ ...prepared, ...hooks, problem, seed, runId, store, replay, edit: edited?.edit }) as Promise<Result<A>>;
}

/** The header of this run if it began as an edit, whose seed is then its original's. */
function editedHeader(store: (Store & Partial<RunStore>) | undefined, runId: string): RunHeader | undefined {
  try {
    const stored = store?.get?.(runId);
    return stored?.kind === "solve" && stored.runId === runId && stored.header.edit ? stored.header : undefined;
  } catch (error) {
    // The store has no such run yet.
    if (error instanceof CoppiceError && error.code === "input") return undefined;
    throw error;
  }
}

/** A run's id is enough to find its seed again. */
export function seedOf(runId: string): number {
  return Number.parseInt(digest(runId).slice(0, 12), 16);
}

/**
 * Turns names into things, and finds all that can be found wrong before anything is spent. Finding a model may ask the
 * hub, so that comes last, and callers check their own input first.
 */
export async function prepare(choices: Choices): Promise<Prepared> {
  const task = withTools(resolveTask(choices.task), choices.tools);
  const method = methodFor(task, choices.method, choices.knowledge !== undefined);
  const budget = checkBudget(choices.budget ?? {});
  const knowledge = resolveKnowledge(choices.knowledge);
  const memory = choices.memory === undefined ? undefined : await openMemory(choices.memory);
  const alias = typeof choices.model === "string" && Object.hasOwn(choices.models ?? {}, choices.model);
  const main = alias ? choices.models?.[choices.model as string] : choices.model;
  const beside = resolverBeside(main, choices.models);
  const model = priced(await resolveModel(main), budget, "--price IN,OUT (the model's price)");
  const others = new Map<ModelRef, Promise<Model>>();
  const resolveOther = (ref: ModelRef): Promise<Model> => {
    const other = others.get(ref) ?? beside(ref).then((found) => priced(found, budget, 'its price under "models"'));
    others.set(ref, other);
    return other;
  };
  await Promise.all(method.models?.map(resolveOther) ?? []);
  return { task, method, budget, knowledge, memory, model, resolveModel: resolveOther };
}

export function withTools(task: Task, tools: Tools | undefined): Task {
  return tools === undefined ? task : { ...task, tools: toolsOf(task.tools, tools) };
}

export function checkStore(store: Store | undefined): void {
  if (store !== undefined && typeof store?.record !== "function") {
    throw new CoppiceError("input", 'The store is what openStore(folder) returns. Import that from "coppice/store".');
  }
}

export function checkBudget(budget: Budget): Budget {
  const limits = ["calls", "tokens", "costUsd", "seconds"];
  if (typeof budget !== "object") {
    throw new CoppiceError("input", `A budget names its limits, as in { costUsd: 0.05 }. It cannot be ${budget}.`);
  }
  for (const [name, value] of Object.entries(budget)) {
    if (!limits.includes(name)) throw unknownName("budget", name, limits);
    if (value !== undefined && !(typeof value === "number" && value >= 0)) {
      throw new CoppiceError("input", `budget.${name} must be a number, 0 or more, not ${value}.`);
    }
  }
  return budget;
}

function priced(model: Model, { costUsd }: Budget, setting: string): Model {
  if (model.price || costUsd === undefined) return model;
  throw new CoppiceError(
    "input",
    `The price of ${model.name} is unknown, so a money budget cannot hold. Give ${setting}, in dollars for a million tokens.`,
  );
}
