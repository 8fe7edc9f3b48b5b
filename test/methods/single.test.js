import { expect, test } from "vitest";
import { z } from "zod";
import { bestOf, defineTask, escalate, solve } from "../../src/index.ts";
import { defineMethod, option } from "../../src/methods/define.ts";
import { mockModel } from "../../src/testing.ts";
import { says, scripted } from "../support/engine.js";

const ticket = defineTask({ answer: z.object({ refund: z.number() }) });

test("cot shows worked examples with their reasoning, and io without", async () => {
  const task = defineTask({
    instructions: "Count.",
    examples: [{ question: "1 + 1?", reasoning: "One more.", answer: "2" }],
  });
  const model = mockModel("Answer: 4");
  for (const method of ["cot", "io", "cot(examples=0,temperature=0)"]) await solve("2 + 2?", { model, task, method });
  const [cot, io, bare] = model.calls.map(({ request }) => request);
  expect(cot.messages.map(({ role }) => role)).toEqual(["system", "user", "assistant", "user"]);
  expect([cot.messages[2].content, io.messages[2].content]).toEqual(["One more.\nAnswer: 2", "Answer: 2"]);
  expect([bare.messages.length, bare.temperature, cot.temperature]).toEqual([2, 0, undefined]);
});

test("a whole conversation reaches the model, and the winning reply is kept as written", async () => {
  const image = { type: "image", url: "data:image/png;base64,AAAA" };
  const messages = [
    { role: "system", content: "Be exact." },
    { role: "user", content: [image, { type: "text", text: "How many in stock?" }] },
    { role: "assistant", content: "", toolCalls: [{ id: "1", name: "stock", arguments: "{}" }] },
    { role: "tool", toolCallId: "1", content: "12" },
  ];
  const model = mockModel("<think>It said 12.</think>**Answer:** 12 boxes");
  const { answer, reply } = await solve(messages, { model, method: "cot" });
  const [system, ...turns] = model.calls[0].request.messages;
  expect([system.content.endsWith("Be exact."), turns.slice(0, 3)]).toEqual([true, messages.slice(1)]);
  expect([answer, reply]).toMatchObject(["12", { text: "**Answer:** 12 boxes", reasoning: "It said 12." }]);
});

test.each([
  '{"reasoning": "Two at 5.", "answer": {"refund": 10}}',
  'Sure:\n```json\n{"reasoning": "Two\nat 5.", "answer": {"refund": 10}}\n```',
  'Two at 5, so: {"refund": 10}',
])("a typed answer is read from %j, and its schema leaves room to reason first", async (reply) => {
  const model = mockModel(reply);
  expect((await solve("A ticket", { model, task: ticket, method: "cot" })).answer).toEqual({ refund: 10 });
  expect(model.calls.map(({ request }) => Object.keys(request.schema.properties))).toEqual([["reasoning", "answer"]]);
});

test("an invalid typed answer is repaired from the validation error, once", async () => {
  const model = scripted(['{"refund": "ten"}', '{"refund": 10}']);
  expect((await solve("A ticket", { model, task: ticket, method: "io" })).answer).toEqual({ refund: 10 });
  expect(model.calls[1].prompt).toMatch(/refund.*number/s);
  const stubborn = await solve("A ticket", { model: mockModel('{"refund": "ten"}'), task: ticket, method: "io" });
  expect(stubborn).toMatchObject({ status: "no-answer", usage: { calls: 2 } });
});

test("best-of ranks by the check, and stops at a perfect score", async () => {
  const task = defineTask({ answer: "number", check: (answer) => Number(answer) / 10 });
  const best = (...answers) => solve("How many?", { task, model: scripted(says(...answers)), method: "best-of" });
  expect(await best(3, 10, 5)).toMatchObject({ answer: "10", usage: { calls: 2 } });
  expect(await best(3, 8, 5)).toMatchObject({ answer: "8", usage: { calls: 8 } });
});

test("with no check, best-of asks a judge, which may be another model", async () => {
  const judge = mockModel(({ prompt }) => `On a 1-10 scale this gets **${prompt.includes("Answer: 6") ? 7 : 2}**/10`, {
    name: "judge",
  });
  const result = await solve("How many?", { model: scripted(says(5, 6, 7)), method: bestOf({ samples: 3, judge }) });
  expect([result.answer, judge.calls.length]).toEqual(["6", 3]);
  expect(result.graph.thoughts.filter(({ operation }) => operation === "score")).toHaveLength(3);
});

