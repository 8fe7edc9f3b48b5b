import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { resolveMethod } from "../../src/config/methods.ts";
import { choicesOf } from "../../src/config/resolve.ts";
import { evaluate, openKnowledge } from "../../src/eval/index.ts";
import { tfIdf } from "../../src/files/tf-idf.ts";
import { solve } from "../../src/index.ts";
import { mockModel } from "../../src/models/mock.ts";
import { defineTask } from "../../src/tasks/define.ts";
import { ask, byKind } from "./support.js";

const search = (texts, query, count = 9) => tfIdf(texts, (text) => text)(query, count);
const knowledge = [
  { text: "Bread needs yeast." },
  { text: "How many wings have 2 hens?", solution: "FOUR" },
  { text: "How many legs have 2 cats?", solution: "EIGHT" },
];
const shown = ({ calls }) =>
  calls.map(({ request }) =>
    JSON.stringify(request)
      .match(/FOUR|EIGHT|yeast/g)
      ?.join(),
  );

function folderOf(files) {
  const folder = mkdtempSync(join(tmpdir(), "coppice-knowledge-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  return folder;
}

test("cosines match figures worked out in Python with dense vectors", () => {
  const texts = ["The cat sat on the mat.", "the dog chased the cat", "dogs bark"];
  expect(search(texts, "the cat and the dog")).toEqual([
    { item: texts[1], similarity: expect.closeTo(0.891955444024516, 12) },
    { item: texts[0], similarity: expect.closeTo(0.603921299720902, 12) },
  ]);
  expect(search(["a b", "A b", "a"], "a", 2).map(({ item }) => item)).toEqual(["a", "a b"]);
});

test.each([
  ["火车的速度是多少", "一列火车每小时行驶六十公里，求它的速度。"],
  ["사과는 몇 개입니까", "철수가 사과를 샀습니다"],
  ["りんごはいくつ", "太郎はりんごを買った"],
  ["СКОЛЬКО стоит хлеб", "Хлеб подорожал"],
  ["किताब कहाँ", "यह किताब नई है"],
])("%s finds its neighbour", (query, wanted) => {
  expect(search(["今天天气很好", "기차가 빠릅니다", "Поезд ушёл", wanted], query, 1)[0].item).toBe(wanted);
});

test.each([
  ["fot(tree=cot,size=3,stop=none,correct=false)", ["EIGHT", "FOUR", undefined]],
  ["fot(tree=cot,size=2,correct=false,augment=false)", [undefined, undefined]],
  ["augment(neighbours=1)", ["EIGHT"]],
  ["augment(method=io)", ["EIGHT,FOUR"]],
])("%s is shown %j", async (method, passages) => {
  const model = mockModel("Answer: 12");
  expect((await ask(method, model, { knowledge })).answer).toBe("12");
  expect(shown(model).sort()).toEqual(passages);
});

test("a retriever of your own is used, and the check still sees the bare question", async () => {
  const model = mockModel("Answer: 12");
  const task = defineTask({ check: (_, question) => question === "How many legs have 3 cats?" });
  const result = await ask("fot(tree=cot)", model, { task, knowledge: async () => [knowledge[0]] });
  expect([result.decidedBy, result.warnings, shown(model)]).toEqual(["check", [], ["yeast"]]);
});

test("a base that is missing, unused or misgiven is pointed out", async () => {
  const model = mockModel("Answer: 12");
  await expect(ask("augment", model)).rejects.toThrow("--knowledge");
  expect((await ask("cot", model, { knowledge })).warnings).toEqual([expect.stringContaining("is unused")]);
  await expect(ask("fot", model, { knowledge: "base.jsonl" })).rejects.toThrow(/openKnowledge/);
  expect(() => resolveMethod("fot(knowledge=base.jsonl)")).toThrow(/knowledge/);
  await expect(openKnowledge(folderOf({ "empty.md": "\n" }))).rejects.toThrow(/holds no text/);
});

test("a data file gives worked examples, by the setting too", async () => {
  const row = { question: "Two cats?", answer: "2 * 4 = <<2*4=8>>8 legs\n#### 8" };
  const folder = folderOf({ "base.jsonl": JSON.stringify(row) });
  const choices = await choicesOf({ folder, settings: { knowledge: "base.jsonl" }, objects: {} });
  expect(choices.knowledge("cats", 3)).toEqual([{ text: "Two cats?", solution: "2 * 4 = 8 legs\nAnswer: 8" }]);
});

test("documents are cut at headings and by length, and lose nothing", async () => {
  const folder = folderOf({ "a.md": "# Leave\n\nIt carries over.\n\n# Pay\n\nMonthly.", "b.txt": "word ".repeat(600) });
  for (const path of [folder, join(folder, "a.md")]) {
    expect((await openKnowledge(path))("leave", 9)).toEqual([{ file: "a.md", text: "# Leave\n\nIt carries over." }]);
  }
  const pieces = (await openKnowledge(folder))("word", 9);
  expect(pieces.map(({ text }) => text.split(" ").length)).toEqual([240, 240, 120]);
});

test("an evaluation retrieves for the methods that ask, and warns of a test question in the base", async () => {
  const model = mockModel(({ request }) => `Answer: ${JSON.stringify(request).includes("EIGHT") ? 8 : 0}`);
  const run = (question, methods = ["cot", "augment"]) =>
    evaluate([{ question, answer: "8" }], { model, methods, knowledge });
  const clean = await run("How many legs have two cats?");
  expect(clean.methods.map(({ correct }) => correct)).toEqual([0, 1]);
  expect(clean.warnings).toEqual([]);
  expect((await run("how many legs have 2 cats")).warnings).toEqual([expect.stringContaining("holds 1 of the 1 test")]);
  expect((await run("Legs?", ["cot"])).warnings).toContainEqual(expect.stringContaining("is unused"));
});

test("the manual's ablation runs, and sets each method beside self-consistency at equal cost", async () => {
  const manual = readFileSync(new URL("../../docs/forest-of-thought.md", import.meta.url), "utf8");
  const [command] = /^coppice eval [^`]+/m.exec(manual);
  const methods = [...command.matchAll(/--method "?([^\s"]+)/g)].map(([, spec]) => spec);
  const model = byKind({ sample: "Answer: 12", answer: "Answer: 12", value: "sure", rate: "Score: 9" });
  const rows = [{ question: "How many legs have 3 cats?", answer: "12" }];
  const report = await evaluate(rows, { task: "math", model, methods, knowledge });
  expect(report.methods.slice(0, methods.length)).toMatchObject(methods.map((method) => ({ method, correct: 1 })));
  const forests = report.methods.filter(({ method }) => method.startsWith("fot"));
  expect(forests.map(({ baseline }) => baseline.name)).toEqual(Array(11).fill(expect.stringMatching(/^self-cons/)));
});

test("a knowledge base with no method is used", async () => {
  const model = mockModel(({ request }) => `Answer: ${/(\d+) days/.exec(request.messages[1].content)?.[1]}`);
  const result = await solve("How much leave carries over?", { model, knowledge: [{ text: "5 days of leave." }] });
  expect(result).toMatchObject({ answer: "5", method: "augment(method=self-consistency)", warnings: [] });
});
