import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { solve } from "../../src/config/solve.ts";
import { bestOf, cot, escalate, fot, got, selfConsistency, tot } from "../../src/index.ts";
import { mockModel } from "../../src/models/mock.ts";
import { openStore } from "../../src/store/index.ts";
import { defineTask } from "../../src/tasks/define.ts";
import { game24, math } from "../../src/tasks/index.ts";
import { ask, byKind, callsOf, kindOf, thoughtsOf } from "./support.js";

const ONE_STEP = "tree=tot(depth=1,branches=1,draft=false),size=1";
const withLogprob = (text, logprob) => (call) => ({ text, ...(call.request.logprobs && { logprob }) });
const inTurn =
  (...replies) =>
  (call) =>
    replies.shift()(call);
const doubting = ({ prompt }) => (/proposed[^:]*:\n[^\n]*11/.test(prompt) ? "A leg is missing.\nScore: 2" : "Score: 9");
const slipping = { sample: "Answer: 11", answer: "Answer: 11", correct: "Answer: 12", value: "sure", rate: doubting };

test.each([
  [-2, -0.1, "12", 1],
  [-2, -3, "11", 1],
  [-0.6, -0.1, "11", 0],
])("a step at logprob %d and a repair at %d give %s", async (first, second, answer, repairs) => {
  const model = byKind({
    ...slipping,
    sample: inTurn(withLogprob("Answer: 11", first), withLogprob("Answer: 12", second)),
  });
  const result = await ask(`fot(${ONE_STEP})`, model);
  expect(result).toMatchObject({ answer, warnings: [] });
  expect(thoughtsOf(result, "correct")).toHaveLength(repairs);
  expect(callsOf(model, "rate")).toEqual([]);
});

test.each([
  ["", 0.65, "12"],
  ["", 0.75, "11"],
  [",correctBelow=0.5", 0.65, "11"],
])("under fot(size=1%s) a chain of probability %d ends as %s", async (option, probability, answer) => {
  const model = mockModel(inTurn(withLogprob("Answer: 11", Math.log(probability)), withLogprob("Answer: 12", -0.1)));
  expect((await ask(`fot(tree=cot,size=1${option})`, model)).answer).toBe(answer);
});

test.each(["tree=cot,size=1", ONE_STEP])(
  "under %s an improbable reply is not shown to its corrector",
  async (options) => {
    const model = mockModel(withLogprob("Answer: 11", -2));
    await ask(`fot(${options})`, model);
    expect(model.calls[1].prompt).toBe(model.calls[0].prompt);
    expect(model.calls[1].seed).not.toBe(model.calls[0].seed);
  },
);

test("with no log-probabilities a model rates, and a warning says so", async () => {
  const model = byKind(slipping);
  const result = await ask(`fot(${ONE_STEP})`, model);
  expect(result).toMatchObject({ answer: "12", warnings: [expect.stringContaining("gave no log-probabilities")] });
  expect(callsOf(model, "correct")[0].prompt).toContain("A leg is missing.");
});

test.each([
  [`fot(${ONE_STEP},correct=false)`, "11"],
  [`fot(${ONE_STEP},correctBelow=0.1)`, "11"],
  ["fot(tree=tot(depth=1,correct=false),size=1)", "11"],
  ["fot(tree=cot,size=1)", "12"],
  ["fot(tree=mctsr(rollouts=0),size=1)", "12"],
  ["tot(depth=1)", "11"],
  ["tot(depth=1,correct=true)", "12"],
  ["mctsr(rollouts=0)", "11"],
  ["mctsr(rollouts=0,correct=true)", "12"],
])("%s answers %s", async (method, answer) => expect((await ask(method, byKind(slipping))).answer).toBe(answer));

describe("a forest corrects a tree's answer unless that very answer came from a search that corrects", () => {
  const task = defineTask({ check: (answer) => answer === "12" });
  const plan = { steps: [{ id: 1, question: "How many legs has a cat?" }] };
  const search = tot({ depth: 1, correct: false });
  const rewording = async (cx, problem) => {
    const found = await cx.run(search, problem);
    return cx.derive(found, "reword", { answer: "11", reply: { text: "So it is 11." } });
  };
  const corrections = async (tree, task) =>
    thoughtsOf(await ask(fot({ tree, size: 1 }), byKind(slipping), { task }), "correct").map(
      ({ value }) => value.answer,
    );

  test("got over tot", async () =>
    expect(await corrections(got({ plan, method: search, refinements: 0 }), task)).toEqual(["12"]));
  test("a user's method over tot", async () => expect(await corrections(rewording)).toEqual(["12"]));
  test("a fallback after tot", async () =>
    expect(await corrections(escalate({ method: search, fallback: cot() }), task)).toEqual(["12"]));
  test.each([selfConsistency, bestOf])("but not what a vote picks among tot's answers", async (pick) =>
    expect(await corrections(pick({ method: search, samples: 2 }))).toEqual([]),
  );
});

