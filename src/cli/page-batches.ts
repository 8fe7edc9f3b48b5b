import { readdirSync, statSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { readJson } from "../config/file.ts";
import { type Setup, storedSetup, without } from "../config/layers.ts";
import { choicesLoader } from "../config/resolve.ts";
import { CoppiceError } from "../core/errors.ts";
import { defined } from "../core/json.ts";
import { slotsOf } from "../data/template.ts";
import { roundPercent } from "../eval/format.ts";
import { readingOf } from "../eval/job/data.ts";
import type { BatchRequest, Limits, RecipeOffer } from "../viewer/jobs/api.ts";
import type { PageBatches, PreparedBatch } from "../viewer/jobs/batch-routes.ts";
import type { Flags, JobFlags } from "./flags.ts";
import { setUp, setUpAgain, warn } from "./setup.ts";
import type { StoredJobSetup } from "./watch-job.ts";

/** A recipe may hold its worked examples. A larger file is data, and is not worth reading to find that out. */
const LARGEST_RECIPE_BYTES = 20_000_000;
const RECIPE_KEYS = ["method", "model", "task", "instructions", "examples"];

/** What the viewer's batches run. The page picks a recipe from those in the working folder, and can name no other file. */
export function pageBatches(started: Setup, flags: Flags): PageBatches {
  const choicesOf = choicesLoader(warn);

  async function recipes(): Promise<RecipeOffer[]> {
    const offers: RecipeOffer[] = [{ summary: summaryOf(started) }];
    for (const file of recipeFiles(started.folder)) {
      // One with a fault is offered too, and picking it shows the fault.
      offers.push({ file, summary: await setUp({ ...flags, recipe: file }).then(summaryOf, () => "cannot be used") });
    }
    return offers;
  }

  /** The page may lower the limits that the command was given, and never raise them. */
  function within({ maxCost, maxCalls }: Limits): Limits {
    const least = (asked?: number, most?: number) => (asked === undefined ? most : Math.min(asked, most ?? asked));
    return defined({ maxCost: least(maxCost, flags.maxCost), maxCalls: least(maxCalls, flags.maxCalls) });
  }

  async function prepared(setup: Setup, data: string, own: JobFlags, runId?: string): Promise<PreparedBatch> {
    const { memory: _memory, ...choices } = await choicesOf(setup);
    // The path stays relative, so that the project can be moved.
    const stored = { ...storedSetup(setup), data: relative(setup.folder, data), flags: defined(own) };
    return { data, options: { ...choices, ...readingOf(own), concurrency: setup.settings.concurrency, runId, stored } };
  }

  return {
    recipes,
    async prepare(data, request) {
      const { recipe, instructions, sheet } = request;
      if (recipe !== undefined && !recipeFiles(started.folder).includes(recipe)) {
        throw new CoppiceError("input", `There is no recipe ${JSON.stringify(recipe)} in ${started.folder}.`);
      }
      const setup = await setUp({ ...flags, ...defined({ recipe, instructions }), ...within(request) });
      return prepared(setup, data, { sheet, ...questionFrom(request) });
    },
    async prepareAgain({ runId, header }, limits) {
      const stored = header.recipe as unknown as StoredJobSetup;
      const settings = without(stored.settings, ["maxCost", "maxCalls"]);
      const setup = await setUpAgain({ ...stored, settings }, within(limits));
      return prepared(setup, resolve(setup.folder, stored.data), stored.flags, runId);
    },
  };
}

function recipeFiles(folder: string): string[] {
  function isRecipe(path: string): boolean {
    try {
      const keys = statSync(path).size <= LARGEST_RECIPE_BYTES ? Object.keys(Object(readJson(path))) : [];
      // A report names its method and model too.
      return RECIPE_KEYS.some((key) => keys.includes(key)) && !keys.includes("runId");
    } catch {
      return false;
    }
  }
  return readdirSync(folder).filter(
    (name) => /^(?!coppice\.config\.).*\.json$/.test(name) && isRecipe(join(folder, name)),
  );
}

function questionFrom({ columns }: BatchRequest): JobFlags {
  if (columns.length === 1) return { questionColumn: columns[0] };
  const unfit = columns.find((name) => slotsOf(`{${name}}`)[0] !== name);
  if (unfit !== undefined) {
    throw new CoppiceError(
      "input",
      `The column ${unfit} has a brace or a quote in its name. Rename it, or tick it alone.`,
    );
  }
  return { questionTemplate: columns.map((name) => `${name}: {${name}}`).join("\n") };
}

function summaryOf({ settings, objects }: Setup): string {
  const { method, task, acceptance, model = objects.model ? "the config file's model" : "local" } = settings;
  const certified = acceptance?.threshold !== null && acceptance;
  const parts = [task, `${method ?? "the default method"} on ${model}`];
  return [...parts, certified && `at most ${roundPercent(certified.maxError)} wrong`].filter(Boolean).join(", ");
}
