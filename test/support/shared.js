import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { test } from "vitest";

const folder = fileURLToPath(new URL("../../../shared/data/", import.meta.url));

/** The path of a public data file, which is kept beside the repository and not in it. */
export const dataPath = (name) => folder + name;

/** A test that reads public data, and skips when it is absent. */
export const dataTest = (name, body, timeout) =>
  test(
    name,
    (context) => (existsSync(folder) ? body(context) : context.skip("the public data in ../shared/data is absent")),
    timeout,
  );
