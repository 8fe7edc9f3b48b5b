import type { Stats } from "node:fs";
import { readdir, stat } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { text as readAll } from "node:stream/consumers";
import { messageOf } from "../../core/errors.ts";
import { problem } from "../../files/problem.ts";
import { openText } from "../../files/text.ts";
import type { Page } from "./source.ts";

const EXTENSION = /\.(?:txt|text|md|markdown|mdx)$/i;
const HIDDEN = /(?:^|\/)(?:\.|~\$|__MACOSX\/|node_modules\/)/;
const FRONT_MATTER = /^---\n(.*?)\n---(?:\n|$)/s;
const HEADING = /^\s*(?:# +(.+)|(.+)\n=+)(?:\n|$)/;
/** A line break inside a paragraph: not one before or after a heading, a list item, a table row or a blank line. */
const WRAP = /^(?![ \t]*[#|])(.*\S)[ \t]*\n(?=[ \t]*(?![-*+] |\d+[.)] )[^\s#|>])[ \t]*/gm;

export function isDocument(path: string): boolean {
  return EXTENSION.test(path);
}

/** One page for each text or Markdown file. */
export async function documentPages(path: string, entry: Stats): Promise<Page[]> {
  const [folder, names] = entry.isDirectory() ? [path, await documentsIn(path)] : [dirname(path), [basename(path)]];
  const pages: (Page & { name: string })[] = [];
  const uses = new Map<string, number>();
  for (const name of names) {
    const file = join(folder, name);
    if ((await stat(file).catch(() => undefined))?.isDirectory()) continue;
    const page = pageOf(name, await readAll((await openText(file)).chunks()));
    pages.push({ ...page, name });
    uses.set(page.title, (uses.get(page.title) ?? 0) + 1);
  }
  return pages.map(({ title, text, name }) => ({ title: uses.get(title) === 1 ? title : `${title} (${name})`, text }));
}

async function documentsIn(folder: string): Promise<string[]> {
  const names = await readdir(folder, { recursive: true }).catch((error: unknown) => {
    throw problem(folder, `the folder cannot be read (${messageOf(error)}).`);
  });
  const portable = names.map((name) => name.replaceAll("\\", "/"));
  return portable.filter((name) => isDocument(name) && !HIDDEN.test(name)).sort();
}

/** The title is the front matter's, or else the opening heading, or else the file's name. */
function pageOf(name: string, document: string): Page {
  const declared = /^title: *["']?(.+?)["']? *$/m.exec(FRONT_MATTER.exec(document)?.[1] ?? "")?.[1];
  const body = document.replace(FRONT_MATTER, "");
  const [, hashed, underlined] = HEADING.exec(body) ?? [];
  const title = declared ?? hashed ?? underlined ?? basename(name).replace(EXTENSION, "").replaceAll("_", " ");
  const text = body
    .replace(HEADING, "")
    .replace(WRAP, "$1 ")
    .replace(/^#+ +/gm, "")
    .replace(/!?\[([^[\]\n]*)\]\([^()\s]*\)/g, "$1");
  return { title: title.trim(), text };
}
