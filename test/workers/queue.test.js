import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished } from "vitest";
import { z } from "zod";
import { CoppiceError, StalledRequest } from "../../src/core/errors.ts";
import { evaluate } from "../../src/eval/index.ts";
import { defineMethod, option } from "../../src/index.ts";
import { mockModel } from "../../src/models/mock.ts";
import { defineTask } from "../../src/tasks/define.ts";
import { heartbeatKey, JOBS, roundKeys } from "../../src/workers/keys.ts";
import { namedModel } from "../../src/workers/models.ts";
import { refundReply, refundTool, tickets } from "../eval/refunds.js";
import { asked, doubler, doubles, newStore } from "../eval/support.js";
import { findings, newGate, onQueue, redisTest, startWorker, until } from "./support.js";

/** With the id that it has under a queue, a mock is given the same seeds in one process. */
const asOnQueue = (model) => ({ ...model, id: namedModel("mock", {}).id });
const mostlyRight = () => doubler(({ random }) => random < 0.7, { latencyMs: 3, price: { input: 1, output: 2 } });
const right = ({ prompt }) => ({ text: `Answer: ${2 * asked(prompt)}`, inputTokens: 20, outputTokens: 80 });
const never = () => new Promise(() => {});
const text = (lines) => lines.join("\n");

redisTest("results, baselines and graphs equal those of one process, and no label is sent", async (redis) => {
  const rows = doubles(12).map((row) => ({ ...row, answer: [row.answer, "SECRET-LABEL"] }));
  const options = {
    methods: ["cot", "self-consistency(samples=5)", "best-of(samples=3)"],
    grade: ({ answer, label }) => label.includes(answer),
  };
  const sent = [];
  const monitor = await redis.client.monitor();
  onTestFinished(() => monitor.disconnect());
  monitor.on("monitor", (_, command) => sent.push(command.join(" ")));
  const [alone, ...models] = [mostlyRight(), mostlyRight(), mostlyRight()];
  for (const model of models) await startWorker(redis, model, { concurrency: 2 });
  const [store, ownStore] = [newStore(), newStore()];

  const report = await onQueue(redis, rows, { ...options, store });
  const expected = await evaluate(rows, { ...options, store: ownStore, model: asOnQueue(alone) });
  expect(findings(report)).toEqual(findings(expected));
  expect(report.methods.some(({ baselineFor }) => baselineFor)).toBe(true);
  expect(models[0].calls.length + models[1].calls.length).toBe(alone.calls.length);
  const runs = ownStore.list({ parent: expected.runId });
  expect(store.list({ parent: report.runId })).toHaveLength(runs.length);
  for (const { runId } of runs) expect(store.graph(runId)).toEqual(ownStore.graph(runId));
  expect(text(sent)).toContain("What is twice 11?");
  expect(text(sent)).not.toContain("SECRET-LABEL");
  await until(async () => expect(await redis.keys()).toEqual([]));
});

redisTest("a benchmark's judge runs on the workers", async (redis) => {
  const model = mockModel(({ prompt }) => (prompt.includes("How coherent") ? "Score: 7" : "One. It rained."));
  await startWorker(redis, model);
  const report = await onQueue(redis, [{ question: "It rained. It stopped." }], { task: "writing", methods: ["io"] });
  expect(report.methods[0]).toMatchObject({ n: 1, metrics: { coherence: { mean: 7 } } });
});

redisTest("one budget holds over all workers, and over a second attempt", async (redis) => {
  const models = [mostlyRight(), mostlyRight()];
  for (const model of models) await startWorker(redis, model, { concurrency: 2 });
  const calls = () => models[0].calls.length + models[1].calls.length;
  const options = { method: "self-consistency(samples=3,stop=none)", store: newStore() };
  expect(await onQueue(redis, doubles(20), { ...options, budget: { calls: 31 } })).toMatchObject({ status: "stopped" });
  expect(calls()).toBe(31);
  expect(await onQueue(redis, doubles(20), { ...options, budget: { tokens: 4500 } })).toMatchObject({
    status: "stopped",
  });
  expect(calls()).toBeGreaterThan(31);
  expect(calls() * 100).toBeLessThanOrEqual(4500);
  expect(await onQueue(redis, doubles(20), options)).toMatchObject({ status: "finished", rows: { answered: 20 } });
  expect(calls()).toBe(60);
});

