import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { batch, evaluate, trainingData } from "../../src/eval/index.ts";
import { mockModel } from "../../src/models/mock.ts";
import { documentSearch } from "../../src/tools/document-search.ts";
import { refundReply, refundTool, tickets } from "./refunds.js";
import { doubler, doubles, folder, newStore } from "./support.js";

const agent = (note, options) => mockModel(({ prompt }) => refundReply(prompt, note), { name: note, ...options });

function shop(fields) {
  const refund = refundTool(fields);
  const base = { model: agent("Sorry"), tools: [refund], store: newStore() };
  async function run(rows, more) {
    const lines = [];
    const summary = await batch(rows, { ...base, ...more, onRow: (line) => lines.push(line) });
    return { ...summary, lines, answers: lines.map(({ answer }) => answer) };
  }
  const place = folder();
  function runFile(name, text, more) {
    writeFileSync(join(place, name), text);
    return run(join(place, name), more);
  }
  return { refund, base, run, runFile };
}

test("rows are refunded once when others are added, removed, reordered or edited", async () => {
  const { refund, run } = shop();
  await run(tickets(1, 2));
  const added = await run(tickets(3, 2, 1));
  expect(added.answers).toEqual(["3", "2", "1"]);
  expect(added.warnings).toEqual([expect.stringMatching(/2 rows.*not made again.*--repeat/)]);
  await run(tickets(2).map((row) => ({ ...row, id: "T-7", note: "urgent" })));
  await run([{ question: " Refund\r\norder 1. " }, ...tickets(4)]);
  expect(refund.orders).toEqual([1, 2, 3, 4]);
});

test.each([
  ["seed", { seed: 5 }],
  ["method", { method: "react(steps=7)" }],
  ["limit", { limit: 1 }],
  ["row budget", { rowBudget: { calls: 9 } }],
  ["model, which words the call differently", { model: agent("Apologies") }],
])("another %s makes no call again", async (_, change) => {
  const { refund, run } = shop();
  await run(tickets(1, 2));
  expect((await run(tickets(1, 2), change)).answers[0]).toBe("1");
  expect(refund.orders).toEqual([1, 2]);
});

test("a finished row changes the world no further, through a renamed tool or after its first job is deleted", async () => {
  const { refund, base, run } = shop();
  const first = await run(tickets(1));
  const model = mockModel(({ prompt }) => refundReply(prompt).replace("refund[", "pay_back["));
  expect((await run(tickets(1), { model, tools: [{ ...refund, name: "pay_back" }] })).answers).toEqual(["1"]);
  base.store.delete(first.runId);
  await run(tickets(1), { seed: 1 });
  expect(refund.orders).toEqual([1]);
});

test("deleting a job erases its results, but is no request to repeat its calls", async () => {
  const { refund, base, run } = shop();
  await run(tickets(1));
  base.store.deleteOlderThan(new Date(Date.now() + 1000));
  expect((await run(tickets(1, 2))).answers).toEqual(["done", "2"]);
  expect(refund.orders).toEqual([1, 2]);
});

test("two rows with the same text are two rows, and each keeps its own result", async () => {
  const { refund, run } = shop();
  const twins = (...ids) => ids.map((id) => ({ id, ...tickets(1)[0] }));
  expect((await run(twins("a", "b"))).answers).toEqual(["1", "2"]);
  expect((await run(twins("c", "b", "a"))).answers).toEqual(["3", "2", "1"]);
  expect((await run(twins("b"))).answers).toEqual(["2"]);
  expect((await run(tickets(1, 1, 1, 1), { offset: 3 })).answers).toEqual(["4"]);
  await run(tickets(1, 1, 1, 1));
  expect([refund.orders.length, new Set(refund.callIds).size]).toEqual([4, 4]);
});

test("a row whose text was put right waits before it makes an equal call, and a new row in its place does not", async () => {
  const { refund, runFile } = shop();
  const runOn = (question, more) => runFile("tickets.csv", `question\n${question}`, more);
  await runOn("Refund order 1 plaese.");
  expect((await runOn("Refund order 1 please.")).lines[0].reason).toContain("made before");
  await runOn("Refund order 1 please.", { approve: () => false });
  expect((await runOn("Refund order 1 please.", { seed: 1 })).rows.answered).toBe(1);
  expect((await runOn("Refund order 2 please.")).rows.answered).toBe(1);
  expect(refund.orders).toEqual([1, 2]);
});

test("a row that keeps its id waits before any call once its text is edited, however the call is worded", async () => {
  const { refund, runFile } = shop();
  await runFile("a.csv", "id,question\n1,Refund order 1 plaese.");
  const edited = await runFile("a.csv", "id,question\n1,Refund order 1 please.", { model: agent("Apologies") });
  expect([edited.lines[0].reason, refund.orders]).toEqual([expect.stringContaining("--approve"), [1]]);
});

test.each([
  ["another file", "b.csv", "1"],
  ["the same file", "a.csv", "T-9"],
])(
  "a known text under a new id in %s is neither passed over nor repeated, until a person says",
  async (_, name, id) => {
    const { refund, runFile } = shop();
    await runFile("a.csv", "id,question\nT-1,Refund order 1.");
    const later = (more) => runFile(name, `id,question\n${id},Refund order 1.`, more);
    expect([(await later()).rows.failed, refund.orders]).toEqual([1, [1]]);
    await later({ approve: () => true });
    expect([(await later({ seed: 1 })).answers, new Set(refund.callIds).size]).toEqual([["2"], 2]);
  },
);

