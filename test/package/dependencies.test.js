import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";

const root = fileURLToPath(new URL("../..", import.meta.url));
const { dependencies, peerDependencies } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
const PACKAGE = /(?:\bfrom |\bimport\(|\brequire\(|\.url\)\(|^import )"((?:@[\w-]+\/)?\w[\w.-]*)(?:\/[^"]*)?"[;)]/gm;

// A clone has the development packages too, so a missing dependency would fail only for users, and only when loaded.
test("the built package imports exactly the dependencies and peers that it declares", () => {
  const imported = readdirSync(join(root, "src"), { recursive: true })
    .filter((name) => name.endsWith(".ts") && !name.startsWith(join("viewer", "page")))
    .flatMap((name) => [".js", ".d.ts"].map((ending) => join(root, "dist", name.replace(/\.ts$/, ending))))
    .flatMap((file) => [...readFileSync(file, "utf8").matchAll(PACKAGE)].map(([, name]) => name));
  expect([...new Set(imported)].sort()).toEqual(Object.keys({ ...dependencies, ...peerDependencies }).sort());
});
