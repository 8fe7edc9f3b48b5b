import { isAscii } from "node:buffer";
import { createRequire } from "node:module";

// The libraries take 60 ms to load, so they wait for the first text that is not ASCII.
const require = createRequire(import.meta.url);

/** What editors and spreadsheets save. Each rarer candidate makes the guess for a short file worse. */
const ENCODINGS = [
  ...["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"],
  ...["cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874"],
  ...["cp932", "euc-jis-2004", "cp949", "gb18030", "big5hkscs"],
];
/** Most legacy files are Windows-1252, which the detector does not weigh. This head start fades as the text grows. */
const WESTERN_PRIOR = 1.5;
export const SAMPLE_BYTES = 64 * 1024;

export interface Encoding {
  readonly name: string;
  decoder(): { write(bytes: Buffer): string; end(): string | undefined };
}

const ASCII: Encoding = { name: "ascii", decoder: () => ({ write: (bytes) => bytes.toString(), end: () => "" }) };

/** The one place that turns users' bytes into text. `sample` holds the file's first byte beyond ASCII, if it has one. */
export function encodingOf(sample: Buffer): Encoding {
  if (isAscii(sample) && !sample.includes(0)) return ASCII;
  const { chardet }: typeof import("jschardet") = require("jschardet");
  const iconv: typeof import("iconv-lite") = require("iconv-lite");
  // The detector reads only the start of what it is given.
  const from = Math.max(0, sample.findIndex((byte) => byte > 127 || byte === 0) - 256) & ~3;
  const bytes = sample.subarray(from);
  const guesses = chardet.detectAll(bytes, {
    includeEncodings: ENCODINGS,
    maxBytes: SAMPLE_BYTES,
    ignoreThreshold: true,
  });
  const score = ({ encoding, confidence }: (typeof guesses)[number]) =>
    confidence + (encoding === "Windows-1252" ? WESTERN_PRIOR / bytes.length : 0);
  const name = guesses.sort((a, b) => score(b) - score(a))[0]?.encoding?.replace(/-sig$/i, "") ?? "utf-8";
  return { name, decoder: () => iconv.getDecoder(name as "utf8") };
}
