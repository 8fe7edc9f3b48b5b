import { type Prepared, prepare } from "../catalog/solve.ts";
import { CoppiceError } from "../core/errors.ts";
import type { RunHeader } from "../core/events.ts";
import { methodName } from "../core/run.ts";
import type { RunStore, StoredSolve } from "../store/index.ts";
import { choicesOf, type Flags, type Recipe, type Setup, setUpAgain, withStore } from "./setup.ts";
import { watch } from "./solve.ts";

export function resumeCommand(id: string, flags: Flags & { out?: string; report?: string }): Promise<number> {
  return withStore(flags, async (store) => {
    const stored = store.get(id);
    const stray =
      (flags.report && stored.kind !== "eval" && "--report") || (flags.out && stored.kind === "solve" && "--out");
    if (stray) throw new CoppiceError("input", `${stored.runId} is a ${stored.kind}, which takes no ${stray}.`);
    if (stored.kind === "solve") return resumeRun(stored, store, flags);
    return (await import("./eval-resume.ts")).resumeJob(stored, store, flags);
  });
}

async function resumeRun({ runId, header }: StoredSolve, store: RunStore, flags: Flags): Promise<number> {
  const { problem, seed, recipe, parent } = header;
  if (parent) throw new CoppiceError("input", `Run ${runId} is one row of ${parent}. Resume that instead.`);
  if (!recipe) {
    throw new CoppiceError(
      "input",
      `Run ${runId} was started from code. Resume it there: solve(…, { store, runId: "${runId}" }).`,
    );
  }
  const setup = await setUpAgain(recipe as unknown as Recipe, flags);
  const prepared = await prepare(await choicesOf(setup));
  assertUnchanged(runId, header, prepared, setup, flags);
  return watch({ ...prepared, problem, seed, runId, store }, setup, flags);
}

/** A config file's objects are not stored, so an edit to it could switch a run to another model and pay for all again. */
function assertUnchanged(runId: string, header: RunHeader, now: Prepared, setup: Setup, flags: Flags): void {
  const { folder, settings, objects } = setup;
  const modelIsConfigured = settings.model === undefined || Object.hasOwn(objects.models ?? {}, settings.model);
  const names = {
    model: modelIsConfigured && flags.model === undefined ? now.model.name : header.model,
    task: settings.task === undefined ? now.task.name : header.task,
    method: settings.method === undefined ? methodName(now.method) : header.method,
  };
  const changed = (["model", "task", "method"] as const).find((part) => names[part] !== header[part]);
  if (!changed) return;
  throw new CoppiceError(
    "input",
    `Run ${runId} used the ${changed} ${header[changed]}, but the settings in ${folder} now give ${names[changed]}. Restore the config file${changed === "model" ? ", or name a model with --model" : ""}.`,
  );
}
