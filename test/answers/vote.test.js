import { expect, test } from "vitest";
import { z } from "zod";
import { evaluate } from "../../src/eval/index.ts";
import { defineTask, escalate, selfConsistency, solve } from "../../src/index.ts";
import { mockModel } from "../../src/testing.ts";
import { says } from "../support/engine.js";

const isGrouping = (prompt) => prompt.includes("say the same thing");

/** One sample for each reply. `followUp` answers every later call. */
async function voteOn(definition, replies, { question = "What is it?", followUp = "I cannot say.", method } = {}) {
  const model = mockModel(({ prompt }) => {
    const reply = replies[model.calls.length - 1] ?? (typeof followUp === "function" ? followUp(prompt) : followUp);
    if (reply instanceof Error) throw reply;
    return typeof reply === "string" || reply.finish ? reply : JSON.stringify(reply);
  });
  const task = typeof definition === "string" ? definition : defineTask(definition);
  method ??= selfConsistency({ samples: replies.length, stop: "none" });
  return { ...(await solve(question, { task, model, method })), prompts: model.calls.map(({ prompt }) => prompt) };
}

const counts = ({ votes }) => votes.map(({ count }) => count);

test.each(["auto", "number", "math"])("three quarters wins 3-2 however it is written, as %s", async (answer) => {
  const result = await voteOn({ answer }, says(".75", "3/4", "\\dfrac{3}{4}", "2", "2"));
  expect(result).toMatchObject({ answer: "0.75", agreement: 0.6, tie: false, usage: { calls: 5 } });
});

test("long replies that differ only at the end are different votes", async () => {
  const working = "We add the next crate to the running total. ".repeat(200);
  expect(counts(await voteOn({}, [`${working}\nAnswer: 41`, `${working}\nAnswer: 14`]))).toEqual([1, 1]);
});

test.each(["number", "math"])("as %s, the answer is bare digits, and its unit still counts", async (answer) => {
  const result = await voteOn({ answer }, says("5", "5 kg", "5 grams", "5 grams"));
  expect(result).toMatchObject({ answer: "5", unit: "grams", agreement: 0.75 });
  expect(result.votes[1]).toEqual({ answer: "5", unit: "kg", count: 1 });
});

test("a unit counts when an agent gives the answer", async () => {
  const tools = {
    today: { description: "The date", inputSchema: z.object({}), readOnly: true, execute: () => "Monday" },
  };
  const method = "self-consistency(samples=2,stop=none,method=react)";
  const result = await voteOn({ answer: "number", tools }, says("5 kg", "5 g"), { method });
  expect(result).toMatchObject({ answer: "5", unit: "kg", agreement: 0.5 });
});

test.each([
  ["How many days does it take?", "3 to 5 days", "3 to 5 days"],
  ["How many days does it take?", "3 days", "3"],
  ["How long does it take?", "3 days", "3 days"],
  ["How many boxes are left?", "8 or 9 boxes", "8 or 9 boxes"],
  ["Which film is it?", "12 Angry Men", "12 Angry Men"],
  ["Which order is it?", '{"order":1234567890123456789}', '{"order":1234567890123456789}'],
])("with no task, %j answered by %j gives %j, and needs no more calls", async (question, said, answer) => {
  const result = await voteOn("general", says(said, said), { question });
  expect(result).toMatchObject({ answer, agreement: 1, usage: { calls: 2 } });
});

test.each([
  ["number", "Answer: (1,200.00)", null],
  ["number", "Answer: $12k", "12000"],
  ["number", "Answer: 5 below zero", null],
  ["math", "She sells 9 eggs at $2.\nA: 18", "18"],
  [["billing", "shipping"], "Answer: billing_address_change", null],
])("as %s, %j gives %s", async (answer, reply, expected) => {
  expect((await voteOn({ answer }, [reply], { followUp: reply })).answer).toBe(expected);
});

test("a reply that code cannot read is restated once, beside its question, and stays the winning reply", async () => {
  const reply = "Es bleiben 1.250 übrig.";
  const question = "Wie viele Schrauben bleiben?";
  const result = await voteOn({ answer: "number" }, [reply], { question, followUp: "Answer: 1250" });
  expect(result).toMatchObject({ answer: "1250", reply: { text: reply }, usage: { calls: 2 } });
  expect(result.prompts[1]).toMatch(new RegExp(`${question}.*${reply}`, "s"));
});

