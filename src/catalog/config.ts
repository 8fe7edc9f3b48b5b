import { existsSync, readFileSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { parse } from "dotenv";
import { CoppiceError, messageOf } from "../core/errors.ts";
import { unknownName } from "../core/suggest.ts";
import { isModulePath, loadModule } from "./modules.ts";
import { readSetting, SETTING_NAMES, SETTINGS, type SettingName, type Settings } from "./settings.ts";
import type { Choices } from "./solve.ts";

export interface Config {
  /** What could also be a flag. */
  readonly settings: Settings;
  /** What only a config file can hold. It may hold keys, so it is never stored. */
  readonly objects: Omit<Choices, "budget">;
}

const EXTENSIONS = ["ts", "mts", "js", "mjs", "cjs", "json"];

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
    throw new CoppiceError("input", `${path} must give one object of settings, as its default export.`);
  }

  const settings: Record<string, unknown> = {};
  const objects: Record<string, unknown> = {};
  for (const [key, value] of Object.entries(config)) {
    if (value === undefined || value === null) continue;
    if (key === "models" || (["model", "task", "method"].includes(key) && typeof value !== "string")) {
      objects[key] = value;
    } else if (Object.hasOwn(SETTINGS, key)) {
      const text = key === "price" && value.input !== undefined ? `${value.input},${value.output}` : String(value);
      const isPath = key === "store" || (["task", "method"].includes(key) && isModulePath(text));
      settings[key] = isPath
        ? resolve(folder, text)
        : readSetting<unknown>(SETTINGS[key as SettingName], text, `"${key}" in ${path}`);
    } else throw unknownName(`setting in ${path}:`, key, [...SETTING_NAMES, "models"]);
  }
  return { settings, objects };
}

function readJson(path: string): unknown {
  try {
    return JSON.parse(readText(path));
  } catch (error) {
    // The parser's own message quotes the file, which may hold a key.
    const where = /at position \d+/.exec(messageOf(error))?.[0];
    throw new CoppiceError("input", `${path} is not valid JSON${where ? ` ${where}` : ""}.`);
  }
}

/** Windows editors and PowerShell add a byte-order mark, or save as UTF-16. */
function readText(path: string): string {
  const bytes = readFileSync(path);
  return new TextDecoder(bytes[0] === 0xff ? "utf-16le" : bytes[0] === 0xfe ? "utf-16be" : "utf-8").decode(bytes);
}
