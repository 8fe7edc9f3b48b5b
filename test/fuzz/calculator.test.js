import fc from "fast-check";
import { Fraction } from "fraction.js";
import { expect, test } from "vitest";
import { calculator } from "../../src/tools/calculator/index.ts";
import { CONSTANTS, OPERATIONS } from "../../src/tools/calculator/operations.ts";
import { fuzz, mutated } from "../support/fuzz.js";

const EXAMPLES = ["(12.5 + 3) * 2^10 / 7", "round(1.005^-360, 2) % 3", "max(5!, log(8, 2), sqrt(1e9)) ÷ sin(π) ="];
const EDGES = ["0", "1", "-1", "2", "0.5", "3", "900", "8000", "1e15", "1e308", "1e999", "1e-999", ...CONSTANTS.keys()];
const RESULT = /^(?:-?[\d./]+(?: \(about -?[\d.e+-]+\))?|about -?[\d.e+-]+|It is too large to write\.)$/;

const calculate = (expression) => calculator.run({ expression }, {});

/** A refusal is a plain Error, whose message goes to the model. */
async function check(expression) {
  const result = await calculate(expression).catch((error) => error);
  if (typeof result === "string") expect(result).toMatch(RESULT);
  else expect([result.constructor, result.message]).toEqual([Error, expect.stringMatching(/\w/)]);
}

test("any text gives a number or a reason", () =>
  fuzz(fc.asyncProperty(fc.oneof(mutated(EXAMPLES), fc.string({ unit: "binary" })), check), 1000));

test("so does any operation on extreme numbers", () => {
  const { term } = fc.letrec((tie) => ({
    term: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom(...EDGES),
      fc.tuple(tie("term"), fc.constantFrom(..."+-*/%^"), tie("term")).map(([a, sign, b]) => `(${a})${sign}(${b})`),
      fc
        .tuple(fc.constantFrom(...OPERATIONS), tie("term"), tie("term"))
        .map(([[name, { most }], ...terms]) => `${name}(${terms.slice(0, most).join(", ")})`),
    ),
  }));
  return fuzz(fc.asyncProperty(term, check), 1500);
});

test("sums of products are exact", () => {
  const factor = fc.tuple(fc.constantFrom("*", "/"), fc.integer({ min: 1, max: 999 }));
  const product = fc.tuple(fc.constantFrom("+", "-"), fc.nat(), fc.array(factor, { maxLength: 3 }));
  const property = fc.asyncProperty(fc.array(product, { minLength: 1, maxLength: 5 }), async (products) => {
    const values = products.map(([sign, first, factors]) =>
      factors.reduce((x, [by, n]) => (by === "*" ? x.mul(n) : x.div(n)), new Fraction(`${sign}${first}`)),
    );
    const [result] = (await calculate(products.flat(3).join(" "))).split(" ");
    expect(new Fraction(result).toFraction()).toBe(values.reduce((x, y) => x.add(y)).toFraction());
  });
  return fuzz(property);
});

test.each([
  "9^9^9^9",
  "2^1e999",
  "(1e999^2)^1e15",
  "(9!)!",
  "1.5^1e15",
  "round(1, 1e15)",
  "exp(1e15)",
  "1e999^(1e999/3)",
])("%s is never computed", async (expression) => {
  await expect(calculate(expression)).rejects.toThrow("too large");
});

test.each(["(", "-", "1^", "abs(", "900!*", "3^5000/7^180+", "9"])("the longest run of %s ends", (piece) =>
  check(`${piece.repeat(1999 / piece.length)}1`),
);
