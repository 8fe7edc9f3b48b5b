import { join } from "node:path";
import { assert, expect, test } from "vitest";
import { batch, compare, evaluate } from "../../src/eval/index.ts";
import { mockModel } from "../../src/testing.ts";
import { project } from "../support/command.js";
import { doubler, doubles, folder, newStore } from "./support.js";

let models = 0;
const evaluated = (rows, isRight, options) =>
  evaluate(rows, { model: doubler(isRight, { name: `m${models++}` }), methods: ["io"], ...options });
const ids = (rows) => rows.map(({ id }) => id);

test("it lists what was fixed and broken, and is worse only beyond chance", async () => {
  const store = newStore();
  const old = await evaluated(doubles(30), ({ n }) => n > 0, { store });
  const slightly = await evaluated(doubles(30), ({ n }) => n < 1 || n > 3, { store });
  const much = await evaluated(doubles(30), ({ n }) => n < 20, { store });

  const slight = await compare(old, slightly, { store });
  expect(slight).toMatchObject({ worse: false, warnings: [], methods: [{ n: 30, p: 0.625 }] });
  expect([ids(slight.methods[0].fixed), ids(slight.methods[0].broken)]).toEqual([["1"], ["2", "3", "4"]]);
  expect(slight.methods[0].broken[0]).toMatchObject({ question: "What is twice 1?", label: "2", old: { answer: "2" } });
  expect(slight.methods[0].verdict).toMatch(
    /^No clear change: accuracy went from 96.7% to 90% on 30 rows, with 1 fixed/,
  );

  expect(await compare(old.runId, much.runId, { store })).toMatchObject({ worse: true });
  expect((await compare(much, old, { store })).methods[0]).toMatchObject({ worse: false, distinguishable: true });
  expect((await compare(old, old, { store })).methods[0].verdict).toMatch(/^No change/);
});

test.each(["csv", "jsonl", "xlsx"])("a .%s of --out stands for its evaluation, in any order of rows", async (kind) => {
  const [store, out] = [newStore(), join(folder(), `old.${kind}`)];
  const rows = [...doubles(9), { question: "=twice 9", answer: 18 }];
  await evaluated(rows, ({ n }) => n > 0, { out });
  const now = await evaluated(rows.toReversed(), ({ n }) => n < 9, { store });
  const { methods, warnings } = await compare(out, now, { store });
  expect(warnings).toEqual([]);
  expect(methods).toMatchObject([{ n: 10, fixed: [{ question: "What is twice 0?" }], broken: [{ label: 18 }] }]);
});

test("rows that are new, relabelled or failed are left out, and reworded ones pair by id", async () => {
  const store = newStore();
  const old = await evaluated(doubles(10), undefined, { store });
  const changed = doubles(11).with(3, { question: "What is twice 3?", answer: "7" });
  const failing = ({ n }) => n !== 5 || assert.fail();
  const partly = await compare(old, await evaluated(changed, failing, { store }), { store });
  expect(partly.methods).toMatchObject([{ n: 8, broken: [] }]);
  expect(partly.warnings).toEqual([
    expect.stringMatching(/3 rows that only one/),
    expect.stringMatching(/1 row that failed/),
  ]);

  const polite = doubles(10).map((row) => ({ ...row, question: `Please: ${row.question}` }));
  const reworded = await compare(old, await evaluated(polite, undefined, { store }), { store });
  expect(reworded).toMatchObject({ methods: [{ n: 10 }], warnings: [expect.stringMatching(/by their ids/)] });
  const others = await evaluated(doubles(20).slice(10), undefined, { store });
  await expect(compare(old, others, { store })).rejects.toThrow(/no graded row in common/);
});

test("a task with its own measure is compared by that", async () => {
  const store = newStore();
  const rows = Array.from({ length: 8 }, (_, n) => ({ question: JSON.stringify([9, 3, 2, 1, n]) }));
  const sorted = (reply) =>
    evaluate(rows, { task: "sorting", methods: ["io"], store, model: mockModel(reply, { name: reply }) });
  const changes = await compare(await sorted("Answer: [1, 2, 3, 9]"), await sorted("Answer: [9]"), { store });
  expect(changes).toMatchObject({ worse: true, rankedBy: { name: "errors" }, methods: [{ fixed: [] }] });
  expect(changes.methods[0].broken).toHaveLength(8);
});

test("what is no evaluation is refused", async () => {
  const [store, out] = [newStore(), join(folder(), "answers.csv")];
  const { runId } = await batch(doubles(1), { model: doubler(), method: "io", store, out });
  await expect(compare(runId, runId, { store })).rejects.toThrow(/is a batch/);
  await expect(compare(out, out)).rejects.toThrow(/eval --out/);
  await expect(compare(runId, runId)).rejects.toThrow(/give their store/);
});

test("the command exits 1 when the new one is worse, and needs no store for files", async () => {
  const { coppice, folder: home } = await project(() => "");
  await evaluated(doubles(8), undefined, { out: join(home, "old.csv") });
  await evaluated(doubles(8), () => false, { out: join(home, "new.csv") });
  const { code, stdout } = await coppice(["compare", "old.csv", "new.csv"]);
  expect(code).toBe(1);
  expect(stdout).toMatch(/^Worse: accuracy went from 100% to 0%.*\n.*\n\nBroken +Label/);
});
