import { storedSetup } from "../../config/layers.ts";
import { prepare } from "../../config/prepare.ts";
import { problemFor } from "../../config/problem.ts";
import { choicesOf } from "../../config/resolve.ts";
import { seedOf } from "../../config/solve.ts";
import { resolveTask } from "../../config/tasks.ts";
import { newRunId } from "../../core/run.ts";
import { readProblem } from "../read-problem.ts";
import { setUp, storeOf, warn } from "../setup.ts";

import { type RunFlags, watch } from "../watch-run.ts";

export default async function solveCommand(
  question: string | undefined,
  flags: RunFlags & { file?: string },
): Promise<number> {
  const setup = await setUp(flags);
  const choices = await choicesOf(setup, warn);
  const task = resolveTask(choices.task);
  const problem = problemFor(task, await readProblem(question, flags.file, flags.interactive));
  const prepared = await prepare({ ...choices, task });
  const runId = newRunId();
  const seed = setup.settings.seed ?? seedOf(runId);
  const store = storeOf(setup);
  try {
    return await watch({ ...prepared, problem, runId, seed, store, recipe: storedSetup(setup, prepared.model) }, flags);
  } finally {
    store.close();
  }
}
