import { spawn } from "node:child_process";
import { once } from "node:events";
import { rmSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { flagsLayer, over, type Setup, storedSetup } from "../../config/layers.ts";
import { methodCatalog } from "../../config/methods.ts";
import { prepare } from "../../config/prepare.ts";
import { problemFor } from "../../config/problem.ts";
import { choicesLoader } from "../../config/resolve.ts";
import { type SettingName, settingsWhere } from "../../config/settings.ts";
import { seedOf } from "../../config/solve.ts";
import { newRunId } from "../../core/run.ts";
import type { RunStore } from "../../store/index.ts";
import type { Offer } from "../../viewer/api.ts";
import type { ViewerOptions } from "../../viewer/app.ts";
import { startViewer } from "../../viewer/index.ts";
import type { Flags } from "../flags.ts";
import { printJson, resumeCommand, storeFlag } from "../format.ts";
import { EXIT, interruption } from "../interrupt.ts";
import { pageBatches } from "../page-batches.ts";
import { prepareEdit } from "../prepare-edit.ts";
import { setUp, storeFolder, storeOf, warn } from "../setup.ts";

type Preparers = Pick<ViewerOptions, "prepareQuestion" | "prepareEdit">;

/** The tasks whose questions a person can type. */
const TYPED_TASKS = ["general", "math", "choice", "game24", "writing", "sorting", "keywords", "hotpotqa", "fever"];
const OPENERS: Partial<Record<NodeJS.Platform, string>> = { darwin: "open", win32: "explorer" };

export default async function viewCommand(
  _: undefined,
  flags: Flags & { port?: number; open?: boolean },
): Promise<number> {
  const setup = await setUp(flags);
  const store = storeOf(setup);
  try {
    const interrupted = once(interruption(), "abort");
    const options = {
      store,
      defaults: offerOf(setup),
      batches: pageBatches(setup, flags),
      ...pageRuns(setup, flags, store),
    };
    const viewer = await startViewer(options, flags.port);
    if (flags.json) printJson({ url: viewer.url });
    else process.stdout.write(`${viewer.url}\n`);
    process.stderr.write(`Showing the runs in ${storeFolder(setup)}. Press Ctrl-C to stop.\n`);
    if (flags.open !== false && process.stdout.isTTY) openInBrowser(viewer.url, storeFolder(setup));

    await interrupted;
    for (const runId of await viewer.close()) {
      process.stderr.write(`A run was interrupted. To continue: ${resumeCommand(runId, setup.settings.store)}\n`);
    }
    return EXIT.interrupted;
  } finally {
    store.close();
  }
}

function offerOf({ settings, objects }: Setup): Offer {
  const usual = (name: SettingName) => String(settings[name] ?? (name in objects ? "from the config file" : ""));
  const options: Partial<Record<SettingName, string[]>> = {
    method: [...methodCatalog(objects.methods).keys()],
    task: TYPED_TASKS,
  };
  const fields = settingsWhere(({ form }) => form).map(([name]) => ({
    name,
    usual: usual(name) || "the default",
    options: options[name] ?? [],
  }));
  return { model: usual("model") || "local", store: storeFlag(settings.store), fields };
}

/** The browser is given a private file that leads to the address, since any user can read a command's arguments. */
function openInBrowser(url: string, folder: string): void {
  // A confined browser cannot read the temporary folder, and git ignores this name in the store's.
  const file = resolve(folder, `coppice.db-viewer-${new URL(url).port}.html`);
  const remove = () => rmSync(file, { force: true });
  try {
    remove();
    writeFileSync(file, `<!doctype html><meta http-equiv="refresh" content="0;url=${url}">`, {
      flag: "wx",
      mode: 0o600,
    });
  } catch {
    return;
  }
  process.once("exit", remove);
  spawn(OPENERS[process.platform] ?? "xdg-open", [file], { stdio: "ignore", detached: true })
    // With no desktop, the address that was printed is enough.
    .on("error", () => {})
    .unref();
}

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
