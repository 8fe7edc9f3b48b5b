import fc from "fast-check";
import { getLlama } from "node-llama-cpp";
import { beforeAll, expect, test } from "vitest";
import { z } from "zod";
import { schemaGrammar } from "../../src/models/local/schema-grammar.ts";

let llama;
beforeAll(async () => {
  llama = await getLlama({ build: "never", skipDownload: true });
}, 60_000);

/** llama.cpp's own parser is the judge. */
async function acceptor(schema) {
  const grammar = await llama.createGrammar({ grammar: schemaGrammar(z.toJSONSchema(schema)).grammar });
  return (value) => grammar._testText(JSON.stringify(value, null, 1).replace(/,\n */g, ", ").replace(/\n */g, ""));
}

const Tree = z.object({
  name: z.string(),
  get children() {
    return z.array(Tree);
  },
});
const Point = z.object({ x: z.int() }).meta({ id: "Point" });

test.each([
  ["enum", z.enum(['a "b"', "é\\\n"]), ['a "b"', "é\\\n", "a", 1]],
  ["nullable", z.object({ a: z.string().nullable() }), [{ a: null }, { a: "x\n" }, { a: 1 }, {}]],
  ["union", z.union([z.literal(3), z.boolean()]), [3, true, 4, null]],
  [
    "optional",
    z.object({ a: z.int().optional(), b: z.int(), c: z.int().optional() }),
    [{ b: 1 }, { a: 1, b: 1 }, { b: 1, c: 1 }, { a: 1, b: 1, c: 1 }, { a: 1 }, {}],
  ],
  ["all optional", z.strictObject({ a: z.int(), b: z.int() }).partial(), [{}, { b: 1 }, { a: 1, b: 2 }, { c: 1 }]],
  ["array bounds", z.array(z.number()).min(1).max(2), [[], [-1.5], [1, 2], [1, 2, 3], ["1"]]],
  ["one item", z.array(z.int()).length(1), [[], [1], [1, 2]]],
  ["string bounds", z.string().min(2).max(3), ["a", "ab", "abc", "abcd"]],
  ["tuple", z.tuple([z.string(), z.int()]), [["a", 1], [1, "a"], ["a"]]],
  ["record", z.record(z.string(), z.int()), [{}, { a: 1, b: 2 }, { a: "1" }]],
  ["exclusive bounds", z.int().gt(0).lt(10), [0, 1, 9, 10, 1.5]],
  [
    "$ref",
    z.object({ from: Point, to: Point }),
    [
      { from: { x: 1 }, to: { x: -2 } },
      { from: { x: 1 }, to: {} },
    ],
  ],
  [
    "recursion",
    Tree,
    [
      { name: "a", children: [{ name: "b", children: [] }] },
      { name: "a", children: [{}] },
    ],
  ],
  ["anything", z.object({ a: z.unknown() }), [{ a: [{ b: null }] }, []]],
])("the grammar accepts what the schema does: %s", async (_, schema, values) => {
  const accepts = await acceptor(schema);
  const expected = values.map((value) => schema.safeParse(value).success);
  expect(values.map((value) => accepts(value))).toEqual(expected);
});

test("integer bounds are exact", async () => {
  const integer = fc.integer({ min: -12_000, max: 12_000 });
  const property = fc.asyncProperty(integer, integer, integer, async (a, b, other) => {
    const [min, max] = [Math.min(a, b), Math.max(a, b)];
    const accepts = await acceptor(z.int().min(min).max(max));
    for (const n of [min - 1, min, max, max + 1, 0, other]) expect(accepts(n)).toBe(n >= min && n <= max);
  });
  await fc.assert(property, { seed: 1 });
});

test("what is left to validation is named", () => {
  const schema = z.object({ code: z.string().regex(/^\d+$/), share: z.number().max(1), count: z.int() });
  expect(schemaGrammar(z.toJSONSchema(schema)).unenforced).toEqual(["pattern", "bounds on a number"]);
});
