import { acceptanceOf } from "../config/certificate.ts";
import { resolveKnowledge } from "../config/knowledge.ts";
import type { Setup } from "../config/layers.ts";
import { type CustomMethods, methodCatalog, methodFor } from "../config/methods.ts";
import { prepare, taskOf } from "../config/prepare.ts";
import { choicesLoader } from "../config/resolve.ts";
import { DEFAULT_CALLS } from "../core/budget.ts";
import { CoppiceError, messageOf } from "../core/errors.ts";
import type { ModelRef } from "../core/method.ts";
import type { Model } from "../core/model.ts";
import { nearest } from "../core/suggest.ts";
import { general } from "../tasks/basic.ts";
import { type Allowed, allowedModels } from "./allowed-models.ts";
import { badRequest } from "./errors.ts";
import { passingThrough, type Target } from "./job.ts";
import { checkLimits, type HandlerOptions } from "./options.ts";
import { limitedTo, type ServedRecipe, setupUnder } from "./recipes.ts";
import { clientMethod } from "./spec-rules.ts";

/** The name of the server's own method. */
const DEFAULT_RECIPE = "coppice";

export type Targets = Awaited<ReturnType<typeof openTargets>>;

/** Turns the `model` field of a request into what is to run, and refuses all that the operator has not allowed. */
export async function openTargets(given: Setup, options: Pick<HandlerOptions, "recipes" | "allowModels" | "budget">) {
  const limited = limitedTo(given, options.budget);
  const { maxCalls = DEFAULT_CALLS, seed: _seed, memory: _memory, ...settings } = limited.settings;
  const server = { ...limited, settings: { ...settings, maxCalls } };
  const choicesOf = choicesLoader();
  const models = await allowedModels(await choicesOf(server), options.allowModels);

  async function targetOf(setup: Setup): Promise<Target> {
    const { model = "local", budget = {}, ...choices } = await choicesOf(setup);
    checkLimits(budget);
    // An object in a recipe has no name under which a stored run could find it.
    const isNamed = Object.entries(setup.objects).every(
      ([name, one]) => name === "models" || one === Object(server.objects)[name],
    );
    return { ...(await prepare({ ...choices, model, budget })), choice: model, setup: isNamed ? setup : undefined };
  }

  /** Gives a function that gives the target with its documents as they are now. */
  function refreshing(setup: Setup, target: Target): () => Promise<Target> {
    if (!setup.settings.knowledge && !target.task.tools?.some((tool) => tool.sourceHash)) return async () => target;
    return async () => {
      const choices = await choicesOf(setup).catch((cause) => {
        throw new Error(`The documents cannot be read again. ${messageOf(cause)}`, { cause });
      });
      const knowledge = setup.settings.knowledge ? resolveKnowledge(choices.knowledge) : target.knowledge;
      const now = { ...target, task: taskOf(choices), knowledge };
      return { ...now, acceptance: acceptanceOf(choices, now) };
    };
  }

  const usual = await targetOf(server);
  const usualNow = refreshing(server, usual);
  const recipes = new Map([[DEFAULT_RECIPE, usualNow]]);
  for (const [name, recipe] of Object.entries<ServedRecipe>(options.recipes ?? {})) {
    try {
      const setup = setupUnder(server, recipe);
      recipes.set(name, refreshing(setup, await targetOf(setup)));
    } catch (cause) {
      throw new CoppiceError("input", `The recipe "${name}" cannot run. ${messageOf(cause)}`, { cause });
    }
  }
  const custom = server.objects.methods;
  const methodNames = [...methodCatalog(custom).keys()];
  const names = [
    ...new Set([...recipes.keys(), ...methodNames.filter((name) => needsNoSetup(name, custom)), ...models.names]),
  ];

  async function allowed(name: string, choices: readonly string[]): Promise<Allowed> {
    const found = await models.find(name);
    if (found) return found;
    const guess = nearest(name, choices);
    const hint = guess ? `Did you mean "${guess}"? ` : "";
    const advice = "GET /v1/models lists what there is. The operator can add a model with --allow-model.";
    throw badRequest("model", `"${name.slice(0, 200)}" is not served here. ${hint}${advice}`, "model_not_found");
  }

  async function fromSpec(spec: string): Promise<Target> {
    const { task, knowledge, examples } = usual;
    const method = methodFor(task, clientMethod(spec, maxCalls, custom), knowledge, undefined, !!examples);
    const resolveModel = async (ref: ModelRef): Promise<Model> => (await allowed(String(ref), models.names)).model;
    await Promise.all(method.models?.map(resolveModel) ?? []);
    return {
      ...(await usualNow()),
      method,
      resolveModel,
      acceptance: undefined,
      setup: { ...server, settings: { ...server.settings, method: method.spec, acceptance: undefined } },
    };
  }

  /** A method's name counts only whole or before a bracket, so `org/cot-tuned:8b` is a model. */
  async function find(name: string): Promise<Target> {
    const recipe = recipes.get(name);
    if (recipe) return recipe();
    if (!models.isListed(name) && (methodNames.includes(name) || name.includes("("))) return fromSpec(name);
    return passingThrough({ ...usual, ...(await allowed(name, [...names, ...methodNames])) });
  }

  return { names, find };
}

/** Whether a method works with no options, tools or knowledge. */
function needsNoSetup(name: string, custom?: CustomMethods): boolean {
  try {
    return !!methodFor(general, name, undefined, custom);
  } catch {
    return false;
  }
}
