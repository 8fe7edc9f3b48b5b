import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { test } from "vitest";

const folder = fileURLToPath(new URL("../../../shared/data/", import.meta.url));

const NO_DATA = `The public data sets are not in ${folder}. Put them there from their publishers, under the names that the tests give to dataPath.`;

/** The path of a public data file, which is kept beside the repository and not in it. */
export const dataPath = (name) => folder + name;

/** A test that reads public data, and skips when it is absent. */
export const dataTest = (name, body, timeout) =>
  test(name, (context) => (existsSync(folder) ? body(context) : context.skip(NO_DATA)), timeout);
