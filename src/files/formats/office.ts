import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { text as textOfStream } from "node:stream/consumers";
import { formatFromBytes, initSync, toDocument, toMarkdownBytes } from "@firecrawl/anydoc-wasm";
import { inTime } from "../../core/in-time.ts";
import { checkArchive, isZip } from "../archive.ts";
import { problem } from "../problem.ts";
import { LONGEST_READ_MS, PASSWORD } from "./failure.ts";
import { FEW_CHARACTERS, type Page } from "./page.ts";
import { readPicture } from "./picture.ts";

const UNPACKED_MB = 200;
/** The stream that an encrypted Office file holds in place of its content. */
const ENCRYPTED = Buffer.from("EncryptedPackage", "utf16le");

initSync({
  module: readFileSync(createRequire(import.meta.url).resolve("@firecrawl/anydoc-wasm/anydoc_wasm_bg.wasm")),
});

/** A Word file or its like, as Markdown. One that holds only pictures gives those. */
export async function readOffice(place: string, bytes: Buffer): Promise<Page[]> {
  if (isZip(bytes)) await checkArchive(place, bytes, UNPACKED_MB);
  else if (bytes.includes(ENCRYPTED)) throw problem(place, PASSWORD);
  const format = formatFromBytes(bytes);
  if (!format)
    throw problem(place, "this is an archive or an Office file of a kind that cannot be read. Save it as PDF.");
  if (format === "xlsx" || format === "ods") {
    throw problem(place, "this is a workbook, not a document. Give it as the data file, or save it as PDF.");
  }
  const body = convert(place, () => toMarkdownBytes(bytes, format)).replace(/\\([_*[\]<>#`~&])/g, "$1");
  const { header = "", footer = "" } = format === "docx" ? await marginsOf(bytes) : {};
  const page = { text: [header, body.trim(), footer].filter(Boolean).join("\n\n") };
  // Word gives a picture a description of a few words, which is all the text that a pasted scan has.
  if (body.length > FEW_CHARACTERS) return [page];
  const { assets } = convert(place, () => toDocument(bytes, format));
  const pictures = assets.flatMap(({ data }) => readPicture(place, Buffer.from(data)) ?? []);
  return [page, ...pictures];
}

function convert<T>(place: string, work: () => T): T {
  try {
    return inTime(LONGEST_READ_MS, work);
  } catch (error) {
    throw Object(error).code === "encrypted" ? problem(place, PASSWORD) : error;
  }
}

/** The library leaves out headers and footers, where a letter or an invoice says whom it is from. */
async function marginsOf(bytes: Buffer): Promise<{ header: string; footer: string }> {
  const zip = await (await import("yauzl")).fromBufferPromise(bytes);
  const lines = { header: new Set<string>(), footer: new Set<string>() };
  for await (const entry of zip.eachEntry()) {
    const side = /^word\/(header|footer)\d*\.xml$/.exec(entry.fileName)?.[1] as keyof typeof lines | undefined;
    if (!side) continue;
    const [{ parse }, xml] = await Promise.all([
      import("node-html-parser"),
      zip.openReadStreamPromise(entry).then(textOfStream),
    ]);
    for (const paragraph of inTime(LONGEST_READ_MS, () => parse(xml).getElementsByTagName("w:p"))) {
      const runs = paragraph.children.flatMap((child) => child.getElementsByTagName("*"));
      const texts = runs.map(({ rawTagName, text }) =>
        rawTagName === "w:t" ? text : /^w:(tab|br)$/.test(rawTagName) ? " " : "",
      );
      lines[side].add(texts.join("").trim());
    }
  }
  const joined = (side: Set<string>) => [...side].filter(Boolean).join("\n");
  return { header: joined(lines.header), footer: joined(lines.footer) };
}
