import { expect, test, vi } from "vitest";
import { intersectionQuestion, sortingQuestion } from "../../bench/support/questions.js";
import { openDataset } from "../../src/data/dataset.ts";
import { BENCHMARKS } from "../../src/eval/benchmarks/index.ts";
import { solve } from "../../src/index.ts";
import { intersection, keywords, merge, sorting } from "../../src/tasks/index.ts";
import { bracketsIn, readList } from "../../src/tasks/sorting/lists.ts";
import { sortingErrors } from "../../src/tasks/sorting/problem.ts";
import { mockModel } from "../../src/testing.ts";
import { dataPath, dataTest } from "../support/shared.js";
import { DOCUMENTS } from "./support.js";

// The example imports the package by its name, as a user's file would.
vi.mock("coppice", () => import("../../src/index.ts"));

const benchmarkOf = (task) => BENCHMARKS.find((benchmark) => benchmark.task === task);

test.each([
  ["sorting", "[3, 1, 2]", "Answer: [1, 2, 3]", [1, 2, 3]],
  ["sorting", "Sort these: 3, -1.5, 2", "Answer: [-1.5, 2, 3]", [-1.5, 2, 3]],
  ["sorting", "3 1 2", "Answer: [1, 2, 3]", [1, 2, 3]],
  ["sorting", "Sort 3, 1, 2.", "Answer: [1, 2, 3]", [1, 2, 3]],
  ["intersection", "What do {1, 2} and {3} share?", "Answer: []", []],
  ["keywords", "From Niger to Nigeria.", 'Answer: {"Nigeria": 1, "Niger": 1}', { Niger: 1, Nigeria: 1 }],
  ["merge", DOCUMENTS, "Here: <merged>All of it.</merged>\nScore: 10", "All of it."],
])("%s answers %j under every method", async (task, question, text, answer) => {
  for (const method of ["io", "cot", "self-consistency", "best-of", "tot", "got"]) {
    const result = await solve(question, { task, method, model: mockModel(text) });
    expect([method, result.answer]).toEqual([method, answer]);
    if (method === "best-of") expect(result.usage.calls).toBe(task === "merge" ? 2 : 1);
  }
});

test.each([
  ["sorting", "[3, one, 2]"],
  ["sorting", "[3, 1"],
  ["sorting", "[1] and [2]"],
  ["sorting", "3, 1, x, 2"],
  ["sorting", "Sort [1, 2] in descending order"],
  ["intersection", "[1, 2]"],
  ["keywords", "123"],
  ["merge", "One document."],
])("%s refuses %j before any call", async (task, question) => {
  const model = mockModel("");
  await expect(solve(question, { task, model })).rejects.toMatchObject({ code: "input" });
  expect(model.calls).toEqual([]);
});

test("the sorting error counts disorder, losses, and numbers from outside 0 to 9", () => {
  expect(sortingErrors([1, 3, 2], [3, 2, 1])).toBe(1);
  expect(sortingErrors([1, 2, 3, 42], [3, 2, 1, 1])).toBe(2);
  expect(sorting.check([1, 2], "[2, 1, 1]")).toEqual({ score: 0.5, feedback: "It has 1 too few of the number 1." });
});

test("a list is read from after the last marker, and one that is cut short is not read", () => {
  expect(readList("Halves: [3], [1].\n**Answer:** [1, 3]\nIt came from [3, 1].")).toEqual([1, 3]);
  expect(readList("Halves: [3], [1].\nAnswer: [1, 3")).toBeUndefined();
});

test("oracles are marked, and their feedback gives nothing away", () => {
  expect([sorting, intersection, keywords, merge].map(({ oracle }) => !!oracle)).toEqual([false, true, true, false]);
  expect(intersection.check([5, 5, 6], "[5, 77] [77, 5]")).toEqual({
    score: 0.25,
    feedback: "Numbers wrong, missing or repeated: 3.",
  });
  expect(keywords.check({}, "Indian tea from Papua New Guinea.")).toEqual({
    score: 0.5,
    feedback: "In all, the counts are out by 1.",
  });
});

test("generated questions depend on the seed alone, and have the paper's shape", () => {
  expect(sortingQuestion(32, 1)).toBe(sortingQuestion(32, 1));
  expect(sortingQuestion(32, 1)).not.toBe(sortingQuestion(32, 2));
  for (let seed = 0; seed < 30; seed++) {
    const [a, b] = bracketsIn(intersectionQuestion(32, seed));
    expect([new Set(a).size, new Set(b).size, Math.max(...a, ...b) < 64]).toEqual([32, 32, true]);
    expect(Math.abs(a.filter((value) => b.includes(value)).length - 16)).toBeLessThanOrEqual(8);
  }
});

for (const [task, file] of [
  ...["032", "064", "128"].flatMap((size) => [
    ["sorting", `sorting_${size}`],
    ["intersection", `set_intersection_${size}`],
  ]),
  ["keywords", "countries"],
]) {
  dataTest(`every label of ${file}.csv is perfect by the grader and by the task's check`, async () => {
    const { formats, grade } = benchmarkOf(task);
    const data = await openDataset(dataPath(`got/${file}.csv`), { labelled: true, formats });
    expect(data.count).toBe(100);
    const imperfect = [];
    for await (const { id, question, label } of data.rows()) {
      expect(grade({ question, label, answer: label }).correct).toBe(true);
      expect(grade({ question, label, answer: null }).metrics.errors).toBeGreaterThan(0);
      if ({ sorting, intersection, keywords }[task].check(label, question).score < 1) imperfect.push(id);
    }
    expect(imperfect).toEqual([]);
  });
}

dataTest("documents.csv loads, and the benchmark's judge takes three fresh opinions", async () => {
  const { formats, judge } = benchmarkOf("merge");
  const data = await openDataset(dataPath("got/documents.csv"), { labelled: false, formats });
  expect(data.count).toBe(100);
  const { value: row } = await data.rows().next();
  let metrics;
  const method = async (cx, problem) => {
    metrics = await judge(cx, problem, "Merged.");
  };
  const result = await solve(row.question, { task: "merge", method, model: mockModel("Concision: 0\nRetention: 0") });
  expect([metrics, result.usage.calls]).toEqual([{ concision: 0, retention: 0, score: 0 }, 3]);
});

test.each(["cot", "tot", "got", "got(pieceTokens=16)"])("the example task runs unchanged under %s", async (method) => {
  const { default: task } = await import("../../examples/action-items.ts");
  const notes = "Mira will book the hall by Friday noon.\n\nJonas will print the posters next week.";
  const model = mockModel(({ request }) => {
    const items = [...new Set(JSON.stringify(request.messages).match(/Mira|Jonas/g))].map((owner) => ({
      owner,
      action: "Do it.",
    }));
    return request.schema ? JSON.stringify({ reasoning: "", answer: { items } }) : "Look for names.\nsure";
  });
  const { answer } = await solve(notes, { task, method, model });
  expect(answer.items.map(({ owner }) => owner)).toEqual(["Mira", "Jonas"]);
});
