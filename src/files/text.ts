import { isAscii } from "node:buffer";
import { createReadStream, readFileSync } from "node:fs";
import { stat } from "node:fs/promises";
import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import { CoppiceError, messageOf } from "../core/errors.ts";
import { type Encoding, encodingOf, SAMPLE_BYTES } from "./encoding.ts";
import { atLine, MAX_PROBLEM_BYTES, problem } from "./problem.ts";

const MB = 2 ** 20;
const HEAD_LENGTH = 256 * 1024;
/** Room for a row with a few pictures in it. */
const LONGEST_ROW_MB = 64;

const SPREADSHEET = 'Save the sheet as "CSV UTF-8" and use that file.';
/** By a file's first four bytes. */
const NOT_TEXT: Readonly<Record<string, string>> = {
  "504b0304": `this is an Excel workbook or another zip archive, not text. ${SPREADSHEET}`,
  d0cf11e0: `this is an Excel workbook or another Office file, not text. ${SPREADSHEET}`,
  25504446: "this is a PDF, not rows of data. Give the folder that holds it, or use solve --file.",
};

const MIXED = "some of the text is in another encoding than the rest. Save the whole file as UTF-8.";

/** A file as text, whatever its encoding, with every line ending made "\n". */
export interface TextFile {
  readonly path: string;
  /** Enough of the start to tell the layout from. */
  readonly head: string;
  chunks(): AsyncIterable<string>;
}

/** The bound on a file that is held in memory. */
export interface SizeLimit {
  readonly megabytes: number;
  readonly advice: string;
}

export const ONE_PROBLEM: SizeLimit = { megabytes: MAX_PROBLEM_BYTES / MB, advice: "Split it." };

export function checkSize(path: string, size: number, limit: SizeLimit | undefined): void {
  if (!limit || size <= limit.megabytes * MB) return;
  throw problem(path, `it is over the limit of ${limit.megabytes} MB. ${limit.advice}`);
}

export async function openText(path: string, limit?: SizeLimit): Promise<TextFile> {
  if (limit) checkSize(path, (await stat(path).catch(() => undefined))?.size ?? 0, limit);
  const gzipped = (await firstChunk(readBytes(path))).toString("hex", 0, 2) === "1f8b";
  const bytes = () => readBytes(path, gzipped, limit);
  const sample = await sampleOf(bytes());
  const encoding = encodingOf(sample);
  async function* chunks() {
    const decode = checkedDecoder(path, encoding, sample);
    for await (const chunk of bytes()) yield decode(chunk);
    yield decode();
  }
  let head = "";
  for await (const chunk of chunks()) {
    head += chunk;
    if (head.length >= HEAD_LENGTH) break;
  }
  return { path, head, chunks };
}

export function decodeText(place: string, bytes: Buffer): string {
  const decode = checkedDecoder(place, encodingOf(bytes), bytes);
  return decode(bytes) + decode();
}

/** The whole of a text file, which may be as long as one problem. */
export async function readWholeText(path: string): Promise<string> {
  let text = "";
  for await (const chunk of (await openText(path)).chunks()) {
    text += chunk;
    checkSize(path, text.length, ONE_PROBLEM);
  }
  return text;
}

/** The whole of a small file, such as settings or a plan. */
export function readText(path: string): string {
  return decodeText(path, readWholeBytes(path));
}

export function readWholeBytes(path: string): Buffer {
  try {
    return readFileSync(path);
  } catch (error) {
    throw unreadable(path, error);
  }
}

/** The bytes around the first accent, which may be on the last line. */
async function sampleOf(bytes: AsyncIterable<Buffer>): Promise<Buffer> {
  let sample: Buffer = Buffer.alloc(0);
  let isStart = true;
  for await (const chunk of bytes) {
    if (sample.length > 0 || !isAscii(chunk) || (isStart && chunk.includes(0))) sample = Buffer.concat([sample, chunk]);
    if (sample.length > 2 * SAMPLE_BYTES) break;
    isStart = false;
  }
  return sample;
}

