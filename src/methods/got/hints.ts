import type { Context, DrawOptions, Judge, Method } from "../../core/method.ts";
import type { Message, ModelRequest, Reply } from "../../core/model.ts";
import type { CheckResult } from "../../core/task.ts";
import type { Thought } from "../../core/thought.ts";

/** A function that is typed as a method is, so that a task with any answer type is still a `Task`. */
type Callback<Args extends unknown[], Result> = { call(...args: Args): Result }["call"];

/** What a thought in a graph of operations holds. */
export interface State<A = unknown> {
  /** The question, or the part of it, that this thought is about. */
  readonly input: string;
  readonly answer?: A;
  /** The reply as the model wrote it. */
  readonly text?: string;
  /** The text is work towards an answer, and may not be one. */
  readonly note?: boolean;
  /** Which parts of a divided input it covers, from 1. */
  readonly parts?: readonly number[];
  /** The answers that it was merged from, where a step keeps them. */
  readonly merged?: readonly A[];
  /** Operations that should have gone into it, and gave nothing. */
  readonly missing?: readonly string[];
}

/** One kind of call. `state` is what the new thought inherits, and `inputs` are the thoughts that it is made from. */
export interface GraphStep<A = unknown> {
  readonly name?: string;
  prompt(state: State<A>, inputs: readonly State<A>[]): string | readonly Message[] | ModelRequest;
  /** Each update is laid over `state` to make one thought. None makes the reply a dead end. */
  parse(reply: Reply, state: State<A>, inputs: readonly State<A>[]): Updates<A> | Promise<Updates<A>>;
  /** Parse a reply that was cut short too. */
  readonly partial?: boolean;
}

type Updates<A> = readonly Partial<State<A>>[];

/** What an operation asks of its step. */
export interface Assignment {
  readonly inputs: readonly Thought<State>[];
  readonly state: State;
  readonly draw: DrawOptions;
  /** What a scorer found wrong with the input. */
  readonly feedback?: string;
}

/** A step that makes its own calls. */
export type Action = (cx: Context, assignment: Assignment) => Promise<Thought<State>[]>;

/** `"check"`, `"rating"`, the name of one of the task's scorers, a function like a task's check, or a judge. */
export type Scorer<A = unknown> =
  string | Callback<[answer: A, input: string], CheckResult | Promise<CheckResult>> | Judge<State<A>>;

/** How an operation writes thoughts. With none of these, the model is asked for the task's answer. */
export interface Writing<A> {
  /** A step, or the name of one of the task's. */
  readonly step?: string | GraphStep<A> | Action;
  /** A template over `{question}`, `{input}`, `{thought}`, `{thoughts}` and `{feedback}`. */
  readonly prompt?: string;
  /** Each item of the list in the reply to `prompt` becomes the input of a thought of its own. */
  readonly list?: boolean;
  readonly method?: Method;
}

export interface Sampling<A> {
  readonly samples?: number;
  /** Draw the samples in waves, and no more once a thought is perfect by this scorer. */
  readonly until?: Scorer<A>;
  /** The size of the first wave. The default is 1. */
  readonly wave?: number;
  /** How many more to draw, one by one, while no sample has given a thought. */
  readonly retries?: number;
}

export interface Scoring<A> {
  /** The default is the task's check, or else a model's rating. */
  readonly scorer?: Scorer<A>;
  /** A template that asks a model for a mark from 0 to 10, or for yes or no when it validates. */
  readonly rubric?: string;
  /** How many of the model's marks to average. */
  readonly samples?: number;
}

export type GraphOperation<A = unknown> = {
  readonly id?: string;
  /** Ids of operations, or `"input"` for the problem. The default is the operation before this one. */
  readonly inputs?: readonly string[];
} & (
  | ({ readonly op: "generate" | "aggregate" } & Writing<A> & Sampling<A>)
  | ({ readonly op: "improve" } & Writing<A>)
  | ({ readonly op: "score"; readonly combined?: boolean } & Scoring<A>)
  | ({ readonly op: "validateAndImprove"; readonly tries?: number; readonly improve?: boolean } & Writing<A> &
      Scoring<A>)
  | { readonly op: "keepBestN"; readonly n?: number; readonly higherIsBetter?: boolean }
  | { readonly op: "keepValid" }
  | { readonly op: "selector"; readonly select: Selection<A> }
);

/** Positions among the inputs, from 0; `"split"` for the task's split; or a function, which may invent states. */
export type Selection<A> =
  | readonly number[]
  | "split"
  | Callback<[states: readonly State<A>[], warn: (message: string) => void], readonly State<A>[]>;

/** A graph of operations. Its answer is the best thought of the last one. */
export interface OperationGraph<A = unknown> {
  readonly name?: string;
  readonly operations: readonly GraphOperation<A>[];
}

/** The options of `got` that shape a task's own graph. */
export interface GraphSettings {
  /** Draw all that the paper draws, whatever the scores. */
  readonly paper: boolean;
  readonly split: "code" | "model";
  readonly parts?: number | "sentences";
  /** About how many times over the question fills the room for a prompt. 0 when the context is unknown. */
  readonly load: number;
}

export type SplitUnit = "paragraphs" | "lines" | "sentences" | "words";

declare module "../../core/task.ts" {
  interface Task<A> {
    /** Split and merge for graphs. */
    readonly graph?: GraphHints<A>;
  }
}

export interface GraphHints<A> {
  /** Where the input may be cut, or a function that cuts it. */
  readonly split?: SplitUnit | ((question: string) => readonly string[]);
  /** Joins the answers for the parts, in order. Without it, the model takes notes on each part and joins those. */
  merge?(answers: readonly A[]): A;
  /** What a graph that is written as JSON can name. */
  readonly steps?: Readonly<Record<string, GraphStep<A>>>;
  readonly scorers?: Readonly<Record<string, Exclude<Scorer<A>, string>>>;
  /** The task's own graph for this question. With none, `got` divides the input or plans. */
  build?(question: string, settings: GraphSettings): OperationGraph<A> | undefined;
}
