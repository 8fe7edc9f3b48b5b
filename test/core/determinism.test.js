import { setImmediate as turn } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { bestOf, cot, escalate, selfConsistency, solve } from "../../src/index.ts";
import { mockModel } from "../../src/testing.ts";
import { answered, memoryStore, step } from "../support/engine.js";

const PRICE = { input: 1, output: 4 };

/** Branches send the very same prompts at once, so only lineage can tell their draws apart. */
const search = (width, inner) => async (cx, problem) => {
  const judge = { name: "last digit", score: (_, { value }) => Number(value.at(-1)) };
  const branches = await cx.generate(
    problem,
    step("branch", () => "same"),
    { n: width },
  );
  const ends = await Promise.all(
    branches.map(async (branch) => {
      const best = await cx.best(
        await cx.refine(
          branch,
          step("deepen", () => "same"),
          { n: 2 },
        ),
        judge,
      );
      return cx.run(inner, cx.derive(best ?? branch, "sub-problem", problem.value));
    }),
  );
  const [merged] = await cx.aggregate(ends.filter(Boolean), step("merge"));
  return merged && answered(cx, merged, merged.value.at(-1));
};

const { method: methods } = fc.letrec((tie) => ({
  method: fc.oneof(
    { maxDepth: 3, depthSize: "xlarge" },
    fc.constant(cot()),
    tie("vote"),
    tie("best"),
    tie("up"),
    tie("search"),
  ),
  vote: fc
    .tuple(tie("method"), fc.integer({ min: 2, max: 4 }), fc.constantFrom("none", "lead", "decided"))
    .map(([method, samples, stop]) => selfConsistency({ method, samples, stop })),
  best: tie("method").map((method) => bestOf({ method, samples: 3 })),
  up: fc.tuple(tie("method"), tie("method")).map(([method, fallback]) => escalate({ method, fallback })),
  search: fc.tuple(fc.integer({ min: 1, max: 3 }), tie("method")).map(([width, inner]) => search(width, inner)),
}));

const budgets = fc.record(
  {
    calls: fc.integer({ min: 0, max: 40 }),
    tokens: fc.integer({ min: 0, max: 4000 }),
    costUsd: fc.integer({ min: 0, max: 6000 }).map((n) => n / 1e6),
  },
  { requiredKeys: [] },
);
const latencies = fc.array(fc.nat(6), { minLength: 7, maxLength: 7 });
const cases = { method: methods, seed: fc.nat(), first: latencies, second: latencies };

/** Its replies depend on the sample alone, and its latency on the order of arrival. `billed` is what it finished. */
function slowModel(turns, { flaky = false } = {}) {
  const model = mockModel(
    async ({ seed, prompt }) => {
      for (let left = turns[model.calls.length % turns.length]; left > 0; left--) await turn();
      if (flaky && seed % 7 === 0) throw new Error("overloaded");
      if (seed % 11 === 0) return { text: "Well", finish: "length" };
      return prompt.includes("Score:") ? `Score: ${seed % 11}` : `${"so ".repeat(seed % 30)}\nAnswer: ${seed % 3}`;
    },
    { price: PRICE, replyTokens: 60 },
  );
  return model;
}

const outcome = ({ status, answer, agreement, graph, usage: { calls, inputTokens, outputTokens } }) => ({
  ...{ status, answer, agreement, graph },
  usage: [calls, inputTokens, outputTokens],
});
const seeds = (model) => model.calls.map(({ seed }) => seed);
const holds = (arbitraries, check) =>
  fc.assert(fc.asyncProperty(fc.record(arbitraries), check), { seed: 24, numRuns: 150 });

test("timing changes nothing, and no draw is made twice", () =>
  holds(cases, async ({ method, seed, first, second }) => {
    const model = slowModel(first);
    const one = await solve("2 + 2?", { method, seed, model });
    const other = await solve("2 + 2?", { method, seed, model: slowModel(second) });
    expect(outcome(other)).toEqual(outcome(one));
    expect(new Set(seeds(model)).size).toBe(one.usage.calls);
  }));

test("nested samples are independent draws, however they nest", () =>
  holds(
    { sizes: fc.array(fc.integer({ min: 1, max: 3 }), { minLength: 1, maxLength: 4 }), first: latencies },
    async ({ sizes, first }) => {
      const method = sizes.reduce((inner, samples) => selfConsistency({ method: inner, samples, stop: "none" }), cot());
      const model = slowModel(first);
      await solve("2 + 2?", { method, model, seed: 1 });
      expect(new Set(seeds(model)).size).toBe(sizes.reduce((product, size) => product * size));
    },
  ));

test("a budget is never passed, and replay repeats its refusals and the provider's failures", () =>
  holds({ ...cases, budget: budgets }, async ({ method, seed, first, second, budget }) => {
    const options = { method, seed, budget, store: memoryStore(), runId: "run" };
    const model = slowModel(first, { flaky: true });
    const run = await solve("2 + 2?", { ...options, model });
    expect(model.calls.length).toBeLessThanOrEqual(budget.calls ?? 2000);
    expect(run.usage.inputTokens + run.usage.outputTokens).toBeLessThanOrEqual(budget.tokens ?? Infinity);
    expect(run.usage.costUsd).toBeLessThanOrEqual(budget.costUsd ?? Infinity);

    const silent = slowModel(second);
    expect(outcome(await solve("2 + 2?", { ...options, model: silent, replay: true }))).toEqual(outcome(run));
    expect(silent.calls).toEqual([]);
  }));

/** Keeps the first `survivors` entries, as a process that dies there would. */
function dying({ journal }, survivors) {
  let left = survivors;
  const append = async (root, entries) => {
    await journal.append(root, entries.slice(0, Math.max(0, left)));
    left -= entries.length;
    if (left < 0) throw new Error("killed");
  };
  return { record() {}, journal: { read: journal.read, append } };
}

test("after any crashes, resume pays only for what was not journalled, and ends as an unbroken run does", () =>
  holds(
    { ...cases, crashes: fc.array(fc.nat(12), { minLength: 1, maxLength: 3 }) },
    async ({ method, seed, first, second, crashes }) => {
      const whole = await solve("2 + 2?", { method, seed, model: slowModel(first) });
      const store = memoryStore();
      for (const survivors of crashes) {
        await solve("2 + 2?", { method, seed, runId: "run", store: dying(store, survivors), model: slowModel(second) });
      }
      const kept = (await store.journal.read(whole.graph.thoughts[0].id)).filter(({ reply }) => reply).length;
      const model = slowModel(first.toReversed());
      const resumed = await solve("2 + 2?", { method, seed, runId: "run", store, model });
      expect(outcome(resumed)).toEqual(outcome(whole));
      expect([model.calls.length, resumed.usage.cachedCalls]).toEqual([whole.usage.calls - kept, kept]);
    },
  ));

test("a budget holds across a crash, and a raised one finishes the run", () =>
  holds({ ...cases, calls: fc.nat(20), crash: fc.nat(10) }, async ({ method, seed, first, second, calls, crash }) => {
    const store = memoryStore();
    const options = { method, seed, runId: "run", budget: { calls } };
    await solve("2 + 2?", { ...options, store: dying(store, crash), model: slowModel(first) });
    const resumed = await solve("2 + 2?", { ...options, store, model: slowModel(second) });
    expect(resumed.usage.calls).toBeLessThanOrEqual(calls);

    const raised = await solve("2 + 2?", { ...options, store, budget: {}, model: slowModel(first) });
    expect(raised.graph).toEqual((await solve("2 + 2?", { method, seed, model: slowModel(second) })).graph);
  }));
