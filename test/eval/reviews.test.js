// What people's reviews do to later jobs.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { expect, test } from "vitest";
import { z } from "zod";
import { batch, tune } from "../../src/eval/index.ts";
import { batchColumns } from "../../src/eval/output/batch-columns.ts";
import { readWorkbook } from "../../src/eval/output/workbook.ts";
import { withReview } from "../../src/eval/review/reviewed-row.ts";
import { formIn } from "../../src/eval/review/topic.ts";
import { fieldsOfAnswer, readTyped } from "../../src/eval/review/typed-answer.ts";
import { defineTask } from "../../src/index.ts";
import { mockModel } from "../../src/models/mock.ts";
import { workspace } from "../viewer/support.js";
import { folder } from "./support.js";

const task = defineTask({ name: "route", answer: ["billing", "sales", "support"] });
const always = (answer) => mockModel(`Answer: ${answer}`, { name: answer });
const tickets = (count, from = 0) => Array.from({ length: count }, (_, at) => ({ text: `Ticket ${from + at}` }));

async function linesOf(path) {
  if (path.endsWith(".csv")) return parse(readFileSync(path), { columns: true, bom: true });
  const lines = [];
  for await (const line of readWorkbook(path)) lines.push(line);
  return lines;
}

test.each(["csv", "xlsx"])(
  "reviews reach a .%s output after rows are added and reordered, under another model",
  async (end) => {
    const { store } = workspace();
    const files = folder();
    const [input, out] = [join(files, "in.csv"), join(files, `out.${end}`)];
    async function run(texts, model) {
      writeFileSync(input, ["text", ...texts].join("\n"));
      const summary = await batch(input, { task, method: "io", model, store, out });
      const marked = (await linesOf(out)).map(({ text, answer, reviewed }) => [text, answer, reviewed || ""].join());
      return { ...summary, marked };
    }
    const { runId } = await run(["A?", "B?"], always("sales"));
    store.reviews.save(runId, 0, "billing");
    store.reviews.save(runId, 1, "support");
    const again = await run(["C?", "B?", "A?"], always("support"));
    expect(again).toMatchObject({ reviewed: 2, warnings: [] });
    expect(again.marked).toEqual(["C?,support,", "B?,support,confirmed", "A?,billing,corrected"]);

    store.reviews.remove(runId, 0);
    expect((await run(["C?", "B?", "A?"], always("support"))).marked[2]).toBe("A?,support,");
    expect(readdirSync(files)).toContain(`out.1.${end}`);
  },
);

test("a batch under other instructions says that it left reviews unused", async () => {
  const { store } = workspace();
  const run = (instructions) => batch(tickets(1), { instructions, method: "io", model: always("calm"), store });
  store.reviews.save((await run("Which team?")).runId, 0, "billing");
  expect(await run("Which mood?")).toMatchObject({
    reviewed: 0,
    warnings: [expect.stringContaining("1 row reviewed")],
  });
});

/** Reviews `doubts` rows from the end of the random order, and a sample of `sample` rows. */
async function reviewed(store, rows, { doubts, sample, ...options }) {
  const { runId } = await batch(rows, { method: "io", model: always("sales"), store, ...options });
  const order = store.jobRows.lines(runId, { sort: "random" });
  const [doubted, sampled] = [order.slice(order.length - doubts), order.slice(0, sample)];
  for (const line of doubted) store.reviews.save(runId, line, "billing");
  for (const line of sampled) store.reviews.save(runId, line, "sales", true);
  const idOf = (line) => `reviewed-${store.jobRows.row(runId, line).key.slice(0, 8)}`;
  return { doubted: doubted.map(idOf), sampled: sampled.map(idOf) };
}

const tuning = (store) => ({ methods: ["io"], shots: 0, model: always("sales"), maxError: 0.1, store });
const labelled = (count) => tickets(count, 1000).map((row) => ({ ...row, label: "sales" }));

test("tune takes reviews as labels, and only those of the random sample certify", async () => {
  const { store } = workspace();
  const { doubted, sampled } = await reviewed(store, tickets(60), { task, doubts: 10, sample: 30 });
  const report = await tune(labelled(5), { task, ...tuning(store) });
  expect(report).toMatchObject({ certified: true, data: { rows: 45 } });
  expect(report.certificate.ids).toEqual(expect.arrayContaining(sampled));
  expect(report.certificate.ids.filter((id) => doubted.includes(id))).toEqual([]);
});

