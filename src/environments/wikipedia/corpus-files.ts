import { stat } from "node:fs/promises";
import { isRecord } from "../../answers/json.ts";
import { messageOf } from "../../core/errors.ts";
import { atLine, problem, quote } from "../../files/problem.ts";
import { filledLines, openText } from "../../files/text.ts";
import { parseJson } from "../../models/remote/loose.ts";
import { documentPages, isDocument } from "./corpus-documents.ts";
import type { Page } from "./source.ts";

const FORMS =
  'A corpus is JSON or JSON Lines of {"title", "text"}, a HotpotQA file with contexts, or a folder of .txt and .md files.';
/** Below the longest string that Node can hold. */
const LONGEST_JSON = 400 * 2 ** 20;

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
    // An action is one line, so a title has to be.
    const title = page.title.replace(/[\s\p{Cc}]+/gu, " ").trim();
    const text = page.text.trim();
    if (text) passages.set(title, (passages.get(title) ?? new Set<string>()).add(text));
  }
  if (passages.size === 0) throw problem(path, `there are no pages. ${FORMS}`);
  return [...passages].map(([title, texts]) => ({ title, text: [...texts].join("\n") }));
}

async function* jsonPages(path: string): AsyncGenerator<Page> {
  const file = await openText(path);
  let whole: string[] | undefined;
  let isFirst = true;
  let length = 0;
  for await (const { line, text } of filledLines(file)) {
    if (isFirst && !/^\s*[[{]/.test(text)) throw problem(atLine(path, line), `this is not JSON. ${FORMS}`);
    if (isFirst && !isRow(parseJson(text))) whole = [];
    isFirst = false;
    if (whole) {
      whole[line - 1] = text;
      length += text.length;
      if (length > LONGEST_JSON) throw problem(path, "one JSON value may have 400 MB at most. Use JSON Lines.");
    } else yield* pagesOf(atLine(path, line), parsed(path, line, text.trim()));
  }
  if (whole) yield* wholePages(path, whole.join("\n"));
}

/** A list of rows, one row, or an object around the list. */
function wholePages(path: string, text: string): Page[] {
  const value = parsed(path, 1, text);
  const lists = isRecord(value) && !isRow(value) ? Object.values(value).filter(Array.isArray) : [];
  const rows: unknown[] = Array.isArray(value) ? value : lists.length === 1 ? lists.flat() : [value];
  return rows.flatMap((row, i) => pagesOf(`${path}, row ${i + 1}`, row));
}

function parsed(path: string, line: number, text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    const position = Number(/at position (\d+)/.exec(messageOf(error))?.[1] ?? 0);
    const place = atLine(path, line + text.slice(0, position).split("\n").length - 1);
    throw problem(place, `this is not valid JSON (${messageOf(error).replace(/( in JSON)? at position.*/s, "")}).`);
  }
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
    const written = typeof name === "string" || typeof name === "number" ? String(name).trim() : "";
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
