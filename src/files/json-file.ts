import { messageOf } from "../core/errors.ts";
import { atLine, problem } from "./problem.ts";
import { filledLines, openText, type TextFile } from "./text.ts";

/** A kind of JSON file whose contents are held in memory. */
export interface JsonKind {
  /** Says what such a file holds, to someone who gave another. */
  readonly forms: string;
  /** The most text. It must be below 512, since no string can be longer. */
  readonly megabytes: number;
  /** What to do about a file that has more. */
  readonly ifLarger: string;
}

/** A file's one JSON value, or the value of each line where the first is complete by itself. */
export async function* readJsonFile(path: string, kind: JsonKind): AsyncGenerator<{ line: number; value: unknown }> {
  const file = limited(await openText(path), kind);
  // By line number, so that an error's position in the joined text gives its line in the file.
  const lines: string[] = [];
  let isLines: boolean | undefined;
  for await (const { line, text } of filledLines(file)) {
    if (isLines === undefined) {
      if (!/^\s*[[{]/.test(text)) throw problem(atLine(path, line), `this is not JSON. ${kind.forms}`);
      const value = valueIfComplete(text);
      isLines = value !== undefined;
      if (isLines) yield { line, value };
      else lines[line - 1] = text;
    } else if (isLines) yield { line, value: parsed(path, line, text.trim()) };
    else lines[line - 1] = text;
  }
  if (isLines === false) yield { line: 1, value: parsed(path, 1, lines.join("\n")) };
}

function limited(file: TextFile, { megabytes, ifLarger }: JsonKind): TextFile {
  async function* chunks() {
    let length = 0;
    for await (const chunk of file.chunks()) {
      length += chunk.length;
      if (length > megabytes * 2 ** 20)
        throw problem(file.path, `it is over the limit of ${megabytes} MB. ${ifLarger}`);
      yield chunk;
    }
  }
  return { ...file, chunks };
}

function valueIfComplete(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** `line` is the one on which the text starts. */
function parsed(path: string, line: number, text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    const message = messageOf(error);
    // Some of Node's messages give no position, and quote the text around the fault instead.
    const position = /at position (\d+)/.exec(message)?.[1];
    const linesBefore = text.slice(0, Number(position ?? 0)).split("\n").length - 1;
    const place = position === undefined && text.includes("\n") ? path : atLine(path, line + linesBefore);
    const cause = message.replace(/( in JSON)? at position.*| is not valid JSON$/s, "").replace(/\s+/g, " ");
    throw problem(place, `this is not valid JSON (${cause}).`);
  }
}
