import { expect, test } from "vitest";
import { z } from "zod";
import { answerType } from "../../src/answers/types.ts";
import { gradeByType, whyUnmatchable } from "../../src/eval/grade.ts";

const OPTIONS = "Which is a fruit?\nA) Granite\nB) Pear";
const ticket = z.object({ team: z.enum(["billing", "tech"]), refund: z.number(), note: z.string().default("") });
const grade = (spec, label, answer, question = "Why?") => gradeByType(answerType(spec), { question, label, answer });

test.each([
  ["auto", "$1,200", "1200", true],
  ["auto", 18, "18", true],
  ["auto", "18", "180", false],
  ["auto", "Paris", "paris", true],
  ["auto", true, "yes", true],
  ["auto", true, "no", false],
  ["auto", [1, 2], "[1,2]", true],
  ["auto", [1, 2], "1", false],
  ["auto", "null", null, false],
  ["number", "18 dollars", "18", true],
  ["math", "So it is $\\boxed{\\frac{1}{2}}$.", "\\frac{1}{2}", true],
  ["text", ["NYC", "New York"], "new york", true],
  ["choice", "(b)", "B", true],
  ["choice", "Pear", "B", true],
  ["choice", "Pear", "A", false],
  [["spam", "not spam"], "Not Spam", "not spam", true],
  [["spam", "not spam"], "Not Spam", "spam", false],
])("as %s, the label %j and the answer %j: %s", async (spec, label, answer, correct) => {
  const question = spec === "choice" ? OPTIONS : undefined;
  expect((await grade(spec, label, answer, question)).correct).toBe(correct);
});

test("a scalar schema reads a label that the file holds as text", async () => {
  expect(await grade(z.number(), "4.50", 4.5)).toEqual({ correct: true });
  expect(await grade(z.boolean(), "TRUE", true)).toEqual({ correct: true });
  expect(await grade(z.boolean(), "false", true)).toEqual({ correct: false });
});

test("a JSON label is graded on the fields that it has", async () => {
  const answer = { team: "billing", refund: 5, note: "Charged twice." };
  expect(await grade(ticket, { team: "Billing", refund: "5" }, answer)).toMatchObject({ correct: true });
  expect(await grade(ticket, '{"team":"tech","refund":5}', answer)).toEqual({
    correct: false,
    metrics: { "field:team": 0, "field:refund": 1 },
  });
  expect(await grade(ticket, { team: null }, null)).toEqual({ correct: false, metrics: { "field:team": 0 } });
  expect((await grade("auto", { a: { b: 1 } }, '{"a":{"b":1}}')).metrics).toEqual({ "field:a.b": 1 });
});

test("labels that no answer could equal are known beforehand", async () => {
  const why = (spec, label) => whyUnmatchable(answerType(spec), label, "Why?");
  expect(await why(ticket, "billing")).toMatch(/not an answer/);
  expect(await why(ticket, { department: "billing" })).toMatch(/"department"/);
  expect(await why(ticket, { team: "sales" })).toMatch(/"team"/);
  expect(await why("number", "Paris")).toMatch(/no number/);
  expect(await why(ticket, { team: "tech" })).toBeUndefined();
});
