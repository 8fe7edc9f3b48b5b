import { truncateSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openKnowledge } from "../../src/config/knowledge-files.ts";
import { openMemory } from "../../src/config/memory.ts";
import { methodFromJsonFile } from "../../src/config/plan.ts";
import { hash } from "../../src/core/json.ts";
import { solve } from "../../src/index.ts";
import { mockModel } from "../../src/models/mock.ts";
import { documentSearch } from "../../src/tools/document-search.ts";
import { fileOf, folderOf, rowsOf } from "./files.js";

const utf16 = (value) => Buffer.from(`\ufeff${JSON.stringify(value)}\r\n`, "utf16le");

test("a plan saved as UTF-16 is followed", async () => {
  const plan = { steps: [{ id: "a", question: "How many cafés?", needs: [] }] };
  const model = mockModel(() => "Answer: 5");
  await solve("How many?", { model, method: await methodFromJsonFile(fileOf("plan.json", utf16(plan))) });
  expect(model.calls[0].prompt).toContain("How many cafés?");
});

test("a memory saved as UTF-16 is read, and added to", async () => {
  const [old, added] = ["Café?", "Thé?"].map((question) => ({ question, text: "No", cause: "Wrong" }));
  const path = fileOf("memory.jsonl", utf16(old));
  await (await openMemory(path)).remember([added]);
  expect(await (await openMemory(path)).recall("Café? Thé?")).toEqual([old, added]);
});

test("a knowledge base is known by the hash of its passages", async () => {
  const { id } = await openKnowledge(fileOf("a.csv", "question,answer\nOne?,1\nTwo?,\n"));
  expect(id).toBe(hash([{ text: "One?", solution: "1" }, { text: "Two?" }]));
});

test("a knowledge file over the limit is refused by its size", async () => {
  const path = fileOf("a.jsonl", "");
  truncateSync(path, 300 * 2 ** 20);
  await expect(openKnowledge(path)).rejects.toThrow("over the limit of 200 MB");
});

test("a document longer than a problem may be is still searched", async () => {
  const folder = folderOf({ "manual.md": `${`${"filler".repeat(150)}\n\n`.repeat(2500)}# Zebra\n\nStriped.` });
  for (const path of [folder, join(folder, "manual.md")]) {
    expect(await (await openKnowledge(path))("zebra", 1)).toEqual([{ file: "manual.md", text: "# Zebra\n\nStriped." }]);
  }
  expect(await (await documentSearch(folder)).run({ query: "zebra" })).toContain("Striped.");
});

test("a CSV row over the limit is refused at its line", async () => {
  const path = fileOf("a.csv", `question,answer\na,1\n${"x".repeat(21 * 2 ** 20)},1\n`);
  await expect(rowsOf(path)).rejects.toThrow(/line 3: the row is over the limit of 20 MB/);
});