test("with no error rate to certify, doubtful rows still stay out of the held-out accuracy", async () => {
  const { store } = workspace();
  await reviewed(store, tickets(60), { task, doubts: 10, sample: 30 });
  const report = await tune(labelled(5), { task, ...tuning(store), maxError: undefined });
  expect(report.heldOut).toMatchObject({ rows: 35, accuracy: 1 });
});

test("doubtful rows alone certify nothing, and with reviews a file needs no labels", async () => {
  const { store } = workspace();
  await expect(tune(tickets(40), { task, ...tuning(store) })).rejects.toThrow("no answer column");
  await reviewed(store, tickets(40), { task, doubts: 40, sample: 0 });
  const report = await tune(tickets(40), { task, ...tuning(store), model: always("billing") });
  expect(report).toMatchObject({ certified: false, data: { rows: 40 } });
});

test("tune leaves out the reviews of other tasks and of unrelated questions, and a file's label stands", async () => {
  const { store } = workspace();
  await reviewed(store, tickets(3), { doubts: 3, sample: 0 });
  expect((await tune(labelled(5), tuning(store))).data.rows).toBe(5);
  await reviewed(store, tickets(1, 1000), { task, doubts: 1, sample: 0 });
  const { data, warnings } = await tune(labelled(5), { task, ...tuning(store) });
  expect([data.rows, warnings]).toEqual([
    5,
    expect.arrayContaining([expect.stringContaining("label stands for 1 row")]),
  ]);
});

test("with no task, the reviews of a tuned recipe's batch serve the next tune", async () => {
  const { store } = workspace();
  const rows = tickets(20, 1000).map((row, at) => ({ ...row, label: at % 2 ? "sales" : "billing" }));
  const options = { methods: ["nearest(sure=0)"], model: always("sales"), store };
  const { recipe } = await tune(rows, options);
  await reviewed(store, tickets(4), { recipe, method: undefined, doubts: 2, sample: 1 });
  expect((await tune(rows, options)).data.rows).toBe(23);
});

test("what a person types is read by the task's schema", () => {
  const answer = z.object({
    tags: z.array(z.enum(["wifi", "pool"])),
    paid: z.boolean(),
    zip: z.string(),
    guest: z.object({ age: z.int().nullable(), note: z.string().optional() }),
  });
  const form = formIn(undefined, defineTask({ answer }));
  const earlier = { tags: ["wifi"], paid: true, zip: "1", guest: { age: 30, note: "late" } };
  expect(fieldsOfAnswer(form, earlier).map(({ text }) => text)).toEqual(["wifi", "true", "1", "30", "late"]);
  const typed = { tags: "Pool, wifi", paid: "FALSE", zip: "00501", "guest.age": "", "guest.note": "" };
  expect(readTyped(form, typed, earlier)).toEqual({
    tags: ["pool", "wifi"],
    paid: false,
    zip: "00501",
    guest: { age: null },
  });
  expect(() => readTyped(form, { tags: "spa" }, earlier)).toThrow(/^tags/);
  expect(() => readTyped(form, { zip: "" }, earlier)).toThrow('Fill in "zip"');
  expect(() => readTyped(form, {}, null)).toThrow("Write the answer first");
});

test("a corrected answer has none of the old one's sources, and a reviewed row needs no review", () => {
  const row = { input: {}, status: "answered", answer: "4", fieldAgreement: { total: 1 } };
  const corrected = withReview({ ...row, citations: [{ quote: "It is 4." }] }, { answer: "5" });
  expect([corrected.citations, corrected.fieldAgreement]).toEqual([undefined, undefined]);
  const { cellsOf } = batchColumns({ columns: [], questionColumns: [] }, { format: "xlsx", cites: true });
  const unsupported = { ...row, citations: [] };
  expect(cellsOf(unsupported).needsReview).toBe("yes");
  expect(cellsOf(withReview(unsupported, { answer: "4" })).needsReview).toBe(null);
});
