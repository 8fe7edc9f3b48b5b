import { afterEach, expect, test, vi } from "vitest";
import { batch } from "../../src/eval/index.ts";
import { mockModel } from "../../src/testing.ts";

afterEach(() => vi.restoreAllMocks());

/** The time left when the first of 8 rows ends, after 100 seconds. */
async function firstEstimate(concurrency) {
  const now = vi.spyOn(performance, "now").mockReturnValue(0);
  let release;
  const full = new Promise((resolve) => {
    release = resolve;
  });
  let calls = 0;
  const model = mockModel(async () => {
    if (++calls === concurrency) release(now.mockReturnValue(100_000));
    await full;
    return "Answer: 1";
  });
  const rows = Array.from({ length: 8 }, (_, i) => ({ question: `What is item ${i}?` }));
  const seen = [];
  await batch(rows, { model, method: "io", concurrency, onProgress: (progress) => seen.push(progress) });
  expect(seen.at(-1).secondsLeft).toBe(0);
  return seen.find(({ done }) => done === 1).secondsLeft;
}

test("the time left for rows that run in turn is their count times the first one's time", async () => {
  expect(await firstEstimate(1)).toBe(700);
});

test("the time left counts each row that is under way as half done", async () => {
  expect(await firstEstimate(4)).toBe(220);
});
