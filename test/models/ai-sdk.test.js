import { MockLanguageModelV3 } from "ai/test";
import { expect, test } from "vitest";
import { aiSdkModel, isAiSdkModel } from "../../src/models/ai-sdk.ts";
import { errorOf, one } from "./sampling.js";

function result(content, extra) {
  const usage = { inputTokens: { total: 1000 }, outputTokens: { total: 100 } };
  return { content, finishReason: { unified: "stop" }, usage, warnings: [], ...extra };
}
const thirteen = [{ type: "text", text: "13" }];

test("knows an AI SDK model from other things, and refuses an old one clearly", async () => {
  const candidates = [new MockLanguageModelV3(), "openai:gpt-4o", null, { name: "m", sample() {} }];
  expect(candidates.map(isAiSdkModel)).toEqual([true, false, false, false]);
  const old = { specificationVersion: "v2", provider: "acme", modelId: "m", doGenerate() {} };
  await expect(aiSdkModel(old)).rejects.toMatchObject({ code: "input", message: expect.stringContaining("v2") });
});

test("prices a known provider's model, cache discount included, and no look-alike", async () => {
  const usage = { inputTokens: { total: 1000, cacheRead: 800 }, outputTokens: { total: 100 } };
  const from = (provider, modelId = "gpt-4o") =>
    aiSdkModel(new MockLanguageModelV3({ provider, modelId, doGenerate: result(thirteen, { usage }) }));
  const model = await from("openai.responses");
  expect(model).toMatchObject({ name: "openai:gpt-4o", price: { input: 2.5, output: 10 } });
  expect((await one(model)).costUsd).toBeCloseTo(0.0025, 9);
  expect((await from("gateway", "openai/gpt-4o")).price).toEqual(model.price);
  expect((await from("my-openai-proxy.chat")).price).toBeUndefined();
});

test("the provider's warnings become notes", async () => {
  const warnings = [{ type: "unsupported", feature: "temperature" }];
  const model = await aiSdkModel(new MockLanguageModelV3({ doGenerate: result(thirteen, { warnings }) }));
  expect((await one(model)).notes).toEqual([expect.stringContaining("does not support temperature")]);
});

test("signatures go back with the turn that carried them", async () => {
  const signed = { acme: { signature: "c2ln" } };
  const content = [
    { type: "reasoning", text: "hm", providerMetadata: signed },
    { type: "tool-call", toolCallId: "c1", toolName: "f", input: '{"x":1}', providerMetadata: signed },
  ];
  const mock = new MockLanguageModelV3({ doGenerate: result(content) });
  const model = await aiSdkModel(mock);
  const { toolCalls, opaque } = await one(model);
  const messages = [
    { role: "assistant", content: "", toolCalls, opaque },
    { role: "tool", toolCallId: "c1", content: "2" },
  ];
  await one(model, { messages });
  const [turn, results] = mock.doGenerateCalls[1].prompt;
  expect(turn.content).toEqual([
    { type: "reasoning", text: "hm", providerOptions: signed },
    { type: "tool-call", toolCallId: "c1", toolName: "f", input: { x: 1 }, providerOptions: signed },
  ]);
  expect(results.content[0]).toMatchObject({ toolName: "f", output: { type: "text", value: "2" } });
});

test("a v4 model gets v4's files and reasoning setting", async () => {
  const mock = Object.assign(new MockLanguageModelV3({ doGenerate: result(thirteen) }), { specificationVersion: "v4" });
  const messages = [{ role: "user", content: [{ type: "image", url: "data:image/png;base64,AAAA" }] }];
  await one(await aiSdkModel(mock, { reasoningEffort: "low" }), { messages });
  expect(mock.doGenerateCalls[0]).toMatchObject({
    reasoning: "low",
    prompt: [{ content: [{ type: "file", mediaType: "image/png", data: { type: "data", data: "AAAA" } }] }],
  });
});

test("a missing key is bad input, and is not retried", async () => {
  const missing = Object.assign(new Error("Set ACME_API_KEY."), { name: "AI_LoadAPIKeyError" });
  const mock = new MockLanguageModelV3({ doGenerate: () => Promise.reject(missing) });
  const error = await errorOf(await aiSdkModel(mock));
  expect(error).toMatchObject({ code: "input", message: expect.stringContaining("ACME_API_KEY") });
  expect(mock.doGenerateCalls).toHaveLength(1);
});
