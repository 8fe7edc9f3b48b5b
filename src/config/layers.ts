import { CoppiceError } from "../core/errors.ts";
import { isRecord, type JsonObject } from "../core/json.ts";
import type { Model } from "../core/model.ts";
import { unknownName } from "../core/suggest.ts";
import type { Choices } from "./prepare.ts";
import {
  fieldNames,
  flagOf,
  type Part,
  pickSettings,
  SETTING_NAMES,
  SETTINGS,
  type Setting,
  type SettingName,
  type Settings,
  settingsWhere,
} from "./settings.ts";
import type { ToolSources } from "./tools.ts";
import { readValue } from "./values.ts";

/** What one source says: the config file, the variables, a recipe, the flags or a caller's options. */
export interface Layer {
  /** Plain JSON, which is stored with a run. Where both have a key, this wins. */
  readonly settings: Settings;
  /** Code, and what may hold a key. It is never stored. */
  readonly objects: Omit<Choices, "budget" | "tools"> & ToolSources & Pick<Settings, "server"> & { recipe?: unknown };
  /** The endpoints that only a recipe has named, to which no key may go. */
  readonly unconfirmed?: readonly string[];
}

/** All the layers together. */
export interface Setup extends Layer {
  /** Where `.env`, the config file and relative paths are found. */
  readonly folder: string;
}

/** The part of a setup that is stored with a run, so that `resume` needs no flags. It holds no key. */
export type StoredSetup = Omit<Setup, "objects">;

export function storedSetup(whole: Setup, opened?: Model): JsonObject {
  const { objects, settings: all, ...setup } = withLocalAs(opened?.name, whole);
  const settings = { ...pickSettings(all, ({ secret }) => !secret), store: undefined };
  return JSON.parse(JSON.stringify({ ...setup, settings }));
}

/** Puts a full name in place of `local`, whose weights depend on what is on disk. */
export function withLocalAs(model: string | undefined, setup: Setup): Setup {
  const { settings, objects } = setup;
  const isLocal = settings.model === "local" || (settings.model === undefined && !objects.model);
  return isLocal && model ? { ...setup, settings: { ...settings, model } } : setup;
}

/** Puts one layer over the others. Each setting is replaced whole, but for `models`, whose names add up. */
export function over(lower: Setup, upper: Layer): Setup {
  const { baseUrl = lower.settings.baseUrl } = upper.settings;
  // A key belongs to the endpoint beside it.
  const replaced = [...Object.keys(upper.objects), baseUrl === lower.settings.baseUrl ? "" : "apiKey"];
  const settings = { ...without(lower.settings, replaced), ...upper.settings };
  const objects = { ...lower.objects, ...upper.objects };
  if (lower.settings.models) {
    const kept = without(lower.settings.models, Object.keys(upper.objects.models ?? {}));
    settings.models = { ...kept, ...upper.settings.models };
  }
  if (lower.objects.models) objects.models = { ...lower.objects.models, ...upper.objects.models };
  const confirmed = [lower, upper].flatMap((one) => endpointsOf(one).filter((url) => !one.unconfirmed?.includes(url)));
  const unconfirmed = [lower, upper].flatMap((one) => one.unconfirmed ?? []).filter((url) => !confirmed.includes(url));
  return { folder: lower.folder, settings, objects, ...(unconfirmed.length > 0 && { unconfirmed }) };
}

export function without<T extends object>(values: T, names: readonly string[]): T {
  return Object.fromEntries(Object.entries(values).filter(([name]) => !names.includes(name))) as T;
}

/** The endpoints to which a layer would send COPPICE_API_KEY. */
export function endpointsOf({ settings, objects }: Layer): string[] {
  const main = { baseUrl: settings.baseUrl };
  const models = [main, objects.model, ...Object.values({ ...objects.models, ...settings.models })].map(Object);
  return models.flatMap(({ baseUrl, apiKey }) => (typeof baseUrl === "string" && !apiKey ? endpointOf(baseUrl) : []));
}

export const endpointOf = (baseUrl: string): string => baseUrl.replace(/\/$/, "");

export function variableOf(name: SettingName): string {
  const flag = flagOf(SETTINGS[name].repeats ?? name);
  return `COPPICE${flag.slice(1).replaceAll("-", "_").toUpperCase()}`;
}

export function variablesLayer(environment: NodeJS.ProcessEnv): Layer {
  const entries = settingsWhere(({ value }) => value).flatMap(([name, setting]) => {
    const variable = variableOf(name);
    return environment[variable] ? [[name, readSetting(setting, environment[variable], variable)]] : [];
  });
  return { settings: Object.fromEntries(entries), objects: {} };
}

export function flagsLayer(flags: object): Layer {
  return { settings: pickSettings(flags, ({ value }) => value), objects: {} };
}

export function readSetting(setting: Setting, value: unknown, source: string): unknown {
  return setting.repeats
    ? [value].flat().map((one) => readValue(setting, one, source))
    : readValue(setting, value, source);
}

/** One value of a file, with the words that name it in an error. */
export interface Entry {
  readonly name: SettingName;
  readonly setting: Setting;
  readonly value: unknown;
  readonly source: string;
}

/** The settings of a config file or a recipe. `budget` and `rowBudget` are another way to write the limits, and null is no value. */
export function entriesOf(given: object, place: string): Entry[] {
  const { budget, rowBudget, ...rest }: Record<string, unknown> = { ...given };
  let entries: Entry[] = Object.entries(rest).flatMap(([key, value]) => {
    if (value === undefined || value === null) return [];
    const name = SETTING_NAMES.find((known) => known === key);
    if (!name) throw unknownName(`setting in ${place}:`, key, [...SETTING_NAMES, "budget", "rowBudget"]);
    return { name, setting: SETTINGS[name], value, source: `"${key}" in ${place}` };
  });
  for (const [part, limits] of [
    ["budget", budget],
    ["rowBudget", rowBudget],
  ] as const) {
    if (limits === undefined || limits === null) continue;
    if (!isRecord(limits))
      throw new CoppiceError("input", `"${part}" in ${place} takes limits, as in { "calls": 40 }.`);
    entries = withFields(entries, part, limits, place);
  }
  return entries;
}

/** Adds the fields of a budget or of a model as the settings that they are. */
export function withFields(entries: Entry[], part: Part, fields: object, place: string): Entry[] {
  const added = Object.entries(fields).flatMap(([field, value]) => {
    const [[name, setting] = []] = settingsWhere((one) => one[part] === field);
    if (!name || !setting) throw unknownName(`field of a ${part} in ${place}:`, field, fieldNames(part));
    if (value === undefined || value === null) return [];
    if (entries.some((entry) => entry.name === name)) {
      throw new CoppiceError("input", `${place} has both "${name}" and "${part}.${field}". Keep one.`);
    }
    return { name, setting, value, source: `"${part}.${field}" in ${place}` };
  });
  return [...entries, ...added];
}
