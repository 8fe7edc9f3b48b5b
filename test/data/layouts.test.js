import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { z } from "zod";
import { batch, evaluate } from "../../src/eval/index.ts";
import { defineTask } from "../../src/index.ts";
import { mockModel } from "../../src/models/mock.ts";
import { folder, jsonLines, linesOf } from "../eval/support.js";
import { fileOf, rowsOf } from "./files.js";

/** Evaluates a file with a model that gives the nth answer to the question that names row n. */
async function graded(content, answers, options) {
  const model = mockModel(({ prompt }) => answers[Number(/row (\d)/.exec(prompt)?.[1] ?? 1) - 1]);
  const [correct, warnings] = [[], []];
  await evaluate(fileOf("data", typeof content === "string" ? content : jsonLines(content)), {
    model,
    methods: ["cot"],
    onRow: (row) => correct.push(row.correct),
    onWarning: (warning) => warnings.push(warning),
    ...options,
  });
  return { correct, warnings, prompts: model.calls.map(({ prompt }) => prompt) };
}

const say = (...answers) => answers.map((answer) => `Answer: ${answer}`);
const rowsWith = (column, ...labels) =>
  labels.map((label, at) => ({ question: `Which, in row ${at + 1}?`, [column]: label }));
const noDate = { day: "", month: "", year: "" };

test.each([
  ["TriviaQA", "answer", { value: "Ada Verin", aliases: ["A. Verin"], normalized_value: "ada verin" }, "Ada Verin"],
  ["a TriviaQA alias", "answer", { value: "Ada Verin", aliases: ["Ada of Holm"] }, "Ada of Holm"],
  ["Natural Questions", "answer", ["the Sarn", "Sarn", "River Sarn"], "River Sarn"],
  ["SQuAD", "answers", { text: ["Holm", "at Holm"], answer_start: [18, 15] }, "Holm"],
  ["SQuAD's first layout", "answers", [{ text: "Holm", answer_start: 18 }], "Holm"],
  ["DROP's spans", "answer", { spans: ["17"], types: ["number"] }, "17"],
  ["DROP's number", "answer", { number: "17", date: noDate, spans: [] }, "17"],
  ["DROP's one span", "answer", { number: "", date: noDate, spans: ["Owls"] }, "Owls"],
  ["OpenAI Evals", "ideal", ["Mexico City", "CDMX"], "CDMX"],
  ["promptfoo's icontains", "__expected", "icontains: lima (", "Lima (Peru)"],
  ["promptfoo's equals", "__expected", "equals: Santiago", "Santiago"],
])("the label of %s takes a right answer, and no other", async (_, column, label, right) => {
  const result = await graded(rowsWith(column, label, label), say(right, "Oslo"));
  expect(result).toMatchObject({ correct: [true, false], warnings: [] });
});

test("one list of aliases shows that the column's other lists are alternatives too, also in CSV", async () => {
  const csv = 'question,answer\nrow 1?,"[""Ada Verin"",""Verin""]"\nrow 2?,"[""NYC"",""New York""]"\n';
  expect((await graded(csv, say("Ada Verin", "NYC"))).correct).toEqual([true, true]);
});

test("a list that nothing marks as alternatives needs every item, and a warning says so", async () => {
  const { correct, warnings } = await graded(
    rowsWith("answer", ["red", "blue"], ["red", "blue"]),
    say("red, blue", "red"),
  );
  expect(correct).toEqual([true, false]);
  expect(warnings).toEqual([expect.stringMatching(/has every item.*"answers"/)]);
});

test("several spans of DROP are one answer", async () => {
  const label = { number: "", date: noDate, spans: ["Owls", "Hawks"] };
  expect((await graded(rowsWith("answer", label, label), say("Owls, Hawks", "Owls"))).correct).toEqual([true, false]);
});

test("a list is one value for a task that answers with a list, and alternatives for one that answers with a class", async () => {
  const rows = rowsWith("answers", ["a", "b"], ["a", "b"]);
  const list = defineTask({ name: "tags", answer: z.array(z.string()) });
  const replies = [["a", "b"], ["a"]].map((answer) => JSON.stringify({ reasoning: "So.", answer }));
  expect((await graded(rows, replies, { task: list })).correct).toEqual([true, false]);
  const oneOf = defineTask({ name: "team", answer: ["billing", "tech", "sales"] });
  const teams = rowsWith("label", ["billing", "tech"], ["billing", "tech"]);
  expect((await graded(teams, say("tech", "sales"), { task: oneOf })).correct).toEqual([true, false]);
});

test("an assertion that code cannot check is named before any call", async () => {
  const { warnings } = await graded(rowsWith("__expected", "llm-rubric: is polite"), say("Hello"));
  expect(warnings[0]).toMatch(/llm-rubric.*names no answer/);
});

test("ARC's options inside the question are lettered, and may be named by their own numbers", async () => {
  const row = (n, labels, answerKey) => ({
    id: `${n}`,
    question: {
      stem: `Which, in row ${n}?`,
      choices: ["iron", "ice", "glass"].map((text, at) => ({ text, label: labels[at] })),
    },
    answerKey,
  });
  const rows = [row(1, "123", "2"), row(2, "ABC", "C"), row(3, "123", "2"), row(4, "123", "2")];
  const { correct, prompts } = await graded(rows, say("2", "C. glass", "B", "3"));
  expect(correct).toEqual([true, true, true, false]);
  expect(prompts[0]).toMatch(/row \d\?\n\nA\. iron\nB\. ice\nC\. glass/);
});

