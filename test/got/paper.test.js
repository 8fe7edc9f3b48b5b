import { describe, expect, test } from "vitest";
import { intersectionQuestion, sortingQuestion } from "../../bench/support/questions.js";
import { solve } from "../../src/index.ts";
import { countCountries } from "../../src/tasks/keywords/counts.ts";
import { bracketsIn } from "../../src/tasks/sorting/lists.ts";
import { mockModel } from "../../src/testing.ts";
import { ascending, counter, DOCUMENTS, intersector, merger, PASSAGE, rounds, sorter } from "./support.js";

/** Runs a method, and counts requests as well as the completions that they draw. */
async function run(question, task, method, reply, options) {
  const mock = mockModel(reply);
  let requests = 0;
  const sample = (...request) => {
    requests++;
    return mock.sample(...request);
  };
  const result = await solve(question, { task, method, model: { ...mock, sample }, seed: 1, ...options });
  return { ...result, cost: [requests, result.usage.calls, rounds(result.graph)] };
}

describe("the paper's graphs draw its requests, completions and critical path", () => {
  test.each([
    [32, [5, 31, 4]],
    [64, [11, 71, 6]],
    [128, [23, 151, 8]],
    [16, [1, 5, 1]],
    [40, [8, 51, 6]],
  ])("sorting %i", async (length, cost) => {
    const question = sortingQuestion(length);
    const result = await run(question, "sorting", "got(preset=paper)", sorter);
    expect(result.cost.slice(0, 2)).toEqual(cost.slice(0, 2));
    // A perfect incumbent wins ties at the top only, so the path runs through every inner refinement.
    expect(result.cost[2]).toBe(cost[2]);
    expect(result.answer).toEqual(ascending(JSON.parse(question)));
    expect(result).toMatchObject({ warnings: [], oracle: undefined });
  });

  test.each([
    [32, [4, 21, 3]],
    [64, [8, 51, 4]],
    [128, [16, 76, 5]],
  ])("intersection %i", async (size, cost) => {
    const question = intersectionQuestion(size);
    const [a, b] = bracketsIn(question);
    const result = await run(question, "intersection", "got(preset=paper)", intersector);
    expect(result).toMatchObject({ cost, oracle: true, warnings: [], answer: b.filter((value) => a.includes(value)) });
  });

  test.each([
    [4, [8, 50, 4], [35, 77, 10]],
    [8, [16, 102, 5], [79, 165, 14]],
    ["sentences", [33, 209, 7], [171, 347, 22]],
  ])("keywords in %s parts, at best and at worst", async (parts, best, [, calls, path]) => {
    const method = `got(preset=paper,parts=${parts})`;
    const result = await run(PASSAGE, "keywords", method, counter);
    expect(result.cost.slice(1)).toEqual(best.slice(1));
    // Equal requests that are ready together travel as one.
    expect(result.cost[0]).toBeLessThanOrEqual(best[0]);
    expect(result).toMatchObject({ oracle: true, warnings: [], answer: countCountries(PASSAGE) });

    const wrong = (call) => (/^(Add up|The attempt)/.test(call.prompt) ? `{"Atlantis${call.seed}": 1}` : counter(call));
    const worst = await run(PASSAGE, "keywords", method, wrong);
    // Sixteen sentences make 16 merges, each with nine repairs at worst: 209 + 144.
    expect(worst.cost.slice(1)).toEqual([parts === "sentences" ? 353 : calls, path]);
  });

  test.each([
    ["got(preset=paper)", [23, 80]],
    ["got(preset=paper,parts=2)", [24, 80]],
  ])("merging documents with %s", async (method, cost) => {
    const result = await run(DOCUMENTS, "merge", method, merger);
    expect(result.cost.slice(0, 2)).toEqual(cost);
    expect(result.graph.thoughts.filter(({ operation }) => operation === "score")).toHaveLength(60);
    expect(result.graph.scores[0].value).toBeCloseTo((2 * 0.8 * 0.6) / 1.4);
    const kept = result.graph.thoughts.find(({ value }) => value.answer === result.answer);
    expect(kept.step).toBe(method.includes("parts") ? "refine" : "draft");
  });
});

