import { join } from "node:path";
import { z } from "zod";
import { CoppiceError, messageOf } from "../core/errors.ts";
import { hash } from "../core/json.ts";
import type { Tool } from "../core/tool.ts";
import { listDocuments, readDocument } from "../files/documents.ts";
import { passagesOf } from "../files/passages.ts";
import { problem } from "../files/problem.ts";
import { checkSize } from "../files/text.ts";
import { tfIdf } from "../files/tf-idf.ts";
import { defineTool } from "./define.ts";

interface DocumentSearchOptions {
  /** Told of files that are left out, such as PDFs. The default is a process warning. */
  readonly onWarning?: (message: string) => void;
}

interface Excerpt {
  readonly file: string;
  readonly text: string;
}

const RESULTS = 4;
const SKIPS_SHOWN = 5;
const LIMIT = { megabytes: 100, advice: "Give a smaller folder." };

/** Reads the text files of one or more folders now, and gives a tool that searches them by their words. */
export async function documentSearch(
  folders: string | readonly string[],
  { onWarning = (message) => process.emitWarning(message) }: DocumentSearchOptions = {},
): Promise<Tool> {
  const roots = [folders].flat();
  const excerpts: Excerpt[][] = [];
  for (const root of roots) excerpts.push(await readFolder(root, onWarning));
  const search = tfIdf(excerpts.flat(), ({ file, text }) => `${file}\n${text}`);
  const tool = defineTool({
    name: "search_documents",
    description: "Searches the user's documents by keywords. Gives the closest passages, each under its file's name.",
    input: z.object({ query: z.string().trim().min(1) }),
    readOnly: true,
    run({ query }) {
      const found = search(query, RESULTS).map(({ item }) => `[${item.file}]\n${item.text}`);
      return found.join("\n\n") || "No document holds any of those words. Try others.";
    },
  });
  return { ...tool, sourceHash: hash(excerpts.flat().map(hash)) };
}

async function readFolder(folder: string, onWarning: (message: string) => void): Promise<Excerpt[]> {
  const excerpts: Excerpt[] = [];
  const skipped: string[] = [];
  let characters = 0;
  for (const file of await listDocuments(folder)) {
    const document = await readDocument(join(folder, file), LIMIT.megabytes).catch((error: unknown) => {
      if (!(error instanceof CoppiceError)) throw error;
      skipped.push(messageOf(error));
      return "";
    });
    characters += document.length;
    checkSize(folder, characters, LIMIT);
    for (const text of passagesOf(document)) excerpts.push({ file, text });
  }
  const causes = ["", ...skipped.slice(0, SKIPS_SHOWN)].join("\n  ");
  if (excerpts.length === 0) throw problem(folder, `the folder holds no text to search.${causes}`);
  if (skipped.length > 0) onWarning(`The search leaves out ${skipped.length} of the files in ${folder}.${causes}`);
  return excerpts;
}