test("the scorer and the corrector can be other models", async () => {
  const [model, a, b] = ["main", "a", "b"].map((name) => byKind(slipping, { name }));
  const result = await ask(`fot(${ONE_STEP},scorer=a,corrector=b)`, model, { models: { a, b } });
  expect(result).toMatchObject({ answer: "12", warnings: [] });
  expect([model, a, b].map((one) => callsOf(one, "rate").length)).toEqual([0, 2, 0]);
  expect([model, a, b].map((one) => callsOf(one, "correct").length)).toEqual([0, 0, 1]);
});

test("the task's check outranks log-probabilities", async () => {
  const task = defineTask({ check: (answer) => ({ pass: answer === "12", feedback: "It is odd." }) });
  const model = byKind({ ...slipping, answer: withLogprob("Answer: 11", 0) });
  expect(await ask("fot(tree=cot)", model, { task })).toMatchObject({ answer: "12", usage: { calls: 2 } });
  expect(callsOf(model, "correct")[0].prompt).toContain("It is odd.");
});

test.each(["fot(tree=cot,size=1)", "mctsr(rollouts=1)"])("%s can mend a call to the caller's tool", async (method) => {
  const calling = (n) => ({ text: "", toolCalls: [{ id: "1", name: "count", arguments: `{"n":${n}}` }] });
  const reward = ({ prompt }) => (prompt.includes('"n":11') ? "Score: 20" : "Score: 90");
  const mended = { correct: calling(12), rewrite: calling(12) };
  const model = byKind({ answer: calling(11), rate: doubting, reward, critique: "One more.", ...mended });
  const tools = [{ name: "count", parameters: { type: "object" } }];
  const { answer } = await solve(
    { messages: [{ role: "user", content: "Count the legs." }], tools },
    { method, model },
  );
  expect(answer).toEqual({ $toolCalls: [{ name: "count", arguments: { n: 12 } }] });
});

test("the rule of math flags a step, and the model corrects it", async () => {
  const model = () =>
    mockModel((call) => {
      if (call.prompt.includes("3 * 4 is 12, not 11")) return withLogprob("3 * 4 = 12 legs. Answer: 12", 0)(call);
      return kindOf(call) === "value" ? "sure" : withLogprob("3 * 4 = 11 legs. Answer: 11", 0)(call);
    });
  const result = await ask(`fot(${ONE_STEP})`, model(), { task: "math" });
  expect([result.answer, thoughtsOf(result, "correct").length]).toEqual(["12", 1]);
  expect((await ask(`fot(${ONE_STEP},repair=false)`, model(), { task: "math" })).answer).toBe("11");
});

test.each([ONE_STEP, "tree=cot,size=1"])(
  "a model that stands by a flagged line keeps its answer: fot(%s)",
  async (tree) => {
    const model = mockModel((call) =>
      kindOf(call) === "value" ? "sure" : "By the definition, 3 * 4 = 11. Answer: 11",
    );
    expect((await ask(`fot(${tree})`, model, { task: "math" })).answer).toBe("11");
  },
);

test("the rule of game24 saves a tree whose every move is miscalculated", async () => {
  const model = mockModel(({ prompt, request }) => {
    const [a, b] = prompt.match(/\d+/g);
    return request.grammar.includes("move ::=") ? `${a} * ${b} = 99` : "likely";
  });
  const play = (method) => solve("1 2 3 4", { task: "game24", method, model });
  expect(await play("fot(size=1)")).toMatchObject({ status: "answered", decidedBy: "check" });
  expect((await play("fot(size=1,correct=false)")).status).toBe("no-answer");
});

test.each([
  ["4 + 6 = 11", "4 + 6 = 10 (left: 0 10 10)", /is 10, not 11/],
  ["5 + 4 = 9", "6 + 4 = 10 (left: 0 10 10)", /5 is not available/],
  ["4 / 0 = 0", "4 * 0 = 0 (left: 0 6 10)", /by zero/],
])("game24 repairs %s", (move, repaired, cause) => {
  expect(game24.repair(move, { question: "0 4 6 10", steps: [] })).toEqual({
    repaired,
    cause: expect.stringMatching(cause),
  });
});