test.each([
  ["gives no answer", "Answer: NO ANSWER"],
  ["cannot be read", "Hard to say."],
  ["is lost", new Error("503")],
])("a sample whose follow-up %s has no vote", async (_, followUp) => {
  const result = await voteOn({ answer: "number" }, ["Answer: 4", "A fair few, by my count."], { followUp });
  expect([result.answer, result.agreement, result.prompts.length]).toEqual(["4", 0.5, 3]);
});

test.each([["Answer: at least 4"], ["I am not sure."], [{ text: "Let me count. There are", finish: "length" }]])(
  "%j is not restated",
  async (reply) => {
    const result = await voteOn({ answer: "number" }, [reply], { followUp: "Answer: 4" });
    expect(result).toMatchObject({ status: "no-answer", usage: { calls: 1 } });
  },
);

test.each([
  ["To find this, multiply 6 by 7 using the times table.", "42", null],
  ["Man muss dazu 9 und 4 addieren. Soll ich das tun?", "13", null],
  ["On multiplie 6 par 7, ce qui donne quarante-trois.", "42", null],
  ["Il en reste 12 500 sur 20 000, pas 3.", "12500", "12500"],
  ["Das sind 2,5 Millionen, bei 3 Werken und 4 Jahren.", "2500000", "2500000"],
])("a follow-up can give only a number that the reply has: %s", async (reply, restated, answer) => {
  const result = await voteOn({ answer: "number" }, [reply], { followUp: `Answer: ${restated}` });
  expect([result.answer, result.prompts.length]).toEqual([answer, 2]);
});

test("a follow-up is held to the budget", async () => {
  const model = mockModel("A fair few, by my count.");
  const result = await solve("How many?", { model, method: "cot", budget: { calls: 1 } });
  expect([result.status, model.calls.length]).toEqual(["stopped", 1]);
});

test("samples that give no listed label count against the winner", async () => {
  const others = ["none of these", "other", "unclear"];
  const replies = [...says(...others, ...others), ...others, ...says("billing", "billing", "billing")];
  const result = await voteOn({ answer: ["billing", "shipping"] }, replies, { followUp: "Answer: billing" });
  expect(result).toMatchObject({
    answer: "billing",
    agreement: 0.25,
    reason: "3 of 12 samples agree; 9 gave no answer.",
  });
});

test("samples that were cut short or lost count against the winner, and the reason says how many", async () => {
  const cut = { text: "Let me think", finish: "length" };
  const result = await voteOn({}, ["Answer: 7", cut, cut, new Error("503")]);
  expect(result.agreement).toBe(0.25);
  expect(result.reason).toBe("1 of 4 samples agree; 2 were cut short; 1 was lost to the provider.");
});

test("samples that the budget never drew do not count", async () => {
  const method = selfConsistency({ samples: 8, stop: "none" });
  const result = await solve("How many?", { model: mockModel("Answer: 7"), method, budget: { calls: 3 } });
  expect(result).toMatchObject({ status: "stopped", agreement: 1, votes: [{ count: 3 }] });
});

test("a forest's agreement is a share of all its trees", async () => {
  const method = "fot(size=4,tree=cot,correct=false,stop=none)";
  const result = await voteOn({ answer: "number" }, [...says(7, 7), "I am not sure.", new Error("503")], { method });
  expect(result).toMatchObject({ answer: "7", agreement: 0.5, decidedBy: "vote" });
  expect(result.reason).toContain("1 gave no answer; 1 was lost to the provider");
});

const invoice = z.object({ total: z.number(), terms: z.string() });
const terms = (...texts) => texts.map((text) => ({ total: 100, terms: text }));

test("text fields that contradict each other split the vote, and escalate does not accept it", async () => {
  const replies = terms("net 30 days", "due on receipt", "60 days end of month");
  const result = await voteOn({ answer: invoice }, replies);
  expect(result).toMatchObject({ agreement: 1 / 3, fieldAgreement: { total: 1, terms: 1 / 3 }, usage: { calls: 3 } });
  expect((await voteOn({ answer: invoice }, replies, { method: escalate() })).answer).toBeNull();
});

const sentences = terms(
  "Payment is due within 90 days of the invoice.",
  "Payment is due within 30 days of the invoice.",
  "The buyer has 30 days to pay the bill.",
  "Payment is due within 30 days of the invoice.",
  "It must be settled in 30 days.",
);

test("one call groups text by meaning, and cannot join texts whose numbers differ", async () => {
  const result = await voteOn({ answer: invoice }, sentences, { followUp: "Same: 1, 2, 3, 4" });
  expect(result).toMatchObject({ answer: sentences[1], agreement: 0.8, fieldAgreement: { terms: 0.8 } });
  expect(result.prompts.filter(isGrouping)).toHaveLength(1);
});

