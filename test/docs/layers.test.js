import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { posix, sep } from "node:path";
import { expect, test } from "vitest";

const LAYERS = [
  ["cli"],
  ["server", "viewer", "workers"],
  ["eval"],
  ["catalog"],
  ["tasks"],
  ["environments"],
  ["methods"],
  ["answers", "files", "models", "store"],
  ["http"],
  ["core"],
];
const src = new URL("../../src/", import.meta.url);
const folderOf = (path) => path.split("/")[0];
const layerOf = (path) => LAYERS.findIndex((folders) => folders.includes(folderOf(path)));

test("imports point down the layers, so no method or task can reach a label", () => {
  const files = readdirSync(src, { recursive: true }).map((file) => file.replaceAll(sep, "/"));
  const imports = files
    .filter((file) => file.endsWith(".ts") && file.includes("/"))
    .flatMap((file) =>
      [...readFileSync(new URL(file, src), "utf8").matchAll(/(?:from |import\()"(\.[^"]+)"/g)].map(([, path]) => [
        file,
        posix.join(posix.dirname(file), path),
      ]),
    );
  expect(imports.length).toBeGreaterThan(100);
  expect(
    imports.filter(
      ([from, to]) => folderOf(from) !== folderOf(to) && !(layerOf(from) >= 0 && layerOf(from) < layerOf(to)),
    ),
  ).toEqual([]);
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
