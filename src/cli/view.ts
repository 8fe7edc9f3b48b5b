import { spawn } from "node:child_process";
import { once } from "node:events";
import { problemFor } from "../catalog/problem.ts";
import { type Choices, prepare, seedOf } from "../catalog/solve.ts";
import { newRunId, type RunOptions } from "../core/run.ts";
import type { Defaults, Question } from "../viewer/api.ts";
import { startViewer } from "../viewer/index.ts";
import { prepareEdit } from "./edit-run.ts";
import { printJson, resumeCommand } from "./format.ts";
import { EXIT, interruption } from "./interrupt.ts";
import { choicesOf, type Flags, type Setup, setUp, storeOf } from "./setup.ts";
import { pinnedRecipe } from "./solve.ts";

const OPENERS: Partial<Record<NodeJS.Platform, string>> = { darwin: "open", win32: "explorer" };

export async function viewCommand(flags: Flags & { port?: number; open?: boolean }): Promise<number> {
  const setup = await setUp(flags);
  const store = storeOf(setup);
  try {
    const interrupted = once(interruption(), "abort");
    const viewer = await startViewer(
      {
        store,
        defaults: defaultsOf(setup),
        prepareQuestion: questionPreparer(setup),
        prepareEdit: (id, thought, text) => prepareEdit(store, id, thought, text, flags),
      },
      flags.port,
    );
    if (flags.json) printJson({ url: viewer.url });
    else process.stdout.write(`${viewer.url}\n`);
    process.stderr.write(`Showing the runs in ${setup.settings.store ?? ".coppice"}. Press Ctrl-C to stop.\n`);
    if (flags.open !== false && process.stdout.isTTY) openInBrowser(viewer.url);

    await interrupted;
    for (const runId of await viewer.close()) {
      process.stderr.write(`A run was interrupted. To continue: ${resumeCommand(runId, setup.settings.store)}\n`);
    }
    return EXIT.interrupted;
  } finally {
    store.close();
  }
}

/** The model is looked for only at a question, so that runs can be read with no key. */
function questionPreparer(started: Setup): (question: Question) => Promise<RunOptions> {
  // Kept for each task, or every question would start the tools' servers again.
  const loaded = new Map<string | undefined, Choices>();
  return async ({ question, method, task = started.settings.task }) => {
    const settings = { ...started.settings, task };
    const choices = loaded.get(task) ?? (await choicesOf({ ...started, settings }));
    loaded.set(task, choices);
    const prepared = await prepare({ ...choices, method: method ?? choices.method });
    const recipe = pinnedRecipe({ ...started, settings: { ...settings, method: method ?? settings.method } }, prepared);
    const runId = newRunId();
    const seed = settings.seed ?? seedOf(runId);
    return { ...prepared, problem: problemFor(prepared.task, question), runId, seed, recipe };
  };
}

function defaultsOf({ settings, objects }: Setup): Defaults {
  const configured = (object: unknown) => (object === undefined ? undefined : "from the config file");
  return {
    model: settings.model ?? configured(objects.model) ?? "local",
    method: settings.method ?? configured(objects.method),
    task: settings.task ?? configured(objects.task),
  };
}

function openInBrowser(url: string): void {
  spawn(OPENERS[process.platform] ?? "xdg-open", [url], { stdio: "ignore", detached: true })
    // With no desktop, the address that was printed is enough.
    .on("error", () => {})
    .unref();
}
