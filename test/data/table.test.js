import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { openTable } from "../../src/data/table.ts";
import { collect, fileOf, folderOf, rowsOf } from "./files.js";

const recordsOf = async (path) => collect((await openTable(path)).records());
const fieldsOf = async (path) => (await recordsOf(path)).map((record) => record.fields);

const ROWS = [
  { question: "A café; 5 €, or “more”?", answer: "yes" },
  { question: 'Say "no"\ntwice', answer: "no" },
];
const body = (sep) => `"A café; 5 €, or “more”?"${sep}yes\n"Say ""no""\ntwice"${sep}no\n`;
const csv = (sep = ",") => `question${sep}answer\n${body(sep)}`;
const jsonl = ROWS.map((row) => `${JSON.stringify(row)}\n`).join("");
const column = (name) => Object.fromEntries(ROWS.map((row) => row[name]).entries());

test.each([
  ["commas", "a.csv", csv()],
  ["semicolons", "a.csv", csv(";")],
  ["tabs", "a.tsv", csv("\t")],
  ["bars", "a.csv", csv("|")],
  ["a sep= line", "a.csv", `sep=~\n${csv("~")}`],
  ["a byte-order mark", "a.csv", `\ufeff${csv()}`],
  ["Excel's Unicode text", "a.txt", iconv.encode(csv("\t"), "utf-16le", { addBOM: true })],
  ["UTF-16 with no mark", "a.csv", iconv.encode(csv(), "utf-16be")],
  ["Windows-1252", "a.csv", iconv.encode(csv(), "windows-1252")],
  ["CRLF", "a.csv", csv().replaceAll("\n", "\r\n")],
  ["CR", "a.csv", csv().replaceAll("\n", "\r")],
  ["empty rows", "a.csv", `\n,\nquestion,answer\n,\n\n${body(",")} , \n`],
  ["titles", "a.csv", `Questions;\nExported, at last;Monday\n\n${csv(";")}`],
  ["padding", "a.csv", `question , answer\n${body(" , ")}`],
  ["empty columns", "a.csv", `question,answer,,\n${body(",")}`],
  ["a repeated header", "a.csv", `question,answer\n${csv()}`],
  ["a code fence", "a.csv", `\`\`\`csv\n${csv()}\`\`\`\n`],
  ["CSV named as JSON", "a.json", csv()],
  ["JSON Lines", "a.jsonl", `\ufeff\n${jsonl}\n`],
  ["JSON Lines named as CSV", "a.csv", jsonl],
  ["gzip", "a.jsonl.gz", gzipSync(jsonl)],
  ["an array", "a.jsonl", JSON.stringify(ROWS, null, 2)],
  ["indented objects", "a.jsonl", ROWS.map((row) => JSON.stringify(row, null, 2)).join("\n")],
  ["a wrapped array", "a.json", JSON.stringify({ authors: [{ name: "A" }], prompt: "Be brief", data: ROWS })],
  ["pandas columns", "a.json", JSON.stringify({ question: column("question"), answer: column("answer") })],
  ["pandas split", "a.json", JSON.stringify({ columns: ["question", "answer"], data: ROWS.map(Object.values) })],
  ["rows by key", "a.json", JSON.stringify({ x: ROWS[0], y: ROWS[1] })],
])("%s reads as the clean file does", async (_, name, content) => {
  expect(await fieldsOf(fileOf(name, content))).toEqual(ROWS);
});