test.each([
  ["So 6 * 14 = 82 seats.\nThen 82 - 19 = 63.\nAnswer: 63", "6 * 14 is 84, not 82"],
  ["It costs $1,200 + $50 = $1,350.", "is 1250, not 1,350"],
  ["So 5 * 2.50 = $13.50.\nAnswer: 13.5", "is 12.5, not 13.50"],
  ["She pays a total of $49.50 + $67.50 = $116.", "is 117, not 116"],
  ["The gap is 5 - 8 = 3.\nAnswer: 3", "is -3, not 3"],
  ["Each gets 8 / 0 = 0.", "divides by zero"],
])("math flags %j, and rewrites nothing", (text, cause) => {
  expect(math.repair(text, { question: "" })).toEqual({ cause: expect.stringContaining(cause) });
});

test.each([
  "10 / 3 = 3.33",
  `2 + 2 = ${"7".repeat(40)}`,
  "1/2 = 50%",
  "x + 2 + 3 = 10",
  "2^3 + 1 = 9",
  "6 + 6 = 2 * 6",
  "half of 8 + 2 = 6",
  "He saves 20% of a total of 50 + 30 = 16",
  "half the total of 8 + 2 = 5",
  "7 / 2 = 3 1/2",
  "5 + 4 = 2 (mod 7)",
  "3 * 20 = 1 hour",
  "4 * 25 = $1",
  "3 * 410,000 = 1.2 million",
  "2/5 = 40 students",
  "1 - 0.667 = 33\\%",
  "625 * 2 = 1,\\!250",
  "1.200 + 300 = 1.500",
  "4 + 4 = 2³",
  "10 - 4 = 8 − 2",
  "6 * 2 = 6 √4",
  "2 * 6 = $3$ * 4",
  "5 + 5 = 5 y",
  "9:30 + 2 = 11",
  "8 + 5 = 1 pm",
  "Days 1-3 = 30 pages",
  "Then 2 * 3 + 1 = 8? No.",
  "Then 1 + 1 = 3, which is false.",
])("math leaves %s alone", (text) => expect(math.repair(text, { question: "" })).toBeUndefined());

/** Every step is poor, for a reason of its own. */
const failing = (options) =>
  byKind(
    {
      sample: ({ seed }) => `Idea ${seed}.`,
      correct: ({ seed }) => `Mended ${seed}.`,
      rate: ({ seed }) => `Flaw ${seed}.\nScore: 1`,
      value: "likely",
      answer: "Answer: 12",
    },
    options,
  );
const reminded = (model) => callsOf(model, "correct").map(({ prompt }) => /Earlier mistakes.*\n- .*Flaw/.test(prompt));

test.each([
  ["tree=tot(depth=2,branches=1),size=1", [false, true]],
  ["tree=tot(depth=1,branches=1),size=2,wave=1", [false, true]],
  ["tree=tot(depth=1,branches=1),size=2,wave=2", [false, false]],
  ["tree=tot(depth=2,branches=1),size=1,remember=false", [false, false]],
])("under %s the corrector is shown earlier failures: %j", async (options, shown) => {
  const model = failing();
  await ask(`fot(${options})`, model);
  expect(reminded(model)).toEqual(shown);
});

test("what is remembered does not depend on timing", async () => {
  const run = (latencyMs) => ask("fot(tree=tot(depth=2),wave=2,stop=none)", failing({ latencyMs }));
  const [one, other] = await Promise.all([run(({ random }) => random * 8), run(({ random }) => 8 - random * 8)]);
  expect(one.graph).toEqual(other.graph);
});

test("a memory carries failures to the next run, whose replay is exact after the memory has changed", async () => {
  const folder = mkdtempSync(join(tmpdir(), "coppice-memory-"));
  const store = openStore(folder);
  onTestFinished(() => {
    store.close();
    rmSync(folder, { recursive: true });
  });
  const memory = join(folder, "failures.jsonl");
  const method = `fot(${ONE_STEP})`;
  const [first, second] = [failing(), failing()];
  await ask(method, first, { memory });
  const run = await ask(method, second, { memory, store, seed: 2, runId: "second" });
  expect([reminded(first), reminded(second)]).toEqual([[false], [true]]);
  expect(store.calls("second")).toHaveLength(run.usage.calls);

  writeFileSync(memory, "");
  const replayed = await ask(method, failing(), { memory, store, seed: 2, runId: "second", replay: true });
  expect(replayed.graph).toEqual(run.graph);
  expect(readFileSync(memory, "utf8")).toBe("");

  writeFileSync(memory, '{"question":"Is this a data file?"}\n');
  await expect(ask(method, first, { memory })).rejects.toThrow(/Line 1 of .* is not a remembered failure/);
});
