import { basename, dirname, join } from "node:path";
import { listDocuments, readDocument } from "../../files/documents.ts";
import { type Page, titleOf } from "./source.ts";

const EXTENSION = /\.(?:txt|text|md|markdown|mdx)$/i;
const FRONT_MATTER = /^---\n(.*?)\n---(?:\n|$)/s;
const HEADING = /^(?:# +(.+)|(.+)\n=+)(?:\n|$)/;
/** A line break inside a paragraph: not one before or after a heading, a list item, a table row or a blank line. */
const WRAP = /^(?![ \t]*[#|])(.*\S)[ \t]*\n(?=[ \t]*(?![-*+] |\d+[.)] )[^\s#|>])[ \t]*/gm;

export function isDocument(path: string): boolean {
  return EXTENSION.test(path);
}

/** One page for each text or Markdown file. */
export async function documentPages(path: string, isFolder: boolean): Promise<Page[]> {
  const [folder, names] = isFolder ? [path, await listDocuments(path)] : [dirname(path), [basename(path)]];
  const pages: (Page & { name: string })[] = [];
  const uses = new Map<string, number>();
  for (const name of names.filter(isDocument)) {
    const page = pageOf(name, await readDocument(join(folder, name)));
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
