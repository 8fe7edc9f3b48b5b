import { expect, test } from "vitest";
import { solve } from "../../src/config/solve.ts";
import { mockModel } from "../../src/models/mock.ts";
import { defineTask } from "../../src/tasks/define.ts";

const task = defineTask({
  answer: "number",
  check: (answer) => ({ score: Number(answer) / 3, feedback: `${3 - Number(answer)} short.` }),
  tree: { step: "refine", branches: 4, depth: 5 },
});
const ask = (method, model, more) => solve("Count up.", { method, model, task, seed: 0, ...more });
const climber = () => mockModel(({ prompt }) => `Answer: ${4 - Number(/(\d) short/.exec(prompt)?.[1] ?? 3)}`);

test("each round corrects the incumbent from the check's feedback, until the score is perfect", async () => {
  expect(await ask("tot", climber())).toMatchObject({ answer: "3", usage: { calls: 12 } });
});

test("with stop=none every round is drawn afresh, and the incumbent wins ties", async () => {
  const model = mockModel(({ seed }) => `Draw ${seed}\nAnswer: 3`);
  const result = await ask("tot(stop=none)", model);
  expect(new Set(model.calls.map(({ seed }) => seed)).size).toBe(20);
  expect(result.reply.text).toContain(`Draw ${model.calls[0].seed}`);
});

test("a worse correction never replaces the incumbent", async () => {
  const model = mockModel(({ prompt }) => (prompt.includes("earlier attempt") ? "Answer: 1" : "Answer: 2"));
  expect((await ask("tot", model)).answer).toBe("2");
});

test("a first round with no answer is drawn again", async () => {
  let calls = 0;
  const model = mockModel(() => (calls++ < 4 ? "" : "Answer: 3"));
  expect(await ask("tot", model)).toMatchObject({ answer: "3", usage: { calls: 8 } });
});

test("the budget leaves the incumbent as the answer", async () => {
  expect(await ask("tot", climber(), { budget: { calls: 6 } })).toMatchObject({ status: "stopped", answer: "2" });
});

test("without a check, a model rates the answers", async () => {
  const model = mockModel(({ prompt }) => {
    if (prompt.includes("proposed reply")) return prompt.includes("Answer: 8") ? "Score: 10" : "Score: 3";
    return prompt.includes("earlier attempt") ? "Answer: 8" : "Answer: 7";
  });
  const result = await ask("tot(step=refine,branches=2)", model, { task: "general" });
  expect(result).toMatchObject({ answer: "8", usage: { calls: 8 } });
});
