import { createHash } from "node:crypto";
import { createReadStream, existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join, resolve, sep } from "node:path";
import { isModulePath } from "../config/modules.ts";
import { parseSpec } from "../config/spec.ts";
import { digest, hash } from "../core/json.ts";
import type { Task } from "../core/task.ts";
import type { MethodFactory } from "../methods/define.ts";

const RELATIVE_IMPORT = /\b(?:from|import|require)\s*\(?\s*["'](\.\.?\/[^"'\n]*)["']/g;
const ENDINGS = ["", ".ts", ".js", ".mts", ".mjs", ".cjs", ".json", "/index.ts", "/index.js"];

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

/** Workers' config files differ in their keys and addresses, so of a method there only its own function is compared. */
export function methodFingerprint({ definition }: MethodFactory): string {
  return hash([Object.keys(definition.options), definition.source.replaceAll(/\s+/g, " ")]);
}

export function codeFingerprint(digests: ReadonlyMap<string, string>): string {
  return hash([...digests.values()]);
}

/**
 * The contents of the files and folders in a built-in task's options, as in `hotpotqa(corpus=pages)`. An environment's
 * own id will not do, since it holds paths and dates, which differ between machines.
 */
export async function dataFingerprint(folder: string, spec: string): Promise<string> {
  const fingerprints: Record<string, string> = {};
  for (const [option, { name }] of (spec.includes("(") && parseSpec(spec).options) || []) {
    const path = resolve(folder, name);
    if (name && existsSync(path)) fingerprints[option] = await contentFingerprint(path);
  }
  return hash(fingerprints);
}

async function contentFingerprint(path: string): Promise<string> {
  const listed = isFile(path) ? [""] : readdirSync(path, { recursive: true, encoding: "utf8" });
  const names = listed.map((name) => name.replaceAll(sep, "/")).filter((name) => !/(?:^|\/)\./.test(name));
  const sha = createHash("sha256");
  for (const name of names.sort().filter((one) => isFile(join(path, one)))) {
    sha.update(`\0${name}\0`);
    for await (const bytes of createReadStream(join(path, name))) sha.update(bytes);
  }
  return sha.digest("hex");
}

/** What a task shows of itself once loaded. It tells apart equal code that read other data, or was given other tools. */
export function taskFingerprint({ instructions, examples, answer, tools = [] }: Task): string {
  const described = tools.map((tool) => [
    tool.sourceHash,
    tool.name,
    tool.description,
    tool.parameters,
    !tool.readOnly,
    !tool.requireApproval,
  ]);
  return hash([instructions, examples, answer.format, answer.schema, described]);
}
