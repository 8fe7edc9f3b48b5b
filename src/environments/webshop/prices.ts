import { createHash } from "node:crypto";
import type { Goal } from "./goal.ts";

const STEP = 10;
const HIGHEST_CEILING = 990;
const CANDIDATES = 4;
const STATED = /price lower than (\d+(?:\.\d+)?) dollars/;

/** The price that is charged for a product listed with a range. */
export function priceWithin(asin: string, low: number, high: number): number {
  return low + (high - low) * draw(asin);
}

/** The instruction as the shopper sees it, and the most that may be paid. `price` is that of the goal's product. */
export function withCeiling(goal: Goal, price: number): { instruction: string; ceiling: number } {
  const stated = STATED.exec(goal.instruction)?.[1];
  if (stated) return { instruction: goal.instruction, ceiling: goal.price_upper ?? Number(stated) };
  const ceiling = goal.price_upper ?? drawCeiling(goal, price);
  const clause = Number.isFinite(ceiling) ? `, and price lower than ${ceiling.toFixed(2)} dollars` : "";
  return { instruction: goal.instruction.replace(/(?<!\.)\.+$/, "") + clause, ceiling };
}

/** The larger of two of the next four multiples of ten. */
function drawCeiling({ asin, instruction }: Goal, price: number): number {
  const first = Math.floor(price / STEP) + 1;
  const next = Array.from({ length: CANDIDATES }, (_, i) => (first + i) * STEP);
  // A candidate is the larger in one pair for each candidate below it.
  const larger = next.filter((one) => one <= HIGHEST_CEILING).flatMap((one, below) => Array<number>(below).fill(one));
  return larger[Math.floor(draw(asin + instruction) * larger.length)] ?? Infinity;
}

/** In [0, 1). The original draws afresh at each start, so that its goals differ from run to run. */
function draw(key: string): number {
  return createHash("sha256").update(key).digest().readUInt32BE() / 2 ** 32;
}
