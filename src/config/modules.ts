import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, extname, resolve } from "node:path";
import { CoppiceError, messageOf } from "../core/errors.ts";
import type { Method } from "../core/method.ts";
import type { Task } from "../core/task.ts";
import type { Tool } from "../core/tool.ts";
import { called } from "../methods/define.ts";
import { defineTask } from "../tasks/define.ts";
import { type Tools, toolsOf } from "../tools/tool-set.ts";

/** Subpaths come first, since an alias also matches as a prefix. */
const LENT = [
  ...["tasks", "tools", "testing", "store", "eval", "server"].map((path) => `coppice/${path}`),
  "coppice",
  "zod",
];

/** Whether a task, a method or a tool is given as a file. A spec can never name one. */
export function isModulePath(value: string): boolean {
  return /\.[cm]?[jt]s$/.test(value);
}

/** Whether a task or a method is given as a file: a module, or a saved plan or graph. */
export function isFileName(name: string): boolean {
  return isModulePath(name) || name.endsWith(".json");
}

export async function loadTask(path: string): Promise<Task> {
  const task = await loadModule(path, "task");
  if (typeof task !== "object" || task === null) throw wrongExport(path, "defineTask({ … })");
  const defined = defineTask(task);
  return defined.name === "custom" ? { ...defined, name: basename(path, extname(path)) } : defined;
}

/** A job's rows are stored under `storedAs`, so that they resume whatever the file calls its method. */
export type LoadedMethod = Method & { readonly storedAs?: string; readonly source?: string };

export async function loadMethod(path: string): Promise<LoadedMethod> {
  const method = called(await loadFunction<Method>(path, "method", "defineMethod({ … })"));
  // A copy, since the file's own function may be in use under another name.
  const copy: Method = (cx, problem) => method(cx, problem);
  const storedAs = basename(path, extname(path));
  return Object.assign(copy, method, { spec: method.spec ?? storedAs, storedAs, source: readFileSync(path, "utf8") });
}

export async function loadFunction<F>(path: string, name: string, example: string): Promise<F> {
  const exported = await loadModule(path, name);
  if (typeof exported !== "function") throw wrongExport(path, example);
  return exported as F;
}

export async function loadTools(path: string): Promise<readonly Tool[]> {
  const tools = await loadModule(path, "tools");
  if (typeof tools !== "object" || tools === null) throw wrongExport(path, "[defineTool({ … })]");
  try {
    return toolsOf(("run" in tools ? [tools] : tools) as Tools);
  } catch (error) {
    throw new CoppiceError("input", `${path}: ${messageOf(error)}`, { cause: error });
  }
}

/** The default export of a user's JavaScript or TypeScript file, or else its export called `name`. */
export async function loadModule(path: string, name: string): Promise<unknown> {
  const file = resolve(path);
  if (!existsSync(file)) throw new CoppiceError("input", `There is no ${name} file at ${file}.`);
  const { createJiti } = await import("jiti");
  const jiti = createJiti(file, { alias: fallbacks(file), fsCache: false, interopDefault: false });
  try {
    const exported = await jiti.import<Record<string, unknown>>(file);
    return exported.default ?? exported[name] ?? (file.endsWith(".cjs") ? exported : undefined);
  } catch (error) {
    throw new CoppiceError("input", `Could not load ${path}: ${messageOf(error)}`, { cause: error });
  }
}

/** Lets a file outside any project import Coppice and zod. Its own copies win where it has them. */
function fallbacks(file: string): Record<string, string> {
  const ours = createRequire(import.meta.url);
  const theirs = createRequire(file);
  const missing = LENT.filter((name) => !canResolve(theirs, name) && canResolve(ours, name));
  return Object.fromEntries(missing.map((name) => [name, ours.resolve(name)]));
}

function canResolve(from: NodeJS.Require, name: string): boolean {
  try {
    return !!from.resolve(name);
  } catch {
    return false;
  }
}

function wrongExport(path: string, example: string): CoppiceError {
  return new CoppiceError("input", `${path} does not export what is needed. End it with: export default ${example}`);
}
