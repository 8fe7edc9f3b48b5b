import { expect, test } from "vitest";
import { defineTask, solve } from "../../src/index.ts";
import { mockModel } from "../../src/testing.ts";

async function ask(answers, options) {
  const [model, second, third] = answers.map((answer, i) => mockModel(`Answer: ${answer}`, { name: `m${i}` }));
  const method = "agree(models=(second,third))";
  const { answer, agreement, usage } = await solve("How many?", {
    model,
    models: { second, third },
    method,
    ...options,
  });
  return [String(answer), agreement, usage.calls];
}

test("it stops when two agree, and where none do the last answer stands", async () => {
  expect(await ask([4, "4.0", 5])).toEqual(["4", 1, 2]);
  expect(await ask([4, 5, 4])).toEqual(["4", 2 / 3, 3]);
  expect(await ask([4, 5, 6])).toEqual(["6", 1 / 3, 3]);
});

test("answers that fail the check do not settle it", async () => {
  const task = defineTask({ answer: "number", check: (answer) => Number(answer) !== 4 });
  expect(await ask([4, 4, 5], { task })).toEqual(["5", 1 / 3, 3]);
});

test("a model that is named twice is asked twice", async () => {
  const model = mockModel(({ seed }) => `Answer: ${seed}`);
  const result = await solve("How many?", { model, models: { again: model }, method: "agree(models=again)" });
  expect(result.agreement).toBe(0.5);
});