test("a check that throws fails that answer, with a warning, and an oracle is marked", async () => {
  const task = defineTask({ answer: "number", oracle: true, check: (answer) => answer === "2" || JSON.parse("{") });
  const result = await solve("How many?", { task, model: scripted(says(1, 2)), method: "best-of" });
  expect(result).toMatchObject({ answer: "2", oracle: true, warnings: [expect.stringContaining("check threw")] });
});

test.each([
  ["agrees", says(4, 4, 4), undefined, "4"],
  ["disagrees", says(4, 4, 5), undefined, "9"],
  ["answers once in three", [...says(4), "I am not sure.", "I am not sure."], undefined, "9"],
  ["fails the check", says(4, 4, 4), (answer) => answer !== "4", "9"],
])("escalate, when the cheap model %s", async (_, replies, check, answer) => {
  const strong = mockModel("Answer: 9", { name: "strong" });
  const task = defineTask({ answer: "number", check });
  const result = await solve("How many?", { task, model: scripted(replies), method: escalate({ model: strong }) });
  expect([result.answer, strong.calls.length]).toEqual([answer, answer === "9" ? 1 : 0]);
});

test("with no stronger model, escalate gives no answer and says why", async () => {
  const result = await solve("How many?", { model: scripted(says(4, 4, 5)), method: "escalate" });
  expect(result).toMatchObject({
    status: "no-answer",
    answer: null,
    warnings: [expect.stringContaining("agreement was 67%")],
  });
});

test.each([
  ["is in doubt", undefined, {}, 1],
  ["is kept when it passes the check", () => true, {}, 0],
  ["is kept when any agreement will do", undefined, { agreement: 0 }, 0],
])("under escalate, a pick among prose %s", async (_, check, options, escalations) => {
  const model = scripted([
    "You should certainly sell the house now, before the market falls any further this year.",
    "Do not sell under any circumstances, because prices will go on rising for many years.",
    "Rent it out for a while and decide later on, when you know more about the area.",
    "Same: none",
    "Reply 2",
  ]);
  const strong = mockModel("Keep the house, since you have no need of the money.", { name: "strong" });
  const method = escalate({ model: strong, ...options });
  const result = await solve("Write advice on my house.", { model, method, task: defineTask({ check }) });
  expect(model.calls.at(-1).prompt).toContain("most consistent");
  expect([result.status, strong.calls.length]).toEqual(["answered", escalations]);
});

test.each([[{ ok: false }], ["wrong"], [undefined], [Number.NaN]])(
  "a check that returns %j passes nothing",
  async (mark) => {
    const task = defineTask({ answer: "number", check: () => mark });
    const result = await solve("How many?", { task, model: mockModel("Answer: 4"), method: "escalate" });
    expect([result.answer, result.warnings[0]]).toEqual([null, expect.stringContaining("returned no verdict")]);
  },
);

test("a reply that calls a tool in place of answering is reported as that", async () => {
  const model = mockModel(() => ({ text: "", toolCalls: [{ id: "1", name: "stock", arguments: "{}" }] }));
  const problem = { messages: [{ role: "user", content: "How many?" }] };
  expect((await solve(problem, { model, method: "cot" })).reason).toContain("The model called stock");
});

test("a defined method has the models of its options and of the methods inside it", () => {
  const inner = escalate({ model: "strong" });
  const options = z.object({ judge: option.model });
  const traits = () => ({ inner: [inner] });
  const outer = defineMethod({ name: "outer", options, traits, run: inner })({ judge: "judge" });
  expect([outer.spec, outer.models]).toEqual(["outer(judge=judge)", ["judge", "strong"]]);
  expect([inner.spec, inner.models]).toEqual(["escalate(model=strong)", ["strong"]]);
  expect(bestOf({ judge: { name: { modelId: "acme" } } }).spec).toBe("best-of(judge=acme)");
});

test("the judge of a long problem starts as its samples do, through to the problem's end", async () => {
  const question = `${"Ships came and went all day. ".repeat(200)}How many came?`;
  const model = mockModel(({ prompt }) => (prompt.includes("proposed reply") ? "Score: 10" : "Answer: 4"));
  await solve(question, { model, method: "best-of" });
  const [sample, judge] = model.calls.map(({ request }) => JSON.stringify(request.messages).split("How many came?"));
  expect(judge[0]).toBe(sample[0]);
  expect(judge[1]).toContain("proposed reply");
});
