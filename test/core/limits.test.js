import { expect, test } from "vitest";
import { CoppiceError, solve } from "../../src/index.ts";
import { mockModel } from "../../src/testing.ts";
import { answered, memoryStore, says, scripted, step } from "../support/engine.js";

const never = new Promise(() => {});

test("nested methods that want 60 calls get 10, and answer from those", async () => {
  const model = mockModel("Answer: 7", { latencyMs: 5 });
  const method = "self-consistency(samples=6,stop=none,method=self-consistency(samples=10,stop=none))";
  const result = await solve("How many?", { model, method, budget: { calls: 10 } });
  expect(model.calls).toHaveLength(10);
  expect(result).toMatchObject({ status: "stopped", limit: "calls", answer: "7", deadEnds: { stopped: 50 } });
  expect(result.reason).toContain("--max-calls");
});

test("with no budget, a method that never stops asking ends at 2,000 calls", async () => {
  const method = async (cx, problem) => {
    for (let key = 0; ; key++) await cx.generate(problem, step("again"), { key });
  };
  const result = await solve("?", { model: mockModel("more"), method });
  expect(result).toMatchObject({ status: "stopped", limit: "calls", usage: { calls: 2000 } });
});

test.each([
  [{ tokens: 20 }, "--max-tokens"],
  [{ costUsd: 1e-6 }, "--max-cost"],
  [{ calls: 0 }, "--max-calls"],
])("a budget of %j that covers no call names %s", async (budget, flag) => {
  const model = mockModel("Answer: 1", { price: { input: 1, output: 1 } });
  const result = await solve("How many?", { model, budget });
  expect([result.error, model.calls.length]).toEqual(["budget", 0]);
  expect(result.reason).toContain(flag);
});

test("a money budget on an unknown price is an error, and the price is never read as zero", async () => {
  const model = { ...mockModel("Answer: 1"), price: undefined };
  await expect(solve("How many?", { model, budget: { costUsd: 1 } })).rejects.toThrow(
    /price of mock is unknown.*--price/,
  );
  expect((await solve("How many?", { model })).usage.costUsd).toBeNull();
});

test("a reply that the budget cut short is paid for, but never reused", async () => {
  const model = mockModel(`${"word ".repeat(400)}\nAnswer: 5`);
  const options = { model, method: "cot", seed: 0, store: memoryStore() };
  const cut = await solve("How many?", { ...options, budget: { tokens: 400 }, runId: "run" });
  expect(cut).toMatchObject({ status: "stopped", limit: "tokens", answer: null, usage: { calls: 1 } });
  expect(await solve("How many?", { ...options, runId: "run" })).toMatchObject({ answer: "5", usage: { calls: 2 } });
});

test("the deadline ends a run with its best answer, even if the model ignores the signal", async () => {
  const model = scripted(says(4, 9, 9), { wait: (reply) => reply.endsWith("9") && never });
  const result = await solve("How many?", { model, budget: { seconds: 0.5 } });
  expect(result).toMatchObject({ status: "stopped", limit: "time", answer: "4" });
  expect(model.calls.every(({ signal }) => signal.aborted)).toBe(true);
});

test("a wait that passes the deadline ends the run at once, with the reason and the best answer", async () => {
  const model = scripted([...says(4, 4, 5), new CoppiceError("deadline", "The provider asks for an hour.")]);
  const result = await solve("How many?", { model, budget: { seconds: 600 } });
  expect(result).toMatchObject({ status: "stopped", limit: "time", answer: "4" });
  expect(result.reason).toContain("asks for an hour");
});

test("the caller's signal stops the spending, and one that has already fired spends nothing", async () => {
  const controller = new AbortController();
  const model = mockModel(() => (model.calls.length === 3 ? controller.abort() : undefined) ?? never);
  expect(
    (await solve("How many?", { model, method: "self-consistency(stop=lead)", signal: controller.signal })).status,
  ).toBe("interrupted");
  expect(
    (await solve("How many?", { model, method: "self-consistency(stop=lead)", signal: controller.signal })).status,
  ).toBe("interrupted");
  expect(model.calls).toHaveLength(3);
});

test("a bad key ends the run, and cancels the other calls", async () => {
  const model = scripted([new CoppiceError("auth", "Key refused."), "slow"], {
    wait: (reply) => reply === "slow" && never,
  });
  expect(await solve("How many?", { model, method: "self-consistency(stop=lead)" })).toMatchObject({
    status: "failed",
    error: "auth",
    reason: "Key refused.",
  });
  expect(model.calls.map(({ signal }) => signal.aborted)).toEqual([true, true, true]);
});

test("when a method throws, its other branches stop spending", async () => {
  const model = mockModel("on", { latencyMs: 1 });
  const method = (cx, problem) => {
    const endless = async (from) =>
      endless(
        (
          await cx.generate(
            from,
            step("on", () => "on"),
          )
        )[0] ?? from,
      );
    const broken = cx.generate(problem, step("once")).then(() => Promise.reject(new Error("typo")));
    return Promise.all([broken, cx.generate(problem, step("start")).then(([first]) => first && endless(first))]);
  };
  const result = await solve("?", { model, method });
  const spent = model.calls.length;
  await new Promise((resolve) => setTimeout(resolve, 50));
  expect(result).toMatchObject({ status: "failed", error: "method", reason: expect.stringContaining("typo") });
  expect(model.calls).toHaveLength(spent);
});

