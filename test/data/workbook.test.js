import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { openDataset } from "../../src/data/dataset.ts";
import { openTable } from "../../src/data/table.ts";
import { collect, fileOf, rowsOf } from "./files.js";
import { workbook } from "./workbooks/answers.js";

const SEEN = [
  ["00042", "123456789012345", "04/03/2026", "1,234.50 €", "12.5%", "TRUE", "Größe & <Gewicht>?\nZweite Zeile", "18"],
  ["00007", "00123456789012345678", "31/12/2025", "-0.50 €", "100.0%", "FALSE", "=1+1 is what?", "0.3"],
];

test.each(["openpyxl", "xlsxwriter", "libreoffice", "mac-1904"])("%s's cells are read as they are seen", async (by) => {
  const dataset = await openDataset(workbook(`${by}.xlsx`), { labelled: true });
  const rows = await collect(dataset.rows());
  expect(dataset.columns).toEqual(["id", "account", "due", "amount", "share", "paid", "question", "answer"]);
  expect(rows.map(({ fields }) => Object.values(fields))).toEqual(SEEN);
  expect(rows.map(({ id, label }) => [id, label])).toEqual([
    ["00042", "18"],
    ["00007", "0.3"],
  ]);
});

test("the sheet with the usual names is read, and what is left out is named", async () => {
  const table = await openTable(fileOf("wrong-extension.csv", readFileSync(workbook("openpyxl.xlsx"))));
  await collect(table.records());
  expect(table.sheets).toEqual(["Read me", "Orders", "Old"]);
  expect(table.warnings()).toEqual([
    expect.stringMatching(/only the sheet "Orders" is read/),
    expect.stringMatching(/sheet "Orders", row 1 \("Open orders"\): what is above the header/),
  ]);
});

test("merged, hidden and partly bold cells are read whole", async () => {
  const dataset = await openDataset(workbook("layouts.xlsx"), { labelled: true, sheet: "merged" });
  expect((await collect(dataset.rows())).map(({ fields }) => [fields.topic, fields.question])).toEqual([
    ["billing", "Is it due?"],
    ["billing", "Is it paid?"],
  ]);
  expect(dataset.warnings).toEqual([expect.stringMatching(/row 3: rows that are hidden/)]);
});

test("a date that each country shows in its own way is ISO 8601", async () => {
  const rows = await rowsOf(workbook("layouts.xlsx"), { sheet: "Labels" });
  const seen = ["2026-03-04", "04/03/2026", "$(1,234.50)", "1.234", "00042", "25%", "36:00"];
  expect(rows.map(({ fields }) => fields.answer)).toEqual(seen);
});

test.each([
  ["old.xls", {}, /old \.xls format\. Save it as \.xlsx/],
  ["libreoffice.ods", {}, /OpenDocument/],
  ["encrypted.xlsx", {}, /encrypted/],
  ["uncalculated.xlsx", {}, /sheet "Orders": cell I4 holds a formula that has never been calculated/],
  ["layouts.xlsx", {}, /any of the sheets "Merged", "Labels", "Fields"\. Choose one with --sheet/],
  ["layouts.xlsx", { sheet: "Sheet1" }, /"Sheet1", which is not a sheet\. It has "Merged"/],
  ["make.py", { sheet: "Sheet1" }, /--sheet is for a workbook/],
])("%s with %o is refused with its cause", async (name, options, message) => {
  await expect(rowsOf(workbook(name), options)).rejects.toThrow(message);
});

test("a workbook that was cut short or overwritten in part is refused as damaged", async () => {
  const whole = readFileSync(workbook("xlsxwriter.xlsx"));
  const sheet = whole.indexOf("xl/worksheets/sheet1.xml") + 100;
  for (const bytes of [whole.subarray(0, -200), Buffer.from(whole).fill(0, sheet, sheet + 20)]) {
    await expect(rowsOf(fileOf("a.xlsx", bytes))).rejects.toThrow(/a\.xlsx: .*(damaged|cannot be read)/);
  }
});
