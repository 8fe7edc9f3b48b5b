import type { Settings } from "../config/settings.ts";
import type { JsonObject } from "../core/json.ts";
import type { Job } from "../server/job.ts";
import type { Recipe, ServerSettings } from "../server/options.ts";
import type { Setup } from "./setup.ts";
import { pinnedRecipe } from "./solve.ts";

/** Gives each job the settings under which `resume`, `edit` and the viewer build the same run again, if any do. */
export function recipeMaker(setup: Setup, recipes: ServerSettings["recipes"] = {}) {
  const { seed: _seed, memory: _memory, ...shared } = setup.settings;

  return (job: Job): JsonObject | undefined => {
    const named = job.recipe === undefined ? job.method.spec : recipes[job.recipe];
    const own: Recipe = typeof named === "string" ? { method: named } : (named ?? {});
    const { method = shared.method, task = shared.task, model } = own;
    // An object in a recipe has no name to be found under.
    if (!job.settings || !isName(method) || !isName(task) || !isName(model)) return undefined;
    const { calls: maxCalls, tokens: maxTokens, costUsd: maxCost, seconds: timeout } = job.budget ?? {};
    const base = model === undefined ? shared : onOtherModel(shared, model, job);
    const settings = { ...base, ...job.settings, method, task, maxCalls, maxTokens, maxCost, timeout };
    return pinnedRecipe({ ...setup, settings }, job);
  };
}

function isName(choice: unknown): choice is string | undefined {
  return choice === undefined || typeof choice === "string";
}

/** The model flags belong to the main model. Another shares at most its endpoint. */
function onOtherModel(settings: Settings, model: string, { choice }: Job): Settings {
  const { temperature: _t, reasoningEffort: _e, replyTokens: _r, context: _c, price: _p, baseUrl, ...rest } = settings;
  return { ...rest, model, ...(Object(choice).baseUrl === baseUrl && { baseUrl }) };
}