test.each(["Same: none", "They are 1, 2 and 3.", new Error("503")])(
  "after %j, wordings stay apart",
  async (followUp) => {
    const result = await voteOn({ answer: invoice }, sentences, { followUp });
    expect(result).toMatchObject({ answer: sentences[1], agreement: 0.4 });
  },
);

test("a model cannot join a statement with its denial", async () => {
  const replies = says("She may drive at once", "She may not drive at once");
  expect((await voteOn({ answer: "text" }, replies, { followUp: "Same: 1, 2" })).agreement).toBe(0.5);
});

test("names are compared by a call only when one may be short for the other", async () => {
  const followUp = "Same: 1, 2";
  expect(await voteOn({}, says("Paris", "New York", "New Delhi"), { followUp })).toMatchObject({ usage: { calls: 3 } });
  expect(await voteOn({}, says("Lyon", "New York City", "NYC"), { followUp })).toMatchObject({
    answer: "New York City",
    agreement: 2 / 3,
  });
});

const claim = (verdict) => ({ verdict: `The claim is ${verdict} paid.`, n: 1 });
const office = (city, country) => ({ city, country });
const charge = (kind, amount) => ({ kind, amount });
const ID = "123456789012345678";

test.each([
  [
    "prose",
    z.object({ verdict: z.string(), n: z.number() }),
    [claim("approved and will be"), claim("rejected and will not be"), claim("rejected and will not be")],
    claim("rejected and will not be"),
    2 / 3,
  ],
  [
    "fields that do not mix",
    z.object({ city: z.string(), country: z.string() }),
    [
      ...["Lyon", "Lille", "Nice"].map((city) => office(city, "France")),
      office("Turin", "Italy"),
      office("Turin", "Italy"),
    ],
    office("Turin", "Italy"),
    0.4,
  ],
  [
    "a sum",
    z.object({ net: z.number(), tax: z.number(), total: z.number() }),
    [
      { net: 100, tax: 20, total: 120 },
      { net: 100, tax: 10, total: 110 },
      { net: 90, tax: 20, total: 110 },
    ],
    { net: 100, tax: 20, total: 120 },
    1 / 3,
  ],
  [
    "a union",
    z.discriminatedUnion(
      "kind",
      ["refund", "charge"].map((kind) => z.object({ kind: z.literal(kind), amount: z.number() })),
    ),
    [charge("refund", 10), charge("refund", 11), charge("refund", 12), charge("charge", 99), charge("charge", 99)],
    charge("charge", 99),
    0.4,
  ],
  [
    "a set of labels",
    z.object({ tags: z.array(z.enum(["a", "b", "c"])) }),
    ["abc", "a", "cba", "a", "bac", "cab"].map((tags) => ({ tags: [...tags] })),
    { tags: ["a", "b", "c"] },
    4 / 6,
  ],
  [
    "an ordered list",
    z.array(z.string()),
    [
      ["x", "y"],
      ["y", "x"],
      ["y", "x"],
    ],
    ["y", "x"],
    2 / 3,
  ],
  ["null and absent", z.object({ fee: z.number().nullish() }), [{ fee: 5 }, { fee: null }, {}], { fee: null }, 2 / 3],
  ["a record", z.record(z.string(), z.number()), [{ pen: 2 }, { Pen: 2 }, { PEN: 2 }], { pen: 2 }, 1],
  ["long ids", z.object({ id: z.number() }), [1, 2, 3].map((last) => `{"id":${ID}${last}}`), { id: `${ID}1` }, 1 / 3],
  ["a wrapper", z.object({ total: z.number().default(0) }), [{ answer: { total: 12 } }], { total: 12 }, 1],
  [
    "names in another case",
    z.object({ urgent: z.boolean().default(false), team: z.string().optional() }),
    [{ Urgent: true, Team: "ops" }],
    { urgent: true, team: "ops" },
    1,
  ],
  [
    "a code fence and reordered keys",
    z.object({ team: z.string(), refund: z.number() }),
    ['Sure {see below}:\n```json\n{"team": "billing", "refund": 5}\n```\nAs in [1].', { refund: 5, team: "Billing" }],
    { team: "billing", refund: 5 },
    1,
  ],
  [
    "transforms and defaults",
    z.object({ cents: z.number().transform((dollars) => dollars * 100), tag: z.string().default("new") }),
    [{ cents: 1 }, { cents: 2 }, { cents: 2 }],
    { cents: 200, tag: "new" },
    2 / 3,
  ],
])("a typed vote on %s returns what a sample wrote", async (_, schema, replies, answer, agreement) => {
  const result = await voteOn({ answer: schema }, replies);
  expect([result.answer, result.agreement]).toEqual([answer, agreement]);
});

