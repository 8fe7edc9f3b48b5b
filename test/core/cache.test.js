import { expect, test } from "vitest";
import { z } from "zod";
import { defineTask, solve } from "../../src/index.ts";
import { mockModel } from "../../src/testing.ts";
import { answered, memoryStore, step } from "../support/engine.js";

const counting = (options) => mockModel(({ seed }) => `Answer: ${seed}`, options);
const draws = (n) => `self-consistency(samples=${n},stop=none)`;
const answers = ({ votes }) => votes.map(({ answer }) => answer);

test("stored draws come back in order, and a longer run pays for the rest alone", async () => {
  const model = counting({ price: { input: 1, output: 1 } });
  const options = { model, store: memoryStore(), seed: 1 };
  const first = await solve("How many?", { ...options, method: draws(6) });
  const second = await solve("How many?", { ...options, method: draws(6) });
  expect(model.calls).toHaveLength(6);
  expect(answers(first)).toHaveLength(6);
  expect(answers(second)).toEqual(answers(first));
  expect(second.usage).toMatchObject({ calls: 6, cachedCalls: 6, costUsd: first.usage.costUsd, spentUsd: 0 });

  const longer = await solve("How many?", { ...options, method: draws(10) });
  expect(model.calls).toHaveLength(10);
  expect(answers(longer).slice(0, 6)).toEqual(answers(first));
  expect((await solve("How many?", { ...options, method: "cot" })).answer).toBe(answers(first)[0]);
  expect(model.calls).toHaveLength(10);
});

const siblings = (options) => async (cx, problem) => {
  const same = step("same", () => "One prompt");
  const results = await Promise.all(cx.fork(problem, 2).map((fork) => cx.generate(fork, same, options)));
  return answered(
    cx,
    results.flat(),
    results.map(([thought]) => thought.value),
  );
};

test("siblings with one prompt draw apart, and keep their draws on replay", async () => {
  const options = { method: siblings(), store: memoryStore(), runId: "run" };
  const { answer } = await solve("?", { ...options, model: counting({ latencyMs: ({ random }) => random * 20 }) });
  expect(answer[0]).not.toBe(answer[1]);
  expect((await solve("?", { ...options, model: mockModel("other"), replay: true })).answer).toEqual(answer);
});

test("a shared draw is paid for once, and each branch gets a thought of its own", async () => {
  const model = counting();
  const { answer, graph } = await solve("?", { method: siblings({ shared: true }), model });
  expect([model.calls.length, answer[0]]).toEqual([1, answer[1]]);
  expect(graph.thoughts.filter(({ step }) => step === "same")).toHaveLength(2);
});

test("the same step on the same thought is one draw, until it is given a key or another index", async () => {
  const method = async (cx, problem) => {
    const values = [];
    for (const options of [{}, {}, { key: "retry" }, { from: 1 }]) {
      values.push((await cx.generate(problem, step("ask"), options))[0].value);
    }
    return answered(cx, problem, values);
  };
  const { answer, usage } = await solve("?", { method, model: counting() });
  expect([answer[0], new Set(answer).size, usage.calls]).toEqual([answer[1], 3, 3]);
});

test("another model, schema, tool list or seed misses the cache", async () => {
  const store = memoryStore();
  const messages = [{ role: "user", content: "Which?" }];
  const cached = async (problem, options) => {
    const task = defineTask({ answer: z.object({ n: z.number() }) });
    const model = mockModel('{"n":1}');
    return (await solve(problem, { method: "io", seed: 0, store, task, model, ...options })).usage.cachedCalls;
  };
  await cached(messages);
  expect(await cached(messages)).toBe(1);
  expect(await cached(messages, { model: mockModel('{"n":1}', { name: "other" }) })).toBe(0);
  expect(await cached(messages, { task: defineTask({ answer: z.object({ n: z.int() }) }) })).toBe(0);
  expect(await cached({ messages, tools: [{ name: "stock", parameters: {} }] })).toBe(0);
  expect(await cached(messages, { seed: 1 })).toBe(0);
});

test("a replay that needs a new call fails without making it", async () => {
  const options = { store: memoryStore(), runId: "run", model: counting() };
  await solve("How many?", { ...options, method: draws(2) });
  const result = await solve("How many?", { ...options, method: draws(3), replay: true });
  expect([result.status, options.model.calls.length]).toEqual(["failed", 2]);
});

test("ids and keys are what stored runs hold, so they never change", async () => {
  const method = async (cx, problem) => {
    const [thought] = await cx.generate(
      cx.fork(problem, 2)[1],
      step("ask", () => "Hello"),
    );
    return answered(cx, thought, 1);
  };
  const { graph } = await solve("Hello", { method, seed: 0, model: mockModel("Hi") });
  expect(graph.thoughts.map(({ id, call }) => (call ? `${id} ${call}` : id))).toMatchInlineSnapshot(`
    [
      "4baa8708f77f4d7e3de400de",
      "0580b970d820a078448b45a7",
      "8b5fac725bde0be398b7df8b 653ec887fe34eb035c8a9dee",
      "4eb4ff2d80a1e7685c6fc889",
    ]
  `);
});
