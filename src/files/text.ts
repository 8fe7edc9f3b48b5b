import { createReadStream } from "node:fs";
import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import { messageOf } from "../core/errors.ts";
import { narrowEncoding, wideEncoding } from "./encoding.ts";
import { atLine, problem } from "./problem.ts";

const HEAD_LENGTH = 256 * 1024;
/** Below the longest string that Node can hold. */
const LONGEST_HELD = 400 * 2 ** 20;

/** A file as text, whatever its encoding, with every line ending made "\n". */
export interface TextFile {
  readonly path: string;
  /** Enough of the start to tell the layout from. */
  readonly head: string;
  chunks(): AsyncIterable<string>;
}

export async function openText(path: string): Promise<TextFile> {
  const gzipped = await isGzipped(path);
  const bytes = () => readBytes(path, gzipped);
  const encoding = wideEncoding(path, await firstChunk(bytes())) ?? (await narrowEncoding(path, bytes()));
  const chunks = () => unixLines(decode(bytes(), encoding));
  let head = "";
  for await (const chunk of chunks()) {
    head += chunk;
    if (head.length >= HEAD_LENGTH) break;
  }
  return { path, head, chunks };
}

export async function isBinary(path: string): Promise<boolean> {
  const head = await firstChunk(readBytes(path, await isGzipped(path)));
  try {
    wideEncoding(path, head);
    return false;
  } catch {
    return true;
  }
}

async function isGzipped(path: string): Promise<boolean> {
  return (await firstChunk(readBytes(path, false))).toString("hex", 0, 2) === "1f8b";
}

/** The line that opens or closes a Markdown code block, which comes along when data is copied from a chat. */
export function isFence(line: string): boolean {
  return /^```\w*\s*$/.test(line);
}

/** Refuses a line or a JSON value that is being gathered in memory, once it has grown too long. */
export function checkHeld(path: string, line: number, text: string): void {
  if (text.length <= LONGEST_HELD) return;
  throw problem(
    atLine(path, line),
    "one line or JSON value may have 400 MB at most. Save the data with one row a line.",
  );
}

/** The lines that hold data, with their numbers. */
export async function* filledLines(file: TextFile): AsyncGenerator<{ line: number; text: string }> {
  const holdsData = (text: string) => text.trim() !== "" && !isFence(text);
  let line = 1;
  let text = "";
  for await (const chunk of file.chunks()) {
    const [first = "", ...others] = chunk.split("\n");
    text += first;
    checkHeld(file.path, line, text);
    for (const next of others) {
      if (holdsData(text)) yield { line, text };
      line++;
      text = next;
    }
  }
  if (holdsData(text)) yield { line, text };
}

export async function* readBytes(path: string, gzipped: boolean): AsyncGenerator<Buffer> {
  try {
    const file = createReadStream(path);
    // A failure anywhere in a pipeline reaches the reader of its last stream, so the callback has nothing to do.
    yield* gzipped ? pipeline(file, createGunzip(), () => {}) : file;
  } catch (error) {
    throw problem(path, `the file cannot be read (${messageOf(error)}).`);
  }
}

export async function firstChunk(bytes: AsyncIterable<Buffer>): Promise<Buffer> {
  for await (const chunk of bytes) return chunk;
  return Buffer.alloc(0);
}

async function* decode(bytes: AsyncIterable<Buffer>, encoding: string): AsyncGenerator<string> {
  // Some releases of Node decode Windows-1252 as Latin-1, which loses € and curly quotes.
  const { default: iconv } = await import("iconv-lite");
  if (!iconv.encodingExists(encoding)) throw new Error(`No decoder for ${encoding}`);
  const decoder = iconv.getDecoder(encoding);
  for await (const chunk of bytes) yield decoder.write(chunk);
  yield decoder.end() ?? "";
}

async function* unixLines(chunks: AsyncIterable<string>): AsyncGenerator<string> {
  let held = "";
  for await (const chunk of chunks) {
    const text = held + chunk;
    held = text.endsWith("\r") ? "\r" : "";
    yield text.slice(0, text.length - held.length).replace(/\r\n?/g, "\n");
  }
  if (held) yield "\n";
}
