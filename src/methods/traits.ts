import { z } from "zod";
import { CoppiceError } from "../core/errors.ts";
import { isRecord } from "../core/json.ts";
import type { Method, ModelRef } from "../core/method.ts";
import { unknownName } from "../core/suggest.ts";
import { mustBePlayed, type Task } from "../core/task.ts";

/** What a method is about to run with. */
export interface MethodSetup {
  readonly task: Task;
  /** Another method starts it, any number of times. */
  readonly inner: boolean;
  /** Whether the run has a knowledge base. Left out where that is not known yet. */
  readonly hasKnowledge?: boolean;
  /** Whether the run has labelled rows as examples. Left out where that is not known yet. */
  readonly hasExamples?: boolean;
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
  /** @internal Its answers have citations. */
  readonly cites?: boolean;
  /** It works in steps of its own, and so has no reply in which to call a client's tools. */
  readonly stepwise?: boolean;
  /** Options that a server's clients may not set. */
  readonly operatorOnly?: readonly string[];
  /** @internal One call, or a plain vote among such calls. Evaluation compares other methods with these, unless they cost `less`. */
  readonly baseline?: "chain" | "vote" | "less";
  /** Throws when it cannot work with this setup. Inner methods are asked too, even if a run would never come to them. */
  validate?(setup: MethodSetup): void;
}

/** A method's traits, in which `acts`, `retrieves` and `models` answer for the methods inside it too. */
export interface KnownTraits extends Traits {
  readonly inner: readonly Method[];
  /** Its definition's name, and the options that were set. */
  readonly name?: string;
  readonly given?: Readonly<Record<string, unknown>>;
}

const isFunction = z.custom((value) => typeof value === "function", "expected a function");
const TRAITS = {
  inner: z.array(isFunction),
  repeats: z.number().min(0).or(z.literal(Infinity)),
  wraps: z.boolean(),
  models: z.array(z.unknown()),
  acts: z.boolean(),
  retrieves: z.boolean(),
  cites: z.boolean(),
  stepwise: z.boolean(),
  operatorOnly: z.array(z.string()),
  baseline: z.string(),
  validate: isFunction,
} satisfies Record<keyof Traits, z.ZodType>;

/** A misspelt trait would silently lift a cap or a refusal. */
export function checkTraits(name: string, traits: Traits): Traits {
  if (!isRecord(traits as unknown)) throw new CoppiceError("input", `The traits of ${name} must return an object.`);
  for (const [trait, value] of Object.entries(traits)) {
    if (!Object.hasOwn(TRAITS, trait)) throw unknownName(`trait of ${name}:`, trait, Object.keys(TRAITS));
    const issue = value !== undefined && TRAITS[trait as keyof Traits].safeParse(value).error?.issues[0];
    if (issue) throw new CoppiceError("input", `Correct the trait "${trait}" of ${name}. ${issue.message}.`);
  }
  return traits;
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
