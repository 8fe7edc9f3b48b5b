import { expect, test } from "vitest";
import { sortingQuestion } from "../../bench/support/questions.js";
import { CORRECTORS, simulatedSorter } from "../../bench/support/sorter.js";
import { solve } from "../../src/index.ts";
import { written } from "../../src/tasks/sorting/lists.ts";
import { sortingErrors } from "../../src/tasks/sorting/problem.ts";
import { stretchesOf } from "../../src/tasks/sorting/stretches.ts";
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
const flawless = simulatedSorter({ mends: 1, slips: 0 }, 0);

/** Sorts 32 numbers on a model that spoils every merge. `replies` has its answers to other prompts, by first word. */
async function sortSpoilt(spoil, { list = DIGITS, replies = {}, budget } = {}) {
  const kindOf = ({ prompt }) => prompt.split(" ")[0];
  const answers = { Merge: (call) => written(spoil(JSON.parse(sorter(call)))), ...replies };
  const model = mockModel((call) => (answers[kindOf(call)] ?? flawless)(call));
  const result = await solve(written(list), { task: "sorting", method: "got", model, budget });
  const asked = (kind) => model.calls.filter((call) => kindOf(call) === kind).map(({ prompt }) => prompt);
  return { ...result, asked };
}

const loseLast = (list) => list.slice(0, -1);

test("a merge with one slip is not drawn again, and only the faulty stretch is shown for mending", async () => {
  const { answer, asked, warnings } = await sortSpoilt(loseLast);
  expect([answer, warnings]).toEqual([ascending(DIGITS), []]);
  expect([asked("Merge").length, asked("Mend").length, asked("Correct").length]).toEqual([1, 3, 0]);
  expect(asked("Mend")[0]).toContain("1 too few of the number 7");
  expect(asked("Mend")[0].match(/\[.*\]/g)).toEqual([written(ascending(DIGITS).slice(16, 31))]);
});

test("code mends nothing: a slip that the model keeps stays in the answer", async () => {
  const kept = ({ prompt }) => prompt.match(/\[.*\]/g).at(-1);
  const { answer, asked } = await sortSpoilt(loseLast, { replies: { Mend: kept, Correct: kept } });
  expect(answer).toEqual(loseLast(ascending(DIGITS)));
  expect([asked("Mend").length, asked("Correct").length]).toEqual([11, 10]);
});

test("a number that is lost altogether is merged again, and then left to a whole correction", async () => {
  const list = Array.from({ length: 32 }, (_, i) => 32 - i);
  const { answer, asked } = await sortSpoilt(loseLast, { list });
  expect(answer).toEqual(ascending(list));
  expect([asked("Merge").length, asked("Mend").length, asked("Correct").length]).toEqual([3, 0, 5]);
});

test.each([
  ["empty", () => []],
  ["reversed", (list) => list.toReversed()],
  ["run on", (list) => [...list, ...Array(40).fill(9)]],
])("a merge that is %s is put right", async (_, spoil) => {
  expect(await sortSpoilt(spoil)).toMatchObject({ answer: ascending(DIGITS), warnings: [] });
});

test("a budget that ends while mending leaves the whole list, not a stretch", async () => {
  const result = await sortSpoilt(loseLast, { budget: { calls: 3 } });
  expect(result).toMatchObject({ status: "stopped", answer: loseLast(ascending(DIGITS)) });
});

test("each miscount falls to one stretch, or to the next when the first has too few copies", () => {
  const stretches = stretchesOf({ input: "[1, 1, 1, 1, 2, 3]", answer: [1, 1, 2, 2, 2, 3] }, 2);
  expect(stretches).toEqual([
    { input: "[1, 1, 1, 1]", answer: [1, 1, 2] },
    { input: "[2, 3]", answer: [2, 2, 3] },
  ]);
});
