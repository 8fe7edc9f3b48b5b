import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { calculator } from "../../src/built-in-tools.ts";
import { memoryJournal } from "../../src/core/journal.ts";
import { batch, evaluate } from "../../src/eval/index.ts";
import { rowJournal } from "../../src/eval/job/row-journal.ts";
import { cot } from "../../src/methods/chain.ts";
import { selfConsistency } from "../../src/methods/self-consistency.ts";
import { mockModel } from "../../src/models/mock.ts";
import { startEndpoint } from "../support/endpoint.js";
import { doubler, doubles, folder, linesOf, newStore } from "./support.js";

test("--limit leaves a fuller earlier output in place, and says so", async () => {
  const options = { model: doubler(), method: "cot", out: join(folder(), "out.jsonl") };
  await batch(doubles(5), { ...options, limit: 2 });
  expect(await batch(doubles(5), { ...options, limit: 4 })).toMatchObject({ out: options.out });
  const { out, warnings } = await batch(doubles(5), { ...options, limit: 3 });
  expect([out, linesOf(options.out).length]).toEqual([undefined, 4]);
  expect(warnings).toContainEqual(expect.stringMatching(/left as it was.*name another file/));
});

test("a resumed row does not repeat a tool call", async () => {
  let sent = 0;
  const step = { name: "draft", prompt: () => "Draft it.", parse: ({ text }) => [text] };
  async function method(cx, problem) {
    const [draft] = await cx.generate(problem, step);
    const receipt = await cx.act(draft, { name: "send", input: draft.value, repeatable: false, perform: () => ++sent });
    return cx.derive(receipt, "end", { answer: receipt.value, reply: { text: "" } });
  }
  const answers = [];
  const options = { model: mockModel("Hello."), method, store: newStore(), onRow: (row) => answers.push(row.answer) };
  await batch(doubles(1), options);
  await batch(doubles(1), options);
  expect([answers, sent]).toEqual([[1, 1], 1]);
});

test("a run's tool calls and reviews stay its own, and the replies that they followed come before another run's", async () => {
  const journal = memoryJournal();
  const theirs = { runId: "other", key: "call", reply: { text: "theirs" } };
  const ours = { runId: "run", key: "call", reply: { text: "ours" } };
  const kept = [
    { runId: "run", key: "tool", effect: { state: "done", result: 1 } },
    { runId: "run", key: "thought", review: { text: "Better." } },
  ];
  await journal.append("root", [theirs, ours, ...kept]);
  expect(await rowJournal(journal, "run").view.read("root")).toEqual([{ ...ours, runId: "" }, theirs, ...kept]);
});

test("an evaluation's rows say what decided a forest's answer", async () => {
  const out = join(folder(), "out.jsonl");
  await evaluate(doubles(1), { model: doubler(), methods: ["cot", "fot(tree=cot,size=3)"], baseline: false, out });
  expect(linesOf(out).map(({ decidedBy }) => decidedBy)).toEqual([null, "majority"]);
});

test("requests in flight are limited over all the models together", async () => {
  let [inFlight, peak] = [0, 0];
  async function reply() {
    peak = Math.max(peak, ++inFlight);
    await sleep(2);
    inFlight--;
    return "Answer: 0";
  }
  // Each takes one request at a time, as it would with a concurrency of 1.
  function serial(name) {
    let last = Promise.resolve();
    return mockModel(
      () => {
        last = last.then(reply);
        return last;
      },
      { name },
    );
  }
  const run = (options) => evaluate(doubles(8), { model: [serial("a"), serial("b")], methods: ["cot"], ...options });
  await run({ concurrency: 1 });
  expect(peak).toBe(1);
  await run({});
  expect(peak).toBe(2);
});

test("a method sees that its model has no native tool calls, under a budget too", async () => {
  const seen = [];
  const method = async (cx) => void seen.push(cx.model.textOnly);
  await batch(doubles(1), { model: { ...doubler(), textOnly: true }, method, budget: { calls: 5 } });
  expect(seen).toEqual([true]);
});

