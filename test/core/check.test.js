import { join } from "node:path";
import { expect, test } from "vitest";
import { batch, evaluate } from "../../src/eval/index.ts";
import { defineTask, solve } from "../../src/index.ts";
import { mockModel } from "../../src/testing.ts";
import { folder, linesOf } from "../eval/support.js";
import { project } from "../support/command.js";

const isEven = (answer) => ({ pass: answer % 2 === 0, feedback: `${answer} is not even.` });
const even = defineTask({ answer: "number", check: isEven });

test("a method that never asks the check still reports its verdict", async () => {
  const ask = (task) => solve("Name an even number.", { task, method: "cot", model: mockModel("Answer: 3") });
  expect(await ask(even)).toMatchObject({ status: "failed-check", check: { score: 0, feedback: "3 is not even." } });
  expect((await ask("math")).check).toBeUndefined();
});

test("an interruption during the last check loses the verdict, and not the answer", async () => {
  const stop = new AbortController();
  const task = defineTask({ answer: "number", check: () => new Promise(() => stop.abort()) });
  const result = await solve("Name one.", { task, model: mockModel("Answer: 4"), method: "cot", signal: stop.signal });
  expect(result).toMatchObject({ status: "answered", answer: "4", check: undefined });
});

test("a batch says which rows failed the check, and why", async () => {
  const out = join(folder(), "out.jsonl");
  const model = mockModel(({ prompt }) => `Answer: ${prompt.match(/\d/)}`);
  await batch([{ question: "Say 2." }, { question: "Say 3." }], { task: even, model, method: "cot", out });
  expect(linesOf(out)).toMatchObject([
    { status: "answered", check: 1, reason: null },
    { status: "failed-check", answer: "3", check: 0, reason: "The answer failed the task's check. 3 is not even." },
  ]);
});

test("an evaluation counts a repaired sample as it voted", async () => {
  const model = mockModel(({ prompt }) => (prompt.includes("not 41") ? "Answer: 42" : "So 6 * 7 = 41.\nAnswer: 41"));
  const methods = ["self-consistency(samples=2,stop=none,repair=true)"];
  const report = await evaluate([{ question: "6 times 7?", answer: "42" }], { task: "math", model, methods });
  expect(report.methods[0]).toMatchObject({
    correct: 1,
    passAtK: { k: 2, share: 1 },
    bySamples: [{ accuracy: 1 }, { accuracy: 1 }],
  });
});

test("the command prints the verdict, and takes a grader from a file", async () => {
  const { coppice, model } = await project(() => "Answer: 3", {
    "even.mjs": 'export default { answer: "number", check: () => ({ pass: false, feedback: "It is odd." }) };',
    "near.mjs": "export default ({ answer, label }) => Math.abs(answer - label) <= 1;",
    "rows.csv": "question,answer\nSay four.,4\nSay nine.,9\n",
  });
  const solved = await coppice(["solve", "Say four.", ...model, "--method", "cot", "--task", "even.mjs"]);
  expect(solved).toMatchObject({ code: 1, stdout: "3\n" });
  expect(solved.stderr).toContain("The answer failed the task's check. It is odd.");
  const graded = await coppice(["eval", "rows.csv", ...model, "--method", "cot", "--grade", "near.mjs", "--json"]);
  expect(graded.json().methods).toMatchObject([{ n: 2, correct: 1 }]);
  const exported = await coppice(["export", graded.json().runId, "--test-share", "0"]);
  expect(exported.stdout).toContain("Say four.");
});
