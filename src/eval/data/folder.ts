import { join } from "node:path";
import { readDocument } from "../../files/documents.ts";
import { problem, quoteAll } from "../../files/problem.ts";
import { isBinary } from "../../files/text.ts";
import type { Table } from "./types.ts";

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
