import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import fc from "fast-check";
import { expect, test } from "vitest";
import { toPrompt } from "../../src/models/ai-sdk/prompt.ts";
import { readError, readResult } from "../../src/models/ai-sdk/result.ts";
import { messagesWire } from "../../src/models/native/anthropic.ts";
import { geminiWire } from "../../src/models/native/google.ts";
import { readResponse } from "../../src/models/openai/response.ts";
import { responsesWire } from "../../src/models/openai/responses.ts";
import { Failure, httpFailure, quote } from "../../src/models/remote/failure.ts";
import { pricing } from "../../src/models/remote/prices.ts";
import { toReplies } from "../../src/models/remote/replies.ts";
import { splitReasoning } from "../../src/models/split-reasoning.ts";
import { question, standIn } from "../models/sampling.js";
import { completion } from "../support/endpoint.js";
import { fuzz, mutated } from "../support/fuzz.js";
import { nested, reshaped } from "./shapes.js";

const KEY = "hunter2-very-secret";
const prices = await pricing(undefined, "test", {});
const usage = { prompt_tokens: 9, completion_tokens: 30, total_tokens: 45, cost: 0.01 };
const call = { id: "c1", type: "function", function: { name: "look", arguments: '{"at":1}' }, extra_content: {} };
const logprobs = { content: [{ logprob: -0.5 }, { logprob: -1 }] };
const parts = [
  { type: "thinking", thinking: "Hm." },
  { type: "text", text: "13" },
];
const REPLIES = [
  completion(["<think>6 + 7</think>Answer: 13", { content: "12", logprobs, finish_reason: "length" }], { usage }),
  completion([{ tool_calls: [call], reasoning_content: "Look first." }], { usage }),
  completion([{ content: parts }, { refusal: "No." }]),
];
const chunk = (delta, rest) => ({ choices: [{ index: 0, delta, ...rest }] });
const CHUNKS = [
  chunk({ role: "assistant", reasoning: "Hm.", reasoning_details: [{ text: "Hm." }] }),
  chunk({ content: "13" }, { logprobs }),
  chunk({ tool_calls: [{ index: 0, ...call }] }, { finish_reason: "tool_calls" }),
  { choices: [], usage },
];
const ERRORS = [
  { error: { message: `Incorrect API key provided: ${KEY}`, code: "invalid_api_key", type: "x", param: "n" } },
  [{ error: { code: 429, message: "You exceeded your current quota. Please retry in 1m3.5s." } }],
  { error: { code: 502, message: "Provider returned error", metadata: { raw: "prompt is too long" } } },
];

const json = (value) => JSON.stringify(value);
const streamOf = (chunks) => `${chunks.map((one) => `data: ${json(one)}\n\n`).join("")}data: [DONE]\n\n`;
const read = (text, status = 200) => readResponse({ status, headers: {}, text });
const bodies = fc.oneof(
  fc.string({ unit: "binary" }),
  fc.json(),
  mutated([...REPLIES, ...ERRORS].map(json).concat(streamOf(CHUNKS))),
  { arbitrary: reshaped([...REPLIES, ...ERRORS]).map(json), weight: 3 },
  reshaped([CHUNKS]).map(streamOf),
);

/** Replies that the journal can hold and the ledger can add up, or else a Failure. */
function expectRepliesOrFailure(reading) {
  let replies;
  try {
    replies = toReplies({ request: question, n: 2, notes: [] }, reading(), {}, prices);
  } catch (error) {
    if (error instanceof Failure) return;
    throw error;
  }
  expect(replies.length).toBeGreaterThan(0);
  for (const { text, inputTokens, outputTokens, costUsd = 0, logprob = 0 } of replies) {
    expect(text).toBeTypeOf("string");
    expect([inputTokens, outputTokens].filter((count) => !Number.isInteger(count) || count < 0)).toEqual([]);
    expect([costUsd, logprob].filter((value) => !Number.isFinite(value))).toEqual([]);
  }
  expect(JSON.parse(json(replies))).toHaveLength(replies.length);
}

test("any body, whole or streamed, gives replies or a failure", () => {
  fuzz(
    fc.property(bodies, (text) => expectRepliesOrFailure(() => read(text))),
    1200,
  );
});

