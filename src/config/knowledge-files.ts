import { stat } from "node:fs/promises";
import type { JsonObject } from "../core/json.ts";
import type { Passage, Retriever } from "../core/knowledge.ts";
import { textOf } from "../data/columns.ts";
import { type DatasetOptions, openDataset } from "../data/dataset.ts";
import { readPassages } from "../files/passages.ts";
import { problem } from "../files/problem.ts";
import { checkSize } from "../files/text.ts";
import { retrieverOf } from "./knowledge.ts";

const WORKING = /^(?:solution|reasoning|explanation|rationale)$/i;
const ANSWER = /^(?:answer|target|label|expected|output|response)$/i;
const LIMIT = { megabytes: 200, advice: "A knowledge base is held in memory, so use a part of it." };

/** Any other file is taken for rows of data. */
const DOCUMENT = /\.(?:md|markdown|pdf|docx?|odt|rtf|pptx?|odp|epub|x?html?)$/i;

interface KnowledgeOptions extends Pick<DatasetOptions, "questionColumn" | "offset" | "limit"> {
  /** Told of what is left out. The default is a process warning. */
  readonly onWarning?: (message: string) => void;
}

/** Indexes a data file with one passage a row, or a document or a folder of documents cut into passages. */
export async function openKnowledge(
  path: string,
  { onWarning = (message) => process.emitWarning(message), ...options }: KnowledgeOptions = {},
): Promise<Retriever> {
  const entry = await stat(path).catch(() => undefined);
  if (entry?.isFile() && options.limit === undefined) checkSize(path, entry.size, LIMIT);
  if (entry && (entry.isDirectory() || DOCUMENT.test(path))) {
    return retrieverOf(await readPassages({ path, isFolder: entry.isDirectory(), limit: LIMIT, onWarning }));
  }
  const sizeLimit = options.limit === undefined ? LIMIT : undefined;
  const dataset = await openDataset(path, { ...options, labelled: false, sizeLimit });
  for (const warning of dataset.warnings) onWarning(warning);
  const passages: Passage[] = [];
  let size = 0;
  for await (const { question, fields, fault } of dataset.rows()) {
    if (fault) {
      onWarning(`The knowledge base leaves out a row. ${fault}`);
      continue;
    }
    const solution = solutionIn(fields);
    size += question.length + (solution?.length ?? 0);
    checkSize(path, size, LIMIT);
    passages.push({ text: question, solution });
  }
  if (passages.length === 0) throw problem(path, "the knowledge base holds no text.");
  return retrieverOf(passages);
}

function solutionIn(fields: JsonObject): string | undefined {
  const [working, answer] = [WORKING, ANSWER].map((names) =>
    textOf(Object.entries(fields).find(([name]) => names.test(name))?.[1]),
  );
  const text = working && answer ? `${working}\nAnswer: ${answer}` : working || answer;
  // GSM8K's calculator notes and answer mark, which a model would copy.
  return text?.replace(/<<[^<>=]*=[^<>]*>>/g, "").replace(/^#### (?=.*$(?!\n))/m, "Answer: ") || undefined;
}