redisTest(
  "a dead worker's reservation is given back, even when no slot is free to take its row over",
  async (redis) => {
    // The budget has room for one reservation, and the live worker's one slot waits for it.
    let hangs = false;
    const dying = mockModel((call) => (hangs ? never() : right(call)), { replyTokens: 6000 });
    const worker = await startWorker(redis, dying, { concurrency: 1 });
    const onRow = () => {
      hangs = true;
    };
    const options = { method: "cot", budget: { tokens: 10_000 }, flags: { stallTimeout: 2 }, onRow };
    const running = onQueue(redis, doubles(6), options);
    await until(() => expect(dying.calls.length).toBeGreaterThan(1));
    await startWorker(redis, mockModel(right, { replyTokens: 6000 }), { concurrency: 1 });
    await until(() => expect(text(running.said)).toContain("2 workers"));
    worker.cut();
    expect(await running).toMatchObject({ status: "finished", rows: { answered: 6 } });
  },
);

redisTest("one rate limit holds over all workers", async (redis) => {
  const times = [];
  const timed = () => mockModel((call) => times.push(performance.now()) && right(call));
  const models = [timed(), timed()];
  for (const model of models) await startWorker(redis, model, { concurrency: 2 });
  const began = performance.now();
  await onQueue(redis, doubles(24), { method: "cot", flags: { callsPerMinute: 600 } });
  expect(models.map(({ calls }) => calls.length > 0)).toEqual([true, true]);
  expect(times).toHaveLength(24);
  expect(times.filter((time, index) => time - began < 100 * index - 5)).toEqual([]);
});

redisTest("one limit on requests holds over all workers, and counts retries", async (redis) => {
  const times = [];
  const retrying = () => {
    const inner = mockModel(right);
    const sample = (request, options) =>
      options.seeds.map(async (seed) => {
        for (const _attempt of [1, 2])
          await options.beforeRequest(options.signal).then(() => times.push(performance.now()));
        return inner.sample(request, { ...options, seeds: [seed] })[0];
      });
    return { ...inner, sample };
  };
  for (const model of [retrying(), retrying()]) await startWorker(redis, model, { concurrency: 2 });
  const began = performance.now();
  await onQueue(redis, doubles(6), { method: "cot", settings: { rateLimit: 1200 } });
  expect(times).toHaveLength(12);
  expect(times.filter((time, index) => time - began < 50 * index - 5)).toEqual([]);
});

redisTest("with no worker it says so, and posts only a few rows; an interrupt cleans up", async (redis) => {
  const stopping = new AbortController();
  const running = onQueue(redis, doubles(500), { method: "cot", signal: stopping.signal });
  await until(() => expect(text(running.said)).toContain(`coppice worker --queue ${redis.url}`));
  expect(await redis.client.hlen((await redis.client.keys("*:holders"))[0])).toBe(32);
  stopping.abort();
  expect(await running).toMatchObject({ status: "interrupted", rows: { "not-run": 500 } });
  expect(await redis.keys()).toEqual([]);
});

redisTest("a worker that leaves loses no call, and its successor's bill includes them", async (redis) => {
  const { gate, release } = newGate();
  const price = { input: 1, output: 1 };
  const reply = async (call) => ({ ...right(call), text: `Answer: ${call.seed}` });
  const [first, second] = [mockModel((call) => gate.then(() => reply(call)), { price }), mockModel(reply, { price })];
  const leaving = await startWorker(redis, first);
  const running = onQueue(redis, doubles(1), { method: "self-consistency(samples=10)" });
  await until(() => expect(first.calls.length).toBeGreaterThan(0));
  const left = leaving.stop();
  release();
  await left;
  await startWorker(redis, second);
  expect((await running).usage).toMatchObject({ calls: 10, cachedCalls: 0, spentUsd: 0.001 });
  expect(second.calls.length).toBeGreaterThan(0);
  expect(first.calls.length + second.calls.length).toBe(10);
});