test.each([
  ["sorting", sortingQuestion(32), sorter, 20, 2],
  ["sorting", sortingQuestion(32), sorter, 10, 3],
  ["sorting", sortingQuestion(64), sorter, 10, 7],
  ["sorting", sortingQuestion(128), sorter, 20, 4],
  ["sorting", sortingQuestion(128), sorter, 10, 10],
  ["intersection", intersectionQuestion(128), intersector, 25, 4],
  ["intersection", intersectionQuestion(128), intersector, 10, 9],
  ["keywords", PASSAGE, counter, 20, 4],
  ["keywords", PASSAGE, counter, 10, 6],
])("the paper's tree baseline %# draws k times L", async (task, question, reply, k, levels) => {
  const result = await run(question, task, `tot(step=refine,branches=${k},depth=${levels},stop=none)`, reply);
  expect(result.cost.slice(0, 2)).toEqual([levels, k * levels]);
  expect(result.oracle).toBe(task === "sorting" ? undefined : true);
});

test("the tree baseline on merge selects by the task's own three ratings of each draft", async () => {
  const marks = ({ prompt }) => `Concision: 10\nRetention: ${prompt.includes("Merged:\nBetter") ? 9 : 3}`;
  const draft = ({ prompt, seed }) => `${prompt.includes("earlier attempt") ? "Better" : "First"} ${seed}.`;
  const reply = (call) => (/Mark the merged/.test(call.prompt) ? marks(call) : draft(call));
  const result = await run(DOCUMENTS, "merge", "tot(step=refine,branches=10,depth=3,stop=none)", reply);
  expect(result.cost.slice(0, 2)).toEqual([33, 120]);
  expect(result.answer).toMatch(/^Better/);
  expect(result.reason).toContain("0.947 by quality");

  const judge = mockModel(marks, { name: "judge" });
  await run(DOCUMENTS, "merge", "tot(branches=2,depth=1,judge=judge)", draft, { models: { judge } });
  expect(judge.calls).toHaveLength(6);
});

test("a split that loses a number is replaced by code, with a warning", async () => {
  const question = sortingQuestion(32);
  const lossy = (call) => (call.prompt.startsWith("Cut") ? sorter(call).replace(/\d, /, "") : sorter(call));
  for (const reply of [lossy, (call) => (call.prompt.startsWith("Cut") ? "No." : sorter(call))]) {
    const result = await run(question, "sorting", "got(preset=paper)", reply);
    expect(result.answer).toEqual(ascending(JSON.parse(question)));
    expect(result.usage.calls).toBe(31);
    expect(result.warnings.join()).toMatch(/code split it instead/);
  }
});

test("sentences beyond the thirty-second are counted", async () => {
  const passage = `${PASSAGE} ${PASSAGE} ${PASSAGE}`;
  const result = await run(passage, "keywords", "got(preset=paper,parts=sentences)", counter);
  expect(result.answer.Norway).toBe(48);
});

test("equal chunks are both kept", async () => {
  const half = JSON.parse(sortingQuestion(16));
  const question = JSON.stringify([...half, ...half, ...half, ...half]);
  const result = await run(question, "sorting", "got", sorter);
  expect(result.answer).toHaveLength(64);
  expect(result.usage.calls).toBe(8);
});

test("plain got skips all that a perfect score makes useless", async () => {
  expect((await run(sortingQuestion(128), "sorting", "got", sorter)).usage.calls).toBe(16);
  expect((await run(sortingQuestion(128), "sorting", "got(split=model)", sorter)).usage.calls).toBe(9);
  expect((await run(intersectionQuestion(64), "intersection", "got", intersector)).usage.calls).toBe(4);
  expect((await run(PASSAGE, "keywords", "got", counter)).usage.calls).toBe(16);
  expect((await run(sortingQuestion(32), "sorting", "got(preset=paper,samples=2)", sorter)).usage.calls).toBe(9);
});

test("under a spent budget the answer is a whole list or nothing, never a chunk", async () => {
  const question = sortingQuestion(32);
  for (const calls of [3, 8, 11, 12, 25]) {
    const result = await run(question, "sorting", "got(preset=paper)", sorter, { budget: { calls } });
    expect(result.status).toBe("stopped");
    expect(result.answer).toEqual(calls > 11 ? ascending(JSON.parse(question)) : null);
  }
});

test("a chunk that gives nothing is reported, and counts against the answer", async () => {
  const question = intersectionQuestion(32);
  const lost = bracketsIn(question)[1].slice(16).join(", ");
  const result = await run(question, "intersection", "got", (call) =>
    call.prompt.includes(lost) ? "?" : intersector(call),
  );
  expect(result.warnings.join()).toMatch(/goes without "part 2"/);
  expect(result.reason).toMatch(/without "part 2"/);
  expect(result.check.score).toBeLessThan(1);
});
