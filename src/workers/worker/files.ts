import { basename, isAbsolute, relative, resolve, sep } from "node:path";
import { isFileName } from "../../config/modules.ts";
import { CoppiceError } from "../../core/errors.ts";
import { codeFingerprint, dataFingerprint, digestsOf, isFile } from "../fingerprint.ts";
import type { Source } from "../protocol.ts";

export type OwnFiles = ReturnType<typeof ownFiles>;

/** Finds this worker's copies of the files that a job names. `ownTask` is its --task, which it loaded as it started. */
export function ownFiles(folder: string, ownTask?: string) {
  /** A module or a corpus is loaded once, so what runs is the file as it first was. */
  const loaded = ownTask && isFileName(ownTask) ? digestsOf(resolve(folder, ownTask)) : new Map<string, string>();

  /** Of a path that leads out of the worker's folder only the last name is used, so a job cannot load code from there. */
  function inFolder(path: string): string {
    const steps = relative(folder, resolve(folder, path));
    const isOutside = steps.split(sep)[0] === ".." || isAbsolute(steps);
    return resolve(folder, isOutside ? basename(resolve(folder, path)) : path);
  }

  /** The path of a module that is the same as the coordinator's. It is compared before any of it is run. */
  function moduleFor(part: "task" | "method", { name, fingerprint }: Source, given?: string): string {
    const path = given === undefined ? inFolder(name) : resolve(folder, given);
    if (!isFile(path)) {
      const flag = part === "task" ? ", or name the copy with --task" : "";
      throw refusal(`The job's ${part} is ${name}, and there is no file at ${path}. Copy it there${flag}.`);
    }
    const digests = digestsOf(path);
    if (codeFingerprint(digests) !== fingerprint) {
      throw refusal(
        `The ${part} module ${path}, or a file that it imports, differs from the coordinator's ${name}. Copy the coordinator's.`,
      );
    }
    for (const [file, digest] of digests) pin(file, digest);
    return path;
  }

  /** The spec of a built-in task whose data is the same as the coordinator's. */
  async function builtInFor({ name, fingerprint }: Source, given = name): Promise<string> {
    if (given.split("(")[0] !== name.split("(")[0]) throw otherTask(given, name);
    const own = await dataFingerprint(folder, given);
    if (own !== fingerprint) {
      throw refusal(
        `The data of its task ${given} is missing, or differs from the coordinator's. Name a copy in --task.`,
      );
    }
    pin(given, own);
    return given;
  }

  function pin(what: string, fingerprint: string): void {
    if ((loaded.get(what) ?? fingerprint) !== fingerprint) {
      throw new CoppiceError("input", `${what} has changed since this worker loaded it. Start the worker again.`);
    }
    loaded.set(what, fingerprint);
  }

  /** The path or the spec under which this worker has the job's task. */
  async function taskFor(wanted: Source): Promise<string> {
    if (!isFileName(wanted.name)) return builtInFor(wanted, ownTask);
    if (ownTask !== undefined && !isFileName(ownTask)) throw otherTask(ownTask, wanted.name);
    return moduleFor("task", wanted, ownTask);
  }

  return { inFolder, moduleFor, taskFor };
}

function otherTask(given: string, wanted: string): CoppiceError {
  return refusal(`Its task, ${given}, differs from the coordinator's, ${wanted}. Change or leave out its --task.`);
}

export function refusal(why: string): CoppiceError {
  return new CoppiceError("input", `${why} Then start the worker again.`);
}
