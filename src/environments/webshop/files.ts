import { messageOf } from "../../core/errors.ts";
import { atLine, problem } from "../../files/problem.ts";
import { filledLines, openText } from "../../files/text.ts";
import type { Source } from "./catalogue.ts";

/** The products and their index are held in memory. */
const LONGEST = 256 * 2 ** 20;

/** One JSON value. A .jsonl file is the list of its lines. */
export async function readJson(path: string): Promise<Source> {
  const lines: { line: number; text: string }[] = [];
  let length = 0;
  const file = await openText(path);
  async function* chunks() {
    for await (const chunk of file.chunks()) {
      length += chunk.length;
      if (length > LONGEST) {
        throw problem(path, "the native shop's limit is 256 MB. Use a part of it, or the original server with url=.");
      }
      yield chunk;
    }
  }
  for await (const line of filledLines({ ...file, chunks })) lines.push(line);
  if (lines.length === 0) throw problem(path, "the file is empty.");
  const value = /\.(jsonl|ndjson)(\.gz)?$/i.test(path)
    ? lines.map(({ line, text }) => parsed(atLine(path, line), text))
    : parsed(path, lines.map(({ text }) => text).join("\n"));
  return { name: path, value };
}

function parsed(place: string, text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw problem(place, `this is not valid JSON (${messageOf(error)}). With one product a line, name it .jsonl.`);
  }
}
