import { describe, expect, test } from "vitest";
import { sortingQuestion } from "../../bench/support/questions.js";
import { CORRECTORS, simulatedSorter } from "../../bench/support/sorter.js";
import { solve } from "../../src/index.ts";
import { written } from "../../src/tasks/sorting/lists.ts";
import { sortingErrors } from "../../src/tasks/sorting/problem.ts";
import { mockModel } from "../../src/testing.ts";
import { ascending, sorter } from "./support.js";

async function totals(method, corrector) {
  const sum = { errors: 0, tokens: 0 };
  for (let seed = 0; seed < 6; seed++) {
    const question = sortingQuestion(128, seed);
    const model = mockModel(simulatedSorter(corrector));
    const { answer, usage } = await solve(question, { task: "sorting", method, model, seed });
    sum.errors += sortingErrors(answer, JSON.parse(question));
    sum.tokens += usage.inputTokens + usage.outputTokens;
  }
  return sum;
}

test("on a simulated model, plain got makes no more errors than the paper's graph on half its tokens", async () => {
  const [paper, plain] = [await totals("got(preset=paper)", CORRECTORS.noisy), await totals("got", CORRECTORS.noisy)];
  expect(paper.errors).toBeGreaterThan(0);
  expect(plain.errors).toBeLessThanOrEqual(paper.errors);
  expect(plain.tokens).toBeLessThanOrEqual(paper.tokens / 2);
});

const DIGITS = Array.from({ length: 32 }, (_, i) => (i * 3) % 8);
const listIn = ({ prompt }) => JSON.parse(prompt.match(/\[.*\]/g).at(-1));
const sortOn = (reply, budget) =>
  solve(written(DIGITS), { task: "sorting", method: "got", model: mockModel(reply), budget });

test("only a piece that the check faults gets another call, which is told the fault", async () => {
  const list = [...DIGITS.slice(0, 24), 9, 8, 9, 8, 9, 8, 9, 8];
  const model = mockModel((call) => {
    if (call.prompt.startsWith("Mend")) return written([...listIn(call), 9]);
    return call.prompt.includes("9") ? written(ascending(listIn(call)).slice(0, -1)) : sorter(call);
  });
  const result = await solve(written(list), { task: "sorting", method: "got", model });
  expect(result).toMatchObject({ answer: ascending(list), warnings: [], usage: { calls: 5 } });
  expect(model.calls.at(-1).prompt).toContain("1 too few of the number 9");
});

test("code sorts nothing: a model that only copies gets a list that is out of order", async () => {
  const { answer, check } = await sortOn((call) => written(listIn(call)));
  expect(ascending(answer)).toEqual(ascending(DIGITS));
  expect(sortingErrors(answer, DIGITS)).toBeGreaterThan(3);
  expect(check.score).toBeLessThan(1);
});

test("every piece has at least 8 numbers", async () => {
  const model = mockModel(sorter);
  await solve(written(DIGITS.slice(0, 23)), { task: "sorting", method: "got", model });
  expect(model.calls.map((call) => listIn(call).length).sort()).toEqual([11, 12]);
});

test("a budget that ends before every piece is sorted gives no list", async () => {
  expect(await sortOn(sorter, { calls: 3 })).toMatchObject({ status: "stopped", answer: null });
});

describe("counting keywords", () => {
  const passage = "We left Peru for Peru's coast. Then came Paris and Ghana.";
  const count = (reply) => solve(passage, { task: "keywords", method: "got", model: mockModel(reply) });

  test("a name that the piece lacks is dropped, and no oracle steers", async () => {
    const result = await count(({ prompt }) => (prompt.includes("Peru") ? '{"Peru": 2}' : '{"France": 1}'));
    expect(result).toMatchObject({ answer: { Peru: 2 }, oracle: undefined, usage: { calls: 2 } });
    expect(result.answer).toEqual({ Peru: 2 });
  });

  test("a miscount is drawn again, and never corrected by code", async () => {
    const result = await count(({ prompt }) => (prompt.includes("Peru") ? '{"Peru": 1}' : '{"Ghana": 1}'));
    expect(result).toMatchObject({ answer: { Peru: 1, Ghana: 1 }, usage: { calls: 5 } });
  });
});
