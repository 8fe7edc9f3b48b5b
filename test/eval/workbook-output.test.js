import { copyFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readXlsx, writeXlsx } from "hucre/xlsx";
import { expect, test } from "vitest";
import { z } from "zod";
import { openTable } from "../../src/data/table.ts";
import { batch, evaluate } from "../../src/eval/index.ts";
import { defineTask } from "../../src/index.ts";
import { mockModel } from "../../src/models/mock.ts";
import { collect } from "../data/files.js";
import { NOTES, workbook, writeAnswers } from "../data/workbooks/answers.js";
import { doubler, doubles, folder, jsonLines, newStore } from "./support.js";

const seen = async (path) => (await collect((await openTable(path)).records())).map(({ fields }) => fields);
const sheetOf = async (path) => (await readXlsx(readFileSync(path), { readStyles: true })).sheets[0];
const fillAt = ({ rows, cells }, row, name) => cells.get(`${row},${rows[0].indexOf(name)}`)?.style.fill?.fgColor.rgb;
const [YELLOW, GREEN] = ["FFF2CC", "D9EAD3"];

async function edit(path, change) {
  const { rows } = await sheetOf(path);
  change(rows, (name) => rows[0].indexOf(name));
  writeFileSync(path, await writeXlsx({ sheets: [{ name: "Renamed", rows }] }));
}

const ORDER = { total: 12.5, status: "open", to: { city: "Oslo" }, tags: ["a", "b"] };
const order = z.object({
  total: z.number(),
  status: z.string(),
  to: z.object({ city: z.string() }),
  tags: z.array(z.string()),
});
const typed = (answer = order) => ({
  task: defineTask({ name: "order", answer }),
  model: mockModel(() => JSON.stringify(ORDER)),
  method: "io",
});

test("a workbook keeps the input's cells, marks the rows to review, and holds no formula", async () => {
  const out = join(folder(), "answers.xlsx");
  expect(await writeAnswers(out)).toEqual([]);
  expect(await seen(out)).toMatchObject(await seen(workbook("libreoffice.xlsx")));
  const sheet = await sheetOf(out);
  const [header, first, second] = sheet.rows;
  expect(header.slice(8, 15)).toEqual(["needsReview", "status", "code", "total", "day", "note", "accepted"]);
  expect(first.slice(0, 4)).toEqual([42, 123456789012345, new Date("2026-03-04"), 1234.5]);
  expect(first.slice(8, 15)).toEqual([null, "answered", "123", 0.3, "2026-03-04", NOTES[0], true]);
  expect([second[6], second[8], second[13]]).toEqual(["=1+1 is what?", "yes", NOTES[1]]);
  expect([fillAt(sheet, 1, "id"), fillAt(sheet, 2, "id")]).toEqual([undefined, YELLOW]);
  expect([...sheet.cells.values()].filter(({ formula }) => formula !== undefined)).toEqual([]);
});

test.each(["openpyxl", "libreoffice"])("cells corrected in %s stay, and no others", async (by) => {
  const place = folder();
  const out = join(place, "answers.xlsx");
  await writeAnswers(out);
  copyFileSync(workbook(`corrected-${by}.xlsx`), out);
  const kept = expect.stringMatching(/keeps 2 cells that had been changed by hand/);
  expect(await writeAnswers(out, 7)).toEqual([expect.stringMatching(/other sheets.*answers\.1\.xlsx/), kept]);
  expect(readFileSync(join(place, "answers.1.xlsx"))).toEqual(readFileSync(workbook(`corrected-${by}.xlsx`)));
  expect(await writeAnswers(out, 8)).toEqual([kept]);
  expect(await seen(out)).toMatchObject([
    { id: "00042", code: "123", total: "8" },
    { id: "00007", code: "00123", total: "99.5" },
  ]);
  expect(fillAt(await sheetOf(out), 2, "total")).toBe(GREEN);
  expect(readdirSync(place).sort()).toEqual([".answers.xlsx.coppice", "answers.1.xlsx", "answers.xlsx"]);
});

