import { readdirSync, readFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";

const root = fileURLToPath(new URL("../..", import.meta.url));
const { dependencies, peerDependencies } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
const PACKAGE =
  /(?:\bfrom |\bimport\(|\brequire(?:\$\d+)?\(|\.url\)\(|^import )"((?:@[\w-]+\/)?\w[\w.-]*)(?:\/[^"]*)?"[;)]/gm;

const importsOf = (folder, ending) =>
  readdirSync(join(root, folder), { recursive: true })
    .filter((name) => name.endsWith(ending))
    .flatMap((name) => [...readFileSync(join(root, folder, name), "utf8").matchAll(PACKAGE)].map(([, name]) => name));

// A clone has the development packages too, so a missing dependency would fail only for users, and only when loaded.
test("the bundles import only the dependencies and peers that are declared, and each of those is used", () => {
  const declared = Object.keys({ ...dependencies, ...peerDependencies });
  const loaded = importsOf("dist/chunks", ".js").filter((name) => !isBuiltin(name));
  const used = new Set([...loaded, ...importsOf("dist", ".d.ts").filter((name) => declared.includes(name))]);
  expect([...used].sort()).toEqual(declared.sort());
});
