import { over, type Setup, without } from "../config/layers.ts";
import { choiceBeside, type ModelChoice } from "../config/models.ts";
import { layered, type Recipe, type WithRecipe } from "../config/recipe.ts";
import { recipeLayer } from "../config/recipe-file.ts";
import { aliasesOf, modelOf } from "../config/resolve.ts";
import { fieldsOf, pickSettings, settingsOf } from "../config/settings.ts";
import { defined, isRecord } from "../core/json.ts";
import type { Budget } from "../core/result.ts";

/** What a request gets by naming it as its model: a method's spec, or a recipe, which may be over a recipe's file. */
export type ServedRecipe = string | (Recipe & WithRecipe);

/** The server's own setup under one of the operator's recipes, which can lower its limits but not raise them. */
export function setupUnder(server: Setup, given: ServedRecipe): Setup {
  const { recipe, ...own } = isRecord(given) ? given : { method: given, recipe: undefined };
  const blank = { folder: server.folder, settings: {}, objects: { recipe, models: aliasesOf(server) } };
  const { settings, objects, unconfirmed } = layered(blank, recipeLayer(own, { place: "it", isOwn: true }));
  const layer = { settings, objects: defined(without(objects, ["models"])), unconfirmed };
  const base =
    settings.model === undefined && objects.model === undefined ? server : onOtherModel(server, settings.model);
  // The server's own rule of acceptance was certified for its own recipe.
  const untuned = { ...base, settings: without(base.settings, ["acceptance"]) };
  return limitedTo(over(untuned, layer), fieldsOf("budget", server.settings));
}

/** The model's settings belong to the main model. Another shares at most its endpoint. */
function onOtherModel(server: Setup, name: string | undefined): Setup {
  const { folder, settings, objects, unconfirmed } = server;
  const others = without(settings, Object.keys(pickSettings(settings, ({ model }) => model)));
  if (name === undefined) return { ...server, settings: others };
  const choice = choiceBeside(name, modelOf(server), aliasesOf(server)) as ModelChoice;
  // The endpoint is among the settings too, so that a stored run finds it again.
  const shared = Object(choice).baseUrl === settings.baseUrl && defined({ baseUrl: settings.baseUrl });
  const models = { ...objects.models, [name]: choice };
  return { folder, settings: { ...others, ...shared }, objects: { ...objects, models }, unconfirmed };
}

/** Where both set a limit, the lower holds. */
export function limitedTo(setup: Setup, most: Budget = {}): Setup {
  const own = fieldsOf("budget", setup.settings);
  const limits = Object.entries(defined(most)).map(([name, limit]) => [
    name,
    Math.min(limit, Object(own)[name] ?? limit),
  ]);
  return { ...setup, settings: { ...setup.settings, ...settingsOf("budget", Object.fromEntries(limits)) } };
}
