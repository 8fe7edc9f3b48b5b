// What the two back ends that cross a network share, beyond the contract of every model.
import { getEventListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { afterAll, describe, expect, test, vi } from "vitest";
import { aiSdkModel } from "../../src/models/ai-sdk.ts";
import { completion, failure, raw, startEndpoint } from "../support/endpoint.js";
import { connect, errorOf, many, one, serve, soon, start, total } from "./sampling.js";

const KEY = "hunter2-very-secret";

/** Kept open to the end, so that no later test gets a port that is still paused. */
const paused = [];
afterAll(() => Promise.all(paused.map((endpoint) => endpoint.close())));

const backends = {
  endpoint: (endpoint, { name = "test", ...settings }) => connect(endpoint, { name, apiKey: KEY, ...settings }),
  "AI SDK": (endpoint, { name = "test", ...settings }) => {
    const options = { name: "acme", baseURL: endpoint.url, apiKey: KEY, supportsStructuredOutputs: true };
    return aiSdkModel(createOpenAICompatible(options)(name), settings);
  },
};

describe.each(Object.entries(backends))("%s", (_name, create) => {
  async function setUp(script, settings = {}) {
    const endpoint = await serve(script);
    return { endpoint, requests: endpoint.requests, model: await create(endpoint, settings) };
  }

  test("gives a separate reply for each seed, and sends no seed or temperature unasked", async () => {
    const { model, requests } = await setUp((_body, { call }) => `reply ${call}`);
    const replies = await many(model, 5);
    expect(new Set(replies.map((reply) => reply.text)).size).toBe(5);
    expect(total(replies, "outputTokens")).toBe(10);
    expect(replies.every((reply) => reply.finish === "stop" && !reply.estimated)).toBe(true);
    expect(Object.keys(requests[0].body).filter((key) => key !== "n")).toEqual(["model", "messages"]);
  });

  test("a request's temperature and limit win over the model's", async () => {
    const { model, requests } = await setUp(() => "13", { temperature: 0.7, replyTokens: 90, reasoningEffort: "low" });
    await one(model);
    await one(model, { temperature: 0, maxTokens: 5 });
    expect(requests[0].body).toMatchObject({ temperature: 0.7, max_tokens: 90, reasoning_effort: "low" });
    expect(requests[1].body).toMatchObject({ temperature: 0, max_tokens: 5 });
  });

  test("its id follows what changes replies, and nothing else", async () => {
    const [here, there] = [await serve(() => ""), await serve(() => "")];
    const id = async (settings, endpoint = here) => (await create(endpoint, settings)).id;
    expect(await id({ price: { input: 1, output: 2 }, contextTokens: 99, concurrency: 3 })).toBe(await id({}));
    const changes = [{}, { name: "b" }, { temperature: 0 }, { replyTokens: 9 }, { reasoningEffort: "low" }];
    const more = [{ reasoningMarkers: ["a", "b"] }, { providerOptions: { acme: { top_k: 1 } } }];
    const ids = await Promise.all([...[...changes, ...more].map((each) => id(each)), id({}, there)]);
    expect(new Set(ids).size).toBe(8);
    expect(ids.join()).not.toContain(KEY);
  });

  test("a refused stop is dropped, cut here and noted", async () => {
    const { model, requests } = await setUp(
      (body) => (body.stop ? failure(400, "Unsupported parameter: 'stop'") : "Action: look\nObservation: made up"),
      { name: "acme-9" },
    );
    const replies = [];
    for (let turn = 0; turn < 3; turn++) replies.push(await one(model, { stop: ["Observation:"] }));
    expect(replies.map((reply) => reply.text)).toEqual(Array(3).fill("Action: look"));
    expect(replies[2].notes).toEqual([expect.stringMatching(/acme-9.* refused stop/)]);
    expect(requests.filter(({ body }) => body.stop)).toHaveLength(1);
  });

  test.each([
    ["temperature", "temperature", 2, 0.5, "temperature: range: 0..1"],
    ["reasoningEffort", "reasoning_effort", "utmost", "low", "Invalid value for 'reasoning_effort'"],
  ])("a refused value of %s is left out, and other values are still sent", async (setting, field, bad, good, said) => {
    const { model, requests } = await setUp((body) => (body[field] === bad ? failure(400, said) : "13"));
    const notes = [];
    for (const value of [bad, good, bad]) notes.push((await one(model, { [setting]: value })).notes?.length);
    expect(requests.map(({ body }) => body[field])).toEqual([bad, undefined, good, undefined]);
    expect(notes).toEqual([1, undefined, 1]);
  });

  test("an over-long prompt is sent once, with its parameters", async () => {
    const said = "This model's maximum context length is 8192 tokens. Lower max_tokens or the temperature.";
    const { model, requests } = await setUp(() => failure(400, said), { temperature: 1, replyTokens: 9 });
    expect(await errorOf(model)).toMatchObject({ code: "context", message: expect.stringContaining("8192") });
    expect(requests).toHaveLength(1);
  });

  test("a refused key is sent once, and is not in the error", async () => {
    const { model, requests } = await setUp(() => failure(401, `Incorrect API key provided: ${KEY}`));
    const error = await errorOf(model);
    expect(error).toMatchObject({ code: "auth", message: expect.stringContaining("Incorrect API key") });
    expect(`${error.stack} ${error.cause}`).not.toContain(KEY);
    expect(requests).toHaveLength(1);
  });

  test("one 429 pauses every model on the endpoint", async () => {
    const endpoint = await serve(async (_body, { call }) => {
      if (call === 0) return failure(429, "Slow down", {}, { "retry-after": "2" });
      await sleep(600);
      return "13";
    });
    const [model, other] = [await create(endpoint, { concurrency: 8 }), await create(endpoint, { name: "other" })];
    const calls = Array.from({ length: 12 }, () => one(model));
    await Promise.race(calls);
    await Promise.all([...calls, one(other)]);
    const [limited, ...rest] = endpoint.requests;
    expect(rest).toHaveLength(13);
    for (const { at } of rest.slice(7)) expect(at - limited.at).toBeGreaterThanOrEqual(2000);
  });

  test("a wait that passes the deadline ends the call at once", async () => {
    const endpoint = await startEndpoint(() => failure(429, "Slow down", {}, { "retry-after": "3600" }));
    paused.push(endpoint);
    const model = await create(endpoint, {});
    const error = await errorOf(model, {}, { deadline: Date.now() + 20_000 });
    expect(error).toMatchObject({ code: "deadline", message: expect.stringMatching(/3[56]\d\d s/) });
    expect(await errorOf(model)).toMatchObject({ code: "quota", message: expect.stringContaining("--timeout") });
    expect(endpoint.requests).toHaveLength(1);
  });

  test.each([
    ["a web page", "<html><body>Sign in to the network</body></html>"],
    ["an error object", { error: { message: "upstream exploded" } }],
    ["no choices", { id: "x", choices: [] }],
  ])("a 200 with %s is a provider error", async (_what, body) => {
    const { model, requests } = await setUp(() => raw(200, body, soon));
    expect((await errorOf(model)).code).toBe("provider");
    expect(requests).toHaveLength(3);
  });

  test("missing usage is estimated and labelled, and the price is unknown", async () => {
    const { model } = await setUp(() => raw(200, completion(["The sum of six and seven is 13."])));
    const reply = await one(model);
    expect(reply).toMatchObject({ estimated: true, inputTokens: 14, outputTokens: 10 });
    expect([model.price, reply.costUsd]).toEqual([undefined, undefined]);
  });

  test.each([
    ["<think>Answer: 11? no</think>Answer: 13", { text: "Answer: 13", reasoning: "Answer: 11? no" }],
    ["could be 11</think>\nAnswer: 13", { text: "Answer: 13", reasoning: "could be 11" }],
    [
      { content: "<think>so far it is 11", finish_reason: "length" },
      { text: "", finish: "length" },
    ],
    [{ reasoning_content: "it is 11" }, { text: "", reasoning: "it is 11", finish: "stop" }],
    [{ reasoning: "it is 11" }, { text: "", reasoning: "it is 11", finish: "stop" }],
  ])("reasoning is kept apart and billed: %j", async (choice, expected) => {
    const reply = await one((await setUp(() => choice)).model);
    expect(reply).toMatchObject(expected);
    expect(reply.outputTokens).toBeGreaterThan(0);
  });

  test("markers are matched literally", async () => {
    const { model } = await setUp(() => "[[mull 11? done]] Answer: 13", { reasoningMarkers: ["[[mull", "done]]"] });
    expect(await one(model)).toMatchObject({ text: "Answer: 13", reasoning: "11?" });
  });

  test("a stop word in the thinking does not end the reply", async () => {
    const written = "<think>I expect an Observation: next</think>Action: look\nObservation: made up";
    const { model, requests } = await setUp((body) => (body.stop ? written.split(body.stop[0])[0] : written));
    for (let turn = 0; turn < 2; turn++) {
      expect((await one(model, { stop: ["Observation:"] })).text).toBe("Action: look");
    }
    expect(requests).toHaveLength(2);
  });

  test("a model that begins to think later is asked again without stop, and both are billed", async () => {
    const turns = ["Action: go", "<think>I expect an ", "<think>I expect an Observation:</think>Action: look"];
    const { model, requests } = await setUp((_body, { call }) => turns[call]);
    const first = await one(model, { stop: ["Observation:"] });
    const second = await one(model, { stop: ["Observation:"] });
    expect(second).toMatchObject({ text: "Action: look", inputTokens: 2 * first.inputTokens });
    expect(requests.map(({ body }) => body.stop)).toEqual([undefined, ["Observation:"], undefined]);
  });

  test("a reply that ran on past its stop string is whole", async () => {
    const { model } = await setUp(() => ({ content: "13\nQ: and then", finish_reason: "length" }));
    expect(await one(model, { stop: ["\nQ:"] })).toMatchObject({ text: "13", finish: "stop" });
  });

  test("tools, tool turns and images go both ways", async () => {
    const call = { id: "c1", type: "function", function: { name: "stock", arguments: '{"sku":"B7"}' } };
    const { model, requests } = await setUp((_body, turn) => (turn.call === 0 ? { tool_calls: [call] } : "12 left"));
    const tools = [{ name: "stock", description: "Counts", parameters: { type: "object" } }];
    const url = "data:image/png;base64,AAAA";
    const asked = {
      role: "user",
      content: [
        { type: "text", text: "How many?" },
        { type: "image", url },
      ],
    };
    const { toolCalls, finish } = await one(model, { messages: [asked], tools });
    expect([finish, toolCalls]).toEqual(["tool-calls", [{ id: "c1", name: "stock", arguments: '{"sku":"B7"}' }]]);

    const turns = [
      { role: "assistant", content: "", toolCalls },
      { role: "tool", toolCallId: "c1", content: "12" },
    ];
    expect((await one(model, { messages: [asked, ...turns], tools })).text).toBe("12 left");
    expect(requests[1].body).toMatchObject({
      tools: [{ type: "function", function: tools[0] }],
      messages: [
        { content: [{ text: "How many?" }, { type: "image_url", image_url: { url } }] },
        { role: "assistant", tool_calls: [call] },
        { role: "tool", tool_call_id: "c1", content: "12" },
      ],
    });
  });

  test("a schema falls back to JSON mode and then to nothing, and that is remembered", async () => {
    const { model, requests } = await setUp((body) =>
      body.response_format ? failure(400, "This response_format type is unavailable now") : "{}",
    );
    const request = { messages: [{ role: "user", content: "Reply in JSON." }], schema: { type: "object" } };
    await one(model, request);
    expect((await one(model, request)).notes).toHaveLength(2);
    const formats = requests.map(({ body }) => body.response_format?.type);
    expect(formats).toEqual(["json_schema", "json_object", undefined, undefined]);
  });

  test("strict mode is asked for only when the schema qualifies", async () => {
    const { model, requests } = await setUp(() => "{}");
    const closed = {
      type: "object",
      properties: { a: { type: "number" } },
      required: ["a"],
      additionalProperties: false,
    };
    const optional = { ...closed, required: [] };
    const nested = { ...closed, properties: { a: { type: "array", items: optional } } };
    for (const schema of [closed, optional, nested]) await one(model, { schema });
    expect(requests.map(({ body }) => body.response_format.json_schema.strict)).toEqual([true, false, false]);
  });

  test.each([
    [429, { code: "insufficient_quota" }, "quota", 1],
    [402, {}, "quota", 1],
    [403, {}, "auth", 1],
    [404, {}, "model", 1],
    [400, {}, "request", 1],
    [501, {}, "request", 1],
    [400, { code: "json_validate_failed" }, "provider", 3],
    [408, {}, "provider", 5],
    [498, {}, "provider", 5],
    [503, {}, "provider", 5],
    [429, {}, "provider", 10],
  ])("HTTP %i %j for one prompt is a %s error after %i attempts", async (status, fields, code, attempts) => {
    const isAsked = ({ messages }) => messages[0].content.includes("6 + 7");
    const { model, requests } = await setUp((body) => (isAsked(body) ? failure(status, "No.", fields, soon) : "OK"));
    expect((await errorOf(model)).code).toBe(code);
    expect(requests.filter(({ body }) => isAsked(body))).toHaveLength(attempts);
  });

  test("a prompt that Ollama cut is an error, and its reply no answer", async () => {
    const usage = { prompt_tokens: 4096, completion_tokens: 1 };
    const { model } = await setUp(() => raw(200, completion(["13"], { usage, system_fingerprint: "fp_ollama" })));
    const messages = [{ role: "user", content: "the fox ".repeat(3000) }];
    expect(await errorOf(model, { messages })).toMatchObject({
      code: "context",
      message: expect.stringContaining("cut"),
    });
  });

  test("a connection that drops is tried again", async () => {
    async function* broken() {
      yield '{"choices":';
      throw new Error("drop");
    }
    const { model } = await setUp((_body, { call }) => (call === 0 ? raw(200, broken()) : "13"));
    expect((await one(model)).text).toBe("13");
  });

  test("a server that was never there is a model error", async () => {
    const { model, endpoint } = await setUp(() => "13");
    await endpoint.close();
    expect(await errorOf(model)).toMatchObject({ code: "model", message: expect.stringContaining("Cannot reach") });
  });

  test("requests in flight are limited, and an abort ends those and the queue", async () => {
    const { model, endpoint, requests } = await setUp(() => new Promise(() => {}), { concurrency: 3 });
    const controller = new AbortController();
    const { signal } = controller;
    const outcomes = Promise.allSettled(Array.from({ length: 500 }, () => start(model, 1, {}, { signal })[0]));
    await vi.waitFor(() => expect(requests).toHaveLength(3), 4000);
    expect(getEventListeners(signal, "abort")).toHaveLength(1);
    controller.abort(new Error("enough"));
    expect(new Set((await outcomes).map(({ reason }) => reason))).toEqual(new Set([signal.reason]));
    await vi.waitFor(() => expect(requests.every(({ aborted }) => aborted)).toBe(true), 4000);
    expect(endpoint.peak).toBe(3);
  });

  test.each([{ concurrency: 0 }, { temperature: -1 }, { price: { input: 1 } }, { reasoningMarkers: ["", ""] }])(
    "refuses the setting %j",
    async (settings) => {
      const message = expect.stringContaining(Object.keys(settings)[0]);
      await expect(setUp(() => "", settings)).rejects.toMatchObject({ code: "input", message });
    },
  );
});
