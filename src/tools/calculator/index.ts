import { z } from "zod";
import { attempt, realPart } from "../../answers/math/arithmetic.ts";
import { plainNumber } from "../../answers/values/quantity.ts";
import type { Tool } from "../../core/tool.ts";
import { defineTool } from "../define.ts";
import { calculate } from "./expression.ts";

const LONGEST_EXPRESSION = 2000;
const DIGITS = 12;

/** Exact in whole numbers, decimals and fractions. Any other result says "about". */
export const calculator: Tool = defineTool({
  name: "calculator",
  description:
    "Works out arithmetic exactly, such as (12.5 + 3) * 2^10 / 7. It has sqrt, abs, round(x, places), floor, ceil, min, max, ln, log, sin, cos, tan and pi.",
  input: z.object({ expression: z.string().max(LONGEST_EXPRESSION) }),
  readOnly: true,
  run({ expression }) {
    const { value, approximate } = attempt(() => calculate(expression)) ?? {};
    if (!value) throw new Error("the result is undefined, or too large or too small to work out.");
    const approximation = realPart(value);
    const about = `about ${Number(approximation.toPrecision(DIGITS))}`;
    const isInRange = Number.isFinite(approximation);
    if (approximate) return isInRange ? about : "It is too large to write.";
    const fraction = value.exact.toFraction();
    const exact = plainNumber(fraction) ?? fraction;
    return exact.includes("/") && isInRange ? `${exact} (${about})` : exact;
  },
});
