import { expect, test } from "vitest";
import { readItems, readLabel, readPick, readRating } from "../../src/answers/reading/judgements.ts";

test("the scale is not the rating", () => {
  expect(readRating("On a 1-10 scale this gets **7**/10", 1, 10)).toBe(7);
});

test.each([
  ["Step 2 has 3 slips.\n**Score:** 4", 4],
  ["Rating (1-10): 8.5", 8.5],
  ["I give it 6 out of 10, for 2 reasons.", 6],
  ["Score:\n10", 10],
  ["9\nAll 3 steps hold.", 9],
  ["Score: 11", undefined],
  ["Score: 4/5", undefined],
  ["Step 2 is wrong.", undefined],
  ["On a scale of 1 to 10, hard to say.", undefined],
])("the rating in %j is %s", (reply, rating) => expect(readRating(reply, 1, 10)).toBe(rating));

test.each([
  ["The best choice is 10", 9],
  ["Candidate 1 slips. Candidate 3 is the best, ahead of candidate 2.", 2],
  ["Response 1 is close.\n**Best:** 2", 1],
  ["Answer: 2", 1],
  ["[4]", 3],
  ["Candidate 2", 1],
  ["Best: 13", undefined],
  ["Best: 0", undefined],
  ["Candidate 1 and candidate 2 are alike.", undefined],
])("the pick in %j is %s", (reply, index) => expect(readPick(reply, 12)).toBe(index));

const VERDICTS = ["sure", "likely", "impossible"];

test("a denied label, or part of a word, is no label", () => {
  expect(readLabel("not impossible, but still unsure", VERDICTS)).toBeUndefined();
});

test.each([
  ["10 + 14 = 24\n**Sure.**", "sure"],
  ["It looked likely at first.\nVerdict: IMPOSSIBLE", "impossible"],
  ["I am not sure, but it is likely.", "likely"],
  ["Either likely or impossible.", undefined],
])("the label in %j is %s", (reply, label) => expect(readLabel(reply, VERDICTS)).toBe(label));

test("a list loses its greeting, its repeat and its sign-off", () => {
  const reply = "Sure! Here are some steps:\n- 4 + 9 = 13\n- **10 - 4 = 6**\n- 4 + 9 = 13\nHope this helps!";
  expect(readItems(reply)).toEqual(["4 + 9 = 13", "10 - 4 = 6"]);
});

test("items may be numbered, continued or bare", () => {
  expect(readItems("1. Plan\n   the trip\n2) Pack")).toEqual(["Plan the trip", "Pack"]);
  expect(readItems("Steps:\n-4 + 9 = 5\n1.5 * 2 = 3")).toEqual(["-4 + 9 = 5", "1.5 * 2 = 3"]);
});
