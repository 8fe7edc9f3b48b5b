import { basename, isAbsolute, relative, resolve, sep } from "node:path";
import { CoppiceError } from "../../core/errors.ts";
import { codePrint, digestsOf, isFile } from "../fingerprint.ts";
import type { Source } from "../protocol.ts";

export type OwnFiles = ReturnType<typeof ownFiles>;

/** Finds this worker's copies of the files that a job names. */
export function ownFiles(folder: string) {
  /** A module is loaded once, so what runs is the file as it first was. */
  const loaded = new Map<string, string>();

  /** A queue never leads a worker out of its folder. Of a path that would, only the last name is used. */
  function inFolder(path: string): string {
    const steps = relative(folder, resolve(folder, path));
    const isOutside = steps.split(sep)[0] === ".." || isAbsolute(steps);
    return resolve(folder, isOutside ? basename(resolve(folder, path)) : path);
  }

  /** The path of a module that is the same as the coordinator's. It is compared before any of it is run. */
  function moduleFor(part: "task" | "method", { name, code }: Source, given?: string): string {
    const path = given === undefined ? inFolder(name) : resolve(folder, given);
    if (!isFile(path)) {
      const flag = part === "task" ? ", or name the copy with --task" : "";
      throw refusal(`The job's ${part} is ${name}, and there is no file at ${path}. Copy it there${flag}.`);
    }
    const digests = digestsOf(path);
    if (codePrint(digests) !== code) {
      throw refusal(
        `The ${part} module ${path}, or a file that it imports, differs from the coordinator's ${name}. Copy the coordinator's.`,
      );
    }
    for (const [file, digest] of digests) {
      if ((loaded.get(file) ?? digest) === digest) continue;
      throw new CoppiceError("input", `${file} has changed since this worker loaded it. Start the worker again.`);
    }
    for (const [file, digest] of digests) loaded.set(file, digest);
    return path;
  }

  return { inFolder, moduleFor };
}

export function refusal(why: string): CoppiceError {
  return new CoppiceError("input", `${why} Then start the worker again.`);
}
