import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { posix, sep } from "node:path";
import { expect, test } from "vitest";

const LAYERS = [
  ["cli"],
  ["server", "viewer", "workers"],
  ["eval"],
  ["config"],
  ["data"],
  ["tasks"],
  ["environments"],
  ["methods"],
  ["tools"],
  ["models", "store"],
  ["answers"],
  ["files", "http"],
  ["core"],
];
const src = new URL("../../src/", import.meta.url);
const folderOf = (path) => path.split("/")[0];
const layerOf = (path) => LAYERS.findIndex((folders) => folders.includes(folderOf(path)));

const sources = readdirSync(src, { recursive: true })
  .map((file) => file.replaceAll(sep, "/"))
  .filter((file) => /\.tsx?$/.test(file));

/** Each import that matches, as the importing file and the imported one. */
const importsBy = (pattern) =>
  sources.flatMap((file) =>
    [...readFileSync(new URL(file, src), "utf8").matchAll(pattern)].map(([, path]) => [
      file,
      posix.join(posix.dirname(file), path),
    ]),
  );

test("no import leads in a circle, not even one of types", () => {
  let imports = importsBy(/^(?:import|export) [^;]*?from "(\.[^"]+)"/gm);
  expect(imports.length).toBeGreaterThan(100);
  // An import of a file that imports nothing is part of no circle. Whatever is left when none such remains leads into one.
  for (let before = Infinity; imports.length < before; ) {
    before = imports.length;
    const importers = new Set(imports.map(([from]) => from));
    imports = imports.filter(([, to]) => importers.has(to));
  }
  expect(imports).toEqual([]);
});

test("imports point down the layers, so no method or task can reach a label", () => {
  const imports = importsBy(/(?:from |import\()"(\.[^"]+)"/g).filter(([file]) => file.includes("/"));
  expect(imports.length).toBeGreaterThan(100);
  expect(
    imports.filter(
      ([from, to]) => folderOf(from) !== folderOf(to) && !(layerOf(from) >= 0 && layerOf(from) < layerOf(to)),
    ),
  ).toEqual([]);
});

test("the core names no paper, method or flag", () => {
  const names =
    /--[a-z]|\b(?:io|cot|tot|fot|mctsr|react|augment|escalate|best-of|self-consistency|forest|lessons|paper)\b|(?:chain|tree|graph)[ -]of[ -]thought/i;
  const core = sources.filter((file) => folderOf(file) === "core");
  expect(core.length).toBeGreaterThan(10);
  const lines = core.flatMap((file) => readFileSync(new URL(file, src), "utf8").split("\n"));
  expect(lines.filter((line) => names.test(line))).toEqual([]);
});

test("importing the root loads no database, HTTP client or model runtime", () => {
  const hook = `export const resolve = (name, context, next) =>
    /^(libsql|openai|undici|node-llama-cpp|jiti|@pydantic)/.test(name) ? Promise.reject(new Error(name)) : next(name, context);`;
  const script = `import { register } from "node:module";
    register(${JSON.stringify(`data:text/javascript,${encodeURIComponent(hook)}`)});
    const loads = (name) => import(name).then(() => true, () => false);
    console.log(JSON.stringify([await loads("coppice"), await loads("libsql")]));`;
  const printed = execFileSync(process.execPath, ["--input-type=module", "-e", script], { cwd: src, stdio: "pipe" });
  expect(JSON.parse(printed)).toEqual([true, false]);
});
