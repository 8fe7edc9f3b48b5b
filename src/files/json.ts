import { messageOf } from "../core/errors.ts";
import { isTooDeep, type Json, type JsonObject } from "../core/json.ts";
import { atLine, problem, quote } from "./problem.ts";
import { checkRowLength, checkSize, countBreaks, filledLines, type SizeLimit, type TextFile } from "./text.ts";

interface Piece {
  readonly line: number;
  readonly text: string;
  /** The member of the file's one object that this is, or is an item of. */
  readonly key?: string;
  readonly isItem?: boolean;
}

export type JsonPart = Omit<Piece, "text"> & { readonly value: Json; readonly size: number };

export interface JsonFile {
  readonly path: string;
  /** "values" is JSON Lines, or objects one after another. */
  readonly shape: "values" | "list" | "object";
  /** Each value, each item of the list, or each member of the object, with a list of rows given item by item. */
  parts(): AsyncIterable<JsonPart>;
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

/** Streams a file of JSON in any of its layouts, holding one part at a time. */
export async function openJson(file: TextFile): Promise<JsonFile> {
  const { path, head } = file;
  // A first line that is too long for a row may be a whole list.
  const [first, second] = await firstTwo(filledLines(file)).catch((error) => {
    if (/\.(jsonl|ndjson)(\.gz)?$/i.test(path) && head.trimStart().startsWith("{")) throw error;
    return [];
  });
  const isLines = first && second && tryParse(first.text) !== undefined;
  const shape = isLines ? "values" : head.trimStart().startsWith("[") ? "list" : await shapeOfObjects(file);
  return {
    path,
    shape,
    async *parts() {
      const pieces: AsyncIterable<Piece> = isLines
        ? filledLines(file)
        : splitJson(path, file.chunks(), shape !== "values");
      for await (const { line, text, key, isItem } of pieces) {
        yield { line, key, isItem, size: text.length, value: parsePiece(path, line, text) };
      }
    },
  };
}

/** The members of a file whose shape is "object". */
export async function readMembers(file: JsonFile, limit?: SizeLimit): Promise<JsonObject> {
  let held = 0;
  const members = new Map<string, Json>();
  for await (const { key = "", isItem, value, size } of file.parts()) {
    held += size;
    checkSize(file.path, held, limit);
    const items = members.get(key);
    if (isItem && Array.isArray(items)) items.push(value);
    else members.set(key, isItem ? [value] : value);
  }
  return Object.fromEntries(members);
}

async function firstTwo<T>(items: AsyncIterable<T>): Promise<T[]> {
  const found: T[] = [];
  for await (const item of items) {
    if (found.push(item) === 2) break;
  }
  return found;
}

async function shapeOfObjects({ path, chunks }: TextFile): Promise<"values" | "object"> {
  let count = 0;
  for await (const _ of splitJson(path, chunks(), true, () => count++)) {
    if (count > 1) break;
  }
  return count === 1 ? "object" : "values";
}

function parsePiece(path: string, line: number, text: string): Json {
  try {
    // Files joined with `cat` keep their byte-order marks, which `trim` removes.
    return parseExact(text.trim());
  } catch (error) {
    const position = Number(/at position (\d+)/.exec(messageOf(error))?.[1] ?? 0);
    const cause = messageOf(error)
      .replace(/( in JSON)? at position.*| is not valid JSON$/s, "")
      .replace(/\s+/g, " ");
    const place = atLine(path, line + countBreaks(text.slice(0, position)));
    throw problem(place, `this is not valid JSON (${cause}). Correct or remove the row.`);
  }
}

/**
 * Cuts a stream of JSON into values, or with `inside` into their parts, for `JSON.parse` to read. Streaming parsers
 * refuse the NaN that Python writes for a missing value.
 */
export async function* splitJson(
  path: string,
  chunks: AsyncIterable<string> | Iterable<string>,
  inside: boolean,
  onValue?: () => void,
): AsyncGenerator<Piece> {
  const invalid = (line: number, cause: string) => problem(atLine(path, line), `this is not valid JSON (${cause}).`);
  /** The brackets that are open around the pieces, and how many are open within the piece. */
  let around = "";
  let depth = 0;
  let line = 1;
  let inString = false;
  let escaped = false;
  let key: string | undefined;
  let isEmptyList = false;
  let piece: { line: number; text: string } | undefined;

  for await (const chunk of chunks) {
    let from = 0;
    for (let at = 0; at < chunk.length; at++) {
      const char = chunk.charAt(at);
      if (inString) {
        if (char === "\n") throw invalid(line, "a string is not closed; write a line break as \\n");
        inString = escaped || char !== '"';
        escaped = !escaped && char === "\\";
        continue;
      }
      if (char === "\n") line++;
      if (char <= " " || char === "\ufeff") continue;
      const opens = char === "{" || char === "[";
      const closes = char === "}" || char === "]";

      if (depth === 0 && (closes || char === "," || (char === ":" && around === "{"))) {
        const text = piece && piece.text + chunk.slice(from, at);
        if (closes && !around) throw invalid(line, `there is one "${char}" too many`);
        if (char === ":" && key !== undefined) throw invalid(line, "a comma is missing");
        if (char === ":") key = String(parsePiece(path, line, text ?? ""));
        else if (piece && around === "{" && key === undefined) throw invalid(line, "a value has no name");
        else if (piece && text) yield { line: piece.line, text, key, isItem: around === "{[" };
        else if (isEmptyList) yield { line, text: "[]", key };
        if (closes) around = around.slice(0, -1);
        if (char !== ":" && around !== "{[") key = undefined;
        piece = undefined;
        isEmptyList = false;
        continue;
      }
      if (!piece) {
        if (!around && !opens)
          throw invalid(line, `${quote(chunk.slice(at).split("\n", 1).join())} is outside the value`);
        if (!around) onValue?.();
        const isListOfScalars = isEmptyList && !opens;
        isEmptyList = around === "{" && char === "[";
        if (inside && (!around || isEmptyList)) {
          around += char;
          continue;
        }
        // Only a list of rows is given item by item.
        if (isListOfScalars) [around, depth] = ["{", 1];
        piece = { line, text: isListOfScalars ? "[" : "" };
        from = at;
      }
      inString = char === '"';
      if (opens) depth++;
      if (closes && --depth === 0 && !around) {
        yield { line: piece.line, text: piece.text + chunk.slice(from, at + 1) };
        piece = undefined;
      }
    }
    if (piece) {
      piece.text += chunk.slice(from);
      checkRowLength(path, piece.line, piece.text);
    }
  }
  if (around || piece) throw invalid(piece?.line ?? line, "it is never closed; check that the file is complete");
}
