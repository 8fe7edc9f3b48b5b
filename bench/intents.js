// Draws random rows of Banking77 and NLU++ hotels, as files to tune and evaluate on. No model runs.
// Usage: node bench/intents.js INTENTS_FOLDER OUT_FOLDER
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { hash } from "../dist/core/json.js";
import { slotsOf } from "./support/hotels.js";

const [from, to] = process.argv.slice(2);
const read = (name) => readFileSync(join(from, name), "utf8");
const write = (name, rows) => writeFileSync(join(to, name), rows.map((row) => `${JSON.stringify(row)}\n`).join(""));
const shuffled = (rows) =>
  rows
    .map((row, index) => [hash(index), row])
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([, row]) => row);
const banking = (part) =>
  shuffled(parse(read(`banking77-${part}.csv`), { columns: true })).map(({ text, category }) => ({
    text,
    label: category,
  }));

mkdirSync(to, { recursive: true });
write("banking-train.jsonl", banking("train").slice(0, 1000));
write("banking-test.jsonl", banking("test").slice(0, 300));
write("banking-other-train.jsonl", banking("train").slice(1000, 4000));

const hotels = shuffled(read("nlupp-hotels.jsonl").trim().split("\n").map(JSON.parse)).map(
  ({ text, intents = [], slots = {} }) => ({ text, label: { intents, slots: slotsOf(slots) } }),
);
write("hotels-test.jsonl", hotels.slice(0, 200));
write("hotels-train.jsonl", hotels.slice(200));
