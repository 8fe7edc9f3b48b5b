import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CoppiceError } from "../../src/core/errors.ts";
import { openDataset } from "../../src/data/dataset.ts";
import { batch, evaluate } from "../../src/eval/index.ts";
import { mockModel } from "../../src/models/mock.ts";
import { folderOf, rowsOf } from "../data/files.js";
import { project } from "../support/command.js";
import { fixture, pdfSaying } from "./support.js";

const imagesIn = ({ request }) => request.messages.flatMap(({ content }) => content).filter(({ url }) => url);
const reader = () =>
  mockModel((call) => `Answer: ${imagesIn(call).length > 0 ? 19.5 : /Total\D*([\d.]+)/.exec(call.prompt)[1]}`);

async function batchRows(data, options) {
  const rows = [];
  const summary = await batch(data, { method: "io", model: reader(), onRow: (row) => rows.push(row), ...options });
  return { summary, rows };
}

test("in a folder, each bad file fails its own row, however many come first", async () => {
  const locked = Array.from({ length: 25 }, (_, n) => [`a${n + 10}.pdf`, fixture("password.pdf")]);
  const good = ["libreoffice.pdf", "python-docx.docx", "receipt.png"].map((name) => [name, fixture(name)]);
  const folder = folderOf(Object.fromEntries([...locked, ...good]));
  symlinkSync("nowhere", join(folder, "a99.pdf"));
  const out = join(folderOf({}), "out.csv");
  const { summary, rows } = await batchRows(folder, { out, budget: { calls: 10 } });
  expect(summary).toMatchObject({ status: "finished", rows: { failed: 26, answered: 3 } });
  expect(rows[0].reason).toBe("a10.pdf: it is protected by a password. Save a copy without one.");
  expect(rows.slice(26).map(({ answer }) => Number(answer))).toEqual([214.2, 214.2, 19.5]);
  expect(readFileSync(out, "utf8")).toMatch(/^\uFEFFfile,status,answer,/);
});

test("a model that cannot see has each picture refused by name, and the other rows run", async () => {
  const pictures = Array.from({ length: 21 }, (_, n) => [`a${n + 10}.png`, fixture("receipt.png")]);
  const folder = folderOf({ ...Object.fromEntries(pictures), "b.pdf": fixture("mixed.pdf"), "c.txt": "Total 7" });
  const model = mockModel((call) => {
    if (imagesIn(call).length > 0) throw new CoppiceError("request", "This model cannot read images.");
    return "Answer: 7";
  });
  const { rows } = await batchRows(folder, { model });
  expect(rows.slice(-2)).toMatchObject([
    { status: "failed", reason: "This model cannot read images. The pictures: b.pdf, page 3." },
    { status: "answered", answer: "7" },
  ]);
});

test("a sheet of labels is joined to its documents, with or without a question", async () => {
  const folder = folderOf({
    "in/cafe\u0301.pdf": pdfSaying("Total 12"),
    "in/b.png": fixture("receipt.png"),
    "labels.csv": "Scan,question,answer\nin\\caf\u00e9.pdf,What is the total?,12\n./in/b.png,,19.50\nin/c.pdf,,3\n",
  });
  const labels = join(folder, "labels.csv");
  const [first] = await rowsOf(labels, { fileColumn: "scan" });
  expect(first).toMatchObject({ id: "in\\caf\u00e9.pdf", question: "Total 12\n\nWhat is the total?" });
  const rows = [];
  const onRow = (row) => rows.push(row);
  const report = await evaluate(labels, { fileColumn: "scan", methods: ["io"], model: reader(), onRow });
  expect(report.methods[0]).toMatchObject({ n: 2, correct: 2 });
  expect(rows[2]).toMatchObject({ status: "failed", reason: `"in/c.pdf": there is no such file in ${folder}.` });
});

test("a sheet can name nothing outside its own folder, nothing hidden and no address", async () => {
  const root = folderOf({ "secret.txt": "Total 1", "work/.env": "Total 2", "work/ok.txt": "Total 3" });
  symlinkSync(join(root, "secret.txt"), join(root, "work/link.txt"));
  const causes = {
    "../secret.txt": "is outside",
    "..\\secret.txt": "is outside",
    "../absent.txt": "is outside",
    [join(root, "secret.txt")]: "is outside",
    "link.txt": "is outside",
    ".env": "hidden",
    "https://files.example/a.pdf": "an address",
    "a\0b": "no such file",
    ".": "is a folder",
    "": "is empty",
  };
  const sheet = join(root, "work/rows.jsonl");
  const names = [...Object.keys(causes), join(root, "work/ok.txt")];
  writeFileSync(sheet, names.map((path, id) => JSON.stringify({ id, path })).join("\n"));
  const model = reader();
  const { rows } = await batchRows(sheet, { fileColumn: "path", model });
  expect(rows.map(({ reason }) => reason)).toEqual([
    ...Object.values(causes).map((cause) => expect.stringContaining(cause)),
    null,
  ]);
  expect(model.calls).toHaveLength(1);
});

test("a changed document makes other data, and a forgotten flag is named", async () => {
  const folder = folderOf({ "a.pdf": pdfSaying("Total 1"), "labels.csv": "file,answer\na.pdf,1\n" });
  const open = (fileColumn) => openDataset(join(folder, "labels.csv"), { labelled: true, fileColumn });
  const before = await open("file");
  writeFileSync(join(folder, "a.pdf"), pdfSaying("Total 2"));
  expect((await open("file")).fingerprint).not.toBe(before.fingerprint);
  await expect(open()).rejects.toThrow('If "file" names a document for each row, give it to --file-column.');
});

test("the command sends a document's text and pictures, and no file's name", async () => {
  const files = { "a.pdf": fixture("mixed.pdf"), "rows.csv": "doc,question\na.pdf,What is the total?\n" };
  const { coppice, endpoint, model } = await project(() => "Answer: 19.5", files);
  const solved = await coppice(["solve", "What is the total?", "--file", "a.pdf", "--method", "io", ...model]);
  const args = ["batch", "rows.csv", "--file-column", "doc", "--out", "out.csv", "--method", "io", ...model];
  expect([solved.code, (await coppice(args)).code]).toEqual([0, 0]);
  const [first, second] = endpoint.requests.map(({ body }) => JSON.stringify(body.messages));
  expect(first).toMatch(/The receipt is attached.*"data:image\/jpeg;base64,.*What is the total/);
  expect(first).not.toContain("a.pdf");
  expect(second).toBe(first);
});
