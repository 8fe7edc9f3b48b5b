import { afterEach, expect, test, vi } from "vitest";
import { resolveMethod } from "../../src/config/methods.ts";
import { defineTask, selfConsistency, solve } from "../../src/index.ts";
import { mockModel } from "../../src/testing.ts";

afterEach(() => vi.unstubAllEnvs());

test.each([
  [
    " self-consistency ( samples = 8 , method=cot(temperature=0.5), ) ",
    "self-consistency(samples=8,method=cot(temperature=0.5))",
  ],
  ["escalate(model=ollama:qwen3:8b)", "escalate(model=ollama:qwen3:8b)"],
  ["escalate(model='local:my models/a.gguf')", 'escalate(model="local:my models/a.gguf")'],
  ["cot()", "cot"],
])("the spec %j is written back as %s", (spec, written) => {
  expect(resolveMethod(spec).spec).toBe(written);
  expect(resolveMethod(written).spec).toBe(written);
});

test.each([
  [{ method: "cto" }, 'Did you mean "cot"'],
  [{ method: "self-consistancy" }, 'Did you mean "self-consistency"'],
  [{ method: "self-consistency(sampels=3)" }, 'Did you mean "samples"'],
  [{ method: "self-consistency(stop=betta)" }, 'Did you mean "beta"'],
  [{ method: "self-consistency(samples=0)" }, "cannot take samples=0"],
  [{ method: "self-consistency(samples=3" }, 'expected "," or ")"'],
  [{ method: `${"best-of(method=".repeat(9)}cot${")".repeat(9)}` }, "nest 8 deep"],
  [{ method: "escalate(model=openai:gpt-5)" }, "OPENAI_API_KEY"],
  [{ model: "opnai:gpt-5" }, 'Did you mean "openai:gpt-5"'],
  [{ model: "gpt-5-mini" }, 'Did you mean "openai:gpt-5-mini"'],
  [{ model: { name: "local", temprature: 1 } }, 'Did you mean "temperature"'],
  [{ task: "maths" }, 'Did you mean "math"'],
  [{ task: defineTask({ validate: JSON.parse }) }, "not valid JSON"],
  [{ budget: { cost: 1 } }, 'Did you mean "costUsd"'],
  [{ budget: { calls: Number.NaN } }, "budget.calls"],
  [{ budget: 0.05 }, "{ costUsd: 0.05 }"],
  [{ store: ".coppice" }, "openStore"],
  [{ model: null }, "A model is a name"],
  [{ model: { name: 5 } }, "A model is a name"],
  [{ metod: "cot" }, 'Did you mean "method"'],
])("%j is refused before any call: %s", async (options, message) => {
  vi.stubEnv("OPENAI_API_KEY", "");
  const model = mockModel("Answer: 1");
  await expect(solve("How many?", { model, ...options })).rejects.toMatchObject({
    code: "input",
    message: expect.stringContaining(message),
  });
  expect(model.calls).toEqual([]);
});

test.each(
  [
    ["  ", "empty"],
    ["x".repeat(2 * 1024 * 1024 + 1), "2 MB"],
    [[{ role: "human", content: "Hi" }], "role"],
    [undefined, "a string or a list of messages"],
  ].map((row) => row.toReversed()),
)("a bad problem is refused: %s", (message, problem) =>
  expect(solve(problem, { model: mockModel("") })).rejects.toThrow(message),
);

test("a method that was not called runs with its defaults", async () => {
  expect((await solve("How many?", { model: mockModel("Answer: 1"), method: selfConsistency })).answer).toBe("1");
});
