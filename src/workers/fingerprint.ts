import { readFileSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { isModulePath } from "../catalog/modules.ts";
import { digest, hash } from "../core/json.ts";
import type { Task } from "../core/task.ts";

const RELATIVE_IMPORT = /\b(?:from|import|require)\s*\(?\s*["'](\.\.?\/[^"'\n]*)["']/g;
const ENDINGS = ["", ".ts", ".js", ".mts", ".mjs", ".cjs", ".json", "/index.ts", "/index.js"];

/** Whether a task or a method is given as a file: a module, or a saved plan or graph. */
export function isFileName(name: string): boolean {
  return isModulePath(name) || name.endsWith(".json");
}

export function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** A digest of a file, and of each that it imports by a relative path, by their full paths. Nothing is run. */
export function digestsOf(file: string, found = new Map<string, string>()): Map<string, string> {
  if (found.has(file)) return found;
  // Git on Windows checks the same file out with other line ends.
  const text = readFileSync(file, "utf8")
    .replace(/^\uFEFF/, "")
    .replaceAll("\r\n", "\n");
  found.set(file, digest(text));
  for (const [, specifier = ""] of isModulePath(file) ? text.matchAll(RELATIVE_IMPORT) : []) {
    const path = resolve(dirname(file), specifier);
    // TypeScript writes .js for a file that ends in .ts.
    const imported = [...ENDINGS.map((ending) => path + ending), path.replace(/js$/, "ts")].find(isFile);
    if (imported) digestsOf(imported, found);
  }
  return found;
}

export function codePrint(digests: ReadonlyMap<string, string>): string {
  return hash([...digests.values()]);
}

/** What a task shows of itself once loaded. It tells apart equal code that read other data, or was given other tools. */
export function traitsOf({ instructions, examples, answer, environment, tools = [] }: Task): string {
  const described = tools.map((tool) => [tool.name, tool.description, tool.parameters, !tool.readOnly, !tool.approval]);
  return hash([instructions, examples, answer.format, answer.schema, environment?.id, described]);
}