test.each([
  ["a.csv", 'question,answer\n"a\nb",1\nc,d,2\n', /a\.csv, line 4: the row has 3 cells, but the header has 2/],
  ["a.csv", 'question,answer\na,1\n"b,2\nc,3\n', /line 3: a quote opens/],
  ["a.csv", 'question,answer\na,1\n"b,2\n"c",3\n', /line 3: a quote opens/],
  ["a.jsonl", `${jsonl}\n{"question": "cut`, /line 4: this is not valid JSON/],
  ["a.jsonl", `{"question": "a"\n${jsonl}`, /line 1: this is not valid JSON .it is never closed/],
  ["a.json", '[\n{"question": "a"},\n{\n"question": "b",\n}]', /line 5: this is not valid JSON/],
  ["a.json", '[{"question": "a"},\n{"question": "b"}', /line 2: this is not valid JSON .it is never closed/],
  ["a.json", JSON.stringify({ train: ROWS, test: ROWS }), /several lists of rows \("train", "test"\)/],
  ["a.json", '{"question": "a" "answer": 1}', /line 1: this is not valid JSON .a comma is missing/],
  ["a.json", '[{"question": "a"}]]', /one "]" too many/],
  ["a.csv", Buffer.from("PK\x03\x04rest"), /the file is damaged/],
  ["a.csv", "<!DOCTYPE html><p>Sign in", /web page/],
  ["a.parquet", "PAR1 cut short", /Parquet file cannot be read/],
  ["a.jsonl.gz", gzipSync(jsonl).subarray(0, 40), /cannot be read/],
  ["a.csv", "question,answer\na,1\nTotal,1\n", /line 3: the last row looks like a total/],
  ["a.csv", " \n", /the file is empty/],
])("a broken %s is refused with its cause (%#)", async (name, content, message) => {
  await expect(recordsOf(fileOf(name, content))).rejects.toMatchObject({
    code: "input",
    message: expect.stringMatching(message),
  });
});

test("records carry the line on which they start", async () => {
  const lines = async (name, content) => (await recordsOf(fileOf(name, content))).map((record) => record.line);
  expect(await lines("a.csv", 'Title\r\n\r\nquestion,answer\r\n"a\r\nb",1\r\n\r\nc,2')).toEqual([4, 7]);
  expect(await lines("a.json", JSON.stringify({ version: 1, data: ROWS }, null, 1))).toEqual([4, 8]);
});

test("no value is lost to a duplicate, a missing name, a stray quote or a double's precision", async () => {
  expect(await fieldsOf(fileOf("a.csv", ',question,note,note\n007,A 5" nail?, x ,y\n'))).toEqual([
    { "column 1": "007", question: 'A 5" nail?', note: " x ", "note (2)": "y" },
  ]);
  expect(await fieldsOf(fileOf("a.jsonl", '{"id":12345678901234567891,"question":"NaN?","n":NaN,"x":0.1}'))).toEqual([
    { id: "12345678901234567891", question: "NaN?", n: null, x: 0.1 },
  ]);
});

test("commas separate nothing in plain text or a single column", async () => {
  const expected = [{ question: "One, two?" }, { question: "Three, four?" }];
  expect(await fieldsOf(fileOf("a.txt", "One, two?\n\nThree, four?"))).toEqual(expected);
  expect(await fieldsOf(fileOf("a.csv", 'question\nOne, two?\n"Three, four?"'))).toEqual(expected);
});

test("columns are the union of every record's keys, and arrays are numbered", async () => {
  expect((await openTable(fileOf("a.jsonl", '{"a":1}\n{"b":2}'))).columns).toEqual(["a", "b"]);
  expect(await fieldsOf(fileOf("a.json", '[[["x"], ["y"]]]'))).toEqual([{ 0: ["x"], 1: ["y"] }]);
});

test.each(["utf-8", "utf-16le", "windows-1252"])("a long %s file survives its chunk boundaries", async (encoding) => {
  const questions = Array.from({ length: 9000 }, (_, at) => `${at} é€ ${"x".repeat(at % 7)} é`);
  const path = fileOf("a.csv", iconv.encode(["question", ...questions].join("\r\n"), encoding));
  expect(await recordsOf(path)).toEqual(questions.map((question, at) => ({ line: at + 2, fields: { question } })));
});

test.each(["snappy", "gzip", "zstd", "brotli", "lz4"])("Parquet with %s becomes JSON", async (codec) => {
  expect(await fieldsOf(fileURLToPath(new URL(`fixtures/${codec}.parquet`, import.meta.url)))).toEqual([
    { id: "9007199254740993", question: "One?", answer: 1, day: "2024-01-02", tags: ["a"] },
    { id: 2, question: "Two?", answer: 2, day: null, tags: [] },
    { id: 3, question: "Three?", answer: 3, day: null, tags: null },
  ]);
});

test("a folder gives its documents in order, without hidden files", async () => {
  const folder = folderOf({ "b.md": "B\r\n", "a/z.txt": "Z", ".git/x": "\0", ".DS_Store": "\0" });
  expect((await rowsOf(folder, { labelled: false })).map(({ fields }) => fields)).toEqual([
    { file: "a/z.txt", question: "Z" },
    { file: "b.md", question: "B" },
  ]);
});