test("the projection is not drawn from the cheap rows that end first", async () => {
  let release;
  const others = new Promise((resolve) => {
    release = resolve;
  });
  const model = mockModel(async ({ prompt }) => {
    if (prompt.startsWith("Slow")) await others;
    return { text: "Answer: 1", inputTokens: 0, outputTokens: prompt.startsWith("Slow") ? 100 : 1 };
  });
  const projections = new Set();
  const onProgress = ({ done, projected }) => {
    if (done === 2) release();
    projections.add(projected?.tokens);
  };
  await batch([{ question: "Slow?" }, { question: "A?" }, { question: "B?" }], { model, method: "cot", onProgress });
  expect([...projections]).toEqual([undefined, 102]);
});

test.each(["jsonl", "csv"])("a part of the rows replaces a .%s output only if it has all that one's", async (type) => {
  const rows = doubles(9).map((row, n) => ({ ...row, "=note": `-x${n}\r\n"é"`, tags: [n], none: null }));
  const options = { model: doubler(), method: "cot", out: join(folder(), `out.${type}`) };
  await batch(rows, { ...options, limit: 3 });
  const earlier = readFileSync(options.out, "utf8");
  const { warnings } = await batch(rows, { ...options, offset: 2 });
  expect(warnings).toContainEqual(expect.stringContaining("left as it was"));
  expect(readFileSync(options.out, "utf8")).toBe(earlier);
  expect(await batch(rows, { ...options, limit: 4 })).toMatchObject({ out: options.out });
});

test("concurrency holds a model that is named under models to that many requests", async () => {
  let [inFlight, peak] = [0, 0];
  const endpoint = await startEndpoint(async () => {
    peak = Math.max(peak, ++inFlight);
    await sleep(10);
    inFlight--;
    return "Answer: 0";
  });
  onTestFinished(() => endpoint.close());
  const step = (name) => ({ name, prompt: () => name, parse: ({ text }) => [text] });
  const method = async (cx, problem) =>
    void (await Promise.all([..."abcd"].map((one) => cx.generate(problem, step(one)))));
  const models = { mine: { name: "test", baseUrl: endpoint.url } };
  await batch(doubles(2), { model: "mine", models, method, concurrency: 1 });
  expect([endpoint.requests.length, peak]).toEqual([8, 1]);
});

test("tools join the task that a published file picks, and are said to be unused where they are", async () => {
  const rows = [{ Rank: 1, Puzzles: "1 2 3 4" }];
  const options = { model: mockModel("Answer: 1 * 2 * 3 * 4"), tools: [calculator] };
  expect(await batch(rows, options)).toMatchObject({ task: "game24", method: "react" });
  expect(JSON.stringify(options.model.calls[0].request)).toContain(calculator.name);
  const { task, warnings } = await evaluate(rows, { ...options, methods: ["cot"] });
  expect([task, warnings]).toEqual(["game24", [expect.stringContaining("The tools are unused")]]);
});

test("a misspelt option is answered with the options that are for users, and a store must be one", async () => {
  await expect(batch(doubles(1), { remot: 1 })).rejects.toThrow(/^(?!.*(?:remote|stored)).*option of batch/s);
  await expect(batch(doubles(1), { model: doubler(), store: ".coppice" })).rejects.toThrow(/openStore/);
});

test("a vote over a method whose name only starts like a chain's is no plain vote", async () => {
  const inner = Object.assign((cx, problem) => cot()(cx, problem), { spec: "cot-twice" });
  const methods = [selfConsistency({ method: inner, samples: 3 }), "self-consistency(method=io(examples=0),samples=3)"];
  const report = await evaluate(doubles(2), { model: doubler(), methods, baseline: false });
  expect(report.methods.map(({ bySamples }) => bySamples !== undefined)).toEqual([false, true]);
});

test("a baseline is capped at 40 samples, and the report says so", async () => {
  const model = mockModel(({ prompt }) => ({
    text: "Answer: 0",
    inputTokens: prompt === "Long" ? 990 : 10,
    outputTokens: 10,
  }));
  async function agent(cx, problem) {
    const [thought] = await cx.generate(problem, { name: "step", prompt: () => "Long", parse: () => ["0"] }, { n: 2 });
    return cx.derive(thought, "end", { answer: "0", reply: { text: "" } });
  }
  const { methods } = await evaluate(doubles(1), { model, methods: [agent] });
  expect(methods[0].baseline.note).toMatch(/capped at 40 samples: it cost \d\d% as much/);
  expect(model.calls).toHaveLength(42);
});