test("so does any body that an AI SDK provider reads", async () => {
  const property = fc.asyncProperty(bodies, fc.constantFrom(200, 200, 400, 503), async (text, status) => {
    const fetch = async () => new Response(text, { status });
    const model = createOpenAICompatible({ name: "acme", baseURL: "http://localhost", fetch })("test");
    await model.doGenerate({ prompt: toPrompt(question.messages, "v3") }).then(
      (result) => expectRepliesOrFailure(() => readResult(result, "test")),
      (error) => expect(readError(error, "test")).toBeInstanceOf(Failure),
    );
  });
  await fuzz(property, 200);
});

test.each([
  ["openai", "/v1/responses", responsesWire],
  ["anthropic", "/v1/messages", messagesWire],
  ["google", "/v1beta/models/test:generateContent", geminiWire],
])("and any body from %s's own API", async (provider, path, wireFor) => {
  const wire = wireFor({ name: "test", label: "test", providerOptions: {} });
  const ask = (post) => wire({ request: question, n: 1, logprobs: true, notes: [] }, post);
  const { answer } = await standIn(provider, () => ({
    text: "13",
    reasoning: "Hm.",
    toolCalls: [{ name: "look", input: {} }],
  }));
  let reply;
  await ask(async ({ body }) => {
    reply = (await answer(path, body)).body;
    return { status: 200, headers: {}, text: json(reply) };
  });
  const texts = fc.oneof(fc.json(), mutated([json(reply)]), {
    arbitrary: reshaped([JSON.parse(json(reply))]).map(json),
    weight: 3,
  });
  const property = fc.asyncProperty(texts, (text) =>
    ask(async () => ({ status: 200, headers: {}, text })).then(
      (completion) => expectRepliesOrFailure(() => completion),
      (error) => void expect(error).toBeInstanceOf(Failure),
    ),
  );
  await fuzz(property, 100);
});

test("a stream gives the same text wherever it is cut into events", () => {
  fuzz(
    fc.property(fc.array(fc.string({ unit: "binary" }), { minLength: 1 }), (pieces) => {
      const { choices } = read(streamOf(pieces.map((content) => chunk({ content }))));
      expect(choices.map(({ content }) => content)).toEqual([pieces.join("")]);
    }),
  );
});

test("any error is a failure that can be shown on one line, without the key, and waited for", () => {
  const wait = mutated(["2", "1m30s", "250ms", "Wed, 21 Oct 2026 07:28:00 GMT"]);
  const headers = fc.record({ "retry-after": wait, "retry-after-ms": wait, date: wait }, { requiredKeys: [] });
  fuzz(
    fc.property(fc.integer({ min: 400, max: 599 }), bodies, headers, (status, body, given) => {
      const { message, details } = httpFailure(status, body, given);
      expect(quote(message, [KEY])).toMatch(/^\P{Cc}{0,301}$/u);
      expect(quote(message, [KEY])).not.toContain(KEY);
      expect(details.waitMs ?? 0).toBeGreaterThanOrEqual(0);
    }),
    1000,
  );
});

test("visible text holds no stop string, and text with no marker is kept whole", () => {
  const raw = fc.array(fc.constantFrom("<think>", "</think>", "<", "a", "b", " ", "\n")).map((all) => all.join(""));
  fuzz(
    fc.property(raw, (written) => {
      expect(splitReasoning(written, ["ab"]).text).not.toContain("ab");
      if (!written.includes("think")) expect(splitReasoning(written).text).toBe(written.trim());
    }),
  );
});

test.each([
  `{"error":${nested(100_000)}}`,
  '{"error":{"code":{"toString":1}}}',
  `{"choices":[{"message":{"tool_calls":[{"function":{"arguments":${nested(100_000)}}}]}}]}`,
  `data: {"choices":[{"delta":{"tool_calls":[{"extra":${nested(100_000)}}]},"finish_reason":"stop"}]}`,
])("odd or very deep body %# is a failure", (text) => {
  expect(() => read(text)).toThrow(Failure);
});

test("very long streams and addresses are read in linear time", () => {
  const thinking = Array(100_000).fill(chunk({ reasoning_details: [1] }));
  const scored = chunk({ content: "13" }, { logprobs: { content: Array(200_000).fill({ logprob: -1 }) } });
  expect(read(streamOf([...thinking, scored])).choices).toMatchObject([{ content: "13", logprob: -1 }]);
  const url = `data:${"a".repeat(1_000_000)}`;
  expect(toPrompt([{ role: "user", content: [{ type: "image", url }] }], "v3")[0].content[0].data.href).toBe(url);
});
