import { type DrawServices, draw } from "./draw.ts";
import type { Effects } from "./effects.ts";
import { digest, hash } from "./json.ts";
import type { Retriever } from "./knowledge.ts";
import type { Changes, Context, DrawOptions, Extensions, Judge, Method, ModelRef, Step, Verdict } from "./method.ts";
import type { Model } from "./model.ts";
import type { Vote } from "./result.ts";
import type { Problem, Task } from "./task.ts";
import type { Choice, DeadEnd, Operation, Score, Thought } from "./thought.ts";
import type { Effect } from "./tool.ts";

/** What a run gives its contexts. */
interface Services extends Omit<DrawServices, "logprobs"> {
  readonly resolveModel: (model: ModelRef) => Promise<Model>;
  readonly effects: Effects;
  readonly knowledge?: Retriever;
}

/** What all the contexts of one run share. */
interface Shared extends Services, DrawServices {
  /** How many times over a thought is fork 0 of itself. Without it, inner fork 1 of outer fork 0 is outer fork 1. */
  readonly forkDepths: WeakMap<Thought, number>;
  readonly verdicts: WeakMap<object, Map<string, Verdict | Promise<Verdict>>>;
}

interface Scope {
  readonly model: Model;
  readonly task: Task;
  readonly extensions: Extensions;
  readonly logprobs?: boolean;
  readonly parent?: RunContext;
  /** Stands for one run of an inner method, for which the budget can keep a call back. */
  readonly caller?: object;
  /** Calls made here are a judge's. */
  readonly judging?: boolean;
}

/** The context of a run's outermost method. */
export function rootContext(services: Services, scope: Pick<Scope, "model" | "task" | "extensions">): Context {
  const tables = { forkDepths: new WeakMap(), verdicts: new WeakMap(), logprobs: new Map() };
  return new RunContext({ ...services, ...tables }, scope);
}

/** Each inner method gets a context of its own, so that `stopped` and `lost` never depend on a sibling's timing. */
class RunContext implements Context {
  stopped = false;
  lost = 0;
  replies = 0;
  cutShort = 0;
  readonly #shared: Shared;
  readonly #scope: Scope;

  constructor(shared: Shared, scope: Scope) {
    this.#shared = shared;
    this.#scope = scope;
  }

  get task(): Task {
    return this.#scope.task;
  }

  get model(): Model {
    return this.#scope.model;
  }

  get inner(): boolean {
    return this.#scope.caller !== undefined;
  }

  get knowledge(): Retriever | undefined {
    return this.#shared.knowledge;
  }

  get extensions(): Extensions {
    return this.#scope.extensions;
  }

  generate<I, O>(from: Thought<I>, step: Step<I, O>, options?: DrawOptions): Promise<Thought<O>[]> {
    return this.#draw("generate", [from.id], from.value, step, options);
  }

  aggregate<I, O>(from: readonly Thought<I>[], step: Step<I[], O>, options?: DrawOptions): Promise<Thought<O>[]> {
    if (from.length === 0) return Promise.resolve([]);
    const values = from.map(({ value }) => value);
    return this.#draw("aggregate", ids(from), values, step, options);
  }

  refine<I, O>(from: Thought<I>, step: Step<I, O>, options?: DrawOptions): Promise<Thought<O>[]> {
    return this.#draw("refine", [from.id], from.value, step, options);
  }

  async act<O>(from: Thought, effect: Effect<O>, index = 0): Promise<Thought<O> | undefined> {
    const outcome = await this.#shared.effects.act(from, effect, index);
    if (!("cause" in outcome)) return outcome;
    this.#note(outcome.cause);
    return undefined;
  }

  derive<O>(from: Thought | readonly Thought[], step: string, value: O, index = 0): Thought<O> {
    const parents = "id" in from ? [from.id] : ids(from);
    const id = hash(["derive", step, parents, index, value]);
    return this.#add({ id, operation: "derive", step, parents, index, value });
  }

  fork<T>(thought: Thought<T>, n: number, from = 0): Thought<T>[] {
    const { forkDepths } = this.#shared;
    const depth = forkDepths.get(thought) ?? 0;
    return Array.from({ length: n }, (_, i) => {
      const index = from + i;
      if (index === 0) {
        const first = { ...thought };
        forkDepths.set(first, depth + 1);
        return first;
      }
      const id = digest(`fork ${thought.id} ${depth} ${index}`);
      return this.#add({ id, operation: "fork", step: "fork", parents: [thought.id], index, value: thought.value });
    });
  }

