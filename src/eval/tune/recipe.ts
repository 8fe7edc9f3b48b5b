import { existsSync, readFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { readJson } from "../../config/file.ts";
import { type Setup, without } from "../../config/layers.ts";
import { hasWholeSpec } from "../../config/methods.ts";
import { isModel, type ModelChoice, type ModelOptions, toOptions } from "../../config/models.ts";
import type { Choices } from "../../config/prepare.ts";
import type { Recipe } from "../../config/recipe.ts";
import { movedTo, recipeLayer } from "../../config/recipe-file.ts";
import { fieldsOf, pickSettings, SETTING_NAMES, SETTINGS, type Setting, settingsOf } from "../../config/settings.ts";
import { defined, isRecord } from "../../core/json.ts";
import { badOutput, checkOutput, keepCopy, realPath, writeError, writeWhole } from "../output/paths.ts";
import type { Candidate } from "./candidates.ts";
import type { Plan } from "./plan.ts";

/** The settings that the search decides, and those that bound or seed the search and not the recipe's own runs. */
const DECIDED: readonly Setting[] = [
  SETTINGS.model,
  SETTINGS.models,
  SETTINGS.method,
  SETTINGS.acceptance,
  SETTINGS.seed,
];

const isCarried = (setting: Setting) =>
  !setting.personal && !setting.secret && !setting.budget && !setting.model && !DECIDED.includes(setting);

/** Turns candidates into recipes, over what the user's own setup brings. They may hold the library's objects. */
export function recipeMaker({ options, dataset, seats }: Plan, { settings, objects }: Setup) {
  const { models, methods: custom, command } = options;
  const base = {
    version: 1,
    task: dataset.format?.task,
    ...pickSettings(objects, isCarried),
    ...pickSettings(settings, isCarried),
  } as Recipe;
  const inRecipe = (name: string) =>
    modelInRecipe(models[name] as ModelChoice, seats.find((seat) => seat.name === name)?.variant.model.name);

  return {
    /** All that any candidate's recipe could hold of the setup. */
    draft: { ...base, models: Object.fromEntries(seats.map(({ name }) => [name, inRecipe(name)])) },

    of({ model, variant, seat }: Candidate): Recipe & Pick<Choices, "model" | "models"> {
      const { method, examples } = variant;
      const others = (method.models ?? []).filter((one) => typeof one === "string" && Object.hasOwn(models, one));
      // What `local` means depends on the weights that are on disk.
      const main = model === "local" ? variant.model.name : model;
      const listed = [[main, inRecipe(model)], ...others.map((name) => [name, inRecipe(String(name))])];
      return {
        ...base,
        method: command?.files.get(method) ?? (hasWholeSpec(method, custom) ? method.spec : method),
        model: main,
        // A name that needs no settings stands for itself, unless it would then share the first model's endpoint.
        models: listed.length === 1 && inRecipe(model) === main ? undefined : Object.fromEntries(listed),
        shots: examples?.settings.shots,
        embedding: examples?.settings.embedding,
        ...seat.lesson,
      };
    },
  };
}

/** A model as a recipe holds it, which is with no key. `opened` is the full name of `local`. */
function modelInRecipe(choice: ModelChoice, opened?: string): ModelChoice {
  const options = toOptions(choice);
  if (isModel(options)) return options.standsFor ? modelInRecipe(options.standsFor as ModelChoice) : options;
  const { name = "local" }: ModelOptions = options;
  const isShared = (setting: Setting) => !setting.personal && !setting.secret && setting !== SETTINGS.concurrency;
  const settings = fieldsOf("model", pickSettings(settingsOf("model", options), isShared));
  const named = name === "local" && opened?.startsWith("local:") ? opened : name;
  return Object.keys(settings).length === 0 ? named : { name: named, ...settings };
}

const isPlain = (value: unknown): boolean =>
  Object(value) !== value ||
  ((Array.isArray(value) || isRecord(value)) && Object.values(value as object).every(isPlain));

/** The part of a recipe that a file can hold, and the names of the settings that it cannot. */
export function plainRecipe(recipe: Recipe): { plain: Recipe; leftOut: string[] } {
  const { tools, models = {} } = recipe;
  const isServer = (tool: unknown) => /^\s*mcp:/.test(String(tool));
  const listed = Array.isArray(tools) ? (tools as string[]) : undefined;
  const inCode = Object.keys(recipe).filter((name) => name !== "models" && !isPlain(Object(recipe)[name]));
  const modelsInCode = Object.keys(models).filter((name) => !isPlain(models[name]));
  const plain = without({ ...recipe, models: without(models, modelsInCode) }, inCode);
  const kept = {
    ...plain,
    ...(plain.tools && { tools: listed?.filter((tool) => !isServer(tool)) }),
    models: Object.keys(plain.models).length > 0 ? plain.models : undefined,
  };
  const leftOut = [...inCode, ...modelsInCode.map((name) => `models.${name}`), ...(listed?.filter(isServer) ?? [])];
  return { plain: defined(kept) as Recipe, leftOut };
}

/** Checks where the recipe goes before anything is spent, and gives the function that writes it. Its paths start at `folder`. */
export function recipeFile(path: string, input: string | undefined, folder: string, draft: Recipe) {
  if (!/\.json$/i.test(path)) throw badOutput("--out", path, "a recipe's name must end in .json.");
  if (checkOutput("--out", path, input) && !isRecipe(path)) {
    throw badOutput("--out", path, "the file exists, and is not a recipe. Delete it, or name another.");
  }
  recipeLayer(plainRecipe(draft).plain, { place: "the tuned recipe" });

  return (recipe: Recipe, warn: (message: string) => void): void => {
    try {
      const final = realPath(path);
      const text = recipeText(movedTo(recipe, { from: folder, to: dirname(resolve(path)) }));
      const earlier = existsSync(final) ? readFileSync(final, "utf8") : "";
      if (earlier && earlier !== text) warn(`The earlier ${path} is kept as ${keepCopy(final)}.`);
      writeWhole(final, text);
    } catch (error) {
      throw writeError(path, error);
    }
  };
}

function isRecipe(path: string): boolean {
  const known = [...SETTING_NAMES, "version", "budget", "rowBudget"];
  try {
    const held = readJson(path);
    return (
      isRecord(held) && Object.keys(held).every((name) => known.includes(name)) && !/coppice\.config\.json$/.test(path)
    );
  } catch {
    return false;
  }
}

/** Each item of a list of objects gets one line, so that examples and bands stay readable. */
function recipeText(recipe: Recipe): string {
  function written(value: unknown, indent: string): string {
    const inner = `${indent}  `;
    if (Array.isArray(value) && value.some(isRecord)) {
      return `[\n${value.map((item) => inner + JSON.stringify(item)).join(",\n")}\n${indent}]`;
    }
    if (!isRecord(value)) return JSON.stringify(value);
    // The examples are long, and would hide the rest.
    const fields = Object.entries(defined(value)).sort(
      ([a], [b]) => Number(a === "examples") - Number(b === "examples"),
    );
    const lines = fields.map(([key, one]) => `${inner}${JSON.stringify(key)}: ${written(one, inner)}`);
    return `{\n${lines.join(",\n")}\n${indent}}`;
  }
  return `${written(recipe, "")}\n`;
}
