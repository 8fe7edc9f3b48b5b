import { isUtf8 } from "node:buffer";
import { atLine, problem } from "./problem.ts";

const MARKS = [
  ["fffe0000", "utf-32le"],
  ["0000feff", "utf-32be"],
  ["fffe", "utf-16le"],
  ["feff", "utf-16be"],
] as const;

const SPREADSHEET = 'Save the sheet as "CSV UTF-8" and use that file.';
const BINARY = [
  ["504b0304", `this is an Excel workbook or another zip archive, not text. ${SPREADSHEET}`],
  ["d0cf11e0", `this is an Excel workbook or another Office file, not text. ${SPREADSHEET}`],
  ["25504446", "this is a PDF, not text. Save its text as a .txt file."],
] as const;

/** A well-formed UTF-8 character, in bytes read as Latin-1. Windows-1252 text almost never holds one. */
const UTF8_CHARACTER = /[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}/;
/** Western words never have this many accented letters in a row; Cyrillic, Greek and CJK code pages do. */
const OTHER_SCRIPT = /[\xa1-\xff]{5}/;

/** The encoding that the first bytes give away, if they do. Refuses a file that is not text. */
export function wideEncoding(path: string, head: Buffer): string | undefined {
  const start = head.toString("hex", 0, 4);
  const binary = BINARY.find(([magic]) => start === magic);
  if (binary) throw problem(path, binary[1]);
  const marked = MARKS.find(([mark]) => start.startsWith(mark));
  if (marked) return marked[1];
  if (!head.includes(0)) return undefined;

  const zeros = (parity: number) => head.filter((byte, at) => byte === 0 && at % 2 === parity).length;
  const [even, odd] = [zeros(0), zeros(1)];
  if (odd > head.length / 8 && even < odd / 10) return "utf-16le";
  if (even > head.length / 8 && odd < even / 10) return "utf-16be";
  throw problem(path, "this is not a text file: it holds NUL bytes. Save it as UTF-8 text.");
}

/** Tells UTF-8 from Windows-1252. It reads every byte, since the first accent may be on the last line. */
export async function narrowEncoding(path: string, bytes: AsyncIterable<Buffer>): Promise<string> {
  let line = 1;
  let firstInvalid: number | undefined;
  let hasUtf8 = false;
  for await (const chunk of wholeCharacters(bytes)) {
    const raw = chunk.toString("latin1");
    const valid = isUtf8(chunk);
    for (const [offset, text] of raw.split(/\r\n|\r|\n/).entries()) {
      if (offset > 0) line++;
      if (valid || isUtf8(Buffer.from(text, "latin1"))) {
        hasUtf8 ||= UTF8_CHARACTER.test(text);
      } else if (OTHER_SCRIPT.test(text)) {
        throw problem(atLine(path, line), "the text is not UTF-8, UTF-16 or Windows-1252. Save the file as UTF-8.");
      } else {
        firstInvalid ??= line;
      }
    }
  }
  if (firstInvalid === undefined) return "utf-8";
  if (!hasUtf8) return "windows-1252";
  throw problem(atLine(path, firstInvalid), "this line is not UTF-8, though others are. Save the whole file as UTF-8.");
}

/** Moves the boundaries between chunks so that none splits a character or a CRLF. */
async function* wholeCharacters(bytes: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let held: Buffer = Buffer.alloc(0);
  for await (const chunk of bytes) {
    const joined = Buffer.concat([held, chunk]);
    const lastStart = joined.findLastIndex((byte) => (byte & 0xc0) !== 0x80 && byte !== 0x0a);
    const cut = lastStart > 0 ? lastStart : joined.length;
    yield joined.subarray(0, cut);
    held = joined.subarray(cut);
  }
  yield held;
}