test("the object whose fields fare best wins, and each field has its own agreement", async () => {
  const schema = z.object({ name: z.string(), order: z.object({ id: z.string(), n: z.number() }) });
  const result = await voteOn({ answer: schema }, [
    { name: "Bo Li", order: { id: "A-1", n: 2 } },
    { name: "Ann Lee", order: { id: "A-1", n: 2 } },
    { name: "ann lee", order: { id: "A-7", n: 1 } },
  ]);
  expect(result.answer).toEqual({ name: "Ann Lee", order: { id: "A-1", n: 2 } });
  expect(result.fieldAgreement).toEqual({ name: 2 / 3, "order.id": 2 / 3, "order.n": 2 / 3 });
});

const parity = async (answer) => Number(answer) % 2;
const kind = { kind: "own", format: "Answer.", read: (text) => ({ answer: text.slice(8) }), write: String };

test.each([
  ["a task's key", { answer: "number", key: parity }],
  ["a task's same", { answer: "number", same: async (a, b) => (await parity(a)) === (await parity(b)) }],
  ["a kind's key", { answer: { ...kind, key: parity } }],
  ["a kind's same", { answer: { ...kind, same: async (a, b) => (await parity(a)) === (await parity(b)) } }],
])("%s is awaited, in votes and in grading", async (_, definition) => {
  expect(await voteOn(definition, says(1, 2, 4))).toMatchObject({ answer: "2", agreement: 2 / 3 });
  const rows = [];
  const data = ["4", "5"].map((answer) => ({ question: `Pick, not ${answer}.`, answer }));
  const options = { task: defineTask(definition), model: mockModel("Answer: 2"), methods: ["cot"] };
  await evaluate(data, { ...options, onRow: ({ correct }) => rows.push(correct) });
  expect(rows).toEqual([true, false]);
});

test("a key is worked out once for each answer, and one that has none or throws matches no other", async () => {
  const seen = [];
  function key({ sql }) {
    seen.push(sql);
    if (sql === "bad") throw new Error("no such table");
    return sql.startsWith("none") ? undefined : new Set([sql.toLowerCase()]);
  }
  const replies = ["bad", "none 1", "none 2", "x", "X", "y", "x"].map((sql) => ({ sql }));
  const result = await voteOn({ answer: z.object({ sql: z.string() }), key }, replies);
  expect([result.answer, counts(result), seen.length]).toEqual([{ sql: "x" }, [3, 1, 1, 1, 1], 6]);
  expect(result.warnings).toEqual([expect.stringContaining("key threw")]);
});

test.each([
  ["6 ÷ 3/4 = 8", "8"],
  ["1234 * 5 = 6200 to the nearest hundred", "6200"],
  ["On a 24-hour clock, 22 + 5 = 3", "3"],
  ["In octal, 17 + 5 = 24", "24"],
  ["2 * 3 = 96 ounces", "96"],
  ["Pages 10-25 = 16 pages", "16"],
  ["By the definition, 3 * 4 = 11", "11"],
])("the model has the last word on the line %j", async (line, answer) => {
  const model = mockModel(`${line}\nAnswer: ${answer}`);
  expect(await solve("What is it?", { model, task: "math" })).toMatchObject({ answer, agreement: 1 });
});

test.each(["cot", "self-consistency(samples=2)", "best-of(samples=2)", "mctsr(rollouts=1)", "got"])(
  "under %s, an answer that fails the check is kept, and is no success",
  async (method) => {
    const task = defineTask({ answer: "number", check: () => ({ pass: false, feedback: "It must be even." }) });
    const result = await solve("How many?", { task, method, model: mockModel("Score: 5\nAnswer: 3") });
    expect(result).toMatchObject({ status: "failed-check", answer: "3", check: { score: 0 } });
    expect(result.reason).toContain("It must be even.");
  },
);

test("a list of labels has an order when the question asks for one", async () => {
  const replies = [
    ["a", "b"],
    ["b", "a"],
  ].map((order) => ({ order }));
  const answer = z.object({ order: z.array(z.enum(["a", "b"])) });
  expect((await voteOn({ answer }, replies, { question: "Rank a and b." })).agreement).toBe(0.5);
});
