import {
  accessSync,
  constants,
  copyFileSync,
  existsSync,
  mkdirSync,
  realpathSync,
  renameSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, extname, isAbsolute, relative, resolve, sep } from "node:path";
import { CoppiceError, messageOf } from "../../core/errors.ts";

export function badOutput(flag: string, path: string, cause: string): CoppiceError {
  return new CoppiceError("input", `${flag} ${path}: ${cause}`);
}

const FORMATS = { csv: "csv", tsv: "tsv", jsonl: "jsonl", ndjson: "jsonl", xlsx: "xlsx" } as const;
export type OutputFormat = (typeof FORMATS)[keyof typeof FORMATS];

export function formatOf(path: string): OutputFormat {
  const format = new Map(Object.entries(FORMATS)).get(extname(path).slice(1).toLowerCase());
  if (format) return format;
  throw badOutput("--out", path, "the name must end in .xlsx, .csv, .tsv or .jsonl.");
}

export function writeError(path: string, cause: unknown): CoppiceError {
  return new CoppiceError("store", `Could not write ${path}: ${messageOf(cause)}`, { cause });
}

/** Follows a link, so that replacing the file leaves the link in place. */
export function realPath(path: string): string {
  return existsSync(path) ? realpathSync(path) : resolve(path);
}

/** Replaces a file in one step, so that a crash leaves the old one or the new. */
export function writeWhole(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true });
  const partial = `${path}.${process.pid}.coppice-partial`;
  writeFileSync(partial, text);
  renameSync(partial, path);
}

/** Copies `answers.csv` to the first free name of `answers.1.csv`, `answers.2.csv` and so on, and returns that. */
export function keepCopy(path: string, number = 1): string {
  const extension = extname(path);
  const copy = `${path.slice(0, -extension.length)}.${number}${extension}`;
  if (existsSync(copy)) return keepCopy(path, number + 1);
  copyFileSync(path, copy, constants.COPYFILE_EXCL);
  return copy;
}

/** Makes sure that `path` can be written, and is neither the input nor inside it. Says whether it holds anything. */
export function checkOutput(flag: string, path: string, input: string | undefined): boolean {
  const source = input !== undefined && existsSync(input) ? input : undefined;
  try {
    if (source && statSync(source).isDirectory() && isInside(source, path)) {
      throw badOutput(flag, path, "it is inside the input folder, and would be read as a document. Put it elsewhere.");
    }
    accessSync(nearestFolder(path), constants.W_OK);
    if (!statSync(nearestFolder(path)).isDirectory()) throw new Error("a part of the path is a file");
    const entry = statSync(path, { throwIfNoEntry: false });
    if (!entry) return false;
    if (!entry.isFile()) throw badOutput(flag, path, "this is not a file. Name one.");
    const read = source && statSync(source);
    if (read && read.dev === entry.dev && read.ino === entry.ino) {
      throw badOutput(flag, path, "this is the input, which would be overwritten. Name another file.");
    }
    accessSync(path, constants.W_OK);
    return entry.size > 0;
  } catch (error) {
    throw error instanceof CoppiceError ? error : badOutput(flag, path, `it cannot be written (${messageOf(error)}).`);
  }
}

/** The closest of the folders above `path` that exists. The rest are made when there is something to write. */
function nearestFolder(path: string): string {
  let existing = dirname(resolve(path));
  while (!existsSync(existing)) existing = dirname(existing);
  return existing;
}

function isInside(folder: string, path: string): boolean {
  const steps = relative(realpathSync(folder), realpathSync(nearestFolder(path)));
  return steps.split(sep)[0] !== ".." && !isAbsolute(steps);
}
