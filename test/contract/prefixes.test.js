// Caches, ours and providers', reuse only the start of a prompt, so what is the same for every row has to come first.
import { expect, test } from "vitest";
import { z } from "zod";
import { methodCatalog } from "../../src/config/methods.ts";
import { textOf } from "../../src/core/model.ts";
import { defineTask, defineTool, solve } from "../../src/index.ts";
import { mockModel } from "../../src/testing.ts";
import { KINDS } from "./kinds.js";
import { reasoner } from "./reasoner.js";

const LABELS = Array.from({ length: 40 }, (_, i) => `fixed_label_${i}`);
const SCHEMA = z.object({ fixed_field: z.enum(LABELS) });
const ROWS = ["Aardvark", "Zebra"];
const tool = defineTool({ name: "look", description: "A fixed tool.", readOnly: true, run: () => "Nothing." });
const ANSWERS = {
  labels: { type: LABELS, value: LABELS[0], says: `Answer: ${LABELS[0]}` },
  schema: { type: SCHEMA, value: { fixed_field: LABELS[0] }, says: `{"fixed_field": "${LABELS[0]}"}` },
};

async function promptsOf(method, { type, value, says }, row) {
  const task = defineTask({
    name: "sort",
    instructions: "A fixed instruction.",
    answer: type,
    examples: [{ question: "A fixed example?", answer: value }],
    tools: [tool],
  });
  const model = reasoner({ says, actions: [] });
  const knowledge = method === "augment" ? () => [{ text: `${row} facts.` }] : undefined;
  await solve(`${row} question?`, { task, method, model, knowledge });
  return model.calls.map(({ request }) => request.messages.map(textOf).join("\n"));
}

// The prompts of `nearest` are those of its inner method.
const methods = [...methodCatalog().keys()].filter((method) => method !== "nearest");
const cases = methods.flatMap((method) => Object.keys(ANSWERS).map((kind) => [method, kind]));

test.each(cases)("under %s, two rows share the instructions, the examples and the %s", async (method, kind) => {
  const [first, second] = await Promise.all(ROWS.map((row) => promptsOf(method, ANSWERS[kind], row)));
  expect(first.some((prompt) => prompt.includes(LABELS.at(-1)))).toBe(true);
  for (const prompt of first) {
    const start = prompt.indexOf(ROWS[0]);
    expect(second.some((other) => other.startsWith(prompt.slice(0, start) + ROWS[1]))).toBe(true);
    expect(prompt.slice(start)).not.toMatch(/A fixed|fixed_label_39/);
  }
});

test.each(Object.entries(KINDS).filter(([, { offers }]) => offers !== "game"))(
  "a short question of %s is the end of its prompt",
  async (_, { task, question }) => {
    const model = mockModel("");
    await solve(question, { task, method: "cot", model });
    expect(model.calls[0].prompt).toBe(question);
  },
);

test("a long conversation ends in a reminder, which does not repeat a list of labels", async () => {
  const model = mockModel(ANSWERS.labels.says);
  const messages = ["user", "assistant", "user"].map((role) => ({ role, content: "Hello." }));
  await solve({ messages }, { task: defineTask({ name: "sort", answer: LABELS }), method: "cot", model });
  expect(model.calls[0].prompt).toBe("Hello.\n\nReply in the form that the instructions give.");
});
