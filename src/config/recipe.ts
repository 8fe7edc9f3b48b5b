import { flagsLayer, type Layer, over, type Setup, withFields, without } from "./layers.ts";
import { choiceBeside, isModelOptions, type ModelChoice } from "./models.ts";
import { type Choices, optionNames, type WithRowBudget } from "./prepare.ts";
import { readRecipe } from "./recipe-file.ts";
import { aliasesOf, choicesOf, modelOf } from "./resolve.ts";
import { type Face, pickSettings, type Settings, type SettingsWith, settingsOf } from "./settings.ts";

type Unshared = keyof (SettingsWith<{ personal: true }> & SettingsWith<{ secret: true }>);

/** What a recipe file holds. In code, it may hold the library's objects too. */
export interface Recipe
  extends Omit<Settings, Unshared | keyof Choices | "timeout" | "rowTimeout">,
    Omit<Choices, Unshared | "examples" | "knowledge" | "tools">,
    WithRowBudget {
  readonly version?: 1;
  readonly timeout?: number | string;
  readonly rowTimeout?: number | string;
  readonly examples?: Settings["examples"];
  readonly knowledge?: Choices["knowledge"] | string;
  readonly tools?: Choices["tools"] | readonly string[];
}

export interface WithRecipe {
  /** The path of a recipe, or what one holds. The other options win over it. */
  readonly recipe?: string | Recipe;
}

/** Puts the recipe that either layer names between the two. `models` are those that `upper` runs in place of its own. */
export function layered(lower: Setup, upper: Layer, models?: readonly string[]): Setup {
  const both = over(lower, upper);
  const source = both.settings.recipe ?? both.objects.recipe;
  if (source === undefined) return both;
  const recipe = readRecipe(source, lower.folder);
  const aliases = aliasesOf(over(over(lower, recipe), upper));
  const chosen = models ?? [upper.settings.model ?? upper.objects.model ?? []].flat();
  const { model, models: own } = recipe.settings;
  const ownModel = chosen.length === 0 && model !== undefined;
  // The settings of a model that the recipe lists are the recipe's too, and so win over those below.
  const listed = ownModel ? Object.keys(settingsOf("model", Object(own?.[model]))) : [];
  const below = { ...lower, settings: without(forModels(lower.settings, ownModel ? [model] : [], aliases), listed) };
  const all = over(over(below, { ...recipe, settings: forModels(recipe.settings, chosen, aliases) }), upper);
  return { ...all, settings: without(all.settings, ["recipe"]), objects: without(all.objects, ["recipe"]) };
}

/** The settings without those that describe their own model, if other models take its place. */
function forModels(settings: Settings, models: readonly ModelChoice[], aliases: Choices["models"]): Settings {
  const { model: name, baseUrl } = settings;
  if (name === undefined || models.every((model) => model === name)) return settings;
  const sharesEndpoint = (model: ModelChoice) =>
    model === name || Object(choiceBeside(model, { name, baseUrl }, aliases)).baseUrl === baseUrl;
  const described = Object.keys(pickSettings(settings, ({ ofOneModel }) => ofOneModel));
  return without(settings, models.some(sharesEndpoint) ? described : [...described, "baseUrl"]);
}

/** The options of a function of the library, over their recipe. A name among them is never taken for a file. */
export function setupOf(options: Choices & WithRecipe & WithRowBudget & Pick<Settings, "concurrency">): Setup {
  const { model, budget = {}, rowBudget = {}, concurrency } = options;
  const { name, ...fields } = isModelOptions(model) ? model : { name: model };
  const modelSettings = withFields([], "model", fields, "the options").map((entry) => [entry.name, entry.value]);
  const settings = {
    ...pickSettings(options, ({ option, orObject }) => option && !orObject),
    ...flagsLayer({ concurrency, model: typeof name === "string" ? name : undefined }).settings,
    ...Object.fromEntries(modelSettings),
    ...settingsOf("budget", budget),
    ...settingsOf("rowBudget", rowBudget),
  };
  const objects = pickSettings({ ...options, model: settings.model ? undefined : name }, ({ orObject }) => orObject);
  return layered(
    { folder: process.cwd(), settings: {}, objects: {} },
    { settings, objects: objects as Layer["objects"] },
  );
}

/** The options of a function of the library, with what they leave out taken from their recipe. */
export async function withRecipe<Options extends WithRecipe & { model?: unknown }>(options: Options, face: Face) {
  if (options.recipe === undefined) return options;
  const { model } = options;
  const setups = [model].flat().map((one) => setupOf({ ...options, model: one as ModelChoice }));
  const [first] = setups;
  if (!first) return options;
  const choices = Object.entries(await choicesOf(first));
  return {
    ...without(options, optionNames(face)),
    ...Object.fromEntries(choices.filter(([name]) => optionNames(face).includes(name))),
    ...(Array.isArray(model) && { model: setups.map((setup) => modelOf(setup)) }),
  };
}
