import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { openDataset } from "../../src/data/dataset.ts";

/** A folder that holds these files until the test ends. */
export function folderOf(files) {
  const folder = mkdtempSync(join(tmpdir(), "coppice-data-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

export const fileOf = (name, content) => join(folderOf({ [name]: content }), name);

export async function collect(iterable) {
  const items = [];
  for await (const item of iterable) items.push(item);
  return items;
}

export const rowsOf = async (source, options) =>
  collect((await openDataset(source, { labelled: true, ...options })).rows());

export const labelsOf = async (source, options) => (await rowsOf(source, options)).map((row) => row.label);
