import { CoppiceError } from "../core/errors.ts";
import type { Method, ModelRef } from "../core/method.ts";
import { mustBePlayed, type Task } from "../core/task.ts";

/** What a method is about to run with. */
export interface MethodSetup {
  readonly task: Task;
  /** Another method starts it, any number of times. */
  readonly inner: boolean;
  /** Whether the run has a knowledge base. Left out where that is not known yet. */
  readonly hasKnowledge?: boolean;
  /** Whether the problem offers tools that the caller runs. Left out where that is not known yet. */
  readonly hasCallerTools?: boolean;
}

/** What a method says of itself, so that it can be checked, capped and compared before it runs. */
export interface Traits {
  /** The methods that it starts. Those among its options are found without this. */
  readonly inner?: readonly Method[];
  /** How many times it may start an inner method, or with none call the model. */
  readonly repeats?: number;
  /** It calls its inner method once and directly, so that one may change the world. */
  readonly wraps?: boolean;
  /** Other models that it calls. Those among its options are found without this. */
  readonly models?: readonly ModelRef[];
  /** It calls tools, or acts in an environment. */
  readonly acts?: boolean;
  /** It reads the knowledge base. */
  readonly retrieves?: boolean;
  /** It works in steps of its own, and so has no reply in which to call a client's tools. */
  readonly stepwise?: boolean;
  /** Options that a server's clients may not set. */
  readonly operatorOnly?: readonly string[];
  /** @internal One call, or a plain vote among such calls. Evaluation compares other methods with these. */
  readonly baseline?: "chain" | "vote";
  /** Throws when it cannot work with this setup. Inner methods are asked too, even if a run would never come to them. */
  validate?(setup: MethodSetup): void;
}

/** A method's traits, in which `acts`, `retrieves` and `models` answer for the methods inside it too. */
export interface KnownTraits extends Traits {
  readonly inner: readonly Method[];
  /** The options that were set. */
  readonly given?: Readonly<Record<string, unknown>>;
}

/** A plain function declares nothing, so nothing is assumed of it. */
export function traitsOf(method: Method & { readonly traits?: KnownTraits }): KnownTraits {
  return method.traits ?? { inner: [], acts: method.acts, models: method.models };
}

/** A method and all that it may start, at any depth. */
export function methodsWithin(method: Method): Method[] {
  return [method, ...traitsOf(method).inner.flatMap(methodsWithin)];
}

/** Refuses a method that cannot work, with the reason, so that nothing is spent on it. */
export function checkMethod(method: Method, setup: MethodSetup): void {
  const { task } = setup;
  const { acts, validate, inner, wraps } = traitsOf(method);
  if (mustBePlayed(task) && acts === false) {
    throw new CoppiceError("input", `${task.name} has to be played, and ${method.spec} never acts. Use react or act.`);
  }
  validate?.(setup);
  for (const one of inner) checkMethod(one, wraps ? setup : { ...setup, inner: true });
}
