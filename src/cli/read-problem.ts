import { createReadStream, fstatSync } from "node:fs";
import type { Readable } from "node:stream";
import { CoppiceError, messageOf } from "../core/errors.ts";
import { decodeText } from "../files/text.ts";

/** Past this, no encoding can hold a problem that is within the limit. */
const LARGEST_BYTES = 16 * 2 ** 20;

/** The text of `solve`'s problem: a file or standard input, and then the question. */
export async function readProblem(
  question: string | undefined,
  file: string | undefined,
  interactive = false,
): Promise<string> {
  const asked = question === "-" ? undefined : question;
  if (interactive && (file === "-" || (file === undefined && asked === undefined))) {
    throw new CoppiceError("input", "--interactive reads your replies from standard input, so give the text itself.");
  }
  if (file === undefined && asked !== undefined) {
    if (!interactive && isRedirected())
      process.stderr.write("Standard input is not read beside a question. To read it, add --file -\n");
    return asked;
  }
  if (file === undefined && question === undefined && process.stdin.isTTY) {
    throw new CoppiceError(
      "input",
      'Give a question: coppice solve "What is 17 times 23?", or --file, or standard input.',
    );
  }
  const isFile = file !== undefined && file !== "-";
  const source = isFile ? file : "standard input";
  const text = decodeText(source, await readAll(isFile ? createReadStream(file) : process.stdin, source)).trim();
  // A question about a document that never arrived would still get an answer.
  if (!text && file !== undefined) throw new CoppiceError("input", `There is no text in ${source}: it is empty.`);
  return [text, asked].filter(Boolean).join("\n\n");
}

function isRedirected(): boolean {
  const input = fstatSync(0);
  return input.isFIFO() || (input.isFile() && input.size > 0);
}

async function readAll(stream: Readable, source: string): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of stream) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > LARGEST_BYTES) break;
    }
  } catch (error) {
    throw new CoppiceError("input", `Could not read ${source}: ${messageOf(error)}`);
  }
  if (size <= LARGEST_BYTES) return Buffer.concat(chunks);
  throw new CoppiceError("input", `There is too much text in ${source}: the limit is 2 MB. Split it up.`);
}
