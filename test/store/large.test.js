import { randomBytes } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { solve } from "../../src/index.ts";
import { openStore } from "../../src/store/index.ts";
import { mockModel } from "../../src/testing.ts";
import { project } from "../support/command.js";
import { answered, step } from "../support/engine.js";

const ROWS = 30;
const CHARACTERS = 1_500_000;
/** Less than it takes to hold what each test stores, with its output. */
const CAPPED = { env: { NODE_OPTIONS: "--max-old-space-size=100" } };
const longText = () => randomBytes(CHARACTERS / 2).toString("hex");

/** A run whose every reply is long, and like no other. */
async function longRun(folder) {
  const store = openStore(join(folder, ".coppice"));
  onTestFinished(() => store.close());
  const replies = [];
  const model = mockModel(() => ({ text: replies[replies.push(longText()) - 1], outputTokens: 1 }));
  const method = async (cx, problem) =>
    answered(cx, (await cx.generate(problem, step("write"), { n: ROWS }))[0], "done");
  const { runId } = await solve("Write.", { store, model, method, seed: 0 });
  return { store, runId, replies };
}

test("every format shows a run that is larger than the memory allowed, and loses none of it", async () => {
  const { folder, coppice } = await project(() => "");
  const { store, runId, replies } = await longRun(folder);
  const show = (format) => coppice(["show", runId, "--format", format], CAPPED);

  const { graph, calls } = (await show("json")).json();
  const texts = graph.thoughts.filter(({ call }) => call).map(({ value }) => value);
  for (const shown of [texts, calls.map(({ entry }) => entry.reply.text)]) {
    expect(shown.filter((text, index) => text === replies[index]).length).toBe(ROWS);
  }
  for (const format of ["text", "mermaid", "html"]) {
    const { code, stdout } = await show(format);
    const last = format === "html" ? replies.at(-1) : replies.at(-1).slice(0, 20);
    expect([format, code, stdout.includes(last)]).toEqual([format, 0, true]);
  }

  const trace = store.trace(runId);
  store.delete(runId);
  expect(() => trace.calls.at(-1).entry).toThrow(/deleted while it was being read/);
}, 180_000);

test("an evaluation that is larger than the memory allowed is exported", async () => {
  const { folder, coppice, model } = await project(() => "So.\nAnswer: 1");
  const filler = "word ".repeat(CHARACTERS / 5);
  const rows = Array.from({ length: ROWS }, (_, row) => JSON.stringify({ question: `${row} ${filler}?`, answer: "1" }));
  writeFileSync(join(folder, "rows.jsonl"), rows.join("\n"));
  const { runId } = (await coppice(["eval", "rows.jsonl", "--method", "cot", "--json", ...model])).json();
  expect((await coppice(["export", runId, "--out", "train.jsonl"], CAPPED)).code).toBe(0);
  const lines = readFileSync(join(folder, "train.jsonl"), "utf8").trimEnd().split("\n");
  expect(lines.filter((line) => line.includes(filler)).length).toBe(ROWS * 0.9);
}, 180_000);
