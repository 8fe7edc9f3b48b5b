import type { Environment, Trajectory } from "./environment.ts";
import type { Json, JsonObject } from "./json.ts";
import { type Message, type ToolOffer, textOf } from "./model.ts";
import type { Tool } from "./tool.ts";

/** Its tools are the caller's to run: a call to them is an answer. */
export interface Problem extends ToolOffer {
  readonly messages: readonly Message[];
  /** What the task's environment is set up from, such as a game. The model sees it only through observations. */
  readonly world?: Json;
}

/** The text of the problem's last user message. */
export function questionOf({ messages }: Problem): string {
  const last = messages.findLast(({ role }) => role === "user");
  return last ? textOf(last) : "";
}

export interface Stated<A = unknown> {
  readonly answer: A;
  /** What an answer in bare digits counts or measures, as the model wrote it. */
  readonly unit?: string;
}

/**
 * An answer, or why a reply holds none, in words that the model can repair it from. With `final`, the reply was
 * understood, so the model is not asked to restate it.
 */
export type Reading<A> = Stated<A> | { readonly error: string; readonly final?: boolean };

/** How answers of one kind are asked for, read and compared. An answer is plain JSON. */
export interface AnswerType<A = unknown> {
  readonly kind: string;
  /** Tells the model what form its final answer takes. It follows the request to reason, or not to. */
  readonly format: string;
  /** The JSON Schema of a typed answer. */
  readonly schema?: JsonObject;
  /** Every answer that there can be, where they are listed. */
  readonly labels?: (question: string) => readonly string[];
  /** Finds the final answer in the visible text of a finished reply, and normalises it. */
  read(text: string, question?: string): Reading<A> | Promise<Reading<A>>;
  /** The closing line of a reply that gives this answer, as `format` asks for it and `read` finds it. */
  write(answer: A): string;
  /** Whether two answers mean the same. */
  same(a: A, b: A, question?: string): boolean | Promise<boolean>;
  /** In place of `same`: answers are the same when their keys are deeply equal. One with no key matches no other. */
  key?(answer: A, question: string): unknown;
  /** @internal `same` or `key` is the task's own, so it may be slow or throw, and nothing overrules it. */
  readonly isUsers?: boolean;
  /** Whether this answer is prose, which no other sample would match. */
  isOpen?(answer: A): boolean;
}

export interface Example<A = unknown> {
  readonly question: string;
  readonly reasoning?: string;
  readonly answer: A;
  /** A hash of the cells that `tune` made it from, by which its row is known however the question is worded. */
  readonly row?: string;
}

/** What other rows' labels say about one problem. */
export interface Neighbours {
  /** The nearest last, each with a reply that gives its label. */
  readonly examples: readonly { readonly question: string; readonly reply: string }[];
  /** Each label's probability by those rows alone, where the answer is a label. */
  probabilities(): Readonly<Record<string, number>>;
}

/** Pass or fail, or a score from 0 to 1 where 1 cannot be bettered. Feedback is shown to the model. */
export type CheckResult =
  | boolean
  | number
  | { readonly pass: boolean; readonly feedback?: string }
  | { readonly score: number; readonly feedback?: string };

/** What an answer looks like. It has no place for a label. A method that takes hints adds its own field to this. */
export interface Task<A = unknown> {
  readonly name: string;
  readonly answer: AnswerType<A>;
  readonly instructions?: string;
  readonly examples?: readonly Example<A>[];
  /** @internal Set for each run that has labelled rows. */
  readonly neighbours?: Neighbours;
  /** Throws when a question is not of this task's form. It is called before anything is spent. */
  validate?(question: string): void;
  /** Judges an answer in code. `question` is the text of the problem's last user message. */
  check?(answer: A, question: string): CheckResult | Promise<CheckResult>;
  /** The check works out the true answer, so every result that it steered says so. */
  readonly oracle?: boolean;
  /** What an agent may call. */
  readonly tools?: readonly Tool[];
  /** Where an agent acts. Its state is its own affair. */
  readonly environment?: Environment<unknown>;
  /** Worked examples for an agent, in place of the environment's. */
  readonly trajectories?: readonly Trajectory[];
}

/** Whether only an agent can do this task. */
export function mustBePlayed({ environment }: Task): boolean {
  return environment !== undefined && !environment.optional;
}
