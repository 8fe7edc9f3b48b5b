import { z } from "zod";
import { hash } from "../core/json.ts";
import { type Passage, sourceOf } from "../core/knowledge.ts";
import type { Tool } from "../core/tool.ts";
import { readPassages, searchOf } from "../files/passages.ts";
import { defineTool } from "./define.ts";

interface DocumentSearchOptions {
  /** Told of files that are left out, such as scans. The default is a process warning. */
  readonly onWarning?: (message: string) => void;
}

const RESULTS = 4;
const TELLING_CHARACTERS = 400;
const LIMIT = { megabytes: 100, advice: "Give a smaller folder." };

/** Reads the documents of one or more folders now, and gives a tool that searches them by their words. */
export async function documentSearch(
  folders: string | readonly string[],
  { onWarning = (message) => process.emitWarning(message) }: DocumentSearchOptions = {},
): Promise<Tool> {
  const roots = [folders].flat();
  const excerpts: Passage[][] = [];
  for (const path of roots) excerpts.push(await readPassages({ path, isFolder: true, limit: LIMIT, onWarning }));
  const search = searchOf(excerpts.flat());
  const tool = defineTool({
    name: "search_documents",
    description: "Searches the user's documents by keywords. Gives the closest passages, each under its file's name.",
    input: z.object({ query: z.string().trim().min(1) }),
    readOnly: true,
    run({ query }) {
      const found = search(query, RESULTS).map(shown);
      return found.join("\n\n") || "No document holds any of those words. Try others.";
    },
  });
  // An agent may have been shown only the start of a passage.
  const passagesIn = (observation: string) => {
    const sources = new Set(observation.split("\n"));
    const near = excerpts.flat().filter((passage) => sources.has(`[${sourceOf(passage)}]`));
    return near.filter((passage) => observation.includes(shown(passage).slice(0, TELLING_CHARACTERS)));
  };
  return { ...tool, sourceHash: hash(excerpts.flat().map(hash)), passagesIn };
}

function shown(passage: Passage): string {
  return `[${sourceOf(passage)}]\n${passage.text}`;
}
