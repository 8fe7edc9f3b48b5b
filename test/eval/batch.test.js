import { readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { expect, test } from "vitest";
import { batch } from "../../src/eval/index.ts";
import { mockModel } from "../../src/models/mock.ts";
import { doubler, doubles, folder, jsonLines, linesOf, newStore } from "./support.js";

test("rows come out in input order with their own columns, whichever ends first", async () => {
  const out = join(folder(), "out.jsonl");
  const rows = doubles(30).map(({ question }, n) => ({ id: `T-${n}`, question, Answer: "mine", tags: [n] }));
  const model = doubler(() => true, { latencyMs: ({ seed }) => seed % 9, price: { input: 1, output: 1 } });
  const summary = await batch(rows, { model, out });
  const added = (n) => ({ status: "answered", coppice_answer: String(2 * n), agreement: 1, costUsd: 0.0003 });
  expect(linesOf(out)).toMatchObject(rows.map((row, n) => ({ ...row, ...added(n) })));
  expect(summary).toMatchObject({ status: "finished", rows: { answered: 30, "not-run": 0 } });
  expect(summary.warnings).toEqual([expect.stringContaining('"coppice_answer"')]);
});

test("no cell is a live formula, and negative numbers stay numbers", async () => {
  const out = join(folder(), "out.csv");
  const notes = ["=1+1", "@SUM(A1)", " +A1", "-2+3", "\t=1", "-5", -0.5, "-1,5", 'a "b",\nc', "é;=1"];
  const rows = notes.map((note) => ({ question: "What is 2 - 9?", "=note": note }));
  await batch(rows, { model: mockModel("Answer: -7"), method: "io", out });
  const written = parse(readFileSync(out), { columns: true, bom: true });
  expect(written.map((row) => row["'=note"])).toEqual([
    ...notes.slice(0, 5).map((note) => `'${note}`),
    ...notes.slice(5).map(String),
  ]);
  expect(written[0].answer).toBe("-7");
  expect((await batch(rows, { model: mockModel("Answer: -7"), method: "io", out })).status).toBe("finished");
});

test("a budget leaves the rest not run, projects the whole, and a second attempt finishes", async () => {
  const here = folder();
  const model = doubler(() => true, { price: { input: 1, output: 1 } });
  const options = { model, method: "cot", store: newStore(), out: join(here, "out.jsonl") };
  const first = await batch(doubles(50), { ...options, budget: { calls: 10 } });
  expect(first).toMatchObject({ status: "stopped", rows: { answered: 10, "not-run": 40 } });
  expect(first.projected).toMatchObject({ tokens: 5000, costUsd: expect.closeTo(0.005, 9) });
  expect(linesOf(options.out).map(({ status }) => status)).toEqual([
    ...Array(10).fill("answered"),
    ...Array(40).fill("not-run"),
  ]);
  await batch(doubles(50), options);
  expect(linesOf(options.out).filter(({ status }) => status === "answered")).toHaveLength(50);
  expect(model.calls).toHaveLength(50);

  const complete = readFileSync(options.out, "utf8");
  const cut = await batch(doubles(50), { ...options, signal: AbortSignal.abort() });
  expect(cut.warnings).toContainEqual(expect.stringContaining("left as it was"));
  expect(readFileSync(options.out, "utf8")).toBe(complete);
  expect(readdirSync(here)).toEqual([".out.jsonl.coppice", "out.jsonl"]);
});

test("a bad --out is refused before any call, and nothing is overwritten", async () => {
  const here = folder();
  const [input, link, other, edited] = ["in", "link", "other", "edited"].map((name) => join(here, `${name}.jsonl`));
  writeFileSync(input, jsonLines(doubles(2)));
  symlinkSync(input, link);
  writeFileSync(other, '{"status":"precious"}\n');
  await batch(input, { model: doubler(), out: edited });
  writeFileSync(edited, jsonLines(linesOf(edited).map((row) => ({ ...row, reviewed: true }))));

  const model = doubler();
  const refusal = (out, data = input) => expect(batch(data, { model, out })).rejects;
  await refusal(input).toThrow(/this is the input/);
  await refusal(link).toThrow(/this is the input/);
  await refusal(other).toThrow(/not an earlier output/);
  await refusal(edited).toThrow(/not an earlier output/);
  await refusal(join(here, "out.xls")).toThrow(/must end in/);
  await refusal(join(input, "out.csv")).toThrow(/cannot be written/);
  await refusal(join(here, "out.csv"), here).toThrow(/inside the input folder/);
  expect(model.calls).toEqual([]);
  expect(linesOf(input)).toEqual(doubles(2));
});

test("each document of a folder is a row", async () => {
  const documents = folder();
  writeFileSync(join(documents, "b.txt"), "What is twice 4?");
  writeFileSync(join(documents, "a.md"), "What is twice 3?");
  const rows = [];
  await batch(documents, { model: doubler(), onRow: ({ input, answer }) => rows.push([input.file, answer]) });
  expect(Object.fromEntries(rows)).toEqual({ "a.md": "6", "b.txt": "8" });
});
