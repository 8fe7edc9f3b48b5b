import { DEEPEST_JSON, isRecord, isTooDeep, type Json, type JsonObject } from "../core/json.ts";
import { isList, type JsonFile, openJson, readMembers } from "../files/json.ts";
import { atLine, problem, quote, quoteAll } from "../files/problem.ts";
import type { TextFile } from "../files/text.ts";
import { textOf } from "./columns.ts";
import type { Table, TableOptions, TableRecord } from "./types.ts";

const HELD_WHOLE = { megabytes: 200, advice: "Save the data as JSON Lines, with one row a line." };
const PART_OF_A_ROW = /^(choices|options)$/i;

/** JSON Lines, an array, objects one after another, or one object that holds the rows or is the only row. */
export async function openJsonTable(file: TextFile, { recognise }: TableOptions): Promise<Table> {
  const { path } = file;
  const json = await openJson(file);
  const rowsUnder = (wanted?: string) =>
    tableOf(async function* () {
      for await (const { line, key, value } of json.parts()) {
        if (key === wanted) yield { line, fields: fieldsOf(atLine(path, line), value) };
      }
    });
  if (json.shape !== "object") return rowsUnder();

  const { texts, lists, goals } = await surveyMembers(json);
  if (goals.length > 0) return listTable(path, goals);
  const known = [...lists].filter(([, columns]) => recognise(columns) > 0);
  const isOneRow = known.length === 0 && recognise(texts) > 0;
  const keys = isOneRow ? [] : (known.length > 0 ? known : [...lists]).map(([key]) => key);
  if (keys.length > 1) {
    const advice = "Save the one that you want as its own file.";
    throw problem(path, `the object holds several lists of rows (${quoteAll(keys)}). ${advice}`);
  }
  if (keys.length === 1) return rowsUnder(keys[0]);
  const members = await readMembers(json, HELD_WHOLE);
  const rows = isOneRow ? undefined : rowsOfFrame(members, recognise);
  return listTable(path, rows ?? [members]);
}

/** The names of an object's texts, the columns of its lists of objects, and the WebShop goals among them. */
async function surveyMembers(json: JsonFile) {
  const texts: string[] = [];
  const lists = new Map<string, string[]>();
  const goals: JsonObject[] = [];
  let previous: string | undefined;
  for await (const { key = "", isItem, value } of json.parts()) {
    if (!isItem && typeof value === "string") texts.push(key);
    const isFirstItem = key !== previous;
    previous = key;
    if (!isItem || !isRecord(value) || PART_OF_A_ROW.test(key)) continue;
    if (isFirstItem) lists.set(key, Object.keys(value));
    // WebShop lists its goals under their product's id, and skips those that name no attribute.
    const attributes = value.instruction_attributes;
    if (isList(attributes) && attributes.length > 0) goals.push({ asin: key, ...value });
  }
  return { texts, lists, goals };
}

/** A later record may bring a key that the first lacks, so the columns take a pass of their own. */
async function tableOf(records: () => AsyncIterable<TableRecord>): Promise<Table> {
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
