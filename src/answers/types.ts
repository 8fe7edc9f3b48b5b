import type { StandardSchemaV1 } from "@standard-schema/spec";
import { CoppiceError } from "../core/errors.ts";
import { unknownName } from "../core/suggest.ts";
import type { AnswerType } from "../core/task.ts";
import { withCalls } from "./calls.ts";
import { autoAnswer } from "./kinds/auto.ts";
import { choiceAnswer, labelAnswer } from "./kinds/choice.ts";
import { mathAnswer } from "./kinds/math.ts";
import { numberAnswer } from "./kinds/number.ts";
import { schemaAnswer } from "./kinds/schema.ts";
import { textAnswer } from "./kinds/text.ts";

const NAMED = { auto: autoAnswer, number: numberAnswer, math: mathAnswer, choice: choiceAnswer, text: textAnswer };

/** What an answer looks like: a named kind, a list of labels, a Standard Schema, or a reader of your own. */
export type AnswerSpec = keyof typeof NAMED | readonly string[] | StandardSchemaV1 | AnswerType;

/** The type of the answers that a spec gives. */
export type AnswerOf<Spec> = Spec extends string
  ? string
  : Spec extends readonly (infer Label)[]
    ? Label
    : Spec extends StandardSchemaV1
      ? StandardSchemaV1.InferOutput<Spec>
      : Spec extends AnswerType<infer A>
        ? A
        : never;

export function answerType<const Spec extends AnswerSpec>(spec: Spec): AnswerType<AnswerOf<Spec>>;
export function answerType(spec: AnswerSpec): AnswerType {
  return withCalls(kindOf(spec));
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
    if ("read" in spec && isComplete(spec)) return spec;
  }
  throw new CoppiceError(
    "input",
    `The task's "answer" is not a kind of answer. Give one of ${Object.keys(NAMED).join(", ")}, a list of labels, ` +
      "a Standard Schema (zod, Valibot, ArkType), or an object with kind, format, read, write and same.",
  );
}

function isComplete(type: AnswerType): boolean {
  return typeof type.format === "string" && [type.read, type.write, type.same].every((f) => typeof f === "function");
}
