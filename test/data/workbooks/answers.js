// The output that make.py corrects in other programs. Its rows are fixed, so that those copies stay copies of it.
import { fileURLToPath } from "node:url";
import { z } from "zod";
import { schemaAnswer } from "../../../src/answers/kinds/schema.ts";
import { openDataset } from "../../../src/data/dataset.ts";
import { batchColumns } from "../../../src/eval/output/batch-columns.ts";
import { rowFile } from "../../../src/eval/output/rows.ts";

export const workbook = (name) => fileURLToPath(new URL(name, import.meta.url));

export const NOTES = ['=HYPERLINK("x")\r\n\ttwo  spaces \u0007 _x0041_ 😀 <&>', " -5 "];

/** Writes the rows of libreoffice.xlsx with answers, and gives the warnings. */
export async function writeAnswers(out, total = 0.1 + 0.2) {
  const dataset = await openDataset(workbook("libreoffice.xlsx"), { labelled: false });
  const type = schemaAnswer(z.object({ code: z.string(), total: z.number(), day: z.string(), note: z.string() }));
  const { layout, inputCells, cellsOf } = batchColumns(dataset, { format: "xlsx", type, isTuned: true });
  const fieldsOf = ({ fields, numbers }) => inputCells(fields, numbers);
  const file = await rowFile(out, { layout, dataset, fieldsOf })(() => undefined);
  for await (const { index, fields, numbers } of dataset.rows()) {
    const answer = { code: "123", total, day: "2026-03-04", note: NOTES[index] };
    const result = { status: "answered", answer, accepted: index === 0, confidence: 2 / 3, costUsd: 1e-5 / 3 };
    file.write(cellsOf({ input: fields, ...result, runId: `run${index}` }, numbers));
  }
  const warnings = [];
  await file.close({ isPart: false, endedEarly: false, warn: (message) => warnings.push(message) });
  await file.release();
  return warnings;
}
