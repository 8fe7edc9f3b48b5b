import { basename, join } from "node:path";
import { CoppiceError } from "../core/errors.ts";
import type { Passage } from "../core/knowledge.ts";
import { readDocument } from "./document.ts";
import { listDocuments } from "./folders.ts";
import { problem } from "./problem.ts";
import { checkSize, type SizeLimit } from "./text.ts";
import { bm25 } from "./tf-idf.ts";

const PASSAGE_CHARACTERS = 1200;
const GAPS_SHOWN = 5;

const HEADING = /^#.{0,200}$/;
const TABLE_HEADER = /^\|.{0,500}\n\| ?-{3}.*\n/;
/** As much as fits, up to the first kind of ending that there is. */
const upTo = (...endings: string[]) =>
  new RegExp(["$", ...endings, "\\s+", ""].map((end) => `.{1,${PASSAGE_CHARACTERS}}${end}`).join("|"), "gsu");
const ROWS = upTo("\n");
const SENTENCES = upTo(`(?:(?<=[.!?]["'”’]?)\\s+|(?<=[。！？]))`, "\n");

interface Source {
  readonly path: string;
  readonly isFolder: boolean;
  readonly limit: SizeLimit;
  /** Told of the files and pages that cannot be searched. */
  readonly onWarning: (message: string) => void;
}

/** The passages of a document, or of all in a folder, each with its file and page. */
export async function readPassages({ path, isFolder, limit, onWarning }: Source): Promise<Passage[]> {
  const passages: Passage[] = [];
  const gaps: string[] = [];
  let size = 0;
  for (const file of isFolder ? await listDocuments(path) : [basename(path)]) {
    const place = isFolder ? join(path, file) : path;
    const { pages } = await readDocument(place, { limit, draws: false }).catch((error: unknown) => {
      if (!isFolder || !(error instanceof CoppiceError)) throw error;
      gaps.push(error.message);
      return { pages: [] };
    });
    const pictures = pages.filter(({ image }) => image !== undefined).map(({ number }) => number);
    if (pictures.length > 0) {
      const which = pictures[0]
        ? ` (${pictures.length > 1 ? "pages" : "page"} ${pictures.slice(0, 20).join(", ")})`
        : "";
      gaps.push(`${place}${which}: a picture has no text to search. Run OCR on it.`);
    }
    for (const { number: page, text: whole } of pages) {
      size += whole.length;
      checkSize(path, size, limit);
      for (const text of passagesOf(whole)) passages.push({ text, file, ...(page && { page }) });
    }
  }
  const causes = ["", ...gaps.slice(0, GAPS_SHOWN)].join("\n  ");
  if (passages.length === 0) throw problem(path, `it holds no text to search.${causes}`);
  if (gaps.length > 0)
    onWarning(`The search leaves out all or part of ${gaps.length} of the files in ${path}.${causes}`);
  return passages;
}

/** Searches passages by their words and their files' names. */
export function searchOf(passages: readonly Passage[]): (query: string, count: number) => Passage[] {
  return bm25(passages, ({ file, text }) => `${file}\n${text}`);
}

/** Whole paragraphs where they fit, with a new passage at each heading. */
export function passagesOf(document: string): string[] {
  const texts: string[] = [];
  for (const piece of document.split(/\n\s*\n/).flatMap((paragraph) => piecesOf(paragraph.trim()))) {
    const last = texts.at(-1);
    const joins =
      last && !piece.startsWith("#") && (last.length + piece.length <= PASSAGE_CHARACTERS || HEADING.test(last));
    texts.push(joins ? `${texts.pop()}\n\n${piece}` : piece);
  }
  return texts;
}

/** Each piece of a table repeats its header. */
function piecesOf(paragraph: string): string[] {
  const [header = ""] = TABLE_HEADER.exec(paragraph) ?? [];
  return (paragraph.slice(header.length).match(header ? ROWS : SENTENCES) ?? []).map((piece) => header + piece.trim());
}
