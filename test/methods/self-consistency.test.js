import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { z } from "zod";
import { defineTask, selfConsistency, solve } from "../../src/index.ts";
import { beta, betaProbability } from "../../src/methods/stopping.ts";
import { math } from "../../src/tasks/index.ts";
import { mockModel } from "../../src/testing.ts";
import { says, scripted } from "../support/engine.js";

const vote = (replies, options, task) =>
  solve("How many pens are left?", { model: scripted(replies), method: selfConsistency(options), task });
const all = (replies, task) => vote(replies, { samples: replies.length, stop: "none" }, task);

test("a reply cut short while thinking is billed and marked, and the error names the setting", async () => {
  const result = await all([{ text: "<think>so far it is 11", finish: "length" }]);
  expect(result).toMatchObject({ status: "no-answer", answer: null, deadEnds: { truncated: 1 } });
  expect(result.usage.outputTokens).toBeGreaterThan(0);
  expect(result.reason).toContain("--reply-tokens");
});

test("reasoning with no text is no vote", async () => {
  const result = await all([{ text: "", reasoning: "Answer: 11" }, "Answer: 2"]);
  expect(result).toMatchObject({ answer: "2", deadEnds: { unparsable: 1 } });
});

test.each(["general", "math"])("votes are on meaning, under %s", async (task) => {
  const { votes, agreement } = await all(says(2, ".75", "3/4", 2, "\\dfrac{3}{4}"), task);
  expect([votes.map(({ count }) => count), votes[1].answer, agreement]).toEqual([[3, 2], "2", 0.6]);
});

test("identical long samples get a warning, and short ones do not", async () => {
  const long = `${"One more step. ".repeat(20)}\nAnswer: 3`;
  expect((await all([long, long, long])).warnings).toEqual([expect.stringContaining("agreement may mean nothing")]);
  expect((await all(says(3, 3, 3))).warnings).toEqual([]);
});

test.each([
  [3, 0, 0.9375, false],
  [4, 0, 0.96875, true],
  [5, 1, 0.9375, false],
  [6, 1, 0.96484, true],
])("Beta at %i-%i is %f", (a, b, probability, stops) => {
  expect(betaProbability(a, b)).toBeCloseTo(probability, 5);
  expect(beta(0.95)({ counts: [a, b], drawn: a + b, cap: 40 })).toBe(stops);
});

test.each([
  ["beta", { stop: "beta" }, 4],
  ["lead", { stop: "lead", margin: 2 }, 2],
  ["window", { stop: "window" }, 5],
  ["decided", { stop: "decided" }, 21],
  ["none", { stop: "none" }, 40],
])("%s, on a model that always agrees", async (_, options, calls) => {
  expect((await vote(says(7), options)).usage.calls).toBe(calls);
});

test("each wave is the fewest samples that could settle the vote", async () => {
  const waves = [];
  const model = scripted(says(1, 1, 1, 2, 1, 2, 1, 1, 1, 1));
  const sample = (request, options) => waves.push(options.seeds.length) && model.sample(request, options);
  await solve("How many?", { model: { ...model, sample }, method: "self-consistency(stop=beta)" });
  expect(waves).toEqual([4, 3, 3]);
});

test("the decided rule never changes the answer", () =>
  fc.assert(
    fc.asyncProperty(fc.array(fc.nat(2), { minLength: 1, maxLength: 12 }), async (answers) => {
      const early = await vote(says(...answers), { samples: answers.length, stop: "decided" });
      expect(early.answer).toBe((await all(says(...answers))).answer);
    }),
    { seed: 1 },
  ));

test("unparsable replies never form a majority", async () => {
  const result = await all([...Array(4).fill("I am not sure."), ...says(17, 17)]);
  expect(result).toMatchObject({ status: "answered", answer: "17", agreement: 2 / 6, deadEnds: { unparsable: 4 } });
  expect(result.reason).toContain("4 gave no answer");
});

test.each(["1", "2"])("a tie goes to the first sample, also when %s arrives late", async (late) => {
  const model = scripted(says(2, 1, 1, 2, 1, 2), { wait: (reply) => reply.endsWith(late) && sleep(20) });
  const result = await solve("How many?", { model, method: "self-consistency(samples=6,stop=none)" });
  expect(result).toMatchObject({ answer: "2", tie: true, agreement: 0.5 });
});

test("a sample that fails for good is reported, and the rest vote", async () => {
  const result = await all([new Error("503"), ...says(5, 5, 5, 5, 6, 6)]);
  expect(result).toMatchObject({ status: "answered", answer: "5", agreement: 4 / 7, deadEnds: { lost: 1 } });
});

