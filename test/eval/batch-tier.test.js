import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { batch, evaluate, tune } from "../../src/eval/index.ts";
import { defineTask } from "../../src/index.ts";
import { billing, PROVIDERS, vote } from "../models/spending.js";
import { project } from "../support/command.js";
import { raw } from "../support/endpoint.js";
import { asked, doubles, folder, jsonLines, newStore } from "./support.js";

const doubling = ({ prompt }) => `Twice is two times.\nAnswer: ${2 * asked(prompt)}`;
const ROWS = doubles(6);
const linesSent = ({ batches }) => batches.made.reduce((sum, { lines }) => sum + lines.length, 0);
const requestsFor = (provider, samples) => ROWS.length * (provider === "openai" ? 1 : samples);

async function jobOn(provider, script = doubling) {
  const standIn = await billing(provider, script);
  const store = newStore();
  const answers = [];
  const run = (options = {}, rows = ROWS) => {
    answers.length = 0;
    const model = { name: standIn.model, tier: "batch" };
    return batch(rows, { model, method: vote(3), store, onRow: ({ answer }) => answers.push(answer), ...options });
  };
  /** Stops the job once the provider has taken a batch, before or after it has said so. */
  function cutOff(when, options) {
    const stop = new AbortController();
    standIn.batches.isHeld = true;
    standIn.batches.onCreate = () => void (when === "before" && stop.abort());
    const onEvent = ({ progress }) => progress?.stage === "batch" && stop.abort();
    return run({ ...options, signal: stop.signal, onEvent }).finally(() => {
      Object.assign(standIn.batches, { isHeld: false, onCreate: undefined });
    });
  }
  return { standIn, store, run, cutOff, answers };
}

describe.each(PROVIDERS)("%s", (provider) => {
  test("a job goes in one batch, and gives the same answers at half the price", async () => {
    const { standIn, store, run, answers } = await jobOn(provider);
    const { usage, status } = await run();
    expect([status, answers]).toEqual(["finished", ROWS.map(({ answer }) => answer)]);
    expect(standIn.batches.made.map(({ lines }) => lines.length)).toEqual([requestsFor(provider, 3)]);
    expect(usage.costUsd).toBeCloseTo(standIn.billed, 9);
    expect(store.batches.all()).toEqual([]);

    const usual = await run({ model: standIn.model, store: undefined });
    expect(usage.costUsd).toBeCloseTo(usual.usage.costUsd / 2, 9);
  });

  test.each(provider === "google" ? ["before", "after"] : ["before"])(
    "a job that is stopped %s it learns its batch's id never sends it again",
    async (when) => {
      const { standIn, store, run, cutOff, answers } = await jobOn(provider);
      const stopped = await cutOff(when);
      expect(stopped).toMatchObject({
        status: "interrupted",
        warnings: [expect.stringContaining("goes on at the provider")],
      });
      expect(store.batches.all().map(({ batch }) => batch.id !== undefined)).toEqual([when === "after"]);
      // Somebody else's, of the same size.
      const [ours] = standIn.batches.made;
      const lines = ours.lines.map((line, index) => ({ ...line, id: `other-${index}` }));
      const { at } = store.batches.all()[0].batch;
      standIn.batches.made.push({ ...ours, id: "other", label: "other", lines, at, runs: 0 });

      const { usage } = await run();
      expect(answers).toEqual(ROWS.map(({ answer }) => answer));
      expect(standIn.batches.made).toHaveLength(2);
      expect(usage.costUsd).toBeCloseTo(standIn.billed, 9);
    },
  );
});

test.each([
  ["anthropic", "claude-sonnet-4-0"],
  ["openai", "gpt-5.4-pro"],
])("%s:%s: a typed answer is read from a batch that an earlier attempt sent", async (provider, name) => {
  const script = ({ prompt, tools: [tool] }) => {
    const input = { reasoning: "Twice.", answer: { twice: 2 * asked(prompt) } };
    return tool ? { toolCalls: [{ name: tool, input }] } : JSON.stringify(input);
  };
  const { standIn, run, cutOff, answers } = await jobOn(provider, script);
  const task = defineTask({ name: "twice", answer: z.object({ twice: z.number() }) });
  const options = { model: { name: `${provider}:${name}`, tier: "batch" }, method: "cot", task };
  await cutOff("after", options);
  await run(options);
  expect(answers).toEqual(ROWS.map(({ answer }) => ({ twice: Number(answer) })));
  expect(linesSent(standIn)).toBe(6);
});

test("a batch that was taken behind an error is found, and not sent again", async () => {
  const { standIn, run } = await jobOn("openai");
  standIn.batches.onCreate = () => raw(502, "Bad gateway");
  expect((await run()).rows.answered).toBe(6);
  expect(standIn.batches.made).toHaveLength(1);
});

test("a batch that never arrived is sent again", async () => {
  const { standIn, store, run, cutOff } = await jobOn("google");
  await cutOff("before");
  standIn.batches.made.length = 0;
  const [{ job, batch: sent }] = store.batches.all();
  store.batches.save(job, { ...sent, at: sent.at - 2 * 3_600_000 });
  expect((await run()).rows.answered).toBe(6);
  expect(standIn.batches.made).toHaveLength(1);
});

