import { expect, test } from "vitest";
import { evaluate } from "../../src/eval/index.ts";
import { CoppiceError } from "../../src/index.ts";
import { mockModel } from "../../src/models/mock.ts";
import { doubler, doubles, newStore } from "./support.js";

const methods = ["io", "cot", "self-consistency(samples=6)"];
const shaky = (options) => doubler(({ random }) => random < 0.6, { latencyMs: ({ seed }) => seed % 4, ...options });

function fail(error = new Error("The server is down.")) {
  throw error;
}

async function rowsOf(data, options) {
  const rows = [];
  const onRow = ({ id, method, status, answer, calls }) => rows.push({ id, method, status, answer, calls });
  return { report: await evaluate(data, { methods, ...options, onRow }), rows };
}

test("a failed row is neither right nor wrong, and is all that a second attempt pays for", async () => {
  let down = true;
  const model = doubler(({ n, reasons }) => (down && reasons && n < 2 ? fail() : true));
  const options = { model, store: newStore(), methods: ["io", "cot"] };
  const first = await evaluate(doubles(6), options);
  expect(first).toMatchObject({ status: "finished", reason: expect.stringMatching(/2 runs failed.*server is down/) });
  expect(first.methods[1]).toMatchObject({ n: 4, correct: 4, failed: 2, accuracy: 1 });
  expect(first.comparisons).toMatchObject([{ n: 4, onlyA: 0 }]);
  down = false;
  const second = await evaluate(doubles(6), options);
  expect(second.methods[1]).toMatchObject({ n: 6, failed: 0 });
  expect(model.calls).toHaveLength(14);
  expect(options.store.list()).toMatchObject([{ runId: first.runId, kind: "eval", status: "finished" }]);
});

test("a reply with no answer is wrong, not failed", async () => {
  const { methods, warnings, recommendation } = await evaluate(doubles(3), { model: mockModel(""), methods: ["cot"] });
  expect(methods[0]).toMatchObject({ n: 3, correct: 0, unanswered: 3, failed: 0 });
  expect(warnings[0]).toMatch(/no answer on 3 of 3 rows/);
  expect(recommendation).toBeNull();
});

test("a spent quota ends the job and never reads as low accuracy", async () => {
  const model = doubler(({ n }) => n < 5 || fail(new CoppiceError("quota", "The balance is spent.")));
  const report = await evaluate(doubles(200), { model, methods: ["cot"], concurrency: 1 });
  expect(report).toMatchObject({ status: "failed", error: "quota", recommendation: null });
  expect(report.methods[0]).toMatchObject({ n: 5, accuracy: 1, failed: 1, notRun: 194 });
});

test("many failures in a row end the job, but rows that are too long do not", async () => {
  const down = doubler(() => fail());
  expect((await evaluate(doubles(500), { model: down, methods: ["io"] })).reason).toMatch(/20 rows in a row failed/);
  expect(down.calls.length).toBeLessThan(60);
  const small = doubler(({ n }) => n === 0 || n > 30 || fail(new CoppiceError("context", "Too long.")));
  const report = await evaluate(doubles(40), { model: small, methods: ["io"] });
  expect(report).toMatchObject({ status: "finished", methods: [{ n: 10, failed: 30 }] });
});

