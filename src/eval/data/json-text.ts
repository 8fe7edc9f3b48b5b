import type { Json, JsonObject } from "../../core/json.ts";
import { atLine, problem } from "../../files/problem.ts";

export interface Piece {
  readonly line: number;
  readonly text: string;
}

const NEEDS_CARE = /\d{16}|NaN/;
const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?|\bNaN\b/g;

export function isObject(value: Json | undefined): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function isList(value: Json | undefined): value is readonly Json[] {
  return Array.isArray(value);
}

/** `JSON.parse`, except that a number too long for a double keeps its digits as a string, and Python's NaN is null. */
export function parseExact(text: string): Json {
  return JSON.parse(NEEDS_CARE.test(text) ? text.replace(TOKEN, exactToken) : text);
}

function exactToken(token: string): string {
  if (token === "NaN") return "null";
  if (token.startsWith('"') || /e/i.test(token)) return token;
  const fits = token.includes(".")
    ? token.replace(/\D/g, "").replace(/^0+|0+$/g, "").length <= 17
    : Number.isSafeInteger(Number(token));
  return fits ? token : `"${token}"`;
}

export function tryParse(text: string): Json | undefined {
  try {
    return parseExact(text);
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
    if (piece) piece.text += chunk.slice(from);
  }
  if (depth > 0) {
    throw problem(atLine(path, piece?.line ?? line), "the JSON is never closed. Check that the file is complete.");
  }
}