test("the chat messages and ideal answer of OpenAI Evals need no flag", async () => {
  const input = [
    { role: "system", content: "Reply with one word." },
    { role: "user", content: "Capital of Peru?" },
  ];
  expect((await graded([{ input, ideal: "Lima" }], say("Lima"))).correct).toEqual([true]);
});

test.each([
  ["choice0,choice1,choice2,label", "1", {}],
  ["option1,option2,option3,answer", "2", {}],
  ["Option 1,Option 2,Option 3,Answer", "Option 2", {}],
  ["ending0,ending1,ending2,label", "1", {}],
  ["answerA,answerB,answerC,label", "Trout", {}],
  ["answer_a,answer_b,answer_c,correct_answer", "B", {}],
  ["answer_a,answer_b,answer_c,correct_answer", "answer_b", {}],
  ["Answer 1,Answer 2,Answer 3,Correct Answer", "2", {}],
  ["opa,opb,opc,cop", "B", { answerColumn: "cop" }],
])("the columns %s reach the model as options, and %s names the second", async (columns, label, options) => {
  const path = fileOf("a.csv", `question,${columns}\nA fish?,Otter,Trout,Heron,${label}\n`);
  const question = "A fish?\n\nA. Otter\nB. Trout\nC. Heron";
  expect(await rowsOf(path, options)).toMatchObject([{ question, label: "B" }]);
  expect(await rowsOf(path, { labelled: false })).toMatchObject([{ question }]);
});

test("further answers and operands are not options", async () => {
  const rows = [{ question: "Who?", answer: "Ada", answer1: "Ada", answer2: "A. Verin", op1: 1, op2: 2 }];
  expect(await rowsOf(rows)).toMatchObject([{ question: "Who?", label: "Ada" }]);
});

test.each([
  ["Correct Answer", { "Incorrect Answer 1": "1", "Incorrect Answer 2": "3" }],
  ["correct_answer", { distractor1: "1", distractor2: "3" }],
  ["correct_answer", { incorrect_answers: ["1", "3"] }],
])("%s is mixed among %j, in an order that does not give it away", async (column, wrong) => {
  const rows = await rowsOf(Array.from({ length: 30 }, (_, n) => ({ question: `Q${n}?`, [column]: "2", ...wrong })));
  for (const { question, label } of rows) {
    expect(question).toContain(`${label}. 2`);
    expect(question.match(/(?<=^[ABC]\. )\d$/gm).sort()).toEqual(["1", "2", "3"]);
  }
  expect(new Set(rows.map(({ label }) => label)).size).toBe(3);
});

test("labels that are letters, with options in columns of no known name, are pointed out", async () => {
  const { warnings } = await graded("question,first,second,answer\nWhich is a fish?,Otter,Trout,B\n", say("B"));
  expect(warnings).toEqual([expect.stringContaining("show no options")]);
});

const TYPES = fileURLToPath(new URL("fixtures/types.parquet", import.meta.url));

test.each([
  ["day", "2024-02-29"],
  ["midnight", "2024-02-29"],
  ["share", "0.1"],
  ["price", "-0.05"],
])("the Parquet label in %s matches %s", async (answerColumn, answer) => {
  const correct = [];
  const model = mockModel(() => `Answer: ${answer}`);
  await evaluate(TYPES, { model, methods: ["cot"], answerColumn, limit: 1, onRow: (row) => correct.push(row.correct) });
  expect(correct).toEqual([true]);
});

test("Parquet values keep every digit in the output", async () => {
  const out = join(folder(), "out.jsonl");
  await batch(TYPES, { model: mockModel(() => "Answer: 1"), method: "io", out });
  expect(linesOf(out)).toMatchObject([
    {
      id: "12345678901234567890123456789012345678",
      order: "1234567890123456789",
      fine: "0.123456789012345678",
      at: "2024-02-29T10:00:00.123456Z",
      time: "09:30:00",
      parts: [{ w: 0.3, n: 1.1 }],
      scores: { a: 0.7 },
      bytes: "/wA=",
    },
    { id: 100, price: 1200, at: "1969-12-31T23:59:59.999999Z", time: "23:59:59.000005", day: null, bytes: "hi" },
  ]);
});

test.each([
  ["a.jsonl", (row) => `${row}\n${row}`],
  ["a.json", (row) => `[${row}]`],
  ["a.json", (row) => `{"rows": [${row}]}`],
])("a long integer in %s keeps its digits in the prompt and the output (%#)", async (name, write) => {
  const [model, out] = [mockModel(() => "Answer: 1"), join(folder(), "out.csv")];
  const row = '{"id": 1234567890123456789, "question": {"order": -9007199254740993}}';
  await batch(fileOf(name, write(row)), { model, method: "io", out });
  expect(model.calls[0].prompt).toContain("-9007199254740993");
  expect(readFileSync(out, "utf8")).toContain("1234567890123456789");
});
