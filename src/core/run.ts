import { randomBytes } from "node:crypto";
import { RunAbort } from "./abort.ts";
import { BudgetTracker } from "./budget.ts";
import { runCheck } from "./check.ts";
import { rootContext } from "./context.ts";
import { inheritance, openEditor, type Reviewer } from "./edits.ts";
import { openEffects, type RowCalls } from "./effects.ts";
import { ending, type LimitNames } from "./ending.ts";
import { asCoppiceError, CoppiceError } from "./errors.ts";
import { eventStream } from "./event-stream.ts";
import type { RunEvent, RunHeader, Store } from "./events.ts";
import { findings } from "./findings.ts";
import type { Entry } from "./journal.ts";
import { hash } from "./json.ts";
import type { Retriever } from "./knowledge.ts";
import type { Extensions, Method, ModelRef } from "./method.ts";
import { type Model, pictureNames, textOf } from "./model.ts";
import { callsToInherit } from "./past-calls.ts";
import { type Budget, type Checked, type Result, type Solution, type Summary, withItsUnit } from "./result.ts";
import { CallScheduler } from "./scheduler.ts";
import { supervise } from "./supervise.ts";
import { type Problem, questionOf, type Task } from "./task.ts";
import type { Thought } from "./thought.ts";
import type { Approver } from "./tool.ts";

/** Gives a run state that the engine knows nothing of. */
export interface Extension {
  /** Called before the method, which finds what this returns in `cx.extensions`. */
  start?(run: { readonly question: string; readonly recall: Recall }): Promise<Extensions>;
  /** Called after the method, however it ended. */
  finish?(warn: (message: string) => void): void | Promise<void>;
}

/** Reads what may change between a run and its resume, and journals it so that the resume sees the same. */
type Recall = <T>(key: string, read?: () => Promise<T>) => Promise<T | undefined>;

export interface EngineOptions extends Pick<RunHeader, "problem" | "seed" | "recipe" | "parent" | "edit"> {
  readonly method: Method;
  readonly model: Model;
  readonly task: Task;
  readonly resolveModel: (model: ModelRef) => Promise<Model>;
  readonly budget?: Budget;
  readonly store?: Store;
  readonly knowledge?: Retriever;
  /** The text at which prompts stop being alike for all problems, where that is ahead of the problem itself. */
  readonly keepBefore?: string;
  readonly extensions: readonly Extension[];
  readonly limitNames: LimitNames;
  /** Says whether the run's answer is accepted, before the summary is stored. */
  readonly assess?: (summary: Summary) => Pick<Summary, "accepted" | "confidence">;
  /** Handed to tools, and never stored. */
  readonly context?: unknown;
  readonly approve?: Approver;
  readonly rowCalls?: RowCalls;
  readonly review?: Reviewer;
  readonly signal?: AbortSignal;
  readonly onEvent?: (event: RunEvent) => void;
  /** The id of an earlier run resumes it. */
  readonly runId?: string;
  /** Resume with no new calls, and with the same calls refused and lost. */
  readonly replay?: boolean;
}

export function newRunId(): string {
  return randomBytes(6).toString("hex");
}

/** The id of a run's root thought, under which its calls are journalled. */
export function rootId(problem: Problem, seed: number): string {
  return hash({ problem, seed });
}

export function methodName(method: Method): string {
  return method.spec ?? (method.name || "custom");
}

