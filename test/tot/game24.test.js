import { expect, test } from "vitest";
import { solve } from "../../src/config/solve.ts";
import { openDataset } from "../../src/data/dataset.ts";
import { game24Benchmark } from "../../src/eval/benchmarks/game24.ts";
import { mockModel } from "../../src/models/mock.ts";
import { game24 } from "../../src/tasks/game24/index.ts";
import { dataPath, dataTest } from "../support/shared.js";

const PUZZLE = "4 5 6 10";
const isValue = ({ request }) => request.messages[0].content.includes("Verdict");
const player = (moves, verdict = () => "sure") =>
  mockModel((call) => {
    const numbers = call.prompt.replace("Numbers: ", "");
    return isValue(call) ? `Verdict: ${verdict(numbers)}` : (moves[numbers] ?? "");
  });

test.each([
  ["8 / (3 - 8 / 3)", "3 3 8 8", true],
  ["4 * 5 + 10 - 6", PUZZLE, true],
  ["4 * 6", PUZZLE, /exactly once/],
  ["4 + 5 + 6 + 10", PUZZLE, /equals 25/],
  ["1 / (1 - 1) + 1", "1 1 1 1", /zero/],
  ["2 ** 3 * 3 * 1", "1 2 3 3", /"\*"/],
  ["process.exit(1)", PUZZLE, /"p"/],
  ["(4 * 5 + 10 - 6", PUZZLE, /ends too soon/],
  ["(".repeat(9999), PUZZLE, /longer/],
])("the check, case %#", (expression, puzzle, outcome) => {
  const expected = outcome === true ? { pass: true } : { pass: false, feedback: expect.stringMatching(outcome) };
  expect(game24.check(expression, puzzle)).toEqual(expected);
});

test.each([
  "Answer: (4*5)+(10-6) = 24",
  "**Answer:** (4 × 5) + (10 − 6) = 24.",
  "**Answer: (4 * 5) + (10 - 6) = 24**",
  "So $\\boxed{(4 \\times 5) + (10 - 6)}$",
  "Answer:\n24 = (4 x 5) + (10 - 6)",
  "The answer is (4 * 5) + (10 - 6).\nHope that helps!",
])("reads %j", (reply) => {
  expect(game24.answer.read(reply)).toEqual({ answer: "(4 * 5) + (10 - 6)" });
});

test.each([
  ["10 - 4 = 6 (left: 1 2)", { step: "10 - 4 = 6 (left: 5 6 6)" }],
  ["10 ÷ 6 = 1.67", { step: "10 / 6 = 5/3 (left: 5/3 4 5)" }],
  ["4 - 10 = -6", { step: "4 - 10 = -6 (left: -6 5 6)" }],
  ["4 + 5 = 10 (left: 6 10 10)", { error: "4 + 5 is 9, not 10." }],
  ["5 * 5 = 25", { error: "The number 5 is not available." }],
  ["10 / 4 = 2", { error: "10 / 4 is 5/2, not 2." }],
])("the move %j", (line, result) => {
  expect(game24.tree.move(line, { question: PUZZLE, steps: [] })).toEqual(result);
});

test("the search solves a puzzle that needs fractions, and values equal numbers once", async () => {
  const model = player({
    "3 3 8 8":
      "Here are some:\n1. 3 + 8 = 11 (left: 3 8 11)\n2. 8 + 3 = 11 (left: 3 8 11)\n3. 8 / 3 = 2.67 (left: 2.67 3 8)",
    "8/3 3 8": "3 - 8/3 = 1/3 (left: 1/3 8)",
    "1/3 8": "8 * (1/3) = 8/3 (left: 8/3)\n8 / (1/3) = 24 (left: 24)",
  });
  const result = await solve("3 3 8 8", { task: "game24", method: "tot", model });
  expect(result).toMatchObject({ status: "answered", answer: "8 / (3 - (8 / 3))" });
  expect(model.calls.filter(isValue)).toHaveLength(3 * 3);
});

test("moves that nothing verifies need not list what they leave", async () => {
  const model = player({ [PUZZLE]: "10 - 4 = 6", "5 6 6": "5 * 6 = 30", "6 30": "30 - 6 = 24" });
  const result = await solve(PUZZLE, { task: "game24", method: "tot(verify=false)", model });
  expect(result.status).toBe("answered");
});

test.each(["tot", "tot(verify=false)", "tot(search=dfs)"])(
  "under %s, top marks for 5*5=24 count for nothing",
  async (method) => {
    const model = player({
      "1 1 5 5": "1 * 1 = 1 (left: 1 5 5)",
      "1 5 5": "1 * 5 = 5 (left: 5 5)",
      "5 5": "5*5=24 (left: 24)",
    });
    const result = await solve("1 1 5 5", { task: "game24", method, model });
    expect(result).toMatchObject({ status: "no-answer", answer: null });
    const cheat = result.graph.thoughts.find(({ value }) => value.steps?.[2]?.startsWith("5*5=24"));
    expect(result.graph.pruned).toContain(cheat.id);
  },
);

test("legal moves that miss 24 are no answer", async () => {
  const model = player({ [PUZZLE]: "4 + 5 = 9", "6 9 10": "6 + 9 = 15", "10 15": "10 + 15 = 25" });
  const result = await solve(PUZZLE, { task: "game24", method: "tot", model });
  expect(result).toMatchObject({ status: "no-answer", warnings: [expect.stringContaining("failed the task's check")] });
});

test("every worked example is legal, move by move", () => {
  for (const { question, reasoning, answer } of game24.examples) {
    const steps = reasoning.split("\n");
    for (const [i, step] of steps.entries()) {
      expect(game24.tree.move(step, { question, steps: steps.slice(0, i) })).toEqual({ step });
    }
    expect(game24.check(answer, question).pass).toBe(true);
  }
});

dataTest("the published puzzles load, and no worked example is a test puzzle", async () => {
  const data = await openDataset(dataPath("game24/puzzles.csv"), { labelled: true, formats: game24Benchmark.formats });
  const questions = [];
  for await (const { question } of data.rows()) questions.push(question);
  expect(questions).toHaveLength(1362);
  for (const question of questions) game24.validate(question);
  expect(questions[900]).toBe(PUZZLE);
  for (const { question } of game24.examples) expect(questions.slice(900, 1000)).not.toContain(question);
  expect(game24Benchmark.grade({ question: PUZZLE, answer: "4 * 5 + 10 - 6" }).correct).toBe(true);
  expect(game24Benchmark.grade({ question: PUZZLE, answer: null }).correct).toBe(false);
});
