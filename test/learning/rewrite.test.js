import { expect, test } from "vitest";
import { problemFor } from "../../src/config/problem.ts";
import { run } from "../../src/config/run.ts";
import { variantsOf } from "../../src/eval/job/variants.ts";
import { rewriter } from "../../src/eval/rewrite.ts";
import { defineTask } from "../../src/index.ts";
import { mockModel } from "../../src/testing.ts";

const task = defineTask({ instructions: "Route it.", answer: ["billing", "login"], check: () => false });
const failures = Array.from({ length: 30 }, (_, n) => ({
  question: `${n} `.repeat(9000),
  answer: null,
  label: "login",
}));

async function rewritten(reply) {
  const model = mockModel(reply, { contextTokens: 4096 });
  const { variants } = await variantsOf(["io"], [model], task, {});
  const result = await run({ ...rewriter(variants[0], failures), problem: problemFor(task, "Any row"), seed: 0 });
  return { result, prompt: model.calls[0].prompt };
}

test("the rules that failures suggest follow the user's own instructions, and no check judges them", async () => {
  const { result, prompt } = await rewritten(
    "Here they are:\n1. Lockouts are login.\n* Fees are billing.\n- Fees are billing.",
  );
  expect(result).toMatchObject({
    status: "answered",
    answer: "Route it.\n\nRules:\n- Lockouts are login.\n- Fees are billing.",
  });
  expect(prompt.match(/^Right answer: login$/gm)).toHaveLength(12);
  expect(prompt.length).toBeLessThan(4096);
});

test("a reply with no rule is no rewrite", async () => {
  expect((await rewritten("Answer: login")).result).toMatchObject({ status: "no-answer", answer: null });
});
