import { readdir, realpath, stat } from "node:fs/promises";
import { join } from "node:path";
import { messageOf } from "../core/errors.ts";
import { digest } from "../core/json.ts";
import { problem } from "./problem.ts";

/** Hidden files, and what Windows and Office leave beside documents. */
const HIDDEN = /^\.|^~\$|^(thumbs\.db|desktop\.ini|__MACOSX)$/i;

/** The files in a folder and all below it, as paths from that folder. */
export function listDocuments(folder: string): Promise<string[]> {
  return listFiles(folder, "", []).catch((error: unknown) => {
    throw problem(folder, `the folder cannot be read (${messageOf(error)}).`);
  });
}

/** Differs once any of these files, or any file in these folders, has changed. */
export async function stampOf(paths: readonly string[]): Promise<string> {
  const stamps = paths.map(async (path) => {
    const entry = await stat(path).catch(() => undefined);
    if (!entry?.isDirectory()) return [path, entry?.size, entry?.ctimeMs].join();
    return stampOf((await listDocuments(path)).map((file) => join(path, file)));
  });
  return digest((await Promise.all(stamps)).join("\n"));
}

async function listFiles(root: string, prefix: string, ancestors: readonly string[]): Promise<string[]> {
  const here = await realpath(join(root, prefix));
  if (ancestors.includes(here)) return [];
  const files: string[][] = [];
  // Sorted by code unit, not by locale, so that every machine numbers the rows alike.
  for (const name of (await readdir(here)).sort()) {
    if (HIDDEN.test(name)) continue;
    // A broken link is listed, and fails alone when it is read.
    const entry = await stat(join(here, name)).catch(() => undefined);
    if (entry?.isDirectory()) files.push(await listFiles(root, `${prefix}${name}/`, [...ancestors, here]));
    if (!entry || entry.isFile()) files.push([prefix + name]);
  }
  return files.flat();
}
