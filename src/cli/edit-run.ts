import { editableRun, editedRun, editOf } from "../config/edit.ts";
import { resolveMethod } from "../config/methods.ts";
import { resolveModel } from "../config/models.ts";
import type { RunOptions } from "../config/run.ts";
import { prepare } from "../config/solve.ts";
import { CoppiceError } from "../core/errors.ts";
import type { RunHeader } from "../core/events.ts";
import { methodName } from "../core/run.ts";
import type { RunStore, StoredSolve } from "../store/index.ts";
import type { JobRecipe } from "./eval-job.ts";
import { choicesOf, type Flags, methodOf, modelOf, type Recipe, type Setup, setUpAgain } from "./setup.ts";
import { pinnedRecipe } from "./solve.ts";

/**
 * Checks an edit, and gives the options of its new run, with nothing stored or spent. Of the flags only the limits, the
 * price and the concurrency count, since under any other change the run would not lead to the same thought.
 */
export async function prepareEdit(
  store: RunStore,
  id: string,
  thought: string,
  text: string,
  flags: Flags,
  choose = choicesOf,
): Promise<RunOptions> {
  const original = editableRun(store, id);
  const change = editOf(store, original, thought, text);
  const { maxCalls, maxTokens, maxCost, timeout, concurrency, price } = flags;
  const limits = { maxCalls, maxTokens, maxCost, timeout, concurrency, price };
  const setup = await setUpAgain(await recipeFor(store, original), limits);
  const prepared = await prepare(await choose(setup));
  return { ...(await editedRun(store, original, change, prepared)), recipe: pinnedRecipe(setup, prepared) };
}

async function recipeFor(store: RunStore, { runId, header }: StoredSolve): Promise<Recipe> {
  const recipe = (header.parent ? store.get(header.parent).header : header).recipe;
  if (recipe?.folder === undefined) {
    const call = `edit("${runId}", thought, text, { store, … })`;
    throw new CoppiceError("input", `Run ${runId} was started from code. Edit it there: ${call}.`);
  }
  return header.parent ? rowRecipe(recipe as unknown as JobRecipe, header) : (recipe as unknown as Recipe);
}

/** What would have run this row by itself: its own method, model and limits, out of all of the job's. */
async function rowRecipe(job: JobRecipe, row: RunHeader): Promise<Recipe> {
  const setup = await setUpAgain(job, {});
  const { settings, objects } = setup;
  const { calls: maxCalls, tokens: maxTokens, costUsd: maxCost, seconds: timeout } = row.budget;
  const chosen = {
    task: settings.task ?? (objects.task ? undefined : row.task),
    method: await methodTyped(setup, job.flags.methods ?? [settings.method], row.method),
    model: await modelTyped(setup, job.flags.models ?? [], row.model),
  };
  const limits = { maxCalls, maxTokens, maxCost, timeout };
  return { folder: job.folder, settings: { ...settings, ...chosen, ...limits, memory: undefined } };
}

async function methodTyped(setup: Setup, specs: readonly (string | undefined)[], name: string) {
  for (const spec of specs) {
    const method = await methodOf(setup, spec);
    if (method !== undefined && methodName(resolveMethod(method)) === name) return spec;
  }
  return name;
}

async function modelTyped(setup: Setup, typed: readonly string[], name: string) {
  for (const model of typed) {
    if ((await resolveModel(modelOf(setup, model))).name === name) return model;
  }
  return setup.settings.model;
}
