import { finished } from "node:stream/promises";
import { CoppiceError, messageOf } from "../core/errors.ts";
import { problem } from "./problem.ts";

const MOST_ENTRIES = 20_000;

export function isZip(bytes: Buffer): boolean {
  return bytes.toString("hex", 0, 4) === "504b0304";
}

/** Refuses a zip archive, such as a Word file or a workbook, that is damaged or unpacks to more than `megabytes`. */
export async function checkArchive(place: string, bytes: Buffer, megabytes: number): Promise<void> {
  const { fromBufferPromise } = await import("yauzl");
  const refuse = (limit: string) => problem(place, `it unpacks to more than the limit of ${limit}. Split it.`);
  try {
    const zip = await fromBufferPromise(bytes);
    if (zip.entryCount > MOST_ENTRIES) throw refuse(`${MOST_ENTRIES} files`);
    let size = 0;
    for await (const entry of zip.eachEntry()) {
      size += entry.uncompressedSize;
      if (size > megabytes * 2 ** 20) throw refuse(`${megabytes} MB`);
      // A header may lie. The stream fails as soon as an entry passes its declared size.
      await finished((await zip.openReadStreamPromise(entry)).resume());
    }
  } catch (error) {
    if (error instanceof CoppiceError) throw error;
    throw problem(place, `the file is damaged (${messageOf(error)}). Save it again.`);
  }
}
