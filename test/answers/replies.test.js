import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { evaluate } from "../../src/eval/index.ts";
import { defineTask, selfConsistency, solve } from "../../src/index.ts";
import { mockModel } from "../../src/testing.ts";

const cases = readFileSync(new URL("replies.jsonl", import.meta.url), "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));

function setUp({ task, answer, replies }) {
  const model = mockModel(() => replies[Math.min(model.calls.length, replies.length) - 1]);
  return { model, task: task ?? defineTask({ answer }) };
}

test.each(cases.filter((one) => "label" in one))("$kind: $replies.0 against the label $label", async (one) => {
  const { model, task } = setUp(one);
  const rows = [];
  const data = [{ question: one.question, answer: one.label }];
  await evaluate(data, { model, task, methods: ["cot"], onRow: (row) => rows.push(row) });
  expect(rows.map(({ correct }) => correct)).toEqual([one.expected.correct]);
  if (one.expected.correct) expect(model.calls.length).toBeLessThanOrEqual(one.replies.length);
});

test.each(cases.filter((one) => !("label" in one)))("$kind: a vote on $replies", async (one) => {
  const { question, replies, expected } = one;
  const result = await solve(question, {
    ...setUp(one),
    method: selfConsistency({ samples: replies.length, stop: "none" }),
  });
  if ("answer" in expected) expect(result.answer).toBe(expected.answer);
  if ("answerNot" in expected) expect([null, expected.answerNot]).not.toContain(result.answer);
  expect(result.agreement).toBeLessThan(expected.agreementBelow ?? 1.01);
  expect(result.usage.calls).toBeLessThanOrEqual(replies.length + (one.kind === "different-answers" ? 2 : 0));
});
