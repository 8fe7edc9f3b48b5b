import { type AnswerOf, type AnswerSpec, answerType } from "../answers/types.ts";
import { type Sameness, withSameness } from "../answers/voting/compare.ts";
import { CoppiceError } from "../core/errors.ts";
import { unknownName } from "../core/suggest.ts";
import type { Task } from "../core/task.ts";
import { type Tools, toolsOf } from "../tools/tool-set.ts";

export type TaskDefinition<Spec extends AnswerSpec = "auto"> = Omit<
  Task<AnswerOf<Spec>>,
  "name" | "answer" | "tools"
> & {
  readonly name?: string;
  /** A kind of answer, a list of labels, or a Standard Schema. The default suits any question. */
  readonly answer?: Spec;
  /** What an agent may call. */
  readonly tools?: Tools;
} & Sameness<AnswerOf<Spec>>;

const FIELD_TYPES: Readonly<Record<string, string>> = {
  name: "string",
  instructions: "string",
  examples: "object",
  validate: "function",
  check: "function",
  same: "function",
  key: "function",
  repair: "function",
  oracle: "boolean",
  tree: "object",
  graph: "object",
  environment: "object",
  trajectories: "object",
};

/** Every field is optional: a task only sharpens what methods can do with a bare question. */
export function defineTask<const Spec extends AnswerSpec = "auto">(
  definition: TaskDefinition<Spec> = {},
): Task<AnswerOf<Spec>> {
  if (typeof definition !== "object" || definition === null) {
    throw new CoppiceError("input", `defineTask takes an object of fields, not ${typeOf(definition)}.`);
  }
  const { answer = "auto", tools, ...hints } = definition;
  for (const [field, value] of Object.entries(hints)) {
    const wanted = Object.hasOwn(FIELD_TYPES, field) && FIELD_TYPES[field];
    if (!wanted) throw unknownName("task field", field, ["answer", "tools", ...Object.keys(FIELD_TYPES)]);
    if (value !== undefined && typeOf(value) !== wanted) {
      throw new CoppiceError("input", `A task's "${field}" must be of type ${wanted}, not ${typeOf(value)}.`);
    }
  }
  const { examples = [] } = hints;
  if (
    !Array.isArray(examples) ||
    examples.some((one) => typeof one?.question !== "string" || one.answer === undefined)
  ) {
    throw new CoppiceError("input", 'A task\'s "examples" must be a list of { question, reasoning, answer }.');
  }
  const { same, key, ...rest } = hints;
  if (same && key) throw new CoppiceError("input", 'A task takes "same" or "key", not both. Leave one out.');
  const type = answerType(answer) as Task<AnswerOf<Spec>>["answer"];
  return {
    ...rest,
    ...(tools !== undefined && { tools: toolsOf(tools) }),
    name: hints.name ?? "custom",
    answer: same || key ? withSameness(type, { same, key }) : type,
  };
}

function typeOf(value: unknown): string {
  return value === null ? "null" : typeof value;
}
