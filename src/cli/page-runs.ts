import { flagsLayer, over, type Setup, storedSetup } from "../config/layers.ts";
import { prepare } from "../config/prepare.ts";
import { problemFor } from "../config/problem.ts";
import { choicesLoader } from "../config/resolve.ts";
import { seedOf } from "../config/solve.ts";
import { newRunId } from "../core/run.ts";
import type { RunStore } from "../store/index.ts";
import type { ViewerOptions } from "../viewer/app.ts";
import type { Flags } from "./flags.ts";
import { prepareEdit } from "./prepare-edit.ts";
import { warn } from "./setup.ts";

type Preparers = Pick<ViewerOptions, "prepareQuestion" | "prepareEdit">;

/** What the page's questions and edits run. Nothing is loaded before the first, so that runs can be read with no key. */
export function pageRuns(started: Setup, flags: Flags, store: RunStore): Preparers {
  const choicesOf = choicesLoader(warn);
  return {
    async prepareQuestion({ question, ...chosen }) {
      const asked = over(started, flagsLayer(chosen));
      const prepared = await prepare(await choicesOf(asked));
      const runId = newRunId();
      const seed = asked.settings.seed ?? seedOf(runId);
      const problem = problemFor(prepared.task, question);
      return { ...prepared, problem, runId, seed, recipe: storedSetup(asked, prepared.model) };
    },
    prepareEdit(id, thought, text) {
      // The price of one model says nothing of another, and a money limit would rest on it.
      const isOtherModel = flags.model !== undefined && flags.model !== store.get(id).model;
      return prepareEdit(store, id, thought, text, isOtherModel ? { ...flags, price: undefined } : flags, choicesOf);
    },
  };
}
