import { stat } from "node:fs/promises";
import { messageOf } from "../../core/errors.ts";
import { isRecord } from "../../core/json.ts";
import { openJson, readMembers } from "../../files/json.ts";
import { atLine, problem, quote } from "../../files/problem.ts";
import { openText } from "../../files/text.ts";
import { documentPages, isDocument } from "./corpus-documents.ts";
import { type Page, titleOf } from "./source.ts";

const FORMS =
  'A corpus is JSON or JSON Lines of {"title", "text"}, a HotpotQA file with contexts, or a folder of .txt and .md files.';
const LIMIT = { megabytes: 400, advice: "A corpus is held in memory, so use a part of it." };

/** The pages of a file or a folder. Passages that share a title become one page. */
export async function readCorpus(path: string): Promise<Page[]> {
  const entry = await stat(path).catch((error: NodeJS.ErrnoException) => {
    throw problem(path, error.code === "ENOENT" ? "there is no such file or folder." : messageOf(error));
  });
  const isFolder = entry.isDirectory();
  if (!isFolder && !entry.isFile()) throw problem(path, "a corpus cannot be a pipe. Save it to a file.");
  const pages = isFolder || isDocument(path) ? await documentPages(path, isFolder) : jsonPages(path);
  const passages = new Map<string, Set<string>>();
  for await (const page of pages) {
    const { title } = page;
    const text = page.text.trim();
    if (text) passages.set(title, (passages.get(title) ?? new Set<string>()).add(text));
  }
  if (passages.size === 0) throw problem(path, `there are no pages. ${FORMS}`);
  return [...passages].map(([title, texts]) => ({ title, text: [...texts].join("\n") }));
}

async function* jsonPages(path: string): AsyncGenerator<Page> {
  const file = await openText(path, LIMIT);
  if (/^\s*[^\s[{`]/.test(file.head)) throw problem(atLine(path, 1), `this is not JSON. ${FORMS}`);
  const json = await openJson(file);
  let count = 0;
  for await (const { line, value } of json.shape === "object"
    ? [{ line: 1, value: await readMembers(json) }]
    : json.parts()) {
    const rows = json.shape === "list" ? [value] : rowsIn(value);
    if (!rows) yield* pagesOf(atLine(path, line), value);
    else for (const row of rows) yield* pagesOf(`${path}, row ${++count}`, row);
  }
}

/** A list of rows, or the one list that an object is wrapped around. */
function rowsIn(value: unknown): unknown[] | undefined {
  if (Array.isArray(value)) return value;
  const lists = isRecord(value) && !isRow(value) ? Object.values(value).filter(Array.isArray) : [];
  return lists.length === 1 ? lists[0] : undefined;
}

function isRow(value: unknown): boolean {
  return isRecord(value) && Object.keys(value).some((key) => /^(?:title|text|context|question)$/i.test(key));
}

/** Of a HotpotQA row only the paragraphs are read: never its answer, nor which of them support it. */
function pagesOf(place: string, row: unknown): Page[] {
  const fields = Object.entries(isRecord(row) ? row : {}).map(([key, value]) => [key.toLowerCase(), value] as const);
  const { title, text, context } = Object.fromEntries(fields);
  const paragraphs = text === undefined ? paragraphsOf(context) : undefined;
  return (paragraphs ?? [[title, text]]).map((pair) => {
    const [name, body]: unknown[] = Array.isArray(pair) ? pair : [];
    const written = typeof name === "string" || typeof name === "number" ? titleOf(String(name)) : "";
    const parts: unknown[] = [body].flat();
    if (!written) throw problem(place, `there is no title. ${FORMS}`);
    if (!parts.every((part) => typeof part === "string")) {
      throw problem(place, `${quote(written)} has no text. ${FORMS}`);
    }
    // HotpotQA leaves HTML's escapes in its titles.
    return {
      title: written.replaceAll("&quot;", '"').replaceAll("&amp;", "&"),
      text: parts.map((part) => part.trim()).join(" "),
    };
  });
}

/** HotpotQA's authors give pairs of a title and its sentences. Hugging Face's copy gives two lists side by side. */
function paragraphsOf(context: unknown): unknown[] | undefined {
  if (Array.isArray(context)) return context;
  const { title, sentences } = isRecord(context) ? context : {};
  return Array.isArray(title) && Array.isArray(sentences) ? title.map((one, i) => [one, sentences[i]]) : undefined;
}
