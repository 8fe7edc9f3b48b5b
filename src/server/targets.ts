import { methodCatalog, methodFor } from "../config/methods.ts";
import { prepare } from "../config/solve.ts";
import { DEFAULT_CALLS } from "../core/budget.ts";
import { CoppiceError, messageOf } from "../core/errors.ts";
import type { ModelRef } from "../core/method.ts";
import type { Model } from "../core/model.ts";
import type { Budget } from "../core/result.ts";
import { nearest } from "../core/suggest.ts";
import { general } from "../tasks/basic.ts";
import { type Allowed, allowedModels } from "./allowed-models.ts";
import { badRequest } from "./errors.ts";
import { passingThrough, type Target } from "./job.ts";
import type { HandlerOptions, Recipe } from "./options.ts";
import { clientMethod } from "./spec-rules.ts";

/** The name of the server's own method. */
const DEFAULT_RECIPE = "coppice";

export type Targets = Awaited<ReturnType<typeof openTargets>>;

/** Turns the `model` field of a request into what is to run, and refuses all that the operator has not allowed. */
export async function openTargets(options: HandlerOptions) {
  const models = await allowedModels(options);
  const limit = { ...options.budget, calls: options.budget?.calls ?? DEFAULT_CALLS };

  async function targetOf({ model, budget, method = options.method, task = options.task }: Recipe): Promise<Target> {
    const { choice } = model === undefined ? models.main : await models.beside(model);
    const shared = { models: options.models, tools: options.tools, knowledge: options.knowledge };
    const prepared = await prepare({ ...shared, model: choice, method, task, budget: tightest(limit, budget) });
    return { ...prepared, choice };
  }

  const usual = await targetOf({});
  const recipes = new Map<string, Target>([[DEFAULT_RECIPE, { ...usual, recipe: DEFAULT_RECIPE }]]);
  for (const [name, recipe] of Object.entries(options.recipes ?? {})) {
    const target = await targetOf(typeof recipe === "string" ? { method: recipe } : recipe).catch((cause) => {
      throw new CoppiceError("input", `The recipe "${name}" cannot run. ${messageOf(cause)}`, { cause });
    });
    recipes.set(name, { ...target, recipe: name });
  }
  const methodNames = [...methodCatalog().keys()];
  const names = [...new Set([...recipes.keys(), ...methodNames.filter((name) => needsNoSetup(name)), ...models.names])];

  async function allowed(name: string, choices: readonly string[]): Promise<Allowed> {
    const found = await models.find(name);
    if (found) return found;
    const guess = nearest(name, choices);
    const hint = guess ? `Did you mean "${guess}"? ` : "";
    const advice = "GET /v1/models lists what there is. The operator can add a model with --allow-model.";
    throw badRequest("model", `"${name.slice(0, 200)}" is not served here. ${hint}${advice}`, "model_not_found");
  }

  async function fromSpec(spec: string): Promise<Target> {
    const method = methodFor(usual.task, clientMethod(spec, limit.calls), usual.knowledge !== undefined);
    const resolveModel = async (ref: ModelRef): Promise<Model> => (await allowed(String(ref), models.names)).model;
    await Promise.all(method.models?.map(resolveModel) ?? []);
    return { ...usual, method, resolveModel };
  }

  /** A method's name counts only whole or before a bracket, so `org/cot-tuned:8b` is a model. */
  async function find(name: string): Promise<Target> {
    const recipe = recipes.get(name);
    if (recipe) return recipe;
    if (!models.isListed(name) && (methodNames.includes(name) || name.includes("("))) return fromSpec(name);
    return passingThrough({ ...usual, ...(await allowed(name, [...names, ...methodNames])) });
  }

  return { names, find };
}

/** Whether a method works with no options, tools or knowledge. */
function needsNoSetup(name: string): boolean {
  try {
    return !!methodFor(general, name, false);
  } catch {
    return false;
  }
}

/** Where both set a limit, the lower holds. */
export function tightest(one: Budget = {}, other: Budget = {}): Budget {
  const limits = (["calls", "tokens", "costUsd", "seconds"] as const).map(
    (name) => [name, Math.min(one[name] ?? Infinity, other[name] ?? Infinity)] as const,
  );
  return Object.fromEntries(limits.filter(([, most]) => most < Infinity));
}
