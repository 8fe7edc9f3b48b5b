import { stat } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { gunzipSync } from "node:zlib";
import { digest } from "../core/json.ts";
import type { Message, Part } from "../core/model.ts";
import { readFailure } from "./formats/failure.ts";
import { MOST_IMAGES, type Page } from "./formats/page.ts";
import { readPicture } from "./formats/picture.ts";
import { problem } from "./problem.ts";
import { checkSize, decodeText, ONE_PROBLEM, readBytes, readWholeBytes, type SizeLimit } from "./text.ts";

export type { Page };

export const LARGEST_FILE: SizeLimit = { megabytes: 200, advice: "Split it." };
const LARGEST_HTML: SizeLimit = { megabytes: 20, advice: "Split it." };
/** A zip archive, an older Office file, or RTF. */
const OFFICE = /^(504b0304|d0cf11e0|7b5c727466)/;

export interface Document {
  /** What messages and citations call it. */
  readonly name: string;
  readonly pages: readonly Page[];
}

export interface DocumentOptions {
  /** The bound on its text. The default is that of one problem. */
  readonly limit?: SizeLimit;
  /** False leaves the pages of a PDF that are pictures undrawn, with an empty `image`. */
  readonly draws?: boolean;
}

/** Reads a PDF, a Word file, a web page, a picture or text. It throws, naming the file, unless there is something in it. */
export async function readDocument(path: string, options?: DocumentOptions): Promise<Document> {
  return documentOf(path, await documentBytes(path), options);
}

/** A document and then a question about it, as a problem for `solve`. */
export async function openDocument(path: string, question?: string): Promise<string | Message[]> {
  return problemOf(await readDocument(path), question);
}

export function problemOf(document: Document, asked?: string): string | Message[] {
  const { messages, question } = documentInput(partsOf(document), asked);
  return messages ?? question;
}

export async function documentBytes(path: string): Promise<Buffer> {
  const entry = await stat(path).catch(() => undefined);
  if (entry?.isDirectory()) throw problem(path, "this is a folder. Give it to batch, or to --knowledge.");
  checkSize(path, entry?.size ?? 0, LARGEST_FILE);
  // A pipe has no size to go by.
  return entry?.isFile() ? readWholeBytes(path) : buffer(readBytes(path, false, LARGEST_FILE));
}

export async function documentOf(name: string, bytes: Buffer, options: DocumentOptions = {}): Promise<Document> {
  const { limit = ONE_PROBLEM, draws = true } = options;
  const pages = await pagesOf(name, bytes, { limit, draws }).catch((error: unknown) => {
    throw readFailure(name, error);
  });
  const size = pages.reduce((sum, { text }) => sum + Buffer.byteLength(text), 0);
  checkSize(name, size, limit);
  const images = pages.filter(({ image }) => image !== undefined).length;
  if (draws && images > MOST_IMAGES)
    throw problem(name, `it has more than the limit of ${MOST_IMAGES} pictures. Split it.`);
  if (images === 0 && pages.every(({ text }) => text.trim() === "")) throw problem(name, "it is empty.");
  return { name, pages };
}

/** The content decides the format, and each library is loaded by the first file that needs it. */
async function pagesOf(name: string, bytes: Buffer, options: Required<DocumentOptions>): Promise<Page[]> {
  const start = bytes.toString("hex", 0, 5);
  // Some programs write a few bytes ahead of the header.
  if (bytes.subarray(0, /\.pdf$/i.test(name) ? 1024 : 5).includes("%PDF-")) {
    return (await import("./formats/pdf.ts")).readPdf(name, bytes, options);
  }
  if (OFFICE.test(start)) return (await import("./formats/office.ts")).readOffice(name, bytes);
  const picture = readPicture(name, bytes);
  if (picture) return [picture];
  // Such as the sign-in page that a download gave in the file's place.
  const [, claimed] = /\.(pdf|docx|png|jpe?g)$/i.exec(name) ?? [];
  if (claimed && bytes.length > 0) {
    throw problem(name, `it is named as a ${claimed.toUpperCase()} file, but is not one. Download or save it again.`);
  }
  // Markup, or a wide encoding, takes more bytes than its text.
  if (bytes.length > LARGEST_HTML.megabytes * 2 ** 20) checkSize(name, bytes.length, options.limit);
  const text = decodeText(name, start.startsWith("1f8b") ? unzipped(name, bytes, options.limit) : bytes);
  if (!isHtml(name, text)) return [{ text }];
  checkSize(name, text.length, LARGEST_HTML);
  return [{ text: (await import("./formats/html.ts")).htmlText(text) }];
}

function unzipped(name: string, bytes: Buffer, limit: SizeLimit): Buffer {
  try {
    return gunzipSync(bytes, { maxOutputLength: limit.megabytes * 2 ** 20 });
  } catch (error) {
    if (error instanceof RangeError) checkSize(name, Infinity, limit);
    throw error;
  }
}

function isHtml(name: string, text: string): boolean {
  if (/\.(txt|md)$/i.test(name)) return false;
  return /\.x?html?$/i.test(name) || /^\s*<(!doctype html|html)\b/i.test(text);
}

/** What a model is given: the text, each page under its number, and each picture in its place. */
export function partsOf({ name, pages }: Document): Part[] {
  return pages.flatMap(({ number, text, image }) => {
    const mark = number !== undefined && pages.length > 1 ? `[Page ${number}]\n` : "";
    const parts: Part[] = (mark + text).trim() ? [{ type: "text", text: (mark + text).trim() }] : [];
    const place = mark ? `${name}, page ${number}` : name;
    return image ? [...parts, { type: "image", url: image, name: place }] : parts;
  });
}

/**
 * A document and then a question about it. With pictures it is `messages`, and `question` has a stand-in for each,
 * so that it still tells one document from another.
 */
export function documentInput(document: readonly Part[], asked = ""): { question: string; messages?: Message[] } {
  const content: Part[] = asked ? [...document, { type: "text", text: asked }] : [...document];
  const texts = content.map((part) =>
    part.type === "text" ? part.text : `[Picture ${digest(part.url).slice(0, 12)}]`,
  );
  const hasPictures = content.some(({ type }) => type === "image");
  return { question: texts.join("\n\n"), ...(hasPictures && { messages: [{ role: "user", content }] }) };
}
