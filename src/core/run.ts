import { randomBytes } from "node:crypto";
import { RunContext } from "./context.ts";
import { Door } from "./door.ts";
import { ending } from "./ending.ts";
import { asCoppiceError, CoppiceError, messageOf } from "./errors.ts";
import type { EventBody, RunEvent, RunHeader, Store } from "./events.ts";
import type { Failure, FailureMemory } from "./forest-hints.ts";
import { graphBuilder, reach } from "./graph.ts";
import { Halt } from "./halt.ts";
import type { Entry } from "./journal.ts";
import { hash } from "./json.ts";
import type { Retriever } from "./knowledge.ts";
import { Ledger } from "./ledger.ts";
import { inFixedOrder, recall } from "./memory.ts";
import type { Method, ModelRef } from "./method.ts";
import { type Model, textOf } from "./model.ts";
import type { Budget, Result, Solution, Summary } from "./result.ts";
import type { Problem, Task } from "./task.ts";
import type { Graph, Thought } from "./thought.ts";

/** How long a halted method has to return its best answer. Only a check or a method that hangs needs it all. */
const WIND_DOWN_MS = 2000;
/** A longer timer would fire at once. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

export const UNUSED_KNOWLEDGE = "The knowledge base is unused. Use fot, or wrap a method, as in augment(method=cot).";

export interface RunOptions extends Pick<RunHeader, "problem" | "seed" | "recipe" | "parent"> {
  readonly method: Method;
  readonly model: Model;
  readonly task: Task;
  readonly resolveModel: (model: ModelRef) => Promise<Model>;
  readonly budget?: Budget;
  readonly store?: Store;
  readonly knowledge?: Retriever;
  readonly memory?: FailureMemory;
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
export async function run(options: RunOptions): Promise<Result> {
  const { problem, seed, method, model, task, budget = {}, store, replay = false, runId = newRunId() } = options;
  const began = performance.now();
  const id = rootId(problem, seed);
  const root: Thought<Problem> = { id, operation: "root", step: "problem", parents: [], index: 0, value: problem };
  const names = { method: methodName(method), model: model.name, seed };

  const halt = new Halt();
  const { emit, graph, warnings, close } = eventStream(runId, halt, replay ? undefined : store, options.onEvent);
  const { recipe, parent } = options;
  emit({ type: "run-started", header: { root: id, problem, ...names, task: task.name, budget, recipe, parent } });
  if (halt.error) throw halt.error;
  // Only now, when the store has made this process the run's owner, can nobody else add to its journal.
  const history = (await store?.journal.read(id).catch((error) => halt.fail(asCoppiceError(error, "store")))) ?? [];

  const ledger = new Ledger(budget, model);
  const deadline = budget.seconds === undefined || replay ? undefined : Date.now() + budget.seconds * 1000;
  const append = async (entries: readonly Entry[]) => store?.journal.append(id, entries);
  const door = new Door({ runId, history, replay, deadline, ledger, halt, append, emit });
  const { resolveModel, knowledge: retrieve } = options;
  let retrieved = false;
  const knowledge: Retriever | undefined =
    retrieve &&
    ((question, count) => {
      retrieved = true;
      return retrieve(question, count);
    });
  const tables = { forkDepths: new WeakMap(), verdicts: new WeakMap(), logprobs: new Map() };
  const shared = { root: id, door, emit, resolveModel, knowledge, ...tables };
  const memory = replay ? undefined : options.memory;
  const failures: Failure[] = [];
  async function work() {
    const asked = problem.messages.findLast(({ role }) => role === "user");
    const known = await recall(memory, { runId, question: asked ? textOf(asked) : "", history, append });
    const lessons = { known, add: (failure: Failure) => void failures.push(failure) };
    return checked(await method(new RunContext(shared, { model, task, lessons }), root));
  }
  emit({ type: "thought", thought: root });
  const last = await supervise(work, door, halt, deadline, options.signal);
  // An evaluation compares methods with and without it.
  if (knowledge && !retrieved && !parent) emit({ type: "warning", message: UNUSED_KNOWLEDGE });
  await memory?.remember(inFixedOrder(failures)).catch((error) => {
    emit({ type: "warning", message: `This run's failures could not be remembered: ${messageOf(error)}` });
  });

  const built = graph.build();
  const { usage } = ledger;
  const summarise = (): Summary => ({
    runId,
    ...ending({ solution: last?.value, error: halt.error, stops: door.stops, deadEnds: built.deadEnds, budget, usage }),
    ...findings(last, built),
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

/** A method in plain JavaScript can return anything. */
function checked(last: Thought<Solution> | undefined): Thought<Solution> | undefined {
  if (last === undefined || last === null) return undefined;
  if (last.id && last.value?.answer !== undefined) return last;
  throw new CoppiceError(
    "method",
    'The method must return nothing, or a thought that holds an answer: cx.derive(thought, "answer", { answer, reply: { text } }).',
  );
}