test("rows that are numbered anew, or that share an id, are known again", async () => {
  const { refund, runFile } = shop();
  await runFile("a.csv", "id,question\n1,Refund order 1.\nx,Refund order 2.\nx,Refund order 2.");
  const text = "id,question\n9,Refund order 3.\n2,Refund order 1.\nx,Refund order 2.\nx,Refund order 2.";
  expect([(await runFile("a.csv", text)).rows.answered, refund.orders.toSorted()]).toEqual([4, [1, 2, 2, 3]]);
});

test("two jobs at once refund a row once", async () => {
  const { refund, run } = shop();
  await Promise.all([1, 2].map((seed) => run(tickets(1, 2), { seed, model: agent("Sorry", { latencyMs: 5 }) })));
  expect(refund.orders.toSorted()).toEqual([1, 2]);
});

test("repeat makes the calls again under new ids, and a repeat that was cut short only goes on", async () => {
  const { refund, run } = shop();
  await run(tickets(1, 2));
  await run(tickets(1, 2), { repeat: ["2"] });
  expect(refund.orders).toEqual([1, 2, 2]);
  const again = { repeat: true, seed: 1, concurrency: 1 };
  expect((await run(tickets(1, 2), { ...again, budget: { calls: 2 } })).status).toBe("stopped");
  await run(tickets(1, 2), again);
  expect(refund.orders).toEqual([1, 2, 2, 1, 2]);
  await run(tickets(1, 2), again);
  expect([refund.orders.length, new Set(refund.callIds).size]).toEqual([7, 7]);
  await expect(run(tickets(1), { repeat: ["9"] })).rejects.toThrow(/"9", which is no row/);
});

test("a call that was cut off fails its row in every later job, until a person decides", async () => {
  const stop = new AbortController();
  const { refund, run } = shop();
  await run(tickets(1), { tools: [{ ...refund, run: () => new Promise(() => stop.abort()) }], signal: stop.signal });
  const { lines } = await run(tickets(1, 2));
  expect(lines).toMatchObject([{ status: "failed", reason: expect.stringMatching(/cut off.*--approve/) }, {}]);
  expect(refund.orders).toEqual([2]);
  await run(tickets(1, 2), { approve: () => true });
  expect((await run(tickets(1))).answers).toEqual(["2"]);
  expect(refund.orders).toEqual([2, 1]);
});

test.each([true, false])("an evaluation refunds a row once, and grades no method that it held back", async (stored) => {
  const { refund, base } = shop();
  const rows = tickets(1).map((row) => ({ ...row, answer: "1" }));
  const model = [agent("Sorry"), agent("Sorry", { name: "alike" }), agent("Apologies")];
  const options = { ...base, model, methods: ["react"], baseline: false, store: stored ? base.store : undefined };
  const { methods, reason } = await evaluate(rows, options);
  expect(reason).toMatch(/--read-only.*--repeat/);
  expect(methods).toMatchObject([{ correct: 1 }, { correct: 1 }, { n: 0, failed: 1 }]);
  expect(refund.orders).toEqual([1]);
  expect((await evaluate(rows, { ...options, repeat: true })).methods.map(({ n }) => n)).toEqual([1, 1, 1]);
  expect(refund.orders).toHaveLength(4);
});

const reader = (tool) =>
  mockModel(({ prompt }) => {
    const days = /(\d+) days/.exec(prompt);
    return days ? `Action: finish[${days[1]}]` : `Action: ${tool}[leave]`;
  });

test("a finished job calls its read-only tools again, and pays only if they say something new", async () => {
  let days = 20;
  const parameters = { type: "object", properties: { topic: { type: "string" } } };
  const tools = [{ name: "policy", parameters, readOnly: true, run: () => `${days} days` }];
  const model = reader("policy");
  const { run } = shop();
  const ask = (more) => run([{ question: "How much leave?" }], { model, tools, ...more });
  const { runId } = await ask();
  await ask();
  expect(model.calls).toHaveLength(2);
  days = 25;
  await ask({ signal: AbortSignal.abort() });
  expect(await ask({ runId })).toMatchObject({ runId, answers: ["25"] });
});

test("even an unfinished job reads its documents again once they have changed", async () => {
  const handbook = join(folder(), "handbook");
  mkdirSync(handbook);
  const { run } = shop();
  async function ask(days, more) {
    writeFileSync(join(handbook, "leave.md"), `Annual leave is ${days} days.`);
    const options = { model: reader("search_documents"), tools: [await documentSearch(handbook)], concurrency: 1 };
    return (await run([{ question: "Leave?" }, { question: "And leave?" }], { ...options, ...more })).answers;
  }
  expect(await ask(20, { budget: { calls: 3 } })).toEqual(["20", null]);
  expect(await ask(25)).toEqual(["25", "25"]);
});

test("a rerun that grades otherwise, or fails, leaves the stored evaluation as it was", async () => {
  let most = 9;
  const store = newStore();
  const options = { model: doubler(), methods: ["cot"], store, grade: ({ answer }) => Number(answer) < most };
  const run = (more) => evaluate(doubles(4), { ...options, ...more });
  const first = await run();
  expect((await run()).runId).toBe(first.runId);
  most = 3;
  const stricter = await run();
  expect(stricter.warnings).toEqual([expect.stringContaining(`stay as ${first.runId}`)]);
  const others = [await run({ grade: () => false }), await run({ signal: AbortSignal.abort() })];
  const stored = [first, stricter, ...others].map(({ runId }) => store.get(runId).result.methods[0].correct);
  expect(stored).toEqual([4, 2, 0, 0]);
  expect(options.model.calls).toHaveLength(4);
  const exported = await trainingData(stricter.runId, { store, data: doubles(4), grade: options.grade, testShare: 0 });
  expect(exported.methods[0].train).toHaveLength(2);
});
