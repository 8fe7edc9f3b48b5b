import { readdir, realpath, stat } from "node:fs/promises";
import { join } from "node:path";
import { messageOf } from "../../core/errors.ts";
import { MAX_PROBLEM_BYTES, problem, quoteAll } from "../../files/problem.ts";
import { isBinary, openText } from "../../files/text.ts";
import type { Table } from "./types.ts";

/** Hidden files, and what Windows and Office leave beside documents. */
const HIDDEN = /^\.|^~\$|^(thumbs\.db|desktop\.ini|__MACOSX)$/i;

/** The paths of the files under a folder, from that folder. */
export function filesIn(folder: string): Promise<string[]> {
  return listFiles(folder, "", []).catch((error: unknown) => {
    throw problem(folder, `the folder cannot be read (${messageOf(error)}).`);
  });
}

/** One row for each document. Files that are not text are refused, all in one message. */
export async function openFolder(folder: string, files: readonly string[]): Promise<Table> {
  const binary: string[] = [];
  for (const file of files) {
    if (await isBinary(join(folder, file))) binary.push(file);
  }
  if (binary.length > 0) {
    const advice = "Convert each to text, or move it out of the folder.";
    throw problem(
      folder,
      `${binary.length} of ${files.length} files cannot be read as text: ${quoteAll(binary)}. ${advice}`,
    );
  }
  return {
    columns: ["file", "question"],
    place: ({ fields }) => join(folder, String(fields.file)),
    async *records() {
      for (const [at, file] of files.entries()) {
        yield { line: at + 1, fields: { file, question: await readDocument(join(folder, file)) } };
      }
    },
  };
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
  let text = "";
  for await (const chunk of (await openText(path)).chunks()) {
    text += chunk;
    if (text.length > MAX_PROBLEM_BYTES) throw problem(path, "the document is over the limit of 2 MB. Split it.");
  }
  return text;
}
