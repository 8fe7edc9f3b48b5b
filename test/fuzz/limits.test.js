import { expect, onTestFinished, test } from "vitest";
import { sameMath } from "../../src/answers/math/equal.ts";
import { got, readGraph, selfConsistency, solve } from "../../src/index.ts";
import { createHandler } from "../../src/server/index.ts";
import { mockModel } from "../../src/testing.ts";
import { fileOf, folderOf, rowsOf } from "../data/files.js";

const MB = 2 ** 20;
const listOf = (length, make) => Array.from({ length }, (_, at) => make(at));

async function expectAnswer(problem, options) {
  const { answer } = await solve(problem, { model: mockModel("Answer: 1"), method: "io", ...options() });
  expect(answer).toBe("1");
}

/** `options` is a function, since building a method may be what refuses. */
async function expectRefusal(limit, problem, options) {
  const model = mockModel("Answer: 1");
  const solving = async () => solve(problem, { model, method: "io", ...options() });
  await expect(solving()).rejects.toMatchObject({ code: "input", message: expect.stringContaining(limit) });
  expect(model.calls).toEqual([]);
}

async function serving(reply = "Answer: 1") {
  const model = mockModel(reply);
  const handler = await createHandler({ model });
  onTestFinished(() => handler.close(0));
  const post = (body) => handler(new Request("http://localhost/v1/chat/completions", { method: "POST", body }));
  return { model, post };
}

const bodyFor = (model, content = "How many?") => JSON.stringify({ model, messages: [{ role: "user", content }] });

async function expectStatus(responding, status, limit) {
  const response = await responding;
  expect([response.status, (await response.json()).error?.message]).toEqual([status, expect.stringContaining(limit)]);
}

test("a problem has 2 MB of text at most, counted in bytes over all of its messages", async () => {
  const half = { role: "user", content: "é".repeat(MB / 2) };
  await expectAnswer([half, half], () => ({}));
  await expectRefusal("2 MB", [half, half, { role: "user", content: "?" }], () => ({}));
  await expectRefusal("2 MB", "x".repeat(2 * MB + 1), () => ({}));
});

test.each([
  ["a row", (question) => fileOf("a.jsonl", JSON.stringify({ question }))],
  ["a document", (question) => folderOf({ "a.txt": question })],
])("%s has 2 MB of text at most", async (_, sourceOf) => {
  const read = (bytes) => rowsOf(sourceOf("x".repeat(bytes)), { labelled: false });
  expect(await read(2 * MB)).toHaveLength(1);
  // A document fails its own row, and a row the whole file.
  const [{ fault }] = await read(2 * MB + 1).catch(({ message }) => [{ fault: message }]);
  expect(fault).toContain("2 MB");
});

test("a request's body has 20 MB at most, and its problem 2 MB", async () => {
  const { model, post } = await serving();
  await expectStatus(post(bodyFor("io").padEnd(20 * MB + 1)), 413, "20 MB");
  await expectStatus(post(bodyFor("io", "x".repeat(2 * MB + 1))), 400, "2 MB");
  expect(model.calls).toEqual([]);
  expect((await post(bodyFor("io").padEnd(20 * MB))).status).toBe(200);
});

test.each([
  [2_000, { status: "answered" }],
  [2_001, { status: "stopped", limit: "calls", reason: expect.stringMatching(/2,?000 calls/) }],
])("with no budget, a run that wants %i calls makes 2,000", async (samples, ending) => {
  const model = mockModel("Answer: 1");
  expect(await solve("How many?", { model, method: selfConsistency({ samples, stop: "none" }) })).toMatchObject(ending);
  expect(model.calls).toHaveLength(2_000);
});

test("with no budget, a request may ask for 2,000 calls", async () => {
  const { model, post } = await serving();
  await expectStatus(post(bodyFor("self-consistency(samples=2001)")), 400, "is 2000");
  expect(model.calls).toEqual([]);
  expect((await post(bodyFor("self-consistency(samples=2000)"))).status).toBe(200);
});

test("the server admits 1,000 requests at once", async () => {
  let release;
  const held = new Promise((resolve) => {
    release = () => resolve("Answer: 1");
  });
  const { model, post } = await serving(() => held);
  const admitted = listOf(1_000, () => post(bodyFor("io")));
  await expectStatus(post(bodyFor("io")), 429, "1000 requests");
  release();
  expect(new Set((await Promise.all(admitted)).map(({ status }) => status))).toEqual(new Set([200]));
  expect(model.calls).toHaveLength(1_000);
});

test("a method spec nests 8 deep at most", async () => {
  const nested = (depth) => () => ({
    method: `${"self-consistency(samples=1,method=".repeat(depth)}io${")".repeat(depth)}`,
  });
  await expectAnswer("How many?", nested(8));
  await expectRefusal("8 deep", "How many?", nested(9));
  await expectRefusal("10000 characters", "How many?", nested(100_000));
});

test.each([
  ["graph", (size) => readGraph({ operations: listOf(size, () => ({ op: "generate", prompt: "Go on." })) })],
  ["plan", (size) => ({ steps: listOf(size, (id) => ({ id, question: `Part ${id}?` })) })],
])(
  "a %s has 1,000 operations at most",
  async (option, make) => {
    const sized = (size) => () => ({ method: got({ [option]: make(size) }) });
    await expectAnswer("How many?", sized(1_000));
    await expectRefusal("1,000", "How many?", sized(1_001));
  },
  30_000,
);

test("an expression is compared by value up to 10,000 characters, and past that as text", () => {
  const half = (length) => `\\frac{1}{${"2".padStart(length - 10)}}`;
  expect(half(10_000)).toHaveLength(10_000);
  expect(sameMath(half(10_000), "0.5")).toBe(true);
  expect(sameMath(half(10_001), "0.5")).toBe(false);
  expect(sameMath(half(10_001), half(10_001))).toBe(true);
});

test("no huge power or factorial is computed", () => {
  expect(sameMath("2^{8192}", "4^{4096}")).toBe(true);
  expect(sameMath("2^{8194}", "4^{4097}")).toBe(false);
  for (const huge of ["9^{9^{9^{9}}}", "10^{10^{15}}", "(10^{9})!", "1e999^{1e999}"]) {
    expect(sameMath(huge, `${huge}+0`)).toBe(false);
    expect(sameMath(huge, `$${huge}$`)).toBe(true);
  }
});
