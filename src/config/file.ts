import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { parse } from "dotenv";
import { CoppiceError, messageOf } from "../core/errors.ts";
import { DEEPEST_JSON, isRecord, isTooDeep } from "../core/json.ts";
import { unknownName } from "../core/suggest.ts";
import { loadModule } from "./modules.ts";
import { readSetting, SETTING_NAMES, SETTINGS, type SettingName, type Settings } from "./settings.ts";
import type { Choices } from "./solve.ts";
import type { ToolSources } from "./tools.ts";

export interface Config {
  /** What could also be a flag. */
  readonly settings: Settings;
  /** What only a config file can hold. It may hold keys, so it is never stored. */
  readonly objects: Omit<Choices, "budget" | "tools"> & ToolSources & { readonly server?: unknown };
}

const EXTENSIONS = ["ts", "mts", "js", "mjs", "cjs", "json"];
export const NEVER_STORED = ["models", "server", "mcpServers", "tools", "requireApproval", "readOnly"];
/** A flag names these, and a config file may also give the library's own objects. */
const NAMED_OR_GIVEN = ["model", "task", "method", "knowledge"];

/** Adds the variables of a folder's `.env` to the environment, under those already set. */
export function loadDotEnv(folder: string): void {
  const path = join(folder, ".env");
  // A Python virtual environment is often a folder of this name.
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return;
  for (const [name, value] of Object.entries(parse(readText(path)))) process.env[name] ??= value;
}

export async function loadConfig(folder: string): Promise<Config> {
  const [path, second] = EXTENSIONS.map((extension) => join(folder, `coppice.config.${extension}`)).filter(existsSync);
  if (second) throw new CoppiceError("input", `There are two config files, ${path} and ${second}. Keep one.`);
  if (!path) return { settings: {}, objects: {} };
  const config = path.endsWith(".json") ? readJson(path) : await loadModule(path, "config");
  if (typeof config !== "object" || config === null || Array.isArray(config)) {
    const form = path.endsWith(".json") ? "" : ", as its default export";
    throw new CoppiceError("input", `${path} must give one object of settings${form}.`);
  }

  const settings: Record<string, unknown> = {};
  const objects: Record<string, unknown> = {};
  for (const [key, value] of Object.entries(config)) {
    if (value === undefined || value === null) continue;
    if (key === "models") checkModels(value, path);
    if (key === "mcpServers") checkServers(value, path);
    if (key === "requireApproval" || key === "readOnly") checkNames(value, `"${key}" in ${path}`);
    if (key === "apiKey") {
      const where = 'Set COPPICE_API_KEY or the provider\'s variable in .env, or write "model": { name, apiKey }.';
      throw new CoppiceError("input", `"apiKey" in ${path} belongs to no model. ${where}`);
    }
    if (NEVER_STORED.includes(key) || (NAMED_OR_GIVEN.includes(key) && typeof value !== "string")) {
      objects[key] = value;
    } else if (SETTING_NAMES.some((name) => name === key)) {
      settings[key] = settingOf(key as SettingName, value, `"${key}" in ${path}`);
    } else throw unknownName(`setting in ${path}:`, key, [...SETTING_NAMES, "models", "server", "mcpServers"]);
  }
  return { settings, objects };
}

/** Reads a value as its flag would be read. */
function settingOf(name: SettingName, value: unknown, place: string): unknown {
  const setting = SETTINGS[name];
  const parts = name === "price" ? pricesIn(value) : [value];
  if (parts.every((part) => typeof part === "string" || typeof part === "number")) {
    return readSetting<unknown>(setting, parts.join(","), place);
  }
  throw new CoppiceError("input", `${place} takes ${setting.expects}.`);
}

function pricesIn(price: unknown): unknown[] {
  return isRecord(price) ? [price.input, price.output] : [price].flat();
}

function checkModels(models: unknown, path: string): void {
  const isModel = (model: unknown) => typeof model === "string" || Object(model) === model;
  if (isRecord(models) && Object.values(models).every(isModel)) return;
  throw new CoppiceError("input", `"models" in ${path} must give each name a model, as in { cheap: { name: "…" } }.`);
}

function checkServers(servers: unknown, path: string): void {
  if (isRecord(servers) && Object.values(servers).every(isRecord)) return;
  const example = '{ files: { command: "…", args: [] }, tickets: { url: "…" } }';
  throw new CoppiceError("input", `"mcpServers" in ${path} must give each name a server, as in ${example}.`);
}

function checkNames(names: unknown, place: string): void {
  if (Array.isArray(names) && names.every((name) => typeof name === "string")) return;
  throw new CoppiceError("input", `${place} must be a list of the names of tools.`);
}

function readJson(path: string): unknown {
  const config = parseJson(readText(path), path);
  if (isTooDeep(config)) throw new CoppiceError("input", `${path} nests more than ${DEEPEST_JSON} deep. Flatten it.`);
  return config;
}

function parseJson(text: string, path: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    // The parser's own message quotes the file, which may hold a key.
    const position = /at position (\d+)/.exec(messageOf(error))?.[1];
    const where = position ? ` at line ${text.slice(0, Number(position)).split("\n").length}` : "";
    const rule = "It must be one object, with no comments or trailing commas.";
    throw new CoppiceError("input", `${path} is not valid JSON${where}. ${rule}`);
  }
}

/** Windows editors and PowerShell add a byte-order mark, or save as UTF-16. */
function readText(path: string): string {
  try {
    const bytes = readFileSync(path);
    return new TextDecoder(bytes[0] === 0xff ? "utf-16le" : bytes[0] === 0xfe ? "utf-16be" : "utf-8").decode(bytes);
  } catch (error) {
    throw new CoppiceError("input", `Could not read ${path}: ${messageOf(error)}`, { cause: error });
  }
}
