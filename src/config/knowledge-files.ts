import { stat } from "node:fs/promises";
import { join } from "node:path";
import type { JsonObject } from "../core/json.ts";
import type { Passage, Retriever } from "../core/knowledge.ts";
import { textOf } from "../data/columns.ts";
import { type DatasetOptions, openDataset } from "../data/dataset.ts";
import { listDocuments, readDocument } from "../files/documents.ts";
import { passagesOf } from "../files/passages.ts";
import { problem } from "../files/problem.ts";
import { checkSize } from "../files/text.ts";
import { retrieverOf } from "./knowledge.ts";

const WORKING = /^(?:solution|reasoning|explanation|rationale)$/i;
const ANSWER = /^(?:answer|target|label|expected|output|response)$/i;
const LIMIT = { megabytes: 200, advice: "A knowledge base is held in memory, so use a part of it." };

/** Indexes a data file with one passage a row, or a Markdown file or a folder of documents cut into passages. */
export async function openKnowledge(
  path: string,
  options: Pick<DatasetOptions, "questionColumn" | "offset" | "limit"> = {},
): Promise<Retriever> {
  const passages: Passage[] = [];
  let size = 0;
  for await (const passage of readPassages(path, options)) {
    size += passage.text.length + (passage.solution?.length ?? 0);
    checkSize(path, size, LIMIT);
    passages.push(passage);
  }
  if (passages.length === 0) throw problem(path, "the knowledge base holds no text.");
  return retrieverOf(passages);
}

async function* readPassages(path: string, options: Partial<DatasetOptions>): AsyncGenerator<Passage> {
  const entry = await stat(path).catch(() => undefined);
  if (entry?.isFile() && options.limit === undefined) checkSize(path, entry.size, LIMIT);
  if (entry?.isDirectory()) {
    for (const file of await listDocuments(path)) yield* cut(await readDocument(join(path, file), LIMIT.megabytes));
  } else if (entry && /\.(?:md|markdown)$/i.test(path)) {
    yield* cut(await readDocument(path, LIMIT.megabytes));
  } else {
    const sizeLimit = options.limit === undefined ? LIMIT : undefined;
    const dataset = await openDataset(path, { ...options, labelled: false, sizeLimit });
    for (const warning of dataset.warnings) process.emitWarning(warning);
    for await (const { question, fields } of dataset.rows()) yield { text: question, solution: solutionIn(fields) };
  }
}

function solutionIn(fields: JsonObject): string | undefined {
  const [working, answer] = [WORKING, ANSWER].map((names) =>
    textOf(Object.entries(fields).find(([name]) => names.test(name))?.[1]),
  );
  const text = working && answer ? `${working}\nAnswer: ${answer}` : working || answer;
  // GSM8K's calculator notes and answer mark, which a model would copy.
  return text?.replace(/<<[^<>=]*=[^<>]*>>/g, "").replace(/^#### (?=.*$(?!\n))/m, "Answer: ") || undefined;
}

function cut(document: string): Passage[] {
  return passagesOf(document).map((text) => ({ text }));
}
