import { spawn } from "node:child_process";
import { once } from "node:events";
import { problemFor } from "../catalog/problem.ts";
import { prepare, seedOf } from "../catalog/solve.ts";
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
        prepareQuestion: (question) => prepareQuestion(setup, question),
        prepareEdit: (id, thought, text) => prepareEdit(store, id, thought, text, flags),
      },
      flags.port,
    );
    if (flags.json) printJson({ url: viewer.url });
    else process.stdout.write(`${viewer.url}\n`);
    process.stderr.write("The viewer is running. Press Ctrl-C to stop it.\n");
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

/** The model is looked for only now, so that runs can be read with no key. */
async function prepareQuestion(started: Setup, { question, ...chosen }: Question): Promise<RunOptions> {
  const setup = { ...started, settings: { ...started.settings, ...chosen } };
  const prepared = await prepare(await choicesOf(setup));
  const problem = problemFor(prepared.task, question);
  const runId = newRunId();
  const seed = setup.settings.seed ?? seedOf(runId);
  return { ...prepared, problem, runId, seed, recipe: pinnedRecipe(setup, prepared) };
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
