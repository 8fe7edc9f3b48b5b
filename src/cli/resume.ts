import { prepare } from "../catalog/solve.ts";
import { CoppiceError } from "../core/errors.ts";
import type { RunStore, StoredSolve } from "../store/index.ts";
import { choicesOf, type Flags, type Recipe, setUpAgain, withStore } from "./setup.ts";
import { watch } from "./solve.ts";

export function resumeCommand(id: string, flags: Flags): Promise<number> {
  return withStore(flags, async (store) => {
    const stored = store.get(id);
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
  return watch({ ...(await prepare(await choicesOf(setup))), problem, seed, runId, store }, setup, flags);
}