/** Sends each event to the graph, the store and the listener, once. */
function eventStream(runId: string, halt: Halt, store: Store | undefined, listener: RunOptions["onEvent"]) {
  const graph = graphBuilder();
  const warnings = new Set<string>();
  let open = true;
  const emit = (body: EventBody): void => {
    if (!open || !graph.add(body)) return;
    if (body.type === "warning") {
      if (warnings.has(body.message)) return;
      warnings.add(body.message);
    }
    const event = body as EventBody & { runId: string; at: number };
    event.runId = runId;
    event.at = Date.now();
    try {
      store?.record(event);
    } catch (error) {
      halt.fail(asCoppiceError(error, "store"));
    }
    try {
      listener?.(event);
    } catch (error) {
      warnings.add(`The event listener threw: ${messageOf(error)}`);
    }
  };
  const close = (): void => {
    open = false;
  };
  return { emit, graph, warnings, close };
}

/** Waits for the method under the deadline and the caller's signal, then stops whatever it left running. */
async function supervise<T>(work: () => Promise<T>, door: Door, halt: Halt, deadline?: number, signal?: AbortSignal) {
  const timers: NodeJS.Timeout[] = [];
  const interrupt = (): void => halt.now("interrupted");
  const hung = new Promise<undefined>((resolve) => {
    const giveUp = (): void => {
      door.stops.add(halt.stop ?? "failed");
      resolve(undefined);
    };
    halt.signal.addEventListener("abort", () => timers.push(setTimeout(giveUp, WIND_DOWN_MS)));
  });
  const left = (deadline ?? Infinity) - Date.now();
  if (left < LONGEST_TIMER_MS) timers.push(setTimeout(() => halt.now("time"), left));
  if (signal?.aborted) interrupt();
  signal?.addEventListener("abort", interrupt);

  let result: T | undefined;
  try {
    result = await Promise.race([work(), hung]);
  } catch (error) {
    const message = `The method or its task threw: ${messageOf(error)}`;
    halt.fail(error instanceof CoppiceError ? error : new CoppiceError("method", message, { cause: error }));
  }
  await door.close();
  signal?.removeEventListener("abort", interrupt);
  for (const timer of timers) clearTimeout(timer);
  return result;
}

function findings(last: Thought<Solution> | undefined, graph: Graph) {
  const deadEnds: { -readonly [Cause in keyof Summary["deadEnds"]]: number } = {};
  for (const { cause } of graph.deadEnds) deadEnds[cause] = (deadEnds[cause] ?? 0) + 1;
  const { answer = null, agreement = null, fieldAgreement, votes, tie, decidedBy, reply } = last?.value ?? {};
  const oracle = graph.scores.some((score) => score.oracle) || undefined;
  return {
    answer,
    agreement,
    fieldAgreement,
    votes,
    tie,
    decidedBy,
    reply,
    thought: last?.id,
    ...(last && reach(graph, last.id)),
    oracle,
    deadEnds,
  };
}