test("a batch that the provider does not know is given up only when it is missing a second time", async () => {
  const { standIn, run, cutOff } = await jobOn("openai");
  await cutOff("after");
  standIn.batches.made[0].id = "under-another-key";
  expect(await run()).toMatchObject({ status: "failed", reason: expect.stringContaining("the key that sent it") });
  expect(standIn.batches.made).toHaveLength(1);
  expect((await run({ model: standIn.model })).rows.answered).toBe(6);
});

test("another job with the same rows collects the batch, whatever its own tier", async () => {
  const { standIn, run, cutOff } = await jobOn("anthropic");
  await cutOff("after");
  const { usage } = await run({ model: standIn.model, method: vote(2) }, ROWS.slice(0, 4));
  expect(usage).toMatchObject({ calls: 8, cachedCalls: 8, spentUsd: 0 });
});

test("only the lines that expired or failed go in the next batch", async () => {
  let failures = 1;
  const script = (ask) =>
    failures-- > 0 ? raw(500, { error: { type: "api_error", message: "Oops" } }) : doubling(ask);
  const { standIn, run } = await jobOn("anthropic", script);
  standIn.batches.onCreate = (made) =>
    void (made.id === "batch_0" && Object.assign(made, { ending: "expired", runs: 4 }));
  expect((await run({ method: "cot" })).rows.answered).toBe(6);
  expect(linesSent(standIn)).toBe(6 + 3);
});

test("a batch that is cancelled at the provider ends the job, and keeps what it had done", async () => {
  const { standIn, run } = await jobOn("openai");
  standIn.batches.onCreate = (made) =>
    void (made.id === "batch_0" && Object.assign(made, { ending: "cancelled", runs: 4 }));
  expect(await run()).toMatchObject({ status: "failed", reason: expect.stringContaining("was cancelled") });
  expect((await run()).rows.answered).toBe(6);
  expect(standIn.batches.made.map(({ lines }) => lines.length)).toEqual([6, 2]);
});

test("a batch too large for the account's queue is halved", async () => {
  const { standIn, run } = await jobOn("openai");
  standIn.batches.onCreate = (made) => void (made.lines.length > 3 && Object.assign(made, { ending: "full", runs: 0 }));
  expect((await run()).rows.answered).toBe(6);
  expect(standIn.batches.made.filter(({ state }) => state === "ended").map(({ lines }) => lines.length)).toEqual([
    3, 3,
  ]);
});

test("replies that fill their limit pass no budget, over a stop and a resume", async () => {
  const { standIn, run } = await jobOn("anthropic", (ask) => `${"So. ".repeat(8000)}\n${doubling(ask)}`);
  const stop = new AbortController();
  const budget = { costUsd: 0.4 };
  await run({ budget, signal: stop.signal, onEvent: ({ progress }) => progress?.stage === "batch" && stop.abort() });
  expect((await run({ budget })).status).toBe("stopped");
  expect(standIn.billed).toBeGreaterThan(0.3);
  expect(standIn.billed).toBeLessThanOrEqual(0.4);
});

test("an evaluation sends a batch for each step", async () => {
  const standIn = await billing("google", doubling);
  const model = { name: standIn.model, tier: "batch" };
  const { methods } = await evaluate(ROWS, { model, methods: ["cot", vote(3)], store: newStore() });
  expect(methods.map(({ accuracy }) => accuracy)).toEqual([1, 1]);
  expect(standIn.batches.made.map(({ lines }) => lines.length)).toEqual([6, 12]);
});

test("a search goes in batches, and its recipe does not", async () => {
  const standIn = await billing("openai", doubling);
  const out = join(folder(), "recipe.json");
  const model = { name: standIn.model, tier: "batch", rateLimit: 60 };
  await tune(doubles(40), { model, methods: ["cot"], store: newStore(), out });
  expect(JSON.parse(readFileSync(out, "utf8")).model).toBe(standIn.model);
  expect([linesSent(standIn), standIn.requests.filter(({ usage }) => usage).length]).toEqual([40, 0]);
});

test.each([
  [{ store: undefined }, /needs a store/],
  [{ rowBudget: { seconds: 60 } }, /--row-timeout/],
])("%j is refused, since a batch would be paid for and lost", async (options, message) => {
  await expect((await jobOn("openai")).run(options)).rejects.toThrow(message);
});

test("the command, killed as the provider takes its batch, collects that batch when it is run again", async () => {
  const standIn = await billing("anthropic", doubling);
  const { coppice } = await project(() => "", { "rows.jsonl": jsonLines(ROWS) });
  const args = [
    "batch",
    "rows.jsonl",
    "--model",
    standIn.model,
    "--tier",
    "batch",
    "--method",
    "cot",
    "--out",
    "out.csv",
    "--json",
  ];
  const killed = coppice(args, { env: standIn.env });
  standIn.batches.onCreate = () => killed.child.kill("SIGKILL") && killed.then(() => undefined);
  expect((await killed).code).toBe(null);
  expect((await coppice(args, { env: standIn.env })).json().rows.answered).toBe(6);
  expect(linesSent(standIn)).toBe(6);
});
