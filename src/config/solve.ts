import type { Reviewer } from "../core/edits.ts";
import { CoppiceError } from "../core/errors.ts";
import type { RunEvent, RunHeader, Store } from "../core/events.ts";
import { digest } from "../core/json.ts";
import type { Result } from "../core/result.ts";
import { newRunId } from "../core/run.ts";
import type { Approver } from "../core/tool.ts";
import type { RunStore } from "../store/types.ts";
import { type Choices, checkOptions, checkStore, optionNames, prepare } from "./prepare.ts";
import { type ProblemInput, problemFor } from "./problem.ts";
import type { WithRecipe } from "./recipe.ts";
import { run } from "./run.ts";
import { resolveTask } from "./tasks.ts";

export interface SolveOptions<A = unknown> extends Choices<A>, WithRecipe {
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

export const SOLVE_OPTIONS = [
  ...optionNames("solve"),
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
export async function solve<A = string>(input: ProblemInput, given: SolveOptions<A> = {}): Promise<Result<A>> {
  checkOptions("solve", given, SOLVE_OPTIONS);
  const options = await overRecipe(given);
  const { store, replay, context, approve, review, signal, onEvent, runId = newRunId() } = options;
  const edited = options.runId === undefined ? undefined : editedHeader(store, runId);
  const { seed = edited?.seed ?? seedOf(runId) } = options;
  if (replay && !(store && options.runId)) throw new CoppiceError("input", "A replay needs a store and a runId.");
  checkStore(store);
  const task = resolveTask(options.task);
  const problem = problemFor(task, input);
  const prepared = await prepare({ ...options, task });
  const hooks = { context, approve, review, signal, onEvent };
  return run({ ...prepared, ...hooks, problem, seed, runId, store, replay, edit: edited?.edit }) as Promise<Result<A>>;
}

/** Most programs give no recipe, so its readers load only when one does. */
export async function overRecipe<Options extends SolveOptions>(options: Options): Promise<Options> {
  return options.recipe === undefined ? options : (await import("./recipe.ts")).withRecipe(options, "solve");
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
