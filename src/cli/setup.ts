import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { loadConfig, loadDotEnv } from "../config/file.ts";
import { flagsLayer, over, type Setup, type StoredSetup, variablesLayer } from "../config/layers.ts";
import { layered } from "../config/recipe.ts";
import { CoppiceError } from "../core/errors.ts";
import { openStore, type RunStore } from "../store/index.ts";
import type { Flags, JobFlags } from "./flags.ts";
import { printable } from "./format.ts";

/** What a command runs with: flags over the recipe, over variables, over the config file. */
export async function setUp(flags: Flags & Pick<JobFlags, "models">): Promise<Setup> {
  return layered(await configAndVariables(), flagsLayer(flags), flags.models);
}

/** The setup of a command that runs no model, and so reads no recipe. */
export async function setUpReading(flags: Flags): Promise<Setup> {
  return over(await configAndVariables(), flagsLayer(flags));
}

async function configAndVariables(): Promise<Setup> {
  const folder = process.cwd();
  loadDotEnv(folder);
  return over({ folder, ...(await loadConfig(folder)) }, variablesLayer(process.env));
}

/** The setup of a stored run. Only flags change it: a variable set since then must not switch its model. */
export async function setUpAgain({ folder: original, settings, unconfirmed }: StoredSetup, flags: Flags) {
  // A project that was moved or renamed takes its store, config and task files with it.
  const folder = existsSync(original) ? original : process.cwd();
  loadDotEnv(folder);
  const { objects } = await loadConfig(folder);
  return over({ folder, objects, settings, unconfirmed }, flagsLayer(flags));
}

export function warn(message: string): void {
  process.stderr.write(`Warning: ${printable(message)}\n`);
}

export function storeFolder({ settings }: Setup): string {
  return settings.store ?? ".coppice";
}

export function storeOf(setup: Setup): RunStore {
  return openStore(resolve(storeFolder(setup)));
}

/** It is an error if there is none, so that no empty one is left behind. */
export function existingStore(setup: Setup): RunStore {
  const folder = resolve(storeFolder(setup));
  if (!existsSync(folder)) {
    throw new CoppiceError("input", `There are no runs at ${folder}. Give --store DIR if they are kept elsewhere.`);
  }
  return openStore(folder);
}

/** Opens the store for as long as `use` takes. */
export async function withStore<T>(flags: Flags, use: (store: RunStore) => T | Promise<T>): Promise<T> {
  const store = existingStore(await setUpReading(flags));
  try {
    return await use(store);
  } finally {
    store.close();
  }
}
