import { existsSync } from "node:fs";
import { dirname, isAbsolute, relative, resolve } from "node:path";
import { CoppiceError } from "../core/errors.ts";
import { defined, isRecord } from "../core/json.ts";
import { quote } from "../files/problem.ts";
import { isSecretName } from "../tools/mcp/secrets.ts";
import { readJson } from "./file.ts";
import { type Entry, endpointsOf, entriesOf, type Layer, readSetting, withFields } from "./layers.ts";
import { isModelOptions } from "./models.ts";
import { isFileName } from "./modules.ts";
import { fieldsOf, SETTINGS, type Setting, settingsWhere } from "./settings.ts";
import { parseSpec, plainOptions } from "./spec.ts";

/** The format's version. It rises only when a key changes its meaning, since an unknown key is refused anyway. */
const VERSION = 1;
const FORM = 'A recipe is one JSON object of settings, as in { "method": "cot" }.';
/** By these fields of a request, a gateway sends its own key to another address. */
const REDIRECTING = /api_?base|base_?url|fallbacks|extra_?body/i;

interface Folders {
  readonly from: string;
  readonly to: string;
}

interface Reading {
  /** Names the recipe in errors. */
  readonly place: string;
  /** Set for a file, whose paths start at `from` and are rewritten to start at the run's folder. */
  readonly folders?: Folders;
  /** The user wrote it, in the config file. */
  readonly isOwn?: boolean;
}

/** Reads a recipe that anyone may have written: the path of a file, or the object that one holds. */
export function readRecipe(given: unknown, folder: string): Layer {
  if (typeof given !== "string") return recipeLayer(given, { place: "the recipe" });
  const file = resolve(folder, given);
  if (!existsSync(file)) throw new CoppiceError("input", `There is no recipe at ${file}.`);
  return recipeLayer(readJson(file), { place: given, folders: { from: dirname(file), to: folder } });
}

export function recipeLayer(given: unknown, reading: Reading): Layer {
  const { place, folders, isOwn } = reading;
  if (!isRecord(given)) throw new CoppiceError("input", `Cannot use ${place}. ${FORM}`);
  const { version = VERSION, model, ...rest } = given;
  if (version !== VERSION) {
    const advice = Number(version) > VERSION ? "Upgrade Coppice." : `Write "version": ${VERSION}.`;
    throw new CoppiceError("input", `The version of ${place} is ${quote(version)}, which is not known here. ${advice}`);
  }
  const settings: Record<string, unknown> = {};
  const objects: Record<string, unknown> = {};
  for (const entry of isOwn ? entriesOf({ ...rest, model }, place) : withModel(rest, model, place)) {
    const { name, setting, value } = entry;
    if (name === "models") settings.models = modelsOf(entry, reading);
    // Only a recipe in code can hold the library's objects.
    else if (!folders && !setting.personal && setting.orObject && !isText(value)) objects[name] = value;
    else settings[name] = settingOf(entry, reading);
  }
  return { settings, objects, unconfirmed: isOwn ? [] : endpointsOf({ settings, objects }) };
}

/** The fields of a model are settings like any other, so that each can be checked and overridden. */
function withModel(others: object, model: unknown, place: string): Entry[] {
  if (!isModelOptions(model) || Array.isArray(model)) return entriesOf({ ...others, model }, place);
  const { name, ...fields } = model;
  return withFields(entriesOf({ ...others, model: name }, place), "model", fields, place);
}

function modelsOf({ setting, value, source }: Entry, reading: Reading): object {
  const models = Object.entries(readSetting(setting, value, source) as object).map(([alias, model]) => {
    // Only a recipe in code can hold a model that is already built.
    if (typeof model === "object" && (!isModelOptions(model) || typeof model.name === "object")) return [alias, model];
    const own = { ...reading, place: `the model ${quote(alias)} of ${reading.place}` };
    const settings = Object.fromEntries(withModel({}, model, own.place).map((one) => [one.name, settingOf(one, own)]));
    return [alias, { name: settings.model, ...fieldsOf("model", settings) }];
  });
  return Object.fromEntries(models);
}

function settingOf({ setting, value, source }: Entry, { folders, isOwn }: Reading): unknown {
  const refuse = (why: string) => new CoppiceError("input", `${source} cannot be in a recipe. ${why}`);
  const fields = setting === SETTINGS.providerOptions ? Object.keys(Object(value)) : [];
  if (setting.secret || fields.some(isSecretName)) {
    throw refuse("A recipe is shared and stored, so it holds nothing that may be a key. Use .env or the config file.");
  }
  if (setting.personal) throw refuse("Give it as a flag or an option, or in the config file.");
  const reaches = setting === SETTINGS.tools && [value].flat().some((tool) => /^\s*mcp:/.test(String(tool)));
  if (!isOwn && (reaches || fields.some((field) => REDIRECTING.test(field)))) {
    throw refuse("It could send your keys elsewhere. Give it as a flag or an option, or in the config file.");
  }
  const read = readSetting(setting, value, source);
  return folders ? withPathsMoved(setting, read, folders) : read;
}

/** Settings whose paths start at one folder, with them starting at another. */
export function movedTo<Values extends object>(settings: Values, folders: Folders): Values {
  const moved = settingsWhere(({ path }) => path).map(([name, setting]) => [
    name,
    withPathsMoved(setting, Object(settings)[name], folders),
  ]);
  return { ...settings, ...defined(Object.fromEntries(moved)) };
}

function withPathsMoved({ path }: Setting, value: unknown, folders: Folders): unknown {
  const move = (one: unknown) => (typeof one === "string" ? located(one, path, folders) : one);
  return !path ? value : Array.isArray(value) ? value.map(move) : move(value);
}

/** The value of a setting, with each path in it rewritten. They stay relative, so that a project can be moved. */
function located(value: string, kind: Setting["path"], { from, to }: Folders): string {
  const locate = (path: string) => (isAbsolute(path) ? path : relative(to, resolve(from, path)) || ".");
  if (kind === "weights") {
    const weights = /^local:./.test(value) && resolve(from, value.slice("local:".length));
    return weights && existsSync(weights) ? `local:${weights}` : value;
  }
  if (kind === "spec" && value.startsWith("docs:")) return value.replace(/(?<=^docs:)\s*(.+)/s, (_, at) => locate(at));
  if (kind === "always" || isFileName(value)) return locate(value);
  if (kind === "file" || !value.includes("(")) return value;
  const spec = parseSpec(value);
  // Only the options that are paths come back changed.
  const options = Object.entries(plainOptions(spec, ".")).map(([key, resolved]) => {
    const written = spec.options?.get(key)?.name ?? "";
    return `${key}="${(resolved === written ? written : locate(written)).replace(/["\\]/g, "\\$&")}"`;
  });
  return `${spec.name}(${options.join(",")})`;
}

function isText(value: unknown): boolean {
  return [value].flat().every((one) => typeof one !== "object" && typeof one !== "function");
}
