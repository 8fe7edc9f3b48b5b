import type { Json } from "./json.ts";
import type { ToolCall } from "./model.ts";
import type { Thought } from "./thought.ts";

/** A place in which an agent acts, one line of text at a time. */
export interface Environment<State = Json> {
  /** Sets it apart from the same environment on another corpus or server, so that an evaluation starts afresh. */
  readonly id?: string;
  /** A thought before every action, or only when the model chooses. */
  readonly thoughts: "dense" | "sparse";
  /** The most steps in an episode. A sparse thought is a step. */
  readonly steps: number;
  /** It only helps to answer a question, so methods that never act can run on its task too. */
  readonly optional?: boolean;
  /** Turns a user's text, such as a game file, into what a person would call the question and what only `open` reads. */
  load?(text: string): { readonly question: string; readonly world: Json };
  /** Throws when the problem is not of this environment's form. It does no I/O. */
  open(question: string, world: Json | undefined): World<State>;
}

/**
 * An environment, set up for one problem. All that changes is in the state, which is small, plain JSON. So each branch
 * has a copy of its own, and a resumed or edited run carries on from the journal.
 */
export interface World<State = Json> {
  /** Tells the model what it is doing, and which actions there are. */
  readonly instructions: string;
  /** Sets of worked examples. Under `monologue` their thoughts only name the goal and the subgoal. */
  examples?(style: "reasoning" | "monologue"): readonly (readonly Trajectory[])[];
  /** GBNF rules, one of them named `action`, for one well-formed action. */
  grammar?(state: State): string;
  /** Every action that applies. A model under a grammar is held to those that it has not tried, and the result says so. */
  actions?(state: State): readonly string[];
  /** What differs when the world gives all the help that it can. An agent may choose to play without it. */
  readonly guided?: Partial<World<State>> & { readonly thoughts?: Environment["thoughts"] };
  /** Its observation is the first that the model sees. Where that is empty, the model sees the question. */
  start(signal: AbortSignal): Turn<State> | Promise<Turn<State>>;
  /** Must leave `state` as it was, and be safe to repeat. It throws only when the environment itself has failed. */
  step(state: State, action: string, signal: AbortSignal): Turn<State> | Promise<Turn<State>>;
}

/** What came of an action. */
export interface Turn<State = Json> {
  readonly state: State;
  readonly observation: string;
  /** The goal and where the agent stands, shown after the observation. A change opens the actions tried so far again. */
  readonly status?: string;
  /** `malformed`: it was no action of this environment's. `nothing`: it was one, but found or did nothing. */
  readonly fault?: "malformed" | "nothing";
  readonly done?: boolean;
  /** With `done`: the answer that the agent gave, in its own words, for the task's kind of answer to read. */
  readonly said?: string;
  /** With `done`: how the episode came out, as the run's answer. With neither this nor `said`, there is no answer. */
  readonly answer?: Json;
}

/** A worked example. */
export interface Trajectory {
  /** The question, or the first observation. */
  readonly opening: string;
  /** The last step needs no observation. */
  readonly steps: readonly (Pick<Move, "thought"> &
    Partial<Pick<Turn, "observation" | "status">> & { action: string })[];
}

/** An observation that an answer rests on. */
export interface Evidence {
  readonly action: string;
  readonly observation: string;
}

/** The value of a thought in which an agent thinks, acts or answers. */
export interface Move {
  readonly thought?: string;
  /** One line, in the text protocol. */
  readonly action?: string;
  /** Native tool calls, and what the provider wants back with them. */
  readonly calls?: readonly ToolCall[];
  readonly opaque?: Json;
  /** A reply that gives the answer. */
  readonly final?: string;
}

/** The value of a thought that holds what came of an action. The first of an episode has an empty action. */
export interface Observed extends Partial<Turn<unknown>>, Evidence {
  readonly observation: string;
}

const MOVE_FIELDS = ["thought", "action", "calls", "opaque", "final"];

/** Whether an agent thinks, acts or answers in this thought. */
export function isMove(thought: Thought): thought is Thought<Move> {
  const { step, value } = thought;
  if ((step !== "thought" && step !== "action") || !(value instanceof Object)) return false;
  return Object.keys(value).every((field) => MOVE_FIELDS.includes(field));
}

/** Whether this thought holds what came of an agent's action. */
export function isObserved(thought: Thought): thought is Thought<Observed> {
  const { value } = thought;
  return value instanceof Object && "action" in value && "observation" in value;
}
