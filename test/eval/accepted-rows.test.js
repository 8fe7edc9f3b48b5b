import { expect, test } from "vitest";
import { acceptanceTally, acceptedText } from "../../src/eval/accepted-rows.ts";

test("a row that a person has reviewed is no longer left to review", () => {
  const rule = { maxError: 0.05, threshold: 0.5, bands: [{ from: -1, rows: 100 }] };
  const tally = acceptanceTally({ rule }, () => {});
  for (const accepted of [true, false]) {
    for (const isReviewed of [true, false]) tally.add({ accepted, status: "answered", signals: {} }, isReviewed);
  }
  expect(acceptedText(tally.close(), 4)).toBe(
    "Accepted 2 rows (50%), with at most 5% expected to be wrong. 1 row to review.",
  );
});
