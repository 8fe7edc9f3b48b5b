// Hung requests and outages, on a clock that the test moves.
import { setImmediate as nextTurn } from "node:timers/promises";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { batch } from "../../src/eval/index.ts";
import { solve } from "../../src/index.ts";
import { aiSdkModel } from "../../src/models/ai-sdk.ts";
import { createHandler } from "../../src/server/index.ts";

vi.mock("node:timers/promises", async (original) => ({
  ...(await original()),
  setTimeout: (ms, _, { signal }) =>
    new Promise((resolve, reject) => {
      setTimeout(resolve, ms);
      signal.onabort = () => reject(signal.reason);
    }),
}));

const FAKED = ["setTimeout", "clearTimeout", "setInterval", "clearInterval", "Date", "performance"];
beforeEach(() => vi.useFakeTimers({ toFake: FAKED }));
afterEach(() => vi.useRealTimers());

const after = (seconds) => new Promise((resolve) => setTimeout(resolve, seconds * 1000));
const never = new Promise(() => {});
const rows = (count) => Array.from({ length: count }, (_, row) => ({ question: `Row ${row}?` }));
let providers = 0;

function status(statusCode, responseHeaders = {}) {
  const fields = { name: "AI_APICallError", statusCode, responseHeaders, responseBody: "No." };
  return Promise.reject(Object.assign(new Error("No."), fields));
}

/** A remote model that answers once `script({ prompt, tries, now })` resolves. `now` is in seconds. */
async function remote(script, settings) {
  const began = Date.now();
  const requests = [];
  async function doGenerate({ prompt: messages, abortSignal: signal }) {
    const prompt = JSON.stringify(messages);
    const request = { prompt, signal, now: (Date.now() - began) / 1000 };
    requests.push(request);
    await script({ ...request, tries: requests.filter((one) => one.prompt === prompt).length });
    const usage = { inputTokens: { total: 10 }, outputTokens: { total: 5 } };
    return { content: [{ type: "text", text: "Answer: 4" }], finishReason: { unified: "stop" }, usage };
  }
  const provider = `acme${providers++}`;
  const model = await aiSdkModel({ specificationVersion: "v3", provider, modelId: "m", doGenerate }, settings);
  return {
    model,
    requests,
    timesOf: (text) => requests.filter(({ prompt }) => prompt.includes(text)).map(({ now }) => now),
  };
}

/** Moves the clock until the work ends. It adds what was said meanwhile, and the seconds that passed. */
async function timed(work) {
  const began = Date.now();
  const said = [];
  let isOver = false;
  const onEvent = (event) => event.type === "progress" && said.push(event.progress.message);
  const result = work({ method: "io", onEvent }).finally(() => {
    isOver = true;
  });
  while (!isOver) {
    for (let turn = 0; turn < 6; turn++) await nextTurn();
    if (!isOver) await vi.advanceTimersByTimeAsync(250);
  }
  return { ...(await result), said: said.join("\n"), took: (Date.now() - began) / 1000 };
}

test.each([{}, { calls: 100 }, { tokens: 1e6 }])(
  "under a budget of %j, a request that hangs beside quick ones is cancelled and sent again within a minute",
  async (budget) => {
    const { model, requests, timesOf } = await remote(({ prompt, tries }) =>
      prompt.includes("Row 0?") && tries === 1 ? never : after(0.9),
    );
    const result = await timed((options) => batch(rows(6), { ...options, model, budget }));
    expect(result).toMatchObject({ status: "finished", rows: { answered: 6 } });
    expect(result.said).toMatch(/silent for \d+ s.*Sending it again/);
    const [first, second] = timesOf("Row 0?");
    expect([second - first < 60, requests[0].signal.aborted, requests.length]).toEqual([true, true, 7]);
  },
);

test("a hung request is not sent again where the budget has no call left", async () => {
  const { model, requests } = await remote(() => (requests.length === 1 ? never : after(0.5)));
  const method = "self-consistency(samples=3,stop=none)";
  const result = await timed((options) => solve("2 + 2?", { ...options, method, model, budget: { calls: 3 } }));
  expect([result.status, result.answer, requests.length]).toEqual(["stopped", "4", 3]);
});

test("a prompt that always hangs is given longer each time, and then loses its own row", async () => {
  const { model, timesOf } = await remote(({ prompt }) => (prompt.includes("Row 1?") ? never : after(0.5)));
  const result = await timed((options) => batch(rows(3), { ...options, model }));
  expect(result.rows).toMatchObject({ answered: 2, failed: 1 });
  expect(timesOf("Row 1?").map((now, _, [first]) => Math.round(now - first))).toEqual([0, 40, 200]);
});

test.each([
  ["every reply takes 15 minutes", () => 900],
  ["one takes 30 times as long as the rest", (isFirst) => (isFirst ? 300 : 10)],
])("a slow model is paid once where %s", async (_, seconds) => {
  const { model, requests } = await remote(({ prompt }) => after(seconds(prompt.includes("Row 0?"))));
  const result = await timed((options) => batch(rows(4), { ...options, model }));
  expect([result.rows.answered, requests.length]).toEqual([4, 4]);
});

test.each([
  ["is far longer", { messages: [{ role: "user", content: "Slow. ".repeat(5000) }] }],
  ["asks for more effort", { reasoningEffort: "high" }],
  ["has no short limit", { maxTokens: 4000 }],
])("quick replies do not hurry a request that %s", async (_, slow) => {
  const { model, requests } = await remote(() => after(requests.length === 1 ? 0.5 : 200));
  const quick = { messages: [{ role: "user", content: "Quick." }], maxTokens: 8 };
  const ask = (request) => model.sample(request, { seeds: [0], signal: new AbortController().signal })[0];
  expect((await timed(() => ask(quick).then(() => ask({ ...quick, ...slow })))).text).toBe("Answer: 4");
});

