import { expect, test } from "vitest";
import { graphBuilder } from "../../src/core/graph.ts";
import { failure, folder, open } from "./fixtures.js";
import { ask, entry, job, start, thought, usage } from "./support.js";

const ids = (runs) => runs.map((run) => run.runId);

test("a finished run is there after the store is opened again", async () => {
  const dir = folder();
  const first = open(dir);
  const run = start(first, "a", { at: 1000 });
  await run.call("k");
  const summary = run.finish();
  first.close();
  expect(() => first.list()).toThrow(failure("store", /closed/));

  const store = open(dir);
  const caption = { runId: "a", kind: "solve", method: "cot", model: "mock", question: "What is 6 x 7?" };
  const listing = { ...caption, status: "answered", answer: "42", usage, startedAt: 1000, seconds: 1.5 };
  expect(store.list()).toEqual([listing]);
  expect(store.get("a")).toEqual({ ...listing, header: run.header, summary });
  const call = { key: "k", model: "mock", request: ask("What is 6 x 7?"), cached: false };
  expect(store.calls("a")).toEqual([{ ...call, entry: entry("a", "k"), startedAt: 1000, endedAt: 1005 }]);
});

test("the stored graph is the live one", () => {
  const store = open();
  const run = start(store, "a");
  const live = graphBuilder();
  const events = [
    { type: "thought", thought: thought("r", { deep: [1, null] }) },
    ...Array.from({ length: 2000 }, (_, i) => ({ type: "thought", thought: thought(`t${i}`, i, ["r"]) })),
    { type: "dead-end", deadEnd: { ...thought("d", undefined, ["r"]), cause: "truncated" } },
    { type: "score", score: { thought: "t1", judge: "j", value: 0.5 } },
    { type: "pruned", thoughts: ["t2"] },
    { type: "votes", votes: [] },
  ];
  for (const event of events) {
    run.send(event);
    live.add(event);
  }
  expect(store.graph("a")).toEqual(live.build());
});

test("a root's journal holds every run's entries, oldest first, however many", async () => {
  const store = open();
  start(store, "a");
  start(store, "b");
  start(store, "other", { root: "elsewhere" });
  await store.journal.append("elsewhere", [entry("other", "k")]);
  const single = Array.from({ length: 600 }, (_, i) => entry(i % 3 ? "a" : "b", `k${i}`));
  for (const one of single) await store.journal.append("root", [one]);
  const wide = Array.from({ length: 3000 }, (_, i) => entry("a", `w${i}`));
  await store.journal.append("root", wide);
  expect(await store.journal.read("root")).toEqual([...single, ...wide]);
  expect(await store.journal.read("unknown")).toEqual([]);
  await expect(store.journal.append("root", [entry("nobody", "k")])).rejects.toEqual(failure("store", /not started/));
});

test("a resumed run replaces its graph and its end, and adds to its journal", async () => {
  const store = open();
  const first = start(store, "a", { at: 1000 });
  const refusal = { runId: "a", key: "k", stop: "calls" };
  await store.journal.append("root", [refusal]);
  first.send({ type: "dead-end", deadEnd: { ...thought("k"), cause: "stopped" } });
  first.finish(null);

  const second = start(store, "a", { at: 2000 });
  expect(store.get("a")).toMatchObject({ status: "running", startedAt: 1000, seconds: null });
  expect(store.get("a").summary).toBeUndefined();
  await second.call("k");
  second.finish();
  expect(store.graph("a")).toMatchObject({ thoughts: [{ id: "k" }], deadEnds: [] });
  expect(await store.journal.read("root")).toEqual([refusal, entry("a", "k")]);
  expect(store.calls("a").map((call) => call.entry)).toEqual([entry("a", "k")]);
  expect(() => start(store, "a", { root: "other" })).toThrow(failure("input", /another problem/));
});

test("jobs are listed with top-level runs, newest first, and their rows apart", () => {
  const store = open();
  start(store, "old", { at: 1, question: `long\n${"😀".repeat(500)}` }).finish();
  store.startJob(job("job"));
  for (const id of ["row1", "row2"]) start(store, id, { parent: "job" }).finish();
  expect(() => store.startJob(job("job"))).toThrow(failure("input", /still running/));
  store.finishJob("job", "finished", { accuracy: 0.5 }, usage);

  expect(ids(store.list())).toEqual(["job", "old"]);
  expect(ids(store.list({ limit: 1 }))).toEqual(["job"]);
  expect(ids(store.list({ parent: "job" }))).toEqual(["row2", "row1"]);
  expect(store.get("old").question).toMatch(/^long (😀){97}…$/u);
  expect(store.get("job")).toMatchObject({ kind: "eval", header: job("job"), result: { accuracy: 0.5 }, usage });
  store.startJob(job("job"));
  expect(store.get("job").status).toBe("running");
  expect(() => store.list({ limit: -1 })).toThrow(failure("input", /whole number/));
});

test("a search finds the text of a run in any script, and never the names of its stored fields", () => {
  const store = open();
  start(store, "r1", { question: "Где мой заказ? 注文はどこ C:\\orders a_b", at: 1 }).finish({ usage: "Été" });
  start(store, "r2", { question: "Cafe axb", at: 2 }).finish(null);
  const found = (search) => ids(store.list({ search }));
  for (const search of ["ЗАКАЗ", "注文", "c:\\ORDERS", "a_b", "usage éTÉ"]) expect(found(search)).toEqual(["r1"]);
  for (const search of ["question", "method", "seconds", "null", "café", "%", "закат"])
    expect(found(search)).toEqual([]);
  expect(found("R2 SOLVE Answered mock")).toEqual(["r2"]);
});

test("an id or a search that is not a string is bad input", () => {
  const store = open();
  const refusal = failure("input", /must be a string/);
  for (const method of [store.get, store.graph, store.calls, store.delete]) expect(() => method()).toThrow(refusal);
  for (const option of ["search", "parent", "after"]) expect(() => store.list({ [option]: 1 })).toThrow(refusal);
});

test("an id can be cut to a prefix that is unique", () => {
  const store = open();
  for (const id of ["ab", "abc", "axe"]) start(store, id).finish();
  expect(ids(["ab", "ax"].map(store.get))).toEqual(["ab", "axe"]);
  expect(() => store.get("a")).toThrow(failure("input", /Several runs.*ab, abc, axe/));
  for (const id of ["z", "", "%"]) expect(() => store.get(id)).toThrow(failure("input", /No run/));
});

test.each([1, 500])("awkward text comes back exactly, %i times over", async (times) => {
  const text = "a\0b\ud800 \udc00😀\u2028'\"\\\n\ufeff".repeat(times);
  const store = open();
  const run = start(store, "a", { question: text });
  await run.call("k", ask(text), text);
  run.finish(text);
  expect(store.get("a")).toMatchObject({ answer: text, header: { problem: ask(text) }, summary: { answer: text } });
  expect(store.list()[0].question).toContain("a\0b\ud800 \udc00");
  expect(store.calls("a")).toMatchObject([{ request: ask(text), entry: { reply: { text } } }]);
  expect(store.graph("a").thoughts[0].value).toBe(text);
});

test("closing the store keeps what an open run has done, and frees it", async () => {
  const dir = folder();
  const first = open(dir);
  await start(first, "a").call("k");
  first.close();
  const store = open(dir);
  expect(store.get("a")).toMatchObject({ status: "interrupted", usage });
  expect(store.graph("a").thoughts).toHaveLength(1);
});