/** Takes each chunk in turn and then nothing, and refuses what is not text or would come out garbled. */
function checkedDecoder(place: string, { name, decoder }: Encoding, sample: Buffer): (chunk?: Buffer) => string {
  const decoding = decoder();
  let previous: Buffer = Buffer.alloc(0);
  let line = 1;
  let isStart = true;
  let held = "";
  return (chunk) => {
    const whole = held + ((chunk ? decoding.write(chunk) : decoding.end()) ?? "");
    held = chunk && whole.endsWith("\r") ? "\r" : "";
    const text = whole.slice(0, whole.length - held.length).replace(/\r\n?/g, "\n");
    if (isStart) {
      const kind = NOT_TEXT[chunk?.toString("hex", 0, 4) ?? ""];
      if (kind || text.includes("\0"))
        throw problem(place, kind ?? "this is not a text file: it holds NUL bytes. Save it as UTF-8.");
      if (!/^utf/i.test(name) && isMostlyUtf8(sample)) throw problem(place, MIXED);
      isStart = false;
    }
    // The decoder marks a byte that it cannot read with a character that Unicode text may also hold by itself.
    const damaged = /^utf-?(16|32)/i.test(name) ? -1 : text.indexOf("\ufffd");
    if (damaged >= 0 && !Buffer.concat([previous.subarray(-2), chunk ?? Buffer.alloc(0)]).includes("\ufffd")) {
      throw problem(atLine(place, line + countBreaks(text.slice(0, damaged))), MIXED);
    }
    previous = chunk ?? previous;
    line += countBreaks(text);
    return text;
  };
}

/** One stray byte makes UTF-8 pass for a legacy encoding, which would garble every other accent. */
function isMostlyUtf8(sample: Buffer): boolean {
  const beyondAscii = sample.toString("utf8", 0, 4 * MB).match(/\P{ASCII}/gu) ?? [];
  return beyondAscii.filter((char) => char !== "\ufffd").length * 2 >= Math.max(1, beyondAscii.length);
}

export function countBreaks(text: string): number {
  let count = 0;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) count++;
  return count;
}

/** The line that opens or closes a Markdown code block, which comes along when data is copied from a chat. */
export function isFence(line: string): boolean {
  return /^```\w*\s*$/.test(line);
}

/** Refuses a line or a JSON value that is being gathered in memory, once it has grown too long. */
export function checkRowLength(path: string, line: number, text: string): void {
  if (text.length <= LONGEST_ROW_MB * MB) return;
  throw problem(atLine(path, line), `the row is over the limit of ${LONGEST_ROW_MB} MB. Shorten or split it.`);
}

/** The lines that hold data, with their numbers. */
export async function* filledLines(file: TextFile): AsyncGenerator<{ line: number; text: string }> {
  const holdsData = (text: string) => text.trim() !== "" && !isFence(text);
  let line = 1;
  let text = "";
  for await (const chunk of file.chunks()) {
    const [first = "", ...others] = chunk.split("\n");
    text += first;
    checkRowLength(file.path, line, text);
    for (const next of others) {
      if (holdsData(text)) yield { line, text };
      line++;
      text = next;
    }
  }
  if (holdsData(text)) yield { line, text };
}

export async function* readBytes(path: string, gzipped = false, limit?: SizeLimit): AsyncGenerator<Buffer> {
  let size = 0;
  try {
    const file = createReadStream(path);
    // A failure anywhere in a pipeline reaches the reader of its last stream, so the callback has nothing to do.
    for await (const chunk of gzipped ? pipeline(file, createGunzip(), () => {}) : file) {
      size += chunk.length;
      checkSize(path, size, limit);
      yield chunk;
    }
  } catch (error) {
    throw error instanceof CoppiceError ? error : unreadable(path, error);
  }
}

function unreadable(path: string, error: unknown): Error {
  return problem(path, `the file cannot be read (${messageOf(error)}).`);
}

export async function firstChunk(bytes: AsyncIterable<Buffer>): Promise<Buffer> {
  for await (const chunk of bytes) return chunk;
  return Buffer.alloc(0);
}
