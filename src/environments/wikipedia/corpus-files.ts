import { stat } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { messageOf } from "../../core/errors.ts";
import { isRecord } from "../../core/json.ts";
import { listDocuments } from "../../files/folders.ts";
import { openJson, readMembers } from "../../files/json.ts";
import { atLine, problem, quote } from "../../files/problem.ts";
import { openText, readWholeText } from "../../files/text.ts";
import { type Page, titleOf } from "./source.ts";

const EXTENSION = /\.(?:txt|text|md|markdown|mdx)$/i;
const FRONT_MATTER = /^---\n(.*?)\n---(?:\n|$)/s;
const HEADING = /^(?:# +(.+)|(.+)\n=+)(?:\n|$)/;
/** A line break inside a paragraph: not one before or after a heading, a list item, a table row or a blank line. */
const WRAP = /^(?![ \t]*[#|])(.*\S)[ \t]*\n(?=[ \t]*(?![-*+] |\d+[.)] )[^\s#|>])[ \t]*/gm;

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

function isDocument(path: string): boolean {
  return EXTENSION.test(path);
}

/** One page for each text or Markdown file. */
async function documentPages(path: string, isFolder: boolean): Promise<Page[]> {
  const [folder, names] = isFolder ? [path, await listDocuments(path)] : [dirname(path), [basename(path)]];
  const pages: (Page & { name: string })[] = [];
  const uses = new Map<string, number>();
  for (const name of names.filter(isDocument)) {
    const page = pageOf(name, await readWholeText(join(folder, name)));
    pages.push({ ...page, name });
    uses.set(page.title, (uses.get(page.title) ?? 0) + 1);
  }
  return pages.map(({ title, text, name }) => ({
    title: uses.get(title) === 1 ? title : titleOf(`${title} (${name})`),
    text,
  }));
}

/** The title is the front matter's, or else the opening heading, or else the file's name. */
function pageOf(name: string, document: string): Page {
  const field = /^title:(.*)$/m.exec(FRONT_MATTER.exec(document)?.[1] ?? "")?.[1];
  const declared = field?.trim().replace(/^(["'])(.*)\1$/, "$2");
  const body = document.replace(FRONT_MATTER, "").trimStart();
  const [, hashed, underlined] = HEADING.exec(body) ?? [];
  const titles = [declared, hashed, underlined, basename(name).replace(EXTENSION, "").replaceAll("_", " ")];
  const text = body
    .replace(HEADING, "")
    .replace(/^```.*$/gm, "")
    .replace(WRAP, "$1 ")
    .replace(/^#+ +/gm, "")
    .replace(/!?\[([^[\]\n]*)\]\([^()\s]*\)/g, "$1");
  return { title: titles.map((title = "") => titleOf(title)).find(Boolean) ?? titleOf(name), text };
}