  async score<T>(thoughts: readonly Thought<T>[], judge: Judge<T>): Promise<(Score | undefined)[]> {
    if (thoughts.length === 0) return [];
    const verdicts = await this.#child({ judging: true }).#ask(judge, thoughts);
    return thoughts.map((thought, i) => {
      const verdict = verdicts[i];
      const mark = typeof verdict === "number" ? { value: verdict } : verdict;
      if (!mark || !Number.isFinite(mark.value)) return undefined;
      const score = { thought: thought.id, judge: judge.name, ...mark, ...(judge.oracle && { oracle: true }) };
      this.#shared.emit({ type: "score", score });
      return score;
    });
  }

  async keep<T>(thoughts: readonly Thought<T>[], judge: Judge<T>, n: number): Promise<Thought<T>[]> {
    const scores = await this.score(thoughts, judge);
    const ranked = thoughts
      .map((thought, i) => ({ thought, value: scores[i]?.value ?? -Number.MAX_VALUE }))
      .sort((a, b) => b.value - a.value)
      .map(({ thought }) => thought);
    this.prune(ranked.slice(n), `${n === 1 ? "Not the best" : `Not among the best ${n}`} by ${judge.name}.`);
    return ranked.slice(0, n);
  }

  async best<T>(thoughts: readonly Thought<T>[], judge: Judge<T>): Promise<Thought<T> | undefined> {
    return (await this.keep(thoughts, judge, 1))[0];
  }

  prune(thoughts: readonly Thought[], reason?: string): void {
    if (thoughts.length > 0) this.#shared.emit({ type: "pruned", thoughts: ids(thoughts), reason });
  }

  choose<T>(outcome: Thought<T>, candidates: readonly Thought[], won: readonly Thought[], tally?: Choice["tally"]) {
    const winners = new Set(ids(won));
    const losers = ids(candidates).filter((id) => !winners.has(id));
    const choice = { thought: outcome.id, winners: [...winners], losers, ...(tally && { tally }) };
    this.#shared.emit({ type: "choice", choice });
    return outcome;
  }

  async run(method: Method, problem: Thought<Problem>): ReturnType<Method> {
    const caller = {};
    try {
      return await method(this.#child({ caller }), problem);
    } finally {
      this.#shared.scheduler.dismiss(caller);
    }
  }

  async with(changes: Changes): Promise<Context> {
    const { task = this.task, logprobs = this.#scope.logprobs } = changes;
    const extensions = changes.extensions ? { ...this.extensions, ...changes.extensions } : this.extensions;
    const model = changes.model === undefined ? this.model : await this.#shared.resolveModel(changes.model);
    return this.#child({ task, model, extensions, logprobs });
  }

  logprob({ call }: Thought): number | undefined {
    return call === undefined ? undefined : this.#shared.logprobs.get(call);
  }

  random(thought: Thought, key: string | number = ""): number {
    return Number.parseInt(digest(`random ${thought.id} ${key}`).slice(0, 12), 16) / 2 ** 48;
  }

  report(votes: readonly Vote[]): void {
    this.#shared.emit({ type: "votes", votes });
  }

  warn(message: string): void {
    this.#shared.emit({ type: "warning", message });
  }

  #child(changes: Partial<Scope>): RunContext {
    return new RunContext(this.#shared, { ...this.#scope, ...changes, parent: this });
  }

  #add<T>(thought: Thought<T>): Thought<T> {
    this.#shared.emit({ type: "thought", thought });
    return thought;
  }

  #draw<I, O>(operation: Operation, parents: string[], input: I, step: Step<I, O>, options?: DrawOptions) {
    const { model, judging, caller } = this.#scope;
    const logprobs = this.#scope.logprobs && !judging;
    const onOutcome = this.#note;
    const what = { operation: judging ? "score" : operation, parents, input, step, model, logprobs, caller, onOutcome };
    return draw(this.#shared, what, options);
  }

  readonly #note = (cause?: DeadEnd["cause"]): void => {
    if (cause === "stopped") this.stopped = true;
    else if (cause === "lost") this.lost++;
    else this.replies++;
    if (cause === "truncated") this.cutShort++;
    if (this.#scope.parent) this.#scope.parent.#note(cause);
  };

  /** A judge is asked once about a thought, however often the thought competes. */
  async #ask<T>(judge: Judge<T>, thoughts: readonly Thought<T>[]): Promise<readonly Verdict[]> {
    if ("compare" in judge) return judge.compare(this, thoughts);
    const known = this.#shared.verdicts.get(judge) ?? new Map<string, Verdict | Promise<Verdict>>();
    this.#shared.verdicts.set(judge, known);
    for (const thought of thoughts) if (!known.has(thought.id)) known.set(thought.id, judge.score(this, thought));
    return Promise.all(thoughts.map(({ id }) => known.get(id)));
  }
}

function ids(thoughts: readonly Thought[]): string[] {
  return thoughts.map(({ id }) => id);
}
