// Writes docs/reference.md from the built package: npm run docs
import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { program } from "../../dist/cli/program.js";
import { variableOf } from "../../dist/config/layers.js";
import { methodCatalog } from "../../dist/config/methods.js";
import { flagOf, SETTINGS, settingsWhere } from "../../dist/config/settings.js";
import { PUBLIC_SETS } from "../../dist/data/sets.js";
import { kindOf } from "../../dist/methods/define.js";
import { KEYS, METHODS } from "./descriptions.js";

const root = new URL("../../", import.meta.url);
export const PAGE = new URL("docs/reference.md", root);

const code = (text) => `\`${text}\``;
const list = (names) => names.map(code).join(", ");

function table(heads, rows) {
  const line = (cells) => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
  return [line(heads), `|${"---|".repeat(heads.length)}`, ...rows.map(line)].join("\n");
}

function requireDescribed(what, names, descriptions) {
  const described = Object.keys(descriptions);
  const odd = [...names, ...described].filter((name) => names.includes(name) !== described.includes(name));
  if (odd.length > 0) throw new Error(`scripts/reference/descriptions.js is out of date for ${what}: ${odd}.`);
}

const flagged = settingsWhere(({ value }) => value);
const settingFlag = (name) => flagOf(SETTINGS[name].repeats ?? name);

function commandSection(command, path) {
  const isSetting = ({ long, description }) =>
    flagged.some(([name, { help }]) => long === settingFlag(name) && description === help);
  const own = command.options.filter((option) => !isSetting(option));
  const shared = command.options.filter(isSetting).map(({ long }) => long);
  const left = flagged
    .map(([name]) => settingFlag(name))
    .filter((flag) => !command.options.some(({ long }) => long === flag));
  const settings = shared.length > left.length ? `all but ${list(left)}` : list(shared);
  const usage = command.registeredArguments.map((one) => (one.required ? ` <${one.name()}>` : ` [${one.name()}]`));
  return [
    `### ${path}`,
    `${code(path + usage.join(""))}: ${command.description()}.`,
    own.length > 0 &&
      table(
        ["Flag", "Meaning"],
        own.map(({ flags, description }) => [code(flags), description]),
      ),
    shared.length > 0 && `[Settings](#settings): ${settings}.`,
  ];
}

function commands(parent = program(), above = "coppice") {
  return parent.commands.flatMap((command) =>
    (command.commands.length > 0 ? commands : commandSection)(command, `${above} ${command.name()}`),
  );
}

function settings() {
  const flagless = settingsWhere(({ value }) => !value).map(([name]) => name);
  requireDescribed("the settings with no flag", flagless, KEYS);
  const rows = Object.entries(SETTINGS).map(([name, { value, help, personal, secret }]) => [
    code(name),
    value ? code(`${settingFlag(name)} ${value}`) : "",
    value ? code(variableOf(name)) : "",
    personal || secret ? "No" : "Yes",
    help ?? KEYS[name],
  ]);
  return table(["Key", "Flag", "Variable", "In a recipe", "Meaning"], rows);
}

function valuesOf(schema) {
  const inner = schema.def.innerType ?? schema;
  const figure = (value) => value.toLocaleString("en");
  if (kindOf(schema)) return `A ${kindOf(schema)}`;
  switch (inner.def.type) {
    case "boolean":
      return list([true, false]);
    case "enum":
      return list(inner.options);
    case "literal":
      return list([...inner.values]);
    case "union":
      return inner.options.map(valuesOf).join(", or ");
    case "number":
      return `${figure(inner.minValue)} ${inner.maxValue < Number.MAX_SAFE_INTEGER ? `to ${figure(inner.maxValue)}` : "or more"}`;
    default:
      return "From code only";
  }
}

function methods() {
  const catalog = methodCatalog();
  requireDescribed("the methods", [...catalog.keys()], METHODS);
  return [...catalog].flatMap(([name, { definition }]) => {
    const [page, meanings] = METHODS[name];
    requireDescribed(name, Object.keys(definition.options), meanings);
    const rows = Object.entries(definition.options).map(([option, schema]) => {
      const preset = schema.def.defaultValue;
      return [
        code(option),
        valuesOf(schema),
        preset === undefined ? "" : code(preset.spec ?? preset),
        meanings[option],
      ];
    });
    return [`### [${name}](${page})`, table(["Option", "Values", "Default", "Meaning"], rows)];
  });
}

async function exported() {
  const entries = Object.entries(JSON.parse(readFileSync(new URL("package.json", root), "utf8")).exports);
  const rows = entries
    .filter(([, file]) => file.endsWith(".js"))
    .map(async ([path, file]) => [
      code(`coppice${path.slice(1)}`),
      list(Object.keys(await import(new URL(file, root).href)).sort()),
    ]);
  return table(["Import from", "Values"], await Promise.all(rows));
}

export async function reference() {
  const sets = PUBLIC_SETS.map(({ name, about, credit, licence }) => [code(name), about, credit, licence]);
  const parts = [
    "# Reference",
    "`npm run docs` writes this page from the code, so do not edit it. It lists the [commands](#commands), [settings](#settings),\n[methods](#methods), [exports](#exports) and [public sets](#public-sets).",
    "## Commands",
    "`coppice COMMAND --help` lists a command's flags, and `coppice --version` prints the version.",
    ...commands(),
    "## Settings",
    "The key is the name in the config file and in a recipe. [Running](running.md#settings) says which source wins.",
    settings(),
    "## Methods",
    "An option that names a model defaults to the run's model, unless its row says otherwise. A task's `tree` may set other\ndefaults for `tot`.",
    ...methods(),
    "## Exports",
    "Each entry also exports the types of its options and results.",
    await exported(),
    "## Public sets",
    "`coppice data pull NAME` fetches these. A repository's licence may not cover third-party text inside it.",
    table(["Name", "Holds", "Credit", "Licence"], sets),
  ];
  return `${parts.filter(Boolean).join("\n\n")}\n`;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) writeFileSync(PAGE, await reference());
