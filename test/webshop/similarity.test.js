import fc from "fast-check";
import { token_set_ratio } from "fuzzball";
import { expect, test } from "vitest";
import { tokenSetRatio } from "../../src/environments/webshop/similarity.ts";

test("the token set ratio is that of fuzzball, a port of thefuzz", () => {
  const words = 'red Red navy x-large xx-large 12 oz 1.5 (pack of 2) café 日本 a_b | 10"'.split(" ");
  const value = fc.array(fc.constantFrom(...words), { maxLength: 6 }).map((some) => some.join(" "));
  const agrees = (a, b) => void expect(tokenSetRatio(a, b)).toBe(token_set_ratio(a, b, { force_ascii: true }));
  fc.assert(fc.property(value, value, agrees), { numRuns: 500 });
});
