import { expect, test } from "vitest";
import { z } from "zod";
import { answerType } from "../../src/answers/types.ts";
import { vote } from "../../src/answers/vote.ts";

async function voteOn(spec, replies) {
  const type = answerType(spec);
  const texts = replies.map((reply) => (typeof reply === "string" ? reply : JSON.stringify(reply)));
  const readings = await Promise.all(texts.map((text) => type.read(text)));
  expect(readings.filter((reading) => "error" in reading)).toEqual([]);
  return vote(
    type,
    readings.map((reading) => reading.answer),
  );
}

test("no answers give no ballot", async () => expect(await vote(answerType("auto"), [])).toBeUndefined());

test.each(["auto", "number", "math"])("three quarters wins 3-2 as %s", async (kind) => {
  const ballot = await voteOn(
    kind,
    [".75", "3/4", "\\dfrac{3}{4}", "2", "2"].map((answer) => `Answer: ${answer}`),
  );
  expect(ballot).toMatchObject({ answer: "0.75", agreement: 0.6, contests: [[3, 2]], tie: false, open: false });
});

test("a tie is flagged, and goes to the first sample whatever arrives first", async () => {
  const type = answerType("number");
  for (const arrival of [
    [0, 1, 2, 3, 4, 5],
    [5, 3, 1, 4, 2, 0],
  ]) {
    const answers = [];
    for (const sample of arrival) answers[sample] = ["7", "4", "4", "4", "7", "7"][sample];
    expect(await vote(type, answers)).toMatchObject({ answer: "7", winner: 0, tie: true });
  }
});

test("long replies that differ only at the end are different votes", async () => {
  const working = "We add the next crate to the running total. ".repeat(200);
  const ballot = await voteOn("auto", [`${working}\nAnswer: 41`, `${working}\nAnswer: 14`]);
  expect(ballot.votes.map(({ answer }) => answer)).toEqual(["41", "14"]);
});

test("prose is left for a model to pick from, unless most samples repeat it", async () => {
  const poems = ["Rain falls\non the roof", "Snow lies\non the hill", "Wind runs\nthrough the grass"];
  expect((await voteOn("auto", poems)).open).toBe(true);
  expect((await voteOn("auto", [poems[0], poems[1], poems[1]])).open).toBe(false);
});

test("fenced JSON and reordered keys are one answer", async () => {
  const schema = z.object({ team: z.string(), refund: z.number() });
  const fenced = 'Sure {see below}:\n```json\n{"team": "billing", "refund": 5}\n```\nAs in [1].';
  const ballot = await voteOn(schema, [fenced, '{"refund":5,"team":"billing"}']);
  expect(ballot.votes).toEqual([{ answer: { team: "billing", refund: 5 }, count: 2 }]);
});

test("fields are voted on one by one, and free text comes from the closest sample", async () => {
  const schema = z.object({ name: z.string(), order: z.object({ id: z.string(), n: z.number() }), why: z.string() });
  const why = (word) => `The customer says that the parcel came ${word} and wants a refund.`;
  const ballot = await voteOn(schema, [
    { name: "Bo Li", order: { id: "A-1", n: 2 }, why: why("late") },
    { name: "Ann Lee", order: { id: "A-1", n: 1 }, why: why("wet") },
    { name: "ann lee", order: { id: "A-7", n: 2 }, why: why("open") },
  ]);
  expect(ballot.answer).toEqual({ name: "Ann Lee", order: { id: "A-1", n: 2 }, why: why("late") });
  expect(ballot.fieldAgreement).toEqual({ name: 2 / 3, "order.id": 2 / 3, "order.n": 2 / 3 });
  expect(ballot.contests).toEqual([
    [2, 1],
    [2, 1],
    [2, 1],
  ]);
});

test("an object of nothing but free text is open", async () => {
  const summaries = ["The parcel came late and was very wet.", "A wet parcel arrived three days late."];
  expect(
    (
      await voteOn(
        z.object({ summary: z.string() }),
        summaries.map((summary) => ({ summary })),
      )
    ).open,
  ).toBe(true);
});

const BITS = [
  { a: 1, b: 1, c: 0 },
  { a: 1, b: 0, c: 1 },
  { a: 0, b: 1, c: 1 },
];

test("an assembled object that the schema rejects gives way to a whole sample", async () => {
  const schema = z
    .object({ a: z.number(), b: z.number(), c: z.number() })
    .refine(async ({ a, b, c }) => a + b + c === 2);
  const ballot = await voteOn(schema, BITS);
  expect(ballot).toMatchObject({ answer: BITS[0], agreement: 1 / 3, tie: true });
});

test("transforms and defaults are applied once", async () => {
  const cents = z.number().transform((dollars) => dollars * 100);
  const schema = z.object({ a: cents, b: cents, c: z.number().transform(String), tag: z.string().default("new") });
  expect((await voteOn(schema, BITS)).answer).toEqual({ a: 100, b: 100, c: "1", tag: "new" });
});

test.each([
  [z.number(), "6 times 7.\nAnswer: $42", 42],
  [z.boolean(), "It holds.\ntrue", true],
  [z.enum(["red", "blue"]), '"blue"', "blue"],
  [z.string(), "Answer: 42", "42"],
  [z.array(z.number()), "Sorted: [1, 2, 3,]", [1, 2, 3]],
  [z.object({ a: z.string() }), "{a: 'it } is', // note\n}", { a: "it } is" }],
])("a schema reads case %#", async (schema, reply, answer) => {
  expect(await answerType(schema).read(reply)).toEqual({ answer });
});

test.each([
  [z.string(), "I could not work this out."],
  [z.array(z.string()), "I cannot say [see above]."],
  [z.object({ a: z.number().optional() }), '{"b": {"a": 1}, "c": "cut sh'],
])("prose and cut-off JSON are not repaired into an answer, case %#", async (schema, reply) => {
  expect(await answerType(schema).read(reply)).toHaveProperty("error");
});

test("the format shows the schema, and an error names the field", async () => {
  const type = answerType(z.object({ items: z.array(z.object({ price: z.number() })) }));
  expect(type.format).toContain(JSON.stringify(type.schema));
  expect(type.schema.required).toEqual(["items"]);
  expect((await type.read('{"items":[{"price":1}]}\nNo: {"items":[{"price":"low"}]}')).error).toContain(
    "items.0.price",
  );
});

test("a Standard Schema with no JSON Schema works too", async () => {
  const validate = (value) => (value?.ok ? { value } : { issues: [{ message: "needs ok", path: [{ key: "ok" }] }] });
  const type = answerType({ "~standard": { version: 1, vendor: "test", validate } });
  expect(await type.read('Done: {"ok": true}')).toEqual({ answer: { ok: true } });
  expect((await type.read("{}")).error).toContain("ok: needs ok");
});

test("a schema whose output is not JSON is refused", async () => {
  const type = answerType(z.object({ tags: z.array(z.string()).transform((tags) => new Set(tags)) }));
  await expect(type.read('{"tags":["a"]}')).rejects.toThrow('Set for "tags"');
});
