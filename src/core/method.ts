import type { Retriever } from "./knowledge.ts";
import type { Message, Model, ModelRequest, Reply } from "./model.ts";
import type { Solution, Vote } from "./result.ts";
import type { Problem, Task } from "./task.ts";
import type { Choice, Score, Thought } from "./thought.ts";
import type { Effect } from "./tool.ts";

/** A model, or anything that `solve` accepts in its place, such as a name. */
export type ModelRef = string | object;

/** Turns a problem into a thought that holds its answer, or into nothing when it finds none. */
export interface Method {
  (cx: Context, problem: Thought<Problem>): Promise<Thought<Solution> | undefined>;
  /** Its name in results. */
  readonly spec?: string;
  /** Other models that it may call, so that a missing key is found before anything is spent. */
  readonly models?: readonly ModelRef[];
  /** Whether it, or a method inside it, calls tools and acts in environments. A method of the user's may not say. */
  readonly acts?: boolean;
}

/** One kind of model call. */
export interface Step<Input, Output> {
  readonly name: string;
  prompt(input: Input): string | readonly Message[] | ModelRequest;
  /** Zero, one or many values. No value, or an error thrown, makes the reply a dead end. */
  parse(reply: Reply, input: Input): readonly Output[] | Promise<readonly Output[]>;
  /** Parse a reply that was cut short too. Otherwise it is a dead end. */
  readonly partial?: boolean;
  /** Reads a person's text in place of one value. The default is to parse it as a reply. */
  edit?(text: string, input: Input): Output | Promise<Output>;
  /** @internal Throws when `edit` would leave out part of a person's text. */
  checkEdit?(text: string): void;
}

/** The same step on the same thought is the same draw. To draw again, give other samples or a `key`. */
export interface DrawOptions {
  /** How many samples. The default is one. */
  readonly n?: number;
  /** The index of the first, for a later wave. */
  readonly from?: number;
  /** Sets a retry or a second expansion apart from the first. */
  readonly key?: string | number;
  /** Share the draw with every thought of the run that gives this step the same prompt. */
  readonly shared?: boolean;
  /** Refuse this call unless the budget leaves room for one more after it, so that the method can still conclude. */
  readonly keepBack?: boolean;
}

/** Higher wins. `undefined` leaves the thought unscored, which ranks last. */
export type Verdict = number | { readonly value: number; readonly feedback?: string } | undefined;

/** Scores thoughts one by one, or compares them together. Judges that differ need different names. */
export type Judge<T> = { readonly name: string; readonly oracle?: boolean } & (
  | { score(cx: Context, thought: Thought<T>): Verdict | Promise<Verdict> }
  | { compare(cx: Context, thoughts: readonly Thought<T>[]): readonly Verdict[] | Promise<readonly Verdict[]> }
);

/** State that a method hands to those inside it. Each extension adds its own field to this. */
export interface Extensions {
  readonly [name: string]: unknown;
}

export interface Changes {
  readonly task?: Task;
  readonly model?: ModelRef;
  /** Ask for log-probabilities with every call but a judge's. */
  readonly logprobs?: boolean;
  /** @internal Laid over the present ones. */
  readonly extensions?: Extensions;
}

/**
 * All that a method can do. A call that fails, is refused or cannot be parsed gives no thought rather than an error,
 * so any of these may return fewer thoughts than were asked for. Results come in input order, whatever the timing.
 */
export interface Context {
  readonly task: Task;
  readonly model: Pick<Model, "name" | "contextTokens" | "replyTokens" | "textOnly">;
  /** A call of this method's was refused by the budget, the deadline or the signal. Read it when none is in flight. */
  readonly stopped: boolean;
  /** How many of this method's calls the provider failed for good. Read it when none is in flight. */
  readonly lost: number;
  /** @internal How many replies this method has had, and how many of those were cut short. */
  readonly replies: number;
  /** @internal */
  readonly cutShort: number;
  /** This method was started by another, which may start it any number of times. */
  readonly inner: boolean;
  /** The run's knowledge base, if it was given one. */
  readonly knowledge?: Retriever;
  /** @internal */
  readonly extensions: Extensions;

  /** New thoughts from one. */
  generate<I, O>(from: Thought<I>, step: Step<I, O>, options?: DrawOptions): Promise<Thought<O>[]>;
  /** New thoughts from several. From none, no call is made. */
  aggregate<I, O>(from: readonly Thought<I>[], step: Step<I[], O>, options?: DrawOptions): Promise<Thought<O>[]>;
  /** New versions of a thought. */
  refine<I, O>(from: Thought<I>, step: Step<I, O>, options?: DrawOptions): Promise<Thought<O>[]>;
  /** Calls a tool or an environment, once however often the run is resumed. `index` sets apart equal calls. */
  act<O>(from: Thought, effect: Effect<O>, index?: number): Promise<Thought<O> | undefined>;
  /** A step done in code. */
  derive<O>(from: Thought | readonly Thought[], name: string, value: O, index?: number): Thought<O>;
  /** Independent futures of a thought, numbered from `from`. Fork 0 draws what the thought itself would. */
  fork<T>(thought: Thought<T>, n: number, from?: number): Thought<T>[];

  score<T>(thoughts: readonly Thought<T>[], judge: Judge<T>): Promise<(Score | undefined)[]>;
  /** The `n` highest scored, best first. Ties go to the earlier thought. */
  keep<T>(thoughts: readonly Thought<T>[], judge: Judge<T>, n: number): Promise<Thought<T>[]>;
  best<T>(thoughts: readonly Thought<T>[], judge: Judge<T>): Promise<Thought<T> | undefined>;
  /** Marks thoughts that the method has given up on by a rule of its own, and says why in a sentence. */
  prune(thoughts: readonly Thought[], reason?: string): void;
  /** Records which of `candidates` won the vote or decision that `outcome` holds, and returns `outcome`. */
  choose<T>(
    outcome: Thought<T>,
    candidates: readonly Thought[],
    winners: readonly Thought[],
    tally?: Choice["tally"],
  ): Thought<T>;

  /** Runs an inner method. One that runs only once can be called directly instead, and may then change the world. */
  run(method: Method, problem: Thought<Problem>): Promise<Thought<Solution> | undefined>;
  /** This run's context with another model or task. */
  with(changes: Changes): Promise<Context>;
  /** The mean log-probability of the reply that wrote a thought, where it was asked for and given. */
  logprob(thought: Thought): number | undefined;
  /** A number in [0, 1) that is the same on every replay. */
  random(thought: Thought, key?: string | number): number;
  /** Tells listeners how a vote stands. */
  report(votes: readonly Vote[]): void;
  warn(message: string): void;
}
