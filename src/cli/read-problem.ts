import { fstatSync } from "node:fs";
import { CoppiceError, messageOf } from "../core/errors.ts";
import type { Message } from "../core/model.ts";
import { documentOf, LARGEST_FILE, openDocument, problemOf } from "../files/document.ts";
import { checkSize, decodeText } from "../files/text.ts";

const STANDARD_INPUT = "standard input";

/** `solve`'s problem: a document from a file or standard input, and then the question. */
export async function readProblem(
  question: string | undefined,
  file: string | undefined,
  interactive = false,
): Promise<string | Message[]> {
  const asked = question === "-" ? undefined : question;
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
  if (file !== undefined && file !== "-") return openDocument(file, asked);
  return problemOf(await documentOf(STANDARD_INPUT, await readStandardInput(interactive)), asked);
}

/** Standard input as it was typed. */
export async function readTyped(interactive = false): Promise<string> {
  return decodeText(STANDARD_INPUT, await readStandardInput(interactive)).trim();
}

function isRedirected(): boolean {
  const input = fstatSync(0);
  return input.isFIFO() || (input.isFile() && input.size > 0);
}

async function readStandardInput(interactive: boolean): Promise<Buffer> {
  if (interactive) {
    throw new CoppiceError("input", "--interactive reads your replies from standard input, so give the text itself.");
  }
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of process.stdin) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > LARGEST_FILE.megabytes * 2 ** 20) break;
    }
  } catch (error) {
    throw new CoppiceError("input", `Could not read ${STANDARD_INPUT}: ${messageOf(error)}`);
  }
  checkSize(STANDARD_INPUT, size, LARGEST_FILE);
  return Buffer.concat(chunks);
}
