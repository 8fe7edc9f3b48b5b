import fc from "fast-check";
import { expect, test } from "vitest";
import { z } from "zod";
import { answerType } from "../../src/answers/types.ts";
import { comparer } from "../../src/answers/voting/compare.ts";
import { vote } from "../../src/answers/voting/vote.ts";
import { selfConsistency, solve } from "../../src/index.ts";
import { scripted } from "../support/engine.js";

const holds = (numRuns, ...parts) => fc.assert(fc.asyncProperty(...parts), { numRuns, seed: 1 });
const rethrow = (error) => {
  throw error;
};

const kinds = fc.constantFrom("auto", "number", "math", "text").map(answerType);
const questions = fc.constantFrom("How much is it?", "Which one is it?", "What is it?", "Solve it.", "Wie viel?");
const UNITS = [
  "kg",
  "grams",
  "km",
  "km/h",
  "cm",
  "cm²",
  "hours",
  "minutes",
  "°C",
  "°F",
  "MB",
  "Mb",
  "euros",
  "dollars",
  "apples",
  "pears",
];
const BOUNDS = ["at least #", "at most #", "more than #", "under #", "# or more", "> #", "≤ #", "not #", "# to 999"];
const WORDS = [
  "Paris",
  "paris",
  "Québec",
  "Quebec",
  "yes",
  "True",
  "no",
  "2031-04-11",
  "11 April 2031",
  "1/2",
  "0.5",
  "50%",
  "50",
  "a, b",
  "b, a",
  "x+1",
  "1+x",
  "3.10",
  "3.1",
  "12A",
  "A12",
];

const quantities = fc.tuple(fc.constantFrom("5", "5.0", "-5", "50"), fc.constantFrom("", ...UNITS.slice(0, 4)));
const phrases = fc.oneof(
  quantities.map((parts) => parts.join(" ").trim()),
  fc.constantFrom(...WORDS),
  fc.constantFrom(...BOUNDS).map((bound) => bound.replace("#", "5")),
  fc.string({ maxLength: 8 }),
);

function readAll(type, question, said) {
  return said.map((phrase) => type.read(`Answer: ${phrase}`, question)).filter((reading) => "answer" in reading);
}

test("equality is symmetric", () =>
  holds(3000, kinds, questions, phrases, phrases, async (type, question, a, b) => {
    const [x, y] = readAll(type, question, [a, b]);
    const same = comparer(type, question, rethrow);
    if (y) expect(await same(x, y)).toBe(await same(y, x));
  }));

test("every two members of a vote's group are equal, and every sample is in one group", () =>
  holds(500, kinds, questions, fc.array(phrases, { maxLength: 12 }), async (type, question, said) => {
    const samples = readAll(type, question, said);
    const same = comparer(type, question, rethrow);
    const { groups = [] } = (await vote(type, samples, same)) ?? {};
    expect(groups.flat().sort((a, b) => a - b)).toEqual(samples.map((_, i) => i));
    for (const group of groups)
      for (const a of group) for (const b of group) expect(await same(samples[a], samples[b])).toBe(true);
  }));

const values = fc.oneof(fc.integer({ min: 1, max: 900 }), fc.bigInt(10n ** 18n, 10n ** 19n)).map(BigInt);
const twoOf = (list) => fc.shuffledSubarray(list, { minLength: 2, maxLength: 2 });
const differences = fc
  .tuple(values, twoOf(UNITS), twoOf(BOUNDS))
  .chain(([n, [unit, other], [bound, another]]) =>
    fc.constantFrom(
      [`${n}`, `${n + 1n}`],
      [`${n} ${unit}`, `${n + 1n} ${unit}`],
      [`${n}`, `-${n}`],
      [`${n} ${unit}`, `-${n} ${unit}`],
      [`${n} ${unit}`, `${n} ${other}`],
      [`$${n}`, `€${n}`],
      [`${n}`, bound.replace("#", n)],
      [`${n} ${unit}`, bound.replace("#", `${n} ${unit}`)],
      [bound.replace("#", n), another.replace("#", n)],
    ),
  );

test("another value, sign, stated unit or bound is never equal", () =>
  holds(3000, kinds, questions, differences, async (type, question, pair) => {
    const [x, y] = readAll(type, question, pair);
    if (y) expect(await comparer(type, question, rethrow)(x, y)).toBe(false);
  }));

test("a typed vote returns an object that some sample wrote, with that object's share", () => {
  const schema = z.object({ a: z.number(), b: z.object({ c: z.enum(["x", "y"]), d: z.number().optional() }) });
  const inner = fc.record(
    { c: fc.constantFrom("x", "y"), d: fc.nat(1) },
    { requiredKeys: ["c"], noNullPrototype: true },
  );
  const objects = fc.array(fc.record({ a: fc.nat(2), b: inner }, { noNullPrototype: true }), {
    minLength: 1,
    maxLength: 7,
  });
  return holds(200, objects, async (written) => {
    const texts = written.map((object) => JSON.stringify(object));
    const method = selfConsistency({ samples: written.length, stop: "none" });
    const task = { name: "typed", answer: answerType(schema) };
    const { answer, agreement } = await solve("What is it?", { task, method, model: scripted(texts) });
    expect(written).toContainEqual(answer);
    expect(agreement).toBe(texts.filter((text) => text === JSON.stringify(answer)).length / texts.length);
  });
});