test("answers that fail the task's check do not outvote one that passes", async () => {
  const task = defineTask({ answer: "number", check: (answer) => Number(answer) % 2 === 0 });
  expect((await all(says(3, 3, 4), task)).answer).toBe("4");
  expect((await vote(says(3, 3, 4), { samples: 3, stop: "none", check: false }, task)).answer).toBe("3");
  expect(await all(says(3, 3, 5), task)).toMatchObject({
    answer: "3",
    status: "failed-check",
  });
});

test("free text does not hold up the stop", async () => {
  const task = defineTask({ answer: z.object({ team: z.enum(["billing", "tech"]), note: z.string() }) });
  const model = mockModel(({ seed }) =>
    JSON.stringify({ note: `The customer wrote in about order ${seed}, and wants help soon.`, team: "tech" }),
  );
  const result = await solve("A ticket", { model, task, method: "self-consistency(stop=beta)" });
  expect(result).toMatchObject({ answer: { team: "tech" }, fieldAgreement: { team: 1 }, usage: { calls: 4 } });
});

test("for prose, the model picks the most consistent of a few samples", async () => {
  const poem = (n) =>
    `The hazel springs again from the stool,\nand the ${n} rooks come over the wood,\nwhile the old axe rests by the gate.`;
  const model = scripted([...["grey", "loud", "dark", "slow", "late"].map(poem), "Reply 3"]);
  const result = await solve("Write a short poem about a wood.", { model });
  expect(result).toMatchObject({ answer: poem("dark"), agreement: null, usage: { calls: 6 } });
});

test("a vote gives up when no reply can be read, and says so, unless told to draw them all", async () => {
  expect(await vote([""])).toMatchObject({
    status: "no-answer",
    usage: { calls: 20 },
    warnings: [expect.stringContaining("None of the first 20 samples gave an answer")],
  });
  expect(await vote([""], { stop: "none" })).toMatchObject({ usage: { calls: 40 }, warnings: [] });
});

test("one readable reply among the first keeps a vote going", async () => {
  expect(await vote([...Array(19).fill(""), "Answer: 7"])).toMatchObject({ answer: "7", votes: [{ count: 2 }] });
});

test.each([
  [{ stop: "beta", margin: 2 }, /margin is for stop=lead/],
  [{ margin: 2, window: 3 }, /window is for stop=window/],
])("an option of another stopping rule is refused: %o", (options, message) => {
  expect(() => selfConsistency(options)).toThrow(message);
});

test.each(["self-consistency", "best-of"])("%s stops after two samples when the provider is down", async (method) => {
  const model = scripted([new Error("503")]);
  expect(await solve("How many?", { model, method })).toMatchObject({ status: "failed", error: "provider" });
  expect(model.calls).toHaveLength(2);
});

test.each([() => selfConsistency(null), () => defineTask(null), () => defineTask({ environment: null })])(
  "null is refused as bad input: %s",
  (make) => expect(make).toThrow(expect.objectContaining({ code: "input", message: expect.stringContaining("null") })),
);

const slips = mockModel(({ prompt }) => (prompt.includes("not 41") ? "Answer: 42" : "So 6 * 7 = 41.\nAnswer: 41"));

test("a sample that the task's rule flags goes back to the model once, unless repair=false", async () => {
  const run = (repair, task = "math") =>
    solve("6 times 7?", { model: slips, task, method: selfConsistency({ samples: 2, stop: "none", repair }) });
  expect(await run(undefined)).toMatchObject({ answer: "42", agreement: 1, usage: { calls: 4 } });
  expect(await run(false)).toMatchObject({ answer: "41", usage: { calls: 2 } });
  await expect(run(true, "general")).rejects.toThrow("no rule");
  expect((await run(true)).reason).toContain("2 went through the task's rule");
});

test("a task's own rule may give the repaired text, with no call", async () => {
  const task = defineTask({
    repair: (text) => ({ cause: "Prices are in euros.", repaired: text.replace("41", "38") }),
  });
  expect(await all(says(41), task)).toMatchObject({ answer: "38", usage: { calls: 1 } });
});

test("a repair that the check thinks less of is dropped", async () => {
  const task = defineTask({ ...math, check: (answer) => answer === "41" });
  expect(await solve("6 times 7?", { model: slips, task, method: "self-consistency(samples=1)" })).toMatchObject({
    answer: "41",
    warnings: [],
  });
});

test.each([
  ["", "42"],
  [",repair=false", "41"],
  [",correct=false", "41"],
])("a vote repairs as its forest says: fot(…%s)", async (option, answer) => {
  const method = `fot(size=1,tree=self-consistency(samples=2),correctBelow=0${option})`;
  expect((await solve("6 times 7?", { model: slips, method, task: "math" })).answer).toBe(answer);
});