test("a corrected field stays when the checksums are gone, by the store's answer", async () => {
  const place = folder();
  const options = { ...typed(), out: join(place, "a.xlsx"), store: newStore() };
  await batch(doubles(2), options);
  await edit(options.out, (rows, at) => rows[2].splice(at("to.city"), 1, "Bergen"));
  rmSync(join(place, ".a.xlsx.coppice"));
  await batch(doubles(2), options);
  expect((await seen(options.out)).map((row) => row["to.city"])).toEqual(["Oslo", "Bergen"]);
});

test("a workbook of other rows, with an added column, or that is no output, is left alone", async () => {
  const place = folder();
  const [one, other, out] = ["one.jsonl", "other.jsonl", "a.xlsx"].map((name) => join(place, name));
  writeFileSync(one, jsonLines(doubles(2)));
  writeFileSync(other, jsonLines(doubles(4).slice(2)));
  const options = { model: doubler(), method: "io", out };
  async function expectRefusal(data, message) {
    const before = readFileSync(out);
    await expect(batch(data, options)).rejects.toThrow(message);
    expect(readFileSync(out)).toEqual(before);
  }
  await batch(one, options);
  await expectRefusal(other, /holds the answers to .*one\.jsonl/);
  await edit(out, (rows) => rows[2].push("a note in a column with no name"));
  await expectRefusal(one, /not an earlier output/);
  for (const name of ["pandas.xlsx", "encrypted.xlsx"]) {
    copyFileSync(workbook(name), out);
    await expectRefusal(one, /not an earlier output/);
  }
});

test("the answers to one sheet are not replaced by another's", async () => {
  const options = { model: mockModel(() => "Answer: 1"), method: "io", out: join(folder(), "a.xlsx") };
  const run = (sheet) => batch(workbook("layouts.xlsx"), { ...options, sheet, questionColumn: "question" });
  await run("Labels");
  await expect(run("Merged")).rejects.toThrow(/holds the answers to .*layouts\.xlsx, sheet "Labels"/);
});

test("a second job waits for the workbook's lock, and leaves a whole file", async () => {
  const out = join(folder(), "a.xlsx");
  const order = [];
  const run = (name) => batch(doubles(3), { model: doubler(), method: "io", out, onRow: () => order.push(name) });
  await Promise.all([run("a"), run("b")]);
  expect(["aaabbb", "bbbaaa"]).toContain(order.join(""));
  expect((await sheetOf(out)).rows.map((row) => row[4])).toEqual(["coppice_answer", 0, 2, 4]);
});

test("text that is too long for a cell is cut, and the cut is no correction", async () => {
  const options = { model: doubler(), method: "io", out: join(folder(), "a.xlsx") };
  const rows = [{ question: `What is twice 2? ${"é".repeat(40_000)}` }];
  await batch(rows, options);
  expect((await batch(rows, options)).warnings).toEqual([expect.stringMatching(/1 cell had to be cut/)]);
  expect((await seen(options.out))[0].question).toHaveLength(32_767);
});

test("CSV has a column for each field after its usual ones", async () => {
  const out = join(folder(), "a.csv");
  await batch([{ question: "Order?", total: "12" }], { ...typed(), out });
  const [row] = await seen(out);
  expect(JSON.parse(row.answer)).toEqual(ORDER);
  expect(Object.entries(row).slice(-8, -4)).toEqual([
    ["answer.total", "12.5"],
    ["answer.status", "open"],
    ["to.city", "Oslo"],
    ["tags", '["a","b"]'],
  ]);
});

test("a workbook has the whole answer too, where a transform gives it other fields", async () => {
  const out = join(folder(), "a.xlsx");
  await batch([{ question: "Order?" }], { ...typed(order.transform(({ total }) => ({ cents: total * 100 }))), out });
  expect((await seen(out))[0].answer).toBe('{"cents":1250}');
});

test.each(["a.xlsx", "a.csv", "a.jsonl"])("%s has an answer's unit, from batch and from eval", async (name) => {
  const model = mockModel(() => "Answer: 18 apples");
  const rows = [{ question: "How many are left?", label: "18" }];
  const [fromBatch, fromEval] = [folder(), folder()].map((place) => join(place, name));
  await batch(rows, { model, method: "io", out: fromBatch });
  await evaluate(rows, { model, methods: ["io"], out: fromEval });
  for (const out of [fromBatch, fromEval]) expect(await seen(out)).toMatchObject([{ answer: "18", unit: "apples" }]);
});
