import { join } from "node:path";
import { messageOf } from "../core/errors.ts";
import { readDocument } from "../files/documents.ts";
import { problem } from "../files/problem.ts";
import type { Table } from "./types.ts";

const FAULTS_SHOWN = 20;

/** One row for each document. Files that cannot be read are refused, all in one message. */
export async function openFolder(folder: string, files: readonly string[]): Promise<Table> {
  const faults: string[] = [];
  for (const file of files) await readDocument(join(folder, file)).catch((error) => faults.push(messageOf(error)));
  if (faults.length > 0) {
    const causes = faults.slice(0, FAULTS_SHOWN).join("\n  ");
    throw problem(folder, `${faults.length} of ${files.length} files cannot be read. Fix or move each.\n  ${causes}`);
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
