import { readdir, realpath, stat } from "node:fs/promises";
import { join } from "node:path";
import { messageOf } from "../core/errors.ts";
import { MAX_PROBLEM_BYTES, problem } from "./problem.ts";
import { openText } from "./text.ts";

/** Hidden files, and what Windows and Office leave beside documents. */
const HIDDEN = /^\.|^~\$|^(thumbs\.db|desktop\.ini|__MACOSX)$/i;
/** Past this, no encoding can hold a document that is within the limit. */
const LARGEST_FILE = 8 * MAX_PROBLEM_BYTES;

/** The files in a folder and all below it, as paths from that folder. */
export function listDocuments(folder: string): Promise<string[]> {
  return listFiles(folder, "", []).catch((error: unknown) => {
    throw problem(folder, `the folder cannot be read (${messageOf(error)}).`);
  });
}

async function listFiles(root: string, prefix: string, ancestors: readonly string[]): Promise<string[]> {
  const here = await realpath(join(root, prefix));
  if (ancestors.includes(here)) return [];
  const files: string[][] = [];
  // Sorted by code unit, not by locale, so that every machine numbers the rows alike.
  for (const name of (await readdir(here)).sort()) {
    if (HIDDEN.test(name)) continue;
    const entry = await stat(join(here, name));
    if (entry.isDirectory()) files.push(await listFiles(root, `${prefix}${name}/`, [...ancestors, here]));
    if (entry.isFile()) files.push([prefix + name]);
  }
  return files.flat();
}

export async function readDocument(path: string): Promise<string> {
  const tooLong = () => problem(path, "the document is over the limit of 2 MB. Split it.");
  // Telling the encoding reads the whole file. One that cannot be read at all is reported by `openText`.
  const entry = await stat(path).catch(() => undefined);
  if (entry && entry.size > LARGEST_FILE) throw tooLong();
  let text = "";
  for await (const chunk of (await openText(path)).chunks()) {
    text += chunk;
    if (text.length > MAX_PROBLEM_BYTES) throw tooLong();
  }
  return text;
}
