import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { type Config, loadConfig, loadDotEnv } from "../config/file.ts";
import type { ModelChoice } from "../config/models.ts";
import { isModulePath, loadMethod, loadTask } from "../config/modules.ts";
import { SETTING_NAMES, type Settings, settingsFromEnvironment } from "../config/settings.ts";
import type { Choices } from "../config/solve.ts";
import { resolveTask } from "../config/tasks.ts";
import type { ToolSources } from "../config/tools.ts";
import { CoppiceError } from "../core/errors.ts";
import type { Method } from "../core/method.ts";
import type { Budget } from "../core/result.ts";
import type { Task } from "../core/task.ts";
import type { Tool } from "../core/tool.ts";
import { openStore, type RunStore } from "../store/index.ts";
import { printable } from "./format.ts";

export type Flags = Settings & { readonly json?: boolean };

/** What a command runs with: flags over variables over the config file. */
export interface Setup extends Config {
  /** Where `.env`, the config file and relative paths are found. */
  readonly folder: string;
}

/** The part of a setup that is stored with a run, so that `resume` needs no flags. It holds no key. */
export type Recipe = Pick<Setup, "folder" | "settings">;

export async function setUp(flags: Flags): Promise<Setup> {
  const folder = process.cwd();
  loadDotEnv(folder);
  const { settings, objects } = await loadConfig(folder);
  return { folder, objects, settings: { ...settings, ...settingsFromEnvironment(process.env), ...settingsIn(flags) } };
}

/** The setup of a stored run. Only flags change it: a variable set since then must not switch its model. */
export async function setUpAgain({ folder: original, settings }: Recipe, flags: Flags): Promise<Setup> {
  // A project that was moved or renamed takes its store, config and task files with it.
  const folder = existsSync(original) ? original : process.cwd();
  loadDotEnv(folder);
  const { objects } = await loadConfig(folder);
  return { folder, objects, settings: { ...settings, ...settingsIn(flags) } };
}

export function recipeOf({ folder, settings: { store: _store, ...settings } }: Setup): Recipe {
  return { folder, settings };
}

export function storeOf({ settings }: Setup): RunStore {
  return openStore(resolve(settings.store ?? ".coppice"));
}

/** For commands that only read, which should leave no empty store behind. */
export function hasStore({ settings }: Setup): boolean {
  return existsSync(settings.store ?? ".coppice");
}

/** Opens the store for as long as `use` takes. It is an error if there is none. */
export async function withStore<T>(flags: Flags, use: (store: RunStore) => T | Promise<T>): Promise<T> {
  const setup = await setUp(flags);
  if (!hasStore(setup)) {
    const folder = resolve(setup.settings.store ?? ".coppice");
    throw new CoppiceError("input", `There are no runs at ${folder}. Give --store DIR if they are kept elsewhere.`);
  }
  const store = storeOf(setup);
  try {
    return await use(store);
  } finally {
    store.close();
  }
}

export async function choicesOf(setup: Setup): Promise<Choices> {
  const { folder, settings, objects } = setup;
  const { task = objects.task } = settings;
  const choices = {
    model: modelOf(setup, settings.model),
    models: objects.models,
    task: typeof task === "string" ? await taskOf(folder, task) : task,
    method: await methodOf(setup, settings.method),
    budget: budgetOf(settings),
    knowledge: settings.knowledge ? await knowledgeAt(resolve(folder, settings.knowledge)) : objects.knowledge,
    memory: settings.memory && resolve(folder, settings.memory),
  };
  // Last, so that a slip in another flag starts no server.
  const tools = await toolsFor(setup, choices.task);
  if (tools.length === 0) return choices;
  // They include the task's own. With no task named, a published file may yet pick one.
  return choices.task ? { ...choices, task: { ...choices.task, tools } } : { ...choices, tools };
}

/** The tools of the flags and the config file together. They join the task's own, so that one mark covers all. */
async function toolsFor({ folder, settings, objects }: Setup, task?: Task): Promise<readonly Tool[]> {
  const sources: readonly ToolSources[] = [objects, settings];
  if (!sources.some((one) => one.tools ?? one.mcpServers ?? one.requireApproval ?? one.readOnly)) return [];
  const { openTools } = await import("../config/tools.ts");
  const onWarning = (message: string) => process.stderr.write(`Warning: ${printable(message)}\n`);
  const { tools, close } = await openTools([{ tools: task?.tools }, ...sources], { folder, onWarning });
  // An idle server keeps no process alive, so this is the end of whichever command is running.
  process.once("beforeExit", close);
  return tools;
}

async function taskOf(folder: string, name: string): Promise<Task> {
  return isModulePath(name) ? loadTask(resolve(folder, name)) : resolveTask(name, folder);
}

async function knowledgeAt(path: string) {
  return (await import("../eval/knowledge.ts")).openKnowledge(path);
}

export async function methodOf(
  { folder, objects }: Setup,
  spec: string | undefined,
): Promise<Method | string | undefined> {
  if (spec?.endsWith(".json")) return (await import("./plan.ts")).methodFromJsonFile(resolve(folder, spec));
  return spec !== undefined && isModulePath(spec) ? loadMethod(resolve(folder, spec)) : (spec ?? objects.method);
}

/** A named model, or else the config file's, under the model flags. */
export function modelOf({ settings, objects }: Setup, name: string | undefined): ModelChoice {
  const aliased = name !== undefined && Object.hasOwn(objects.models ?? {}, name);
  const choice = aliased ? objects.models?.[name] : (name ?? objects.model);
  if (typeof choice === "object" && "sample" in choice) return choice;
  const { baseUrl, temperature, reasoningEffort, replyTokens, context: contextTokens, price, concurrency } = settings;
  const overrides = defined({ baseUrl, temperature, reasoningEffort, replyTokens, contextTokens, price, concurrency });
  if (typeof choice !== "object" || "specificationVersion" in choice) return { name: choice, ...overrides };
  // A key in the config file belongs to the endpoint beside it.
  return { ...choice, ...(baseUrl && baseUrl !== choice.baseUrl && { apiKey: undefined }), ...overrides };
}

export function budgetOf({ maxCalls, maxTokens, maxCost, timeout }: Settings): Budget {
  return defined({ calls: maxCalls, tokens: maxTokens, costUsd: maxCost, seconds: timeout });
}

function settingsIn(flags: Flags): Settings {
  // A flag that repeats is an empty list when it was not given.
  const given = SETTING_NAMES.filter((name) => !(Array.isArray(flags[name]) && flags[name].length === 0));
  return defined(Object.fromEntries(given.map((name) => [name, flags[name]])));
}

function defined<T extends object>(values: T): Partial<T> {
  return Object.fromEntries(Object.entries(values).filter(([, value]) => value !== undefined)) as Partial<T>;
}