const refused = () =>
  Promise.reject(Object.assign(new Error("refused"), { name: "AI_APICallError", cause: { code: "ECONNREFUSED" } }));

test.each([
  ["503s from the start", 0, 16, () => status(503)],
  ["503s, one row at a time", 2, 1, () => status(503)],
  ["503s that ask for a wait of three minutes", 2, 16, () => status(503, { "retry-after": "180" })],
  ["429s that ask for a second", 2, 16, () => status(429, { "retry-after": "1" })],
  ["500s", 2, 16, () => status(500)],
  ["refused connections", 2, 16, refused],
])("a job waits out five minutes of %s, says so, and loses no row", async (_, from, concurrency, fault) => {
  const { model } = await remote(({ now }) => (now >= from && now < 300 ? fault() : after(1)), { concurrency });
  const result = await timed((options) => batch(rows(60), { ...options, model, concurrency }));
  expect(result).toMatchObject({ status: "finished", rows: { answered: 60 }, usage: { calls: 60 } });
  expect(result.said).toMatch(/Waiting out the outage|Trying again in 180 s/);
  expect(result.said.split("\n").length).toBeLessThan(20);
});

test.each([3, 5, 20, 22, 120])(
  "a job loses no row to an outage of %i s, and pays for its rows alone",
  async (seconds) => {
    let paid = 0;
    const { model } = await remote(({ now }) => (now < seconds ? status(503, { "retry-after": "5" }) : paid++));
    const result = await timed((options) => batch(rows(20), { ...options, model, budget: { calls: 20 } }));
    expect([result.rows.answered, paid]).toEqual([20, 20]);
  },
);

test.each([
  ["503s", () => status(503), "model"],
  ["a request to wait five minutes", () => status(503, { "retry-after": "300" }), "quota"],
])("a single run that meets only %s fails within a minute", async (_, fault, error) => {
  const { model } = await remote(fault);
  const result = await timed((options) => solve("2 + 2?", { ...options, method: "self-consistency", model }));
  expect([result.error, result.took < 60]).toEqual([error, true]);
});

test("a vote with one sample when the model goes down ends soon, and counts the lost ones", async () => {
  const { model, requests } = await remote(() => requests.length > 1 && status(503));
  const result = await timed((options) => solve("2 + 2?", { ...options, method: "self-consistency", model }));
  expect([result.answer, result.agreement, result.took < 20]).toEqual(["4", 1 / 4, true]);
});

test("a probe that is answered is counted, and stays within the budget", async () => {
  let paid = 0;
  const { model } = await remote(({ prompt }) => (prompt.includes("Row 0?") ? status(503) : paid++));
  const { usage } = await timed((options) => batch(rows(8), { ...options, model, budget: { calls: 4 } }));
  expect([usage.calls, paid]).toEqual([4, 4]);
});

test.each([
  [20, 200],
  [120, 424],
])("the server answers a request in an outage of %i s with a %i", async (seconds, expected) => {
  const { model } = await remote(({ now }) => now < seconds && status(503));
  const handler = await createHandler({ model });
  const body = JSON.stringify({ model: "io", messages: [{ role: "user", content: "2 + 2?" }] });
  const request = new Request("http://localhost/v1/chat/completions", { method: "POST", body });
  const result = await timed(() => handler(request).then((response) => ({ status: response.status })));
  expect([result.status, result.took < 60]).toEqual([expected, true]);
});

test("an outage of over ten minutes ends the job, and not one row after another", async () => {
  const { model } = await remote(() => status(503));
  const result = await timed((options) => batch(rows(100), { ...options, model }));
  expect(result).toMatchObject({ status: "failed", error: "model", reason: expect.stringMatching(/10 minutes.*503/) });
  expect(result.took).toBeLessThan(660);
});

test.each([
  ["the first", "Row 0?", 16],
  ["the last", "Row 7?", 16],
  ["the first, with one row at a time", "Row 0?", 1],
])("a prompt that always gets a 503 loses only its own row, and soon, when it is %s", async (_, bad, concurrency) => {
  const { model, timesOf } = await remote(({ prompt }) => prompt.includes(bad) && status(503), { concurrency });
  const result = await timed((options) => batch(rows(8), { ...options, model, concurrency }));
  expect([result.rows.answered, result.rows.failed, timesOf(bad).length]).toEqual([7, 1, 5]);
  expect(result.took).toBeLessThan(15);
});

test.each([
  ["a wrong address", refused, "model"],
  ["a bad key", () => status(401), "auth"],
  ["a 500 from a model that has never replied", () => status(500), "provider"],
])("%s is no outage", async (_, fault, error) => {
  const { model } = await remote(fault);
  const result = await timed((options) => solve("2 + 2?", { ...options, model }));
  expect([result.error, result.took < 10]).toEqual([error, true]);
});

test("a deadline and an interruption each end the wait for an outage", async () => {
  const { model } = await remote(() => status(503));
  const late = await timed((options) => solve("2 + 2?", { ...options, model, budget: { seconds: 25 } }));
  expect([late.reason, late.took <= 25]).toEqual([expect.stringContaining("503"), true]);
  const controller = new AbortController();
  void after(20).then(() => controller.abort());
  const stopped = await timed((options) => solve("2 + 2?", { ...options, model, signal: controller.signal }));
  expect([stopped.status, stopped.took < 21]).toEqual(["interrupted", true]);
});
