import { problem } from "../problem.ts";
import { checkSize } from "../text.ts";
import { dataUrl, type Page } from "./page.ts";

const LIMIT = { megabytes: 20, advice: "Save the picture at a smaller size." };

/** The kinds that providers take, by their first bytes in hexadecimal. */
const TAKEN = { png: /^89504e47/, jpeg: /^ffd8ff/, gif: /^474946383[79]61/, webp: /^52494646.{8}57454250/ };
const NOT_TAKEN = {
  TIFF: /^(49492a00|4d4d002a)/,
  "HEIC or AVIF": /^.{8}66747970(686569|6d696631|617669)/,
  BMP: /^424d.{8}0{8}/,
};

/** Undefined when the bytes are not a picture. */
export function readPicture(place: string, bytes: Buffer): Page | undefined {
  const start = bytes.toString("hex", 0, 12);
  const kindIn = (kinds: Record<string, RegExp>) => Object.keys(kinds).find((kind) => kinds[kind]?.test(start));
  const other = kindIn(NOT_TAKEN);
  if (other) throw problem(place, `models do not take ${other} pictures. Save it as PNG, JPEG or PDF.`);
  const kind = kindIn(TAKEN);
  if (!kind) return undefined;
  checkSize(place, bytes.length, LIMIT);
  return { text: "", image: dataUrl(`image/${kind}`, bytes) };
}
