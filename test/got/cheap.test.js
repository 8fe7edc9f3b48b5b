import { expect, test } from "vitest";
import { solve } from "../../src/index.ts";
import { sortingQuestion } from "../../src/tasks/index.ts";
import { sortingErrors } from "../../src/tasks/sorting/problem.ts";
import { sloppySorter } from "./support.js";

async function totals(method) {
  const sum = { errors: 0, tokens: 0 };
  for (let seed = 0; seed < 12; seed++) {
    const question = sortingQuestion(128, seed);
    const model = sloppySorter({ rate: 0.001, corrects: "in part" });
    const { answer, usage } = await solve(question, { task: "sorting", method, model, seed });
    sum.errors += sortingErrors(answer, JSON.parse(question));
    sum.tokens += usage.inputTokens + usage.outputTokens;
  }
  return sum;
}

test("on a simulated model, plain got makes no more errors than the paper's graph on half its tokens", async () => {
  const [paper, plain] = [await totals("got(preset=paper)"), await totals("got")];
  expect(paper.errors).toBeGreaterThan(0);
  expect(plain.errors).toBeLessThanOrEqual(paper.errors);
  expect(plain.tokens).toBeLessThanOrEqual(paper.tokens / 2);
});
