import { editableRun, editedRun, editOf } from "../config/edit.ts";
import { type Setup, type StoredSetup, storedSetup } from "../config/layers.ts";
import { resolveMethod } from "../config/methods.ts";
import { resolveModel } from "../config/models.ts";
import { prepare } from "../config/prepare.ts";
import { choicesLoader, methodOf, modelOf } from "../config/resolve.ts";
import type { RunOptions } from "../config/run.ts";
import { isTakenBy, pickSettings, settingsOf } from "../config/settings.ts";
import { CoppiceError } from "../core/errors.ts";
import type { RunHeader } from "../core/events.ts";
import { methodName } from "../core/run.ts";
import type { RunStore, StoredSolve } from "../store/index.ts";
import type { Flags } from "./flags.ts";
import { setUpAgain, warn } from "./setup.ts";
import type { StoredJobSetup } from "./watch-job.ts";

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
  choose = choicesLoader(warn),
): Promise<RunOptions> {
  const original = editableRun(store, id);
  const change = editOf(store, original, thought, text);
  const limits = pickSettings(flags, (setting) => isTakenBy("edit", setting));
  const setup = await setUpAgain(await storedSetupOf(store, original), limits);
  const prepared = await prepare(await choose(setup));
  return { ...(await editedRun(store, original, change, prepared)), recipe: storedSetup(setup, prepared.model) };
}

async function storedSetupOf(store: RunStore, { runId, header }: StoredSolve): Promise<StoredSetup> {
  const recipe = (header.parent ? store.get(header.parent).header : header).recipe;
  if (recipe?.folder === undefined) {
    const call = `edit("${runId}", thought, text, { store, … })`;
    throw new CoppiceError("input", `Run ${runId} was started from code. Edit it there: ${call}.`);
  }
  return header.parent ? rowSetup(recipe as unknown as StoredJobSetup, header) : (recipe as unknown as StoredSetup);
}

/** What would have run this row by itself: its own method, model and limits, out of all of the job's. */
async function rowSetup(job: StoredJobSetup, row: RunHeader): Promise<StoredSetup> {
  const setup = await setUpAgain(job, {});
  const { settings, objects } = setup;
  const chosen = {
    task: settings.task ?? (objects.task ? undefined : row.task),
    method: await methodTyped(setup, job.flags.methods ?? [settings.method], row.method),
    model: await modelTyped(setup, job.flags.models ?? [], row.model),
  };
  const unlimited = pickSettings(settings, ({ budget }) => !budget);
  const own = { ...unlimited, ...chosen, ...settingsOf("budget", row.budget), memory: undefined };
  return { folder: job.folder, settings: own, unconfirmed: job.unconfirmed };
}

async function methodTyped(setup: Setup, specs: readonly (string | undefined)[], name: string) {
  for (const spec of specs) {
    const method = await methodOf(setup, spec);
    if (method !== undefined && methodName(resolveMethod(method, setup.objects.methods)) === name) return spec;
  }
  return name;
}

async function modelTyped(setup: Setup, typed: readonly string[], name: string) {
  for (const model of typed) {
    if ((await resolveModel(modelOf(setup, model))).name === name) return model;
  }
  return setup.settings.model;
}
