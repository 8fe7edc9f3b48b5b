import type { StandardSchemaV1 } from "@standard-schema/spec";
import { CoppiceError } from "../core/errors.ts";
import { unknownName } from "../core/suggest.ts";
import type { AnswerType } from "../core/task.ts";
import { autoAnswer } from "./kinds/auto.ts";
import { choiceAnswer } from "./kinds/choice.ts";
import { labelAnswer } from "./kinds/label.ts";
import { mathAnswer } from "./kinds/math.ts";
import { numberAnswer } from "./kinds/number.ts";
import { schemaAnswer } from "./kinds/schema.ts";
import { textAnswer } from "./kinds/text.ts";
import { withCalls } from "./tool-calls/calls.ts";
import { type Sameness, withSameness } from "./voting/compare.ts";

const NAMED = { auto: autoAnswer, number: numberAnswer, math: mathAnswer, choice: choiceAnswer, text: textAnswer };

/** The `same` of each kind that is ours. */
const comparisons = new WeakSet<object>(Object.values(NAMED).map(({ same }) => same));

/** What an answer looks like: a named kind, a list of labels, a Standard Schema, or a reader of your own. */
export type AnswerSpec = keyof typeof NAMED | readonly string[] | StandardSchemaV1 | OwnKind;

/** A user's own kind of answer, which says what is the same by `same` or by `key`. */
type OwnKind<A = unknown> = Omit<AnswerType<A>, "same"> & Sameness<A>;

/** The type of the answers that a spec gives. */
export type AnswerOf<Spec> = Spec extends string
  ? string
  : Spec extends readonly (infer Label)[]
    ? Label
    : Spec extends StandardSchemaV1
      ? StandardSchemaV1.InferOutput<Spec>
      : Spec extends OwnKind<infer A>
        ? A
        : never;

export function answerType<const Spec extends AnswerSpec>(spec: Spec): AnswerType<AnswerOf<Spec>>;
export function answerType(spec: AnswerSpec): AnswerType {
  const type = kindOf(spec);
  if (!type.isUsers) comparisons.add(type.same);
  return withCalls(type);
}

function kindOf(spec: AnswerSpec): AnswerType {
  if (typeof spec === "string") {
    if (!Object.hasOwn(NAMED, spec)) throw unknownName("kind of answer", spec, Object.keys(NAMED));
    return NAMED[spec];
  }
  if (Array.isArray(spec)) return labelAnswer(spec);
  // Some libraries' schemas are functions.
  if (spec && (typeof spec === "object" || typeof spec === "function")) {
    if ("~standard" in spec) return schemaAnswer(spec);
    if ("read" in spec && isComplete(spec)) return ownKind(spec);
  }
  throw new CoppiceError(
    "input",
    `The task's "answer" is not a kind of answer. Give one of ${Object.keys(NAMED).join(", ")}, a list of labels, ` +
      "a Standard Schema (zod, Valibot, ArkType), or an object with kind, format, read, write, and same or key.",
  );
}

function isComplete({ format, read, write, same, key }: OwnKind): boolean {
  return typeof format === "string" && [read, write, same ?? key].every((member) => typeof member === "function");
}

/** Its methods may be a class's, and use `this`. A kind that is built on one of ours compares as that one does. */
function ownKind(kind: OwnKind): AnswerType {
  const members = ["read", "write", "same", "key", "isOpen"] as const;
  const bound = members.flatMap((name) => (kind[name] ? [[name, kind[name].bind(kind)]] : []));
  const type: AnswerType = { ...kind, ...Object.fromEntries(bound) };
  const { same, key } = kind;
  return same && comparisons.has(same) && !key ? { ...type, same } : withSameness(type, type);
}
