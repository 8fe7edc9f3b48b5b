import { expect, test } from "vitest";
import { z } from "zod";
import { jsonSchema } from "../../src/answers/typed/json-schema.ts";
import { answerType } from "../../src/answers/types.ts";

const ID = "1234567890123456789";
const read = (schema, reply) => answerType(schema).read(reply);

test.each([
  ["number", z.object({ order: z.number() })],
  ["integer", z.object({ order: z.int().positive() })],
  ["string", z.object({ order: z.string() })],
  ["coerced number", z.object({ order: z.coerce.number() })],
  ["number made a string", z.object({ order: z.number().transform(String) })],
  ["union", z.union([z.object({ order: z.number() }), z.object({ note: z.string() })])],
  ["JSON Schema integer", jsonSchema({ type: "object", properties: { order: { type: "integer" } } }, "It")],
])("a 19-digit integer keeps its digits as a %s", async (_, schema) => {
  expect(await read(schema, `{"order":${ID}}`)).toEqual({ answer: { order: ID } });
  expect(await read(schema, `{order: ${ID},}`)).toEqual({ answer: { order: ID } });
});

test("a long integer that a transform moves is refused, not rounded", async () => {
  const schema = z.object({ order: z.number() }).transform(({ order }) => ({ id: order }));
  expect((await read(schema, `{"order":${ID}}`)).error).toContain("too many digits");
});

test("numbers that a double holds stay numbers, and digits inside strings are left alone", async () => {
  const reply = `{"a":9007199254740991,"b":100000000000000000000,"c":0.12345678901234567890,"d":"id: ${ID}"}`;
  expect(await read(z.any(), reply)).toEqual({ answer: JSON.parse(reply) });
});

test("null for an optional or defaulted field is absence, at any depth", async () => {
  const line = z.object({
    n: z.coerce.number().optional(),
    unit: z.string().default("kg"),
    fee: z.number().nullable(),
  });
  expect(await read(z.object({ lines: z.array(line) }), '{"lines":[{"n":null,"unit":null,"fee":null}]}')).toEqual({
    answer: { lines: [{ unit: "kg", fee: null }] },
  });
  expect(await read(z.object({ n: z.coerce.number() }), '{"n":null}')).toHaveProperty("error");
});

test.each([
  ["2031-04-11", "2031-04-11T00:00:00.000Z"],
  ["11 April 2031", "2031-04-11T00:00:00.000Z"],
  ["2031-04-11T09:30:00", "2031-04-11T09:30:00.000Z"],
  ["2031-04-11T09:30:00+02:00", "2031-04-11T07:30:00.000Z"],
  ["2031-02-30", undefined],
  ["04/11/2031", undefined],
])("the date %s is %s", async (due, date) => {
  const schema = z.object({ due: z.date(), code: z.string() });
  const { answer } = await read(schema, JSON.stringify({ due, code: "2031-01-01" }));
  expect(answer).toEqual(date && { due: new Date(date), code: "2031-01-01" });
  expect(answerType(schema).schema.properties.due.type).toBe("string");
});

const ticket = z.object({ urgent: z.boolean().default(false), team: z.string().optional() });

test("a field's name is read whatever its case, and a field that nobody asked for is dropped", async () => {
  expect((await read(ticket, '{"Urgent":true,"TEAM":"ops"}')).answer).toEqual({ urgent: true, team: "ops" });
  expect((await read(ticket, '{"team":"ops","confidence":1}')).answer).toEqual({ urgent: false, team: "ops" });
});

test.each(['{"priority":"high"}', '{"is_urgent":true,"team":"ops"}', '{"ticket":{"urgent":true},"team":"ops"}'])(
  "a default never stands in for what the model said under another name: %s",
  async (reply) => expect((await read(ticket, reply)).error).toContain("No such field. Use urgent, team."),
);

test("mending never cuts a number at its comma", async () => {
  expect(await read(z.object({ total: z.number() }), '{"total": 1,200}')).toHaveProperty("error");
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

test("an unknown field that fits where a default would be used needs a repair, and an explanation does not", async () => {
  const order = z.object({ qty: z.number().default(1), item: z.string(), note: z.string().default("") });
  expect(await read(order, '{"quantity":12,"item":"pen"}')).toHaveProperty("error");
  expect(await read(order, '{"reasoning":"One pen.","item":"pen"}')).toHaveProperty("answer");
});
