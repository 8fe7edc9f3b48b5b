// The names that the built package has and its manual shows, a line each. `node test/release/surface.js` prints them.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { FORMATS } from "../../dist/cli/commands/show.js";
import { program } from "../../dist/cli/program.js";
import { flagOf, SETTING_NAMES } from "../../dist/config/settings.js";
import { PUBLIC_SETS } from "../../dist/data/sets.js";
import * as library from "../../dist/index.js";
import { providers } from "../../dist/models/providers.js";
import { createHandler } from "../../dist/server/index.js";
import { ROUTES } from "../../dist/server/routes.js";
import { mockModel } from "../../dist/testing.js";
import { SERVER_FIELDS } from "../../dist/tools/mcp/server.js";
import { exportsOf, membersOf } from "./declarations.js";

const root = fileURLToPath(new URL("../..", import.meta.url));
const textOf = (path) => readFileSync(join(root, path), "utf8");

function exported() {
  const entries = Object.entries(JSON.parse(textOf("package.json")).exports)
    .filter(([, file]) => file.endsWith(".js"))
    .map(([path, file]) => [`coppice${path.slice(1)}`, join(root, file.replace(/\.js$/, ".d.ts"))]);
  return entries.flatMap(([path, file]) => [
    ...exportsOf(file).map((name) => `export ${path} ${name}`),
    ...membersOf([file]).map((member) => `field ${member}`),
  ]);
}

function methods() {
  const definitions = Object.values(library).flatMap((one) => one.definition ?? []);
  return definitions.flatMap(({ name, options }) =>
    Object.entries(options).flatMap(([option, schema]) => {
      const choices = (schema.def.innerType ?? schema).options?.filter((one) => typeof one === "string") ?? [];
      return ["", ...choices].map((choice) => `method ${name} ${option} ${choice}`.trim());
    }),
  );
}

function commands(command, above = "command") {
  const path = `${above} ${command.name()}`;
  const flags = command.options.map(({ long }) => `${path} ${long}`);
  return [path, ...flags, ...command.commands.flatMap((inner) => commands(inner, path))];
}

function foundIn(folder, pattern, ending = ".js") {
  const files = readdirSync(join(root, folder), { recursive: true }).filter((file) => file.endsWith(ending));
  return files.flatMap((file) => textOf(join(folder, file)).match(pattern) ?? []);
}

/** Methods add their hints to the task's type from their own files. */
const hints = () =>
  foundIn("dist/methods", /^declare module .*?^\}/gms, ".d.ts").flatMap((text) => text.match(/\w+(?=\?)/g) ?? []);

/** Each setting has a variable too. These are the others. */
const variables = () => foundIn("dist", /COPPICE_[A-Z_]+/g);

/** A code follows its status, or is the last argument of `badRequest`. */
const errorCodes = () => foundIn("dist/server", /(?<=\b[45]\d\d, "|badRequest\(.*, .*, ")[a-z_]+(?=")/g);

async function served() {
  const handler = await createHandler({ model: mockModel("Answer: 4"), store: false });
  const body = JSON.stringify({ model: "cot", messages: [{ role: "user", content: "2 + 2?" }] });
  const request = { method: "POST", body, headers: { "content-type": "application/json" } };
  const response = await handler(new Request("http://localhost/v1/chat/completions", request));
  const { coppice } = await response.json();
  await handler.close();
  return [
    ...Object.values(ROUTES).map(({ method, path }) => `route ${method} ${path}`),
    ...Object.keys(coppice).map((field) => `response field ${field}`),
    ...[...response.headers.keys()].filter((name) => name.startsWith("x-")).map((name) => `response header ${name}`),
  ];
}

export async function surface() {
  const lines = [
    ...exported(),
    ...methods(),
    ...commands(program()),
    ...(await served()),
    ...SETTING_NAMES.map((name) => `setting ${name}`),
    ...[...SERVER_FIELDS, ...hints()].map((name) => `field ${name}`),
    ...[...FORMATS.keys()].map((name) => `format show ${name}`),
    ...errorCodes().map((code) => `response error ${code}`),
    ...variables().map((name) => `variable ${name}`),
    ...Object.keys(providers).map((name) => `provider ${name}`),
    ...PUBLIC_SETS.map(({ name }) => `data ${name}`),
  ];
  return [...new Set(lines)].sort();
}

const shown = new Set(
  ["README.md", ...readdirSync(join(root, "docs")).map((name) => `docs/${name}`)]
    .filter((name) => name.endsWith(".md"))
    .flatMap((name) => textOf(name).match(/^```.*?^```|`[^`]+`/gms) ?? [])
    .flatMap((code) => [...(code.match(/[\w/:-]+/g) ?? []), ...(code.match(/[\w-]+/g) ?? [])]),
);

/** Whether a line's last name is written as code somewhere in the manual. A setting counts by its flag too. */
export function isShown(line) {
  const name = line.split(" ").at(-1).replaceAll('"', "");
  return shown.has(name) || (line.startsWith("setting ") && shown.has(flagOf(name)));
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  console.log((await surface()).filter((line) => isShown(line)).join("\n"));
}
