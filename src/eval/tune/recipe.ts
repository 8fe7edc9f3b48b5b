import { existsSync, readFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { readJson } from "../../config/file.ts";
import { type Setup, without } from "../../config/layers.ts";
import { isModel, type ModelChoice, type ModelOptions, toOptions } from "../../config/models.ts";
import type { Recipe } from "../../config/recipe.ts";
import { movedTo, recipeLayer } from "../../config/recipe-file.ts";
import { pickSettings, SETTING_NAMES, SETTINGS, type Setting } from "../../config/settings.ts";
import { defined, isRecord } from "../../core/json.ts";
import { badOutput, checkOutput, keepCopy, realPath, writeError, writeWhole } from "../output/paths.ts";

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

/** What the user's own setup brings to the recipe. It may hold the library's objects. */
export function carriedOver({ settings, objects }: Setup): Recipe {
  return { ...pickSettings(objects, isCarried), ...pickSettings(settings, isCarried) } as Recipe;
}

/** A model as a recipe holds it, which is with no key. `opened` is the full name of `local`. */
export function modelInRecipe(choice: ModelChoice, opened?: string): ModelChoice {
  const options = toOptions(choice);
  if (isModel(options)) return options.standsFor ? modelInRecipe(options.standsFor as ModelChoice) : options;
  const { name = "local", apiKey: _key, concurrency: _concurrency, ...settings }: ModelOptions = options;
  const named = name === "local" && opened?.startsWith("local:") ? opened : name;
  return Object.keys(defined(settings)).length === 0 ? named : { name: named, ...defined(settings) };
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
    const lines = Object.entries(defined(value)).map(
      ([key, one]) => `${inner}${JSON.stringify(key)}: ${written(one, inner)}`,
    );
    return `{\n${lines.join(",\n")}\n${indent}}`;
  }
  return `${written(recipe, "")}\n`;
}
