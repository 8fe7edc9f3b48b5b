import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { parse } from "dotenv";
import { CoppiceError, messageOf } from "../core/errors.ts";
import { DEEPEST_JSON, isTooDeep } from "../core/json.ts";
import { checkSize, readText } from "../files/text.ts";
import { entriesOf, type Layer, readSetting } from "./layers.ts";
import { loadModule } from "./modules.ts";

const EXTENSIONS = ["ts", "mts", "js", "mjs", "cjs", "json"];
const LIMIT = { megabytes: 100, advice: "It should hold one object of settings." };

/** Adds the variables of a folder's `.env` to the environment, under those already set. */
export function loadDotEnv(folder: string): void {
  const path = join(folder, ".env");
  // A Python virtual environment is often a folder of this name.
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return;
  for (const [name, value] of Object.entries(parse(readText(path)))) process.env[name] ??= value;
}

export async function loadConfig(folder: string): Promise<Layer> {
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
  for (const { name, setting, value, source } of entriesOf(config, path)) {
    if (name === "apiKey") {
      const where = 'Set COPPICE_API_KEY or the provider\'s variable in .env, or write "model": { name, apiKey }.';
      throw new CoppiceError("input", `${source} belongs to no model. ${where}`);
    }
    // The file's tools are the library's own, and flags add to them.
    if (setting.orObject && setting.read && (setting.repeats || typeof value !== "string")) objects[name] = value;
    else if (setting.secret || setting.repeats || (setting.orObject && !setting.read))
      objects[name] = readSetting(setting, value, source);
    else settings[name] = readSetting(setting, value, source);
  }
  return { settings, objects };
}

/** Reads a file of settings: the config file, a recipe, or a saved plan or graph. */
export function readJson(path: string): unknown {
  if (existsSync(path)) checkSize(path, statSync(path).size, LIMIT);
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