test("a journal that cannot be written ends the run before the next wave", async () => {
  const store = memoryStore();
  store.journal.append = () => Promise.reject(new CoppiceError("store", "The disk is full."));
  const model = scripted(says(1, 2, 3));
  expect(await solve("How many?", { model, method: "self-consistency(stop=lead)", store })).toMatchObject({
    status: "failed",
    error: "store",
  });
  expect(model.calls).toHaveLength(3);
});

test("a provider that is down is a failure, not a missing answer, and is not asked 40 times", async () => {
  const model = scripted([new Error("503 after 5 attempts")]);
  expect(await solve("How many?", { model, method: "self-consistency(stop=lead)" })).toMatchObject({
    status: "failed",
    error: "provider",
  });
  expect(model.calls).toHaveLength(3);
});

test("events are plain JSON, and a listener that throws does not cost the answer", async () => {
  const events = [];
  const onEvent = (event) => {
    events.push(event);
    throw new Error("oops");
  };
  const result = await solve("How many?", { model: mockModel("Answer: 2"), onEvent });
  expect([result.answer, result.warnings]).toEqual(["2", ["The event listener threw: oops"]]);
  expect(JSON.parse(JSON.stringify(events))).toEqual(events);
  expect([events[0].type, events.at(-1).type]).toEqual(["run-started", "run-finished"]);
});

test("volume counts the written thoughts behind the answer, and latency the longest path of them", async () => {
  const method = async (cx, problem) => {
    const kept = await cx.keep(
      await cx.generate(problem, step("draft"), { n: 5 }),
      { name: "even", score: () => 1 },
      3,
    );
    const [merged] = await cx.aggregate(kept, step("merge"));
    return answered(cx, merged, "done");
  };
  const { volume, latency, graph } = await solve("?", { method, model: mockModel("text") });
  expect([volume, latency, graph.pruned.length]).toEqual([4, 2, 2]);
});

test("a budget that failed calls used up reports the provider, not the budget", async () => {
  const result = await solve("How many?", { model: scripted([new Error("503")]), budget: { calls: 1 } });
  expect(result).toMatchObject({ status: "failed", error: "provider", reason: "503" });
});

test("a budget that went on replies cut short names the reply limit", async () => {
  const model = mockModel(() => ({ text: "So far", finish: "length" }));
  const { status, reason } = await solve("How many?", { model, budget: { calls: 5 } });
  expect([status, reason]).toEqual(["stopped", expect.stringContaining("Raise --reply-tokens")]);
});

test.each([
  ["a bare answer", async () => ({ answer: "5" })],
  ["a thought with no answer", async (cx, problem) => (await cx.generate(problem, step("ask")))[0]],
])("a method that returns %s is told what to return", async (_, method) => {
  const result = await solve("?", { model: mockModel("5"), method });
  expect(result).toMatchObject({ status: "failed", error: "method", reason: expect.stringContaining("cx.derive") });
});

test("with no answer, even a few replies that were cut short name the setting", async () => {
  const model = mockModel(({ prompt }) => (prompt === "last" ? { text: "So", finish: "length" } : "A note."));
  const method = async (cx, problem) => {
    const notes = await cx.generate(problem, step("note"), { n: 5 });
    return (
      await cx.aggregate(
        notes,
        step("answer", () => "last"),
      )
    )[0];
  };
  expect((await solve("?", { model, method })).reason).toMatch(/1 of 6 replies were cut short.*--reply-tokens/);
});

/** Writes until its limit, and bills a prompt as `count` says. */
const billing = (count, options) =>
  mockModel(
    ({ request }) => ({
      text: "Answer: 1",
      inputTokens: count(request.messages.map(({ content }) => content).join("")),
      outputTokens: request.maxTokens,
    }),
    { price: { input: 1, output: 1 }, ...options },
  );
const PROSE = "The quarterly report describes several important changes in regional demand. ".repeat(40);

test.each([
  ["prose, at four characters a token", PROSE, (text) => Math.ceil(text.length / 4)],
  ["a question behind a provider's own system prompt", "How many?", () => 150],
  ["Hindi, at a token a byte", "भारत एक विशाल देश है। ".repeat(30), Buffer.byteLength],
  ["emoji", "🧪🦊".repeat(150), Buffer.byteLength],
  ["base64", Buffer.from(PROSE.slice(0, 900)).toString("base64"), (text) => Math.ceil(text.length * 0.8)],
  ["a gene", "acgttgca".repeat(300), (text) => Math.ceil(text.length / 2)],
  ["columns of spaces", `a${" ".repeat(99)}b\n`.repeat(30), (text) => Math.ceil(text.length / 4)],
])("no first call passes a limit on tokens or money: %s", async (_, question, count) => {
  for (const tokens of [600, 1200, 2400, 4800, 20_000]) {
    for (const budget of [{ tokens }, { costUsd: tokens / 1e6 }]) {
      const { usage } = await solve(question, { model: billing(count), method: "io", budget });
      expect(usage.inputTokens + usage.outputTokens).toBeLessThanOrEqual(tokens);
      if (tokens >= 4800) expect(usage.calls).toBe(1);
    }
  }
});

test("prose that takes half of the budget is still sent", async () => {
  const model = billing((text) => Math.ceil(text.length / 4));
  expect((await solve(PROSE, { model, method: "io", budget: { tokens: PROSE.length / 2 } })).answer).toBe("1");
});

test("under a tight budget, samples wait to learn what the provider adds to a prompt", async () => {
  const model = billing(() => 1000, { replyTokens: 50 });
  const method = "self-consistency(samples=8,stop=none)";
  const { usage } = await solve("How many?", { model, method, budget: { tokens: 3500 } });
  expect([usage.calls, usage.inputTokens + usage.outputTokens]).toEqual([3, 3150]);
});
