import { resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { CoppiceError } from "../core/errors.ts";
import type { Method } from "../core/method.ts";
import type { Task } from "../core/task.ts";
import type { ExampleReading } from "./examples/file.ts";
import { endpointOf, type Layer, type Setup } from "./layers.ts";
import { isModelOptions, type ModelChoice, type ModelOptions } from "./models.ts";
import { isModulePath, loadMethod, loadTask } from "./modules.ts";
import type { Choices, WithRowBudget } from "./prepare.ts";
import { fieldsOf, pickSettings } from "./settings.ts";
import { resolveTask } from "./tasks.ts";
import type { ToolSources } from "./tools.ts";

type OnWarning = (message: string) => void;

/** Turns a setup into the library's choices: it loads the files that the setup names, and starts its tools' servers. */
export function choicesOf(
  setup: Setup,
  onWarning?: OnWarning,
  reading?: ExampleReading,
): Promise<Choices & WithRowBudget> {
  return choicesLoader(onWarning, reading)(setup);
}

/** `choicesOf` for a face that sets up many runs. It starts each server once, and reads documents again only when they change. */
export function choicesLoader(
  onWarning?: OnWarning,
  reading?: ExampleReading,
): (setup: Setup) => Promise<Choices & WithRowBudget> {
  const loaded = new Map<unknown, { readonly stamp?: string; readonly value: Promise<unknown> }>();
  function once<T>(given: unknown[], load: () => Promise<T>, stamp?: string): Promise<T> {
    const key = [...loaded.keys()].find((other) => isDeepStrictEqual(given, other)) ?? given;
    const known = loaded.get(key);
    if (known && known.stamp === stamp) return known.value as Promise<T>;
    const value = load();
    loaded.set(key, { stamp, value });
    // A server that did not start is tried again.
    value.catch(() => loaded.delete(key));
    return value;
  }

  return async (setup) => {
    const { folder, settings, objects } = setup;
    const { task: name, examples = objects.examples, knowledge, memory } = settings;
    const model = modelOf(setup);
    const named = name === undefined ? objects.task : await once(["task", folder, name], () => taskAt(folder, name));
    const task = named === undefined ? undefined : resolveTask(named);
    const choices: Choices & WithRowBudget = {
      ...(pickSettings({ ...objects, ...settings }, ({ option }) => option) as Choices),
      model,
      models: aliasesOf(setup),
      task,
      tools: undefined,
      method: await methodOf(setup),
      budget: fieldsOf("budget", settings),
      rowBudget: fieldsOf("rowBudget", settings),
      examples: typeof examples === "string" ? await examplesAt(resolve(folder, examples), task) : examples,
      knowledge: knowledge ? await knowledgeAt(resolve(folder, knowledge)) : objects.knowledge,
      memory: memory && resolve(folder, memory),
    };
    const sources = [objects, settings].map(toolSourcesIn);
    if (sources.every((source) => Object.keys(source).length === 0)) return choices;
    // Last, so that a slip in another setting starts no server. The task's own tools join, so that one mark covers all.
    const tools = await toolsFrom(sources, task, folder);
    if (tools.length === 0) return choices;
    // With no task named, a published file may yet pick one.
    return task ? { ...choices, task: { ...task, tools } } : { ...choices, tools };
  };

  function examplesAt(path: string, task?: Task) {
    return once(["examples", path, task?.answer.format], async () =>
      (await import("./examples/file.ts")).readExamplesBeside(path, reading, task),
    );
  }

  async function knowledgeAt(path: string) {
    const [{ openKnowledge }, { stampOf }] = await Promise.all([
      import("./knowledge-files.ts"),
      import("../files/folders.ts"),
    ]);
    return once([path], () => openKnowledge(path, { onWarning }), await stampOf([path]));
  }

  async function toolsFrom(sources: readonly ToolSources[], task: Task | undefined, folder: string) {
    const [{ documentFolders, openTools }, { stampOf }] = await Promise.all([
      import("./tools.ts"),
      import("../files/folders.ts"),
    ]);
    const folders = documentFolders(sources, folder);
    const stamp = await stampOf(folders);
    const open = async () => ({
      stamp,
      ...(await openTools([{ tools: task?.tools }, ...sources], { folder, onWarning })),
    });
    const first = await once([folder, task, sources], open);
    if (first.stamp === stamp) return first.tools;
    const { documentSearch } = await import("../tools/document-search.ts");
    const { name, run, sourceHash, passagesIn } = await once(
      ["docs", folders],
      () => documentSearch(folders, { onWarning }),
      stamp,
    );
    return first.tools.map((tool) => (tool.name === name ? { ...tool, run, sourceHash, passagesIn } : tool));
  }
}

function toolSourcesIn(values: object): ToolSources {
  const names = ["tools", "mcpServers", "requireApproval", "readOnly"];
  return Object.fromEntries(Object.entries(values).filter(([name, value]) => names.includes(name) && value));
}

async function taskAt(folder: string, name: string): Promise<Task> {
  return isModulePath(name) ? loadTask(resolve(folder, name)) : resolveTask(name, folder);
}

export async function methodOf(
  { folder, settings, objects }: Setup,
  spec = settings.method,
): Promise<Method | string | undefined> {
  if (spec?.endsWith(".json"))
    return (await import("./plan.ts")).methodFromJsonFile(resolve(folder, spec), objects.methods);
  return spec !== undefined && isModulePath(spec) ? loadMethod(resolve(folder, spec)) : (spec ?? objects.method);
}

export function aliasesOf(layer: Layer): Choices["models"] {
  const { settings, objects } = layer;
  const listed = Object.entries(settings.models ?? {}).map(([name, model]) => [name, withOwnKey(layer, model)]);
  return settings.models ? { ...objects.models, ...Object.fromEntries(listed) } : objects.models;
}

/** A recipe holds no key, so its model gets the key of the user's own model at the same endpoint, or of the same name. */
function withOwnKey<Choice>({ objects }: Layer, choice: Choice): Choice {
  if (!isModelOptions(choice) || choice.apiKey) return choice;
  const own = [objects.model, ...Object.values(objects.models ?? {})].filter(isModelOptions) as ModelOptions[];
  const beside = own.filter(({ baseUrl }) => baseUrl === choice.baseUrl);
  const { apiKey } =
    beside.find(({ name }) => name === choice.name) ?? (choice.baseUrl && beside.length === 1 ? (beside[0] ?? {}) : {});
  return apiKey ? { ...choice, apiKey } : choice;
}

/** A named model, or else the config file's, under the model's settings. */
export function modelOf(setup: Setup, name = setup.settings.model): ModelChoice {
  const aliases = aliasesOf(setup) ?? {};
  const choice = name !== undefined && Object.hasOwn(aliases, name) ? aliases[name] : (name ?? setup.objects.model);
  for (const listed of Object.keys(setup.settings.models ?? {})) checkEndpoint(setup, Object(aliases[listed]));
  if (typeof choice === "object" && choice !== null && "sample" in choice) return choice;
  const given: ModelOptions = isModelOptions(choice) ? choice : { name: choice };
  const fields = fieldsOf("model", setup.settings);
  // A key in the config file belongs to the endpoint beside it.
  const isMoved = fields.baseUrl !== undefined && fields.baseUrl !== given.baseUrl;
  const model = { ...given, ...(isMoved && { apiKey: undefined }), ...fields };
  checkEndpoint(setup, model, fields.apiKey);
  return model;
}

/** Anyone may have written a recipe, so a key goes only to an endpoint that the user has named too. */
function checkEndpoint({ unconfirmed }: Setup, { baseUrl, apiKey }: ModelOptions, looseKey?: string): void {
  if (typeof baseUrl !== "string" || !unconfirmed?.includes(endpointOf(baseUrl))) return;
  const { COPPICE_API_KEY, COPPICE_BASE_URL = "" } = process.env;
  const isSent = looseKey || (!apiKey && COPPICE_API_KEY?.trim());
  if (!isSent || endpointOf(COPPICE_BASE_URL) === endpointOf(baseUrl)) return;
  throw new CoppiceError(
    "input",
    `The recipe would send ${looseKey ? "the model's apiKey" : "COPPICE_API_KEY"} to ${JSON.stringify(baseUrl)}, which only the recipe names. If you trust that address, give it yourself too: as --base-url, as COPPICE_BASE_URL, or as a model's baseUrl in the config file or the options. Or else run it with no key set.`,
  );
}