redisTest("calls that land after the coordinator is gone are not paid for again", async (redis) => {
  const { gate, release } = newGate();
  const model = mockModel((call) => gate.then(() => right(call)));
  await startWorker(redis, model);
  const store = newStore();
  // A store that fails leaves Redis as a killed coordinator would.
  const journal = { read: store.journal.read, append: () => Promise.reject(new CoppiceError("store", "Disk full.")) };
  const broken = onQueue(redis, doubles(5), { method: "cot", store: { ...store, journal } });
  await until(() => expect(model.calls).toHaveLength(5));
  release();
  expect(await broken).toMatchObject({ status: "failed", reason: "Disk full." });
  await until(async () => expect(await redis.client.keys("*:holders")).toEqual([]));
  expect(await onQueue(redis, doubles(5), { method: "cot", store })).toMatchObject({ rows: { answered: 5 } });
  expect(model.calls).toHaveLength(5);
});

redisTest("a bad key stops its own worker, and ends the job only when no other is left", async (redis) => {
  const refused = mockModel(() => Promise.reject(new CoppiceError("auth", "The key was refused.")));
  await startWorker(redis, refused);
  const alone = await onQueue(redis, doubles(4), { methods: ["cot"] });
  expect(alone).toMatchObject({ status: "failed", error: "auth", methods: [{ accuracy: null }] });

  const { gate, release } = newGate();
  const slow = mockModel((call) => gate.then(() => right(call)));
  await startWorker(redis, slow, { concurrency: 1 });
  const running = onQueue(redis, doubles(20), { methods: ["cot"] });
  await until(() => expect(text(running.said)).toMatch(/stopped\. The key was refused/));
  release();
  expect(await running).toMatchObject({ status: "finished", methods: [{ correct: 20 }] });
});

redisTest("a row that keeps losing its replies is tried three times and reported", async (redis) => {
  const model = mockModel((call) => (asked(call.prompt) === 2 ? Promise.reject(new Error("HTTP 500")) : right(call)));
  await startWorker(redis, model);
  const summary = await onQueue(redis, doubles(6), { method: "cot" });
  expect(summary).toMatchObject({ rows: { answered: 5, failed: 1 }, reason: expect.stringContaining("HTTP 500") });
  expect(model.calls).toHaveLength(8);
});

redisTest("a worker with another task or knowledge base refuses, and the coordinator says why", async (redis) => {
  const model = doubler();
  const stopping = new AbortController();
  const knowledge = [{ text: "Twice is times two." }];
  await startWorker(redis, model, { task: "math" });
  await startWorker(redis, model, { load: async () => ({ task: defineTask({ instructions: "Be brief." }) }) });
  await startWorker(redis, model, { load: async ({ task }) => ({ task, knowledge: [{ text: "Twice is thrice." }] }) });
  const running = onQueue(redis, doubles(2), { method: "augment(method=cot)", knowledge, signal: stopping.signal });
  for (const why of [/Its task, math, differs/, /in its instructions/, /Its knowledge base differs/, /No worker/]) {
    await until(() => expect(text(running.said)).toMatch(why));
  }
  stopping.abort();
  await running;
  expect(model.calls).toEqual([]);
});

redisTest("a worker refuses another version's job, and erases one that nobody resumed", async (redis) => {
  const heartbeat = heartbeatKey("job");
  await redis.client.set(heartbeat, "round", "PX", 7 * 86_400_000);
  await redis.client.xadd(roundKeys("r").inbox, "*", "json", "{}");
  await redis.client.hset(JOBS, "job", JSON.stringify({ version: "99.0.0", jobId: "j", round: "r", stallMs: 60_000 }));
  const { said } = await startWorker(redis, doubler());
  await until(() => expect(text(said)).toMatch(/refuses j\. It runs Coppice .*, and the coordinator 99\.0\.0/));
  await redis.client.del(heartbeat);
  await until(async () => expect(await redis.keys()).toEqual([]));
});

