import { createHash } from "node:crypto";
import { CoppiceError } from "../core/errors.ts";
import { canonical } from "../core/json.ts";
import type { Passage, Retriever } from "../core/knowledge.ts";
import { searchOf } from "../files/passages.ts";
import { tfIdf } from "../files/tf-idf.ts";

/** Passages to search by their words, or a retriever of your own. */
export type Knowledge = readonly Passage[] | Retriever;

export function resolveKnowledge(knowledge: Knowledge | undefined): Retriever | undefined {
  if (knowledge === undefined || typeof knowledge === "function") return knowledge;
  if (Array.isArray(knowledge) && knowledge.length > 0 && knowledge.every(isPassage)) return retrieverOf(knowledge);
  throw new CoppiceError(
    "input",
    'knowledge is a list of { text, solution }, or a function that retrieves them. For a file or a folder, give it what openKnowledge(path) returns. Import that from "coppice/eval".',
  );
}

export function retrieverOf(passages: readonly Passage[]): Retriever {
  const ofDocuments = passages.every(({ file }) => file !== undefined);
  const retrieve = ofDocuments ? searchOf(passages) : nearestOf(passages);
  // The same as `hash(passages)`, without a second copy of them all in memory.
  const sha = createHash("sha256").update("[");
  for (const [at, passage] of passages.entries()) sha.update(`${at > 0 ? "," : ""}${canonical(passage)}`);
  return Object.assign(retrieve, { id: sha.update("]").digest("hex").slice(0, 24), ofDocuments });
}

function nearestOf(passages: readonly Passage[]): Retriever {
  const search = tfIdf(passages, ({ text }) => text);
  return (question, count) => search(question, count).map(({ item }) => item);
}

function isPassage(value: Partial<Passage> | undefined): boolean {
  return typeof value?.text === "string" && typeof (value.solution ?? "") === "string";
}