/** Runs a method from the top. Once it has started it does not throw: whatever goes wrong is in the result. */
export async function runEngine(options: EngineOptions): Promise<Result> {
  const { problem, seed, method, model, task, budget = {}, store, replay = false, runId = newRunId() } = options;
  const began = performance.now();
  const id = rootId(problem, seed);
  const root: Thought<Problem> = { id, operation: "root", step: "problem", parents: [], index: 0, value: problem };
  const names = { method: methodName(method), model: model.name, seed };

  const abort = new RunAbort();
  const { emit, graph, warnings, close } = eventStream(runId, abort, replay ? undefined : store, options.onEvent);
  const { recipe, parent, edit, context, approve, resolveModel, knowledge, limitNames } = options;
  const header = { root: id, problem, ...names, task: task.name, budget, recipe, parent, edit };
  emit({ type: "run-started", header });
  if (abort.error) throw abort.error;
  // Only now, when the store has made this process the run's owner, can nobody else add to its journal.
  const append = async (entries: readonly Entry[]) => store?.journal.append(id, entries);
  const history = await historyOf(id, runId, options).catch((error) => {
    abort.fail(asCoppiceError(error, "store"));
    return [];
  });

  const tracker = new BudgetTracker(budget, model);
  const deadline = budget.seconds === undefined || replay ? undefined : Date.now() + budget.seconds * 1000;
  const journal = { runId, history, replay, abort, append, emit };
  const ownText = options.keepBefore ?? problem.messages.map(textOf).find((text) => text.trim());
  const keepBefore = store?.onDisk ? ownText : undefined;
  const scheduler = new CallScheduler({
    ...journal,
    keepBefore,
    deadline,
    tracker,
    isJobRow: !!parent,
    preferred: edit?.runId,
  });
  const effects = openEffects({ ...journal, stops: scheduler.stops, context, approve, rowCalls: options.rowCalls });
  const editor = openEditor({ ...journal, stops: scheduler.stops, review: replay ? undefined : options.review });
  const shared = { root: id, scheduler, effects, editor, emit, resolveModel, knowledge };
  const warn = (message: string) => emit({ type: "warning", message });
  const recall: Recall = async <T>(key: string, read?: () => Promise<T>) => {
    const earlier = history.find((entry) => entry.runId === runId && entry.key === key);
    if (earlier || !read) return earlier?.recalled as T | undefined;
    const recalled = await read();
    await append([{ runId, key, recalled }]);
    return recalled;
  };
  let check: Checked | undefined;
  async function work() {
    const question = questionOf(problem);
    const states = await Promise.all(options.extensions.map(({ start }) => start?.({ question, recall })));
    const cx = rootContext(shared, { model, task, extensions: Object.assign({}, ...states) });
    const thought = asSolution(await method(cx, root));
    const last = thought && { ...thought, value: await withItsUnit(thought, task.answer, question) };
    if (!last || !task.check || effects.pending().length > 0) return last;
    // A run that is aborted during the check keeps its answer, with no verdict.
    check = await abort.race(() => runCheck(task, last.value.answer, question, warn)).catch(() => undefined);
    return last;
  }
  emit({ type: "thought", thought: root });
  const found = await supervise(work, { scheduler, effects, abort }, deadline, options.signal);
  const pending = effects.pending();
  // An answer that was reached without a waiting call may not stand once the call is made.
  const last = pending.length > 0 ? undefined : found;
  for (const { finish } of options.extensions) await finish?.(warn);

  const built = graph.build();
  const isCutShort = abort.stop || scheduler.stops.size > 0 || built.deadEnds.some(({ cause }) => cause === "lost");
  if (!isCutShort) await effects.finish();
  const { usage } = tracker;
  const facts = {
    solution: last?.value,
    check,
    stops: scheduler.stops,
    deadEnds: built.deadEnds,
    pending,
    budget,
    usage,
    limitNames,
    pictures: pictureNames(problem.messages),
  };
  const assessed = (summary: Summary): Summary => ({ ...summary, ...options.assess?.(summary) });
  const summarise = (): Summary =>
    assessed({
      runId,
      ...ending({ ...facts, error: abort.error }),
      ...findings(last, built),
      check: last && check,
      warnings: [...warnings],
      ...names,
      seconds: Math.round(performance.now() - began) / 1000,
      usage,
    });
  emit({ type: "run-finished", summary: summarise() });
  close();
  // Again, because recording the end can itself fail.
  return { ...summarise(), graph: built };
}

async function historyOf(root: string, runId: string, options: EngineOptions): Promise<readonly Entry[]> {
  const { store, edit, replay, rowCalls } = options;
  const history = (await store?.journal.read(root)) ?? [];
  const own = rowCalls?.inherited?.length ? history.filter((entry) => entry.runId === runId) : [];
  const ofRow = callsToInherit([rowCalls?.inherited ?? []], own).map((entry) => ({ ...entry, runId }));
  const inherited = edit && !replay ? inheritance(runId, edit, history) : ofRow;
  if (inherited.length === 0) return history;
  await store?.journal.append(root, inherited);
  return [...history, ...inherited];
}

/** A method in plain JavaScript can return anything. */
function asSolution(last: Thought<Solution> | undefined): Thought<Solution> | undefined {
  if (last === undefined || last === null) return undefined;
  if (last.id && last.value?.answer !== undefined) return last;
  throw new CoppiceError(
    "method",
    'The method must return nothing, or a thought that holds an answer: cx.derive(thought, "answer", { answer, reply: { text } }).',
  );
}