redisTest("a coordinator whose job is taken over says so, and leaves its successor's reports alone", async (redis) => {
  // As two copies of one store would, they agree on when the job began.
  const copy = () => ({ ...newStore(), get: () => ({ startedAt: 1 }) });
  const first = onQueue(redis, doubles(3), { method: "cot", store: copy() });
  await until(async () => expect(await redis.client.keys("*:holders")).toHaveLength(1));
  const second = onQueue(redis, doubles(3), { method: "cot", store: copy() });
  expect(await first).toMatchObject({ status: "failed", reason: expect.stringContaining("Another process") });
  await startWorker(redis, doubler());
  expect(await second).toMatchObject({ status: "finished", rows: { answered: 3 } });
  await until(async () => expect(await redis.keys()).toEqual([]));
});

redisTest(
  "a worker runs a user's method from its own config file, unless its copy is missing or differs",
  async (redis) => {
    const twice = (run) => defineMethod({ name: "twice", options: z.object({ method: option.method }), run });
    const mine = twice(async (cx, problem, { method }) => cx.run(method, cx.fork(problem, 2)[1]));
    const having = (methods) => startWorker(redis, mockModel(right), { load: async ({ task }) => ({ task, methods }) });
    const [lacking, differing] = [await having(undefined), await having([twice(async () => undefined)])];
    const options = {
      method: "best-of(method=twice(method=io),samples=1)",
      methods: [mine],
      objects: { methods: [mine] },
    };
    const running = onQueue(redis, doubles(2), options);
    await until(() => expect(text(lacking.said)).toContain('Add it to "methods"'));
    await until(() => expect(text(differing.said)).toContain("Its method twice differs"));
    await having([mine]);
    expect((await running).rows).toMatchObject({ answered: 2 });
  },
);

redisTest(
  "a worker refunds a row once in any job, and only after the coordinator has stored the intent",
  async (redis) => {
    const store = newStore();
    const intents = [];
    const append = store.journal.append;
    store.journal.append = async (root, entries) => {
      if (entries[0].effect?.state === "started") await sleep(50).then(() => intents.push(refund.orders.length));
      return append(root, entries);
    };
    const refund = refundTool({ requireApproval: ({ order }) => order === 3 });
    const task = defineTask({ name: "general", tools: [refund] });
    const model = mockModel(({ prompt }) => refundReply(prompt));
    await startWorker(redis, model, { load: async () => ({ task }) });
    const run = (rows, more) => onQueue(redis, rows, { method: "react", tools: [refund], store, ...more });
    await run(tickets(1));
    expect(intents).toEqual([0]);
    expect((await run(tickets(3, 1, 2), { seed: 1 })).rows).toMatchObject({ answered: 2, failed: 1 });
    await run(tickets(3, 1, 2), { seed: 1, approve: () => true });
    expect(refund.orders).toEqual([1, 2, 3]);
  },
);

redisTest(
  "a worker sends a hung request again within the job's budget, and the coordinator hears of it",
  async (redis) => {
    const model = mockModel((call) => {
      if (model.calls.length === 1) throw new StalledRequest("It was silent.");
      return right(call);
    });
    await startWorker(redis, model, { concurrency: 1 });
    const said = [];
    const onEvent = (event) => event.type === "progress" && said.push(event.progress.message);
    const { rows, status } = await onQueue(redis, doubles(5), { method: "io", budget: { calls: 4 }, onEvent });
    expect([status, rows.answered, model.calls.length]).toEqual(["stopped", 3, 4]);
    expect(said).toEqual(["It was silent. Sending it again."]);
  },
);