test.each([
  ["calls", 37, 1],
  ["tokens", 3000, 100],
  ["costUsd", 0.003, 0.0001],
])("the total of %s holds over attempts, changes no row, and can be raised", async (limit, size, ofOneCall) => {
  const price = { input: 1, output: 1 };
  const whole = shaky({ price });
  const expected = await rowsOf(doubles(12), { model: whole });
  const options = { model: shaky({ price }), store: newStore() };
  const spent = () =>
    options.model.calls.reduce((sum, { request }) => {
      const tokens =
        20 + Math.min(request.messages[0].content.includes("step by step") ? 80 : 5, request.maxTokens ?? Infinity);
      return sum + (limit === "calls" ? 1 : (tokens * ofOneCall) / 100);
    }, 0);

  for (let attempt = 0; attempt < 3; attempt++) {
    const { report, rows } = await rowsOf(doubles(12), { ...options, budget: { [limit]: size } });
    expect(report).toMatchObject({ status: "stopped", reason: expect.stringContaining(`budget.${limit}`) });
    expect(spent()).toBeLessThanOrEqual(size);
    const ran = rows.filter(({ status }) => status !== "not-run");
    expect(ran.length).toBeGreaterThan(9);
    expect(expected.rows).toEqual(expect.arrayContaining(ran));
  }
  expect(spent()).toBeGreaterThan(size * 0.9);

  const raised = await rowsOf(doubles(12), { ...options, budget: { [limit]: size * 100 } });
  expect(raised.rows).toEqual(expected.rows);
  const wholeReplies = options.model.calls.filter(({ request }) => !(request.maxTokens < 80));
  expect(wholeReplies.length).toBeLessThanOrEqual(whole.calls.length);
});

test("a reply that the total cuts short is paid for once, and is not a wrong answer", async () => {
  const model = mockModel({ text: "Answer: 0", inputTokens: 20, outputTokens: 900 });
  const options = { model, store: newStore(), methods: ["cot"], budget: { tokens: 500 } };
  for (let attempt = 0; attempt < 2; attempt++) {
    expect((await evaluate(doubles(1), options)).methods[0]).toMatchObject({ n: 0, notRun: 1 });
  }
  expect(model.calls).toHaveLength(1);
  expect((await evaluate(doubles(1), { ...options, budget: {} })).methods[0]).toMatchObject({
    correct: 1,
    usage: { calls: 1 },
  });
});

test("a row that meets its own budget is graded on what it had", async () => {
  const options = { model: doubler(), methods: ["self-consistency(stop=none)"], rowBudget: { calls: 2 } };
  const { report, rows } = await rowsOf(doubles(3), options);
  expect(rows.map(({ status, calls }) => [status, calls])).toEqual(Array(3).fill(["stopped", 2]));
  expect(report).toMatchObject({ status: "finished", methods: [{ correct: 3 }] });
  const tiny = await evaluate(doubles(3), { ...options, rowBudget: { tokens: 5 } });
  expect(tiny).toMatchObject({ status: "failed", reason: expect.stringContaining("--row-tokens") });
});

test("an interruption or the time limit leaves rows not run", async () => {
  const controller = new AbortController();
  const model = doubler(({ n }) => n < 4 || controller.abort());
  const report = await evaluate(doubles(50), { model, methods: ["io"], concurrency: 1, signal: controller.signal });
  expect(report).toMatchObject({ status: "interrupted", methods: [{ n: 4, correct: 4, notRun: 46 }] });
  const slow = doubler(() => true, { latencyMs: 60_000 });
  const late = await evaluate(doubles(50), { model: slow, budget: { seconds: 0.02 } });
  expect(late).toMatchObject({ status: "stopped", methods: Array(3).fill({ n: 0, failed: 0, notRun: 50 }) });
});

test("rows run in parallel, and a repeated question is paid for once", async () => {
  const gate = [];
  const model = mockModel(async () => {
    await new Promise((resolve) => gate.push(resolve) === 8 && gate.map((open) => open()));
    return "Answer: 0";
  });
  const report = await evaluate([...doubles(8), ...doubles(8)], { model, methods: ["io"], store: newStore() });
  expect(report.methods[0]).toMatchObject({ n: 16, correct: 2 });
  expect(model.calls).toHaveLength(8);
});

test("a grader that throws ends the job, and names the row", async () => {
  const report = await evaluate(doubles(30), { model: doubler(), grade: () => fail(new Error("Oops.")) });
  expect(report).toMatchObject({ status: "failed", reason: expect.stringMatching(/grader failed on row \d+: Oops/) });
});
