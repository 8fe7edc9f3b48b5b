import { CoppiceError } from "../core/errors.ts";
import type { Store } from "../core/events.ts";
import type { Method, ModelRef } from "../core/method.ts";
import type { Model } from "../core/model.ts";
import type { Budget } from "../core/result.ts";
import { refuseUnknown } from "../core/suggest.ts";
import type { Task } from "../core/task.ts";
import { type Tools, toolsOf } from "../tools/tool-set.ts";
import { acceptanceOf } from "./certificate.ts";
import { type ExampleSettings, openExamples, taskFromExamples } from "./examples/index.ts";
import { type Knowledge, resolveKnowledge } from "./knowledge.ts";
import { openMemory } from "./memory.ts";
import { type CustomMethods, methodFor } from "./methods.ts";
import { choiceBeside, type ModelChoice, mainChoice, resolveModel } from "./models.ts";
import type { RunOptions } from "./run.ts";
import { type Face, fieldNames, isTakenBy, type SettingsWith, settingsWhere } from "./settings.ts";
import { resolveTask } from "./tasks.ts";
import { amount, checkValue } from "./values.ts";

/** The options that are as plain in code as in a file, such as `seed`. */
type PlainOptions = Omit<SettingsWith<{ option: true }>, keyof SettingsWith<{ orObject: true }>>;

/** What to run, by name or by value. */
export interface Choices<A = unknown> extends PlainOptions, Pick<ExampleSettings, "examples"> {
  /** The default is the embedded model. */
  readonly model?: ModelChoice;
  /** Other models, by the names that a method spec calls them. */
  readonly models?: Readonly<Record<string, ModelChoice>>;
  readonly task?: Task<A> | string;
  /** A method, or its spec. The default is self-consistency, over any knowledge base, or `react` with tools. */
  readonly method?: Method | string;
  /** Your own methods, from `defineMethod`, for specs to name. */
  readonly methods?: CustomMethods;
  /** What an agent may call, beside the task's own. */
  readonly tools?: Tools;
  readonly budget?: Budget;
  /** What `fot` and `augment` retrieve from. */
  readonly knowledge?: Knowledge;
}

export interface WithRowBudget {
  /** Bounds one row under one method. */
  readonly rowBudget?: Budget;
}

export type Prepared = Pick<
  RunOptions,
  "model" | "task" | "method" | "budget" | "resolveModel" | "examples" | "knowledge" | "memory" | "acceptance"
>;

/**
 * Turns names into things, and finds all that can be found wrong before anything is spent. Finding a model may ask the
 * hub, so that comes last, and callers check their own input first.
 */
export async function prepare(choices: Choices): Promise<Prepared> {
  const task = taskOf(choices);
  const knowledge = resolveKnowledge(choices.knowledge);
  const method = methodFor(task, choices.method, knowledge, choices.methods, !!choices.examples);
  const { budget = {} } = choices;
  checkBudget(budget);
  const memory = choices.memory === undefined ? undefined : await openMemory(choices.memory);
  const main = mainChoice(choices);
  const beside = (ref: ModelRef) => resolveModel(choiceBeside(ref, main, choices.models));
  const model = priced(await resolveModel(main), budget, "--price IN,OUT (the model's price)");
  const examples = openExamples(choices, task, [model.name]);
  const others = new Map<ModelRef, Promise<Model>>();
  const resolveOther = (ref: ModelRef): Promise<Model> => {
    const other = others.get(ref) ?? beside(ref).then((found) => priced(found, budget, 'its price under "models"'));
    others.set(ref, other);
    return other;
  };
  await Promise.all(method.models?.map(resolveOther) ?? []);
  const prepared = { task, method, budget, examples, knowledge, memory, model, resolveModel: resolveOther };
  return { ...prepared, acceptance: acceptanceOf(choices, prepared) };
}

/** The task, with all that the other choices add to it. */
export function taskOf({ task: given, tools, instructions, examples }: Choices): Task {
  const named = taskFromExamples(resolveTask(given), examples);
  const task = instructions === undefined ? named : { ...named, instructions };
  return tools === undefined ? task : { ...task, tools: toolsOf(task.tools, tools) };
}

/** The settings that a function of the library takes as options. */
export function optionNames(face: Face): string[] {
  const names = settingsWhere((setting) => setting.option && isTakenBy(face, setting)).map(([name]) => name);
  return [...names, "budget", ...(face === "job" ? ["rowBudget"] : [])];
}

/** Refuses an option that is not one of `names`, and a plain setting of the wrong kind. */
export function checkOptions(caller: string, options: object, names: readonly string[]): void {
  if (Object(options) !== options) throw new CoppiceError("input", `The options of ${caller} are an object.`);
  refuseUnknown(`option of ${caller}`, Object.keys(options), names);
  checkPlainOptions(options);
  checkBudget(Object(options).budget);
}

export function checkPlainOptions(options: object): void {
  for (const [name, setting] of settingsWhere(({ option, orObject }) => option && !orObject)) {
    checkValue(setting, Object(options)[name], name);
  }
}

export function checkStore(store: Store | undefined): void {
  if (store !== undefined && typeof store?.record !== "function") {
    throw new CoppiceError("input", 'The store is what openStore(folder) returns. Import that from "coppice/store".');
  }
}

export function checkBudget(budget: Budget = {}, option = "budget"): void {
  if (Object(budget) !== budget || Array.isArray(budget)) {
    const given = JSON.stringify(budget);
    throw new CoppiceError("input", `${option} names its limits, as in { costUsd: 0.05 }. It cannot be ${given}.`);
  }
  refuseUnknown(option, Object.keys(budget), fieldNames("budget"));
  for (const [, setting] of settingsWhere((one) => one.budget)) {
    const limit = Object(budget)[String(setting.budget)];
    if (limit !== Infinity)
      checkValue(setting.budget === "seconds" ? amount : setting, limit, `${option}.${setting.budget}`);
  }
}

/** Refuses a model with no price under a money budget. `setting` says how to give one. */
export function priced(model: Model, { costUsd }: Budget, setting: string): Model {
  if (model.price || costUsd === undefined) return model;
  throw new CoppiceError(
    "input",
    `The price of ${model.name} is unknown, so a money budget cannot hold. Give ${setting}, in dollars for a million tokens.`,
  );
}
