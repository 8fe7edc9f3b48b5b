import { messageOf } from "../../core/errors.ts";
import type { Json, JsonObject } from "../../core/json.ts";
import { DEEPEST_JSON, isRecord, isTooDeep } from "../../core/json.ts";
import { atLine, problem, quote, quoteAll } from "../../files/problem.ts";
import { filledLines, type TextFile } from "../../files/text.ts";
import { textOf } from "./columns.ts";
import { isList, type Piece, parseExact, splitJson, tryParse } from "./json-text.ts";
import type { Table, TableOptions, TableRecord } from "./types.ts";

type Records = () => AsyncIterable<TableRecord>;

/** JSON Lines, an array, objects one after another, or one object that holds the rows. */
export async function openJson(file: TextFile, options: Required<TableOptions>): Promise<Table> {
  const { path } = file;
  if (await isJsonLines(file)) return tableOf(() => parsePieces(path, filledLines(file)));
  if (file.head.trimStart().startsWith("[")) return tableOf(() => parsePieces(path, splitJson(path, file.chunks(), 1)));

  const objects = () => splitJson(path, file.chunks(), 0);
  const [first, second] = await firstTwo(objects());
  const wrapped = first && !second ? await unwrap(path, first, options) : undefined;
  return wrapped ?? tableOf(() => parsePieces(path, objects()));
}

/** A later record may bring a key that the first lacks, so the columns take a pass of their own. */
async function tableOf(records: Records): Promise<Table> {
  const columns = new Set<string>();
  for await (const { fields } of records()) {
    for (const key of Object.keys(fields)) columns.add(key);
  }
  return { columns: [...columns], records };
}

function fieldsOf(place: string, value: Json): JsonObject {
  if (isTooDeep(value)) throw problem(place, `the row nests more than ${DEEPEST_JSON} deep. Flatten or remove it.`);
  if (isList(value)) return Object.fromEntries(value.entries());
  // Rows that are given in code may be instances of a class.
  if (typeof value === "object" && value !== null) return value;
  if (typeof value === "string") return { question: value };
  throw problem(place, `a row must be an object such as {"question": "…"}, but this is ${quote(value)}.`);
}

async function isJsonLines(file: TextFile): Promise<boolean> {
  const [first, second] = await firstTwo(filledLines(file));
  if (!first || !second) return false;
  return tryParse(first.text) !== undefined;
}

async function firstTwo(pieces: AsyncIterable<Piece>): Promise<Piece[]> {
  const found: Piece[] = [];
  for await (const piece of pieces) {
    if (found.push(piece) === 2) break;
  }
  return found;
}

async function* parsePieces(path: string, pieces: AsyncIterable<Piece>): AsyncGenerator<TableRecord> {
  for await (const piece of pieces) {
    yield { line: piece.line, fields: fieldsOf(atLine(path, piece.line), parsePiece(path, piece)) };
  }
}

function parsePiece(path: string, { line, text }: Piece): Json {
  try {
    // Files joined with `cat` keep their byte-order marks, which `trim` removes.
    return parseExact(text.trim());
  } catch (error) {
    const position = Number(/at position (\d+)/.exec(messageOf(error))?.[1] ?? 0);
    const linesBefore = text.slice(0, position).split("\n").length - 1;
    const cause = messageOf(error).replace(/( in JSON)? at position.*/s, "");
    throw problem(atLine(path, line + linesBefore), `this is not valid JSON (${cause}). Correct or remove the row.`);
  }
}

/** The rows inside a file's only object. Undefined when that object is itself the one row. */
async function unwrap(path: string, whole: Piece, { recognise }: Required<TableOptions>): Promise<Table | undefined> {
  const members: { key: string; value: Json | undefined; piece: Piece }[] = [];
  for await (const piece of splitJson(path, [whole.text], 1, whole.line)) {
    const member = fieldsOf(path, parsePiece(path, { line: piece.line, text: `{${piece.text}}` }));
    for (const [key, value] of Object.entries(member)) members.push({ key, value, piece });
  }
  const goals = members.flatMap(({ key, value }) => goalsUnder(key, value));
  if (goals.length > 0) return listTable(path, goals);
  const texts = members.filter(({ value }) => typeof value === "string");
  const lists = members.filter(({ value }) => isList(value) && value.length > 0 && value.every(isRecord));
  const known = lists.filter(({ value }) => isList(value) && recognise(Object.keys(value[0] ?? {})) > 0);
  if (known.length === 0 && recognise(texts.map(({ key }) => key)) > 0) return undefined;

  const candidates = known.length > 0 ? known : lists;
  if (candidates.length > 1) {
    const keys = quoteAll(candidates.map(({ key }) => key));
    throw problem(
      path,
      `the object holds several lists of rows (${keys}). Save the one that you want as its own file.`,
    );
  }
  if (candidates[0]) {
    const { line, text } = candidates[0].piece;
    const list = text.replace(/^"(?:[^"\\]|\\.)*"\s*:/, (key) => key.replace(/[^\n]/g, ""));
    return tableOf(() => parsePieces(path, splitJson(path, [list], 1, line)));
  }
  const rows = rowsOfFrame(Object.fromEntries(members.map(({ key, value }) => [key, value])), recognise);
  return rows && listTable(path, rows);
}

/** WebShop lists its goals under their product's id, and skips those that name no attribute. */
function goalsUnder(id: string, value: Json | undefined): JsonObject[] {
  const rows = isList(value) ? value.filter((row) => isRecord(row)) : [];
  const goals = rows.filter(({ instruction_attributes: wanted }) => isList(wanted) && wanted.length > 0);
  return goals.map((goal) => ({ asin: id, ...goal }));
}

/** The layouts that pandas writes: by column (its default), by index, and "split". */
function rowsOfFrame(frame: JsonObject, recognise: (names: string[]) => number): Json[] | undefined {
  const { columns, data } = frame;
  if (isList(columns) && isList(data) && data.every(isList)) {
    return data.map((cells) => Object.fromEntries(columns.map((name, at) => [textOf(name), cells[at] ?? null])));
  }
  const values = Object.values(frame);
  if (!values.every((value) => isRecord(value) || isList(value))) return undefined;
  if (values.every(isRecord) && recognise(Object.keys(frame)) === 0) return values;

  const rows = new Map<string, Map<string, Json>>();
  for (const [column, cells] of Object.entries(frame)) {
    for (const [index, cell] of Object.entries(cells ?? {}))
      rows.set(index, (rows.get(index) ?? new Map()).set(column, cell));
  }
  return [...rows.values()].map((row) => Object.fromEntries(row));
}

/** Rows that are already in memory. */
export async function listTable(name: string, rows: readonly Json[]): Promise<Table> {
  const place = ({ line }: { line: number }) => `${name}, row ${line}`;
  const table = await tableOf(async function* () {
    for (const [at, row] of rows.entries()) yield { line: at + 1, fields: fieldsOf(place({ line: at + 1 }), row) };
  });
  return { ...table, place };
}
