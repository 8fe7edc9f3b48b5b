import { expect, test } from "vitest";
import { z } from "zod";
import { evaluate } from "../../src/eval/index.ts";
import { defineTask } from "../../src/index.ts";
import { mockModel } from "../../src/models/mock.ts";
import { jsonLines } from "../eval/support.js";
import { fileOf } from "./files.js";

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
