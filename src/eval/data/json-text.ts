import type { Json } from "../../core/json.ts";
import { isTooDeep } from "../../core/json.ts";
import { atLine, problem } from "../../files/problem.ts";
import { checkHeld } from "../../files/text.ts";

export interface Piece {
  readonly line: number;
  readonly text: string;
}

const NEEDS_CARE = /\d{16}|\d[eE]\+?\d{3}|NaN/;
/** A string that is never closed matches too, or the search would start again at each quote inside it. */
const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"?|-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?|\bNaN\b/g;

export function isList(value: Json | undefined): value is readonly Json[] {
  return Array.isArray(value);
}

/** `JSON.parse`, except that a number too long for a double keeps its digits as a string, and Python's NaN is null. */
export function parseExact(text: string): Json {
  return JSON.parse(NEEDS_CARE.test(text) ? text.replace(TOKEN, exactToken) : text);
}

function exactToken(token: string): string {
  if (token === "NaN") return "null";
  return token.startsWith('"') || fitsDouble(token) ? token : `"${token}"`;
}

function fitsDouble(number: string): boolean {
  if (!Number.isFinite(Number(number))) return false;
  if (/e/i.test(number)) return true;
  if (!number.includes(".")) return Number.isSafeInteger(Number(number));
  const significant = /[1-9](?:\d*[1-9])?/.exec(number.replace(".", ""))?.[0] ?? "";
  return significant.length <= 17;
}

export function tryParse(text: string): Json | undefined {
  try {
    const value = parseExact(text);
    return isTooDeep(value) ? undefined : value;
  } catch {
    return undefined;
  }
}

/**
 * Cuts a stream of JSON into pieces without parsing it: at `level` 0 the objects that follow one another, at
 * level 1 the items or members of one outer array or object.
 */
export async function* splitJson(
  path: string,
  chunks: AsyncIterable<string> | Iterable<string>,
  level: 0 | 1,
  firstLine = 1,
): AsyncGenerator<Piece> {
  let line = firstLine;
  let depth = 0;
  let inString = false;
  let escaped = false;
  let piece: { line: number; text: string } | undefined;

  for await (const chunk of chunks) {
    let from = 0;
    for (let at = 0; at < chunk.length; at++) {
      const char = chunk.charAt(at);
      if (inString) {
        if (char === "\n") throw problem(atLine(path, line), "a JSON string is not closed. Write a line break as \\n.");
        inString = escaped || char !== '"';
        escaped = !escaped && char === "\\";
        continue;
      }
      if (char === "\n") line++;
      if (char <= " ") continue;

      const opens = char === "{" || char === "[";
      const closes = char === "}" || char === "]";
      if (depth === 0 && !opens && char !== ",") {
        throw problem(atLine(path, line), "there is text outside the JSON value. Remove it.");
      }
      if (depth === level && (char === "," || closes)) {
        if (piece) yield { line: piece.line, text: piece.text + chunk.slice(from, at) };
        piece = undefined;
      } else if (depth === level && !piece) {
        piece = { line, text: "" };
        from = at;
      }
      inString = char === '"';
      if (opens) depth++;
      if (closes) depth--;
      if (closes && depth === 0 && piece) {
        yield { line: piece.line, text: piece.text + chunk.slice(from, at + 1) };
        piece = undefined;
      }
    }
    if (piece) {
      piece.text += chunk.slice(from);
      checkHeld(path, piece.line, piece.text);
    }
  }
  if (depth > 0) {
    throw problem(atLine(path, piece?.line ?? line), "the JSON is never closed. Check that the file is complete.");
  }
}
