import { stat } from "node:fs/promises";
import { join } from "node:path";
import { retrieverOf } from "../config/knowledge.ts";
import type { JsonObject } from "../core/json.ts";
import type { Passage, Retriever } from "../core/knowledge.ts";
import { listDocuments, readDocument } from "../files/documents.ts";
import { passagesOf } from "../files/passages.ts";
import { problem } from "../files/problem.ts";
import { termsOf } from "../files/terms.ts";
import { checkSize } from "../files/text.ts";
import { textOf } from "./data/columns.ts";
import { type Dataset, type DatasetOptions, openDataset } from "./data/dataset.ts";

const WORKING = /^(?:solution|reasoning|explanation|rationale)$/i;
const ANSWER = /^(?:answer|target|label|expected|output|response)$/i;
const LIMIT = { megabytes: 200, advice: "A knowledge base is held in memory, so use a part of it." };
const ROWS_CHECKED = 10_000;
/** A question this long is not inside a passage by chance. */
const DISTINCTIVE_TERMS = 4;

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

/** A warning about test questions that the knowledge base holds word for word, whatever their case and punctuation. */
export async function checkOverlap(dataset: Dataset, retrieve: Retriever): Promise<string | undefined> {
  const words = (text: string) => ` ${termsOf(text).join(" ")} `;
  const held: string[] = [];
  let checked = 0;
  for await (const { id, question } of dataset.rows()) {
    const asked = words(question);
    const mayBeInside = termsOf(question).length >= DISTINCTIVE_TERMS;
    const nearest = (await retrieve(question, 5)).map(({ text }) => words(text));
    if (nearest.some((text) => (mayBeInside ? text.includes(asked) : text === asked))) held.push(id);
    if (++checked === ROWS_CHECKED) break;
  }
  if (held.length === 0) return undefined;
  const among = checked < dataset.count ? `the first ${checked}` : `the ${checked}`;
  return `The knowledge base holds ${held.length} of ${among} test questions, such as row ${held[0]}. A method that retrieves from it may be shown their answers. Take them out of it.`;
}
