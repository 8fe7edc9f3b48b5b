// What a user counts on from a hosted model, through every API that Coppice speaks.
import { createAnthropic } from "@ai-sdk/anthropic";
import { createGoogleGenerativeAI } from "@ai-sdk/google";
import { createOpenAI } from "@ai-sdk/openai";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { defineTask, defineTool, solve } from "../../src/index.ts";
import { aiSdkModel } from "../../src/models/ai-sdk.ts";
import { endpointModel } from "../../src/models/openai/model.ts";
import { raw } from "../support/endpoint.js";
import { KEY } from "../support/providers/index.js";
import { errorOf, many, one, soon, standIn, total } from "./sampling.js";

const named = (provider, name) => (at, settings) => endpointModel({ provider, name, env: at.env, ...settings });
const atUrl = (name, path) => (at, settings) =>
  endpointModel({ name, baseUrl: at.origin + path, env: at.env, ...settings });
const object =
  (create, name, root) =>
  (at, { apiKey = KEY, ...settings }) =>
    aiSdkModel(create({ baseURL: at.origin + root, apiKey })(name), settings);

/** Each has its name, its provider, the API that a plain call takes, and a way to make the model. */
const backends = [
  ["openai: by chat completions", "openai", "chat", named("openai", "gpt-4.1")],
  ["openai: by chat, and Responses for tools", "openai", "chat", named("openai", "gpt-6-luna")],
  ["openai: by Responses", "openai", "responses", named("openai", "gpt-5.5-pro")],
  ["anthropic:", "anthropic", "messages", named("anthropic", "claude-haiku-5-5")],
  ["google:", "google", "gemini", named("google", "gemini-3.8-flash")],
  ["--base-url at OpenAI", "openai", "chat", atUrl("gpt-6-luna", "/v1")],
  ["--base-url at Anthropic's compatible layer", "anthropic", "chat", atUrl("claude-haiku-5-5", "/v1")],
  ["--base-url at Google's compatible layer", "google", "chat", atUrl("gemini-3.8-flash", "/v1beta/openai")],
  ["an AI SDK model of OpenAI", "openai", "responses", object(createOpenAI, "gpt-6-luna", "/v1")],
  ["an AI SDK model of Anthropic", "anthropic", "messages", object(createAnthropic, "claude-haiku-5-5", "/v1")],
  ["an AI SDK model of Google", "google", "gemini", object(createGoogleGenerativeAI, "gemini-3.8-flash", "/v1beta")],
];

describe.each(backends)("%s", (title, provider, api, create) => {
  async function setUp(script, settings = {}, options = {}) {
    const at = await standIn(provider, script, options);
    const answered = () => at.requests.filter(({ status }) => status === 200);
    return { ...at, answered, model: await create(at, settings) };
  }

  test("a vote draws separate samples, and counts the tokens that were billed", async () => {
    let drawn = 0;
    const { model, answered } = await setUp(() => ({
      text: `Answer: ${drawn++ === 1 ? 12 : 13}`,
      reasoningTokens: 40,
    }));
    const { answer, usage } = await solve("What is 6 + 7?", {
      model,
      method: "self-consistency(samples=5, stop=none)",
    });
    expect([answer, drawn, answered()[0].api]).toEqual(["13", 5, api]);
    const billed = answered().map((request) => request.usage);
    expect(usage).toMatchObject({ calls: 5, inputTokens: total(billed, "input"), outputTokens: 5 * 43 });
    expect(usage.estimated).toBeUndefined();
    if (provider === "openai" && api === "chat") expect(billed).toHaveLength(1);
  });

  test("a typed answer is held to its schema", async () => {
    const { model } = await setUp(({ schema }) => (schema ? '{"city":"Oslo"}' : "Oslo, I think."));
    const answer = z.strictObject({ city: z.string() });
    expect(
      (await solve("Norway's capital?", { model, method: "io", task: defineTask({ name: "capital", answer }) })).answer,
    ).toEqual({ city: "Oslo" });
  });

  test("an agent makes parallel calls, and its reasoning goes back with them", async () => {
    const toolCalls = ["A1", "B7"].map((sku) => ({ name: "stock", input: { sku } }));
    const { model, answered } = await setUp(({ results }) =>
      results.length ? `Answer: ${results.join(" and ")}` : { reasoning: "Count both.", toolCalls },
    );
    const stock = defineTool({
      name: "stock",
      description: "Counts",
      input: z.object({ sku: z.string() }),
      run: ({ sku }) => `${sku} has 4`,
    });
    const { answer } = await solve("How many?", { model, method: "react", tools: [stock] });
    expect(answer).toBe("A1 has 4 and B7 has 4");
    const [, second, ...more] = answered();
    expect(more).toEqual([]);
    // The AI SDK's model has OpenAI store its reasoning, and refers to that.
    if (second.api !== "chat") expect(second.text).toMatch(/"(signed|sealed)-1"|"item_reference","id":"rs_1"/);
  });

  test("images arrive, inline or by address, with a system message from any turn", async () => {
    const { model } = await setUp(({ images, prompt }) => JSON.stringify([images, /Be brief/.test(prompt)]));
    const urls = ["data:image/png;base64,AAAA", "https://pictures.example/cat.jpg"];
    const content = [{ type: "text", text: "What is it?" }, ...urls.map((url) => ({ type: "image", url }))];
    const messages = [
      { role: "user", content },
      { role: "system", content: "Be brief." },
    ];
    if (title.includes("AI SDK")) messages.reverse();
    expect(JSON.parse((await one(model, { messages })).text)).toEqual([urls, true]);
  });

  test("cached and reasoning tokens are inside the totals", async () => {
    const meter = () => ({ input: 5000, cacheRead: 4000 });
    const { model } = await setUp(() => ({ text: "13", reasoningTokens: 99 }), {}, { meter });
    expect(await one(model)).toMatchObject({ text: "13", inputTokens: 5000, outputTokens: 100 });
  });

  test("a reply that spends its limit on thinking is cut short, and billed", async () => {
    const { model } = await setUp(() => ({ text: "13", reasoningTokens: 9000 }));
    expect(await one(model, { maxTokens: 300 })).toMatchObject({ text: "", finish: "length", outputTokens: 300 });
  });

  test("a refusal is a reply, paid for once", async () => {
    const { model, requests } = await setUp(() => ({ text: "I cannot help with that.", refusal: true }));
    expect(await one(model)).toMatchObject({ finish: "refusal", inputTokens: 4 });
    expect(requests).toHaveLength(1);
  });

  test("a temperature that the model does not take is left out, with a note", async () => {
    const { model, answered } = await setUp(() => "13", { temperature: 0.3 });
    const [{ text, notes = [] }] = await many(model, 2);
    expect([text, /"temperature":0.3/.test(answered()[0].text)]).toEqual(["13", !/temperature/.test(notes.join())]);
  });

  test("an overloaded server is asked again", async () => {
    let asked = 0;
    const { model } = await setUp(() => (asked++ ? "13" : raw(529, { error: { message: "Overloaded" } }, soon)));
    expect([(await one(model)).text, asked]).toEqual(["13", 2]);
  });

  test("a 200 that holds no reply is not taken for an empty one", async () => {
    let asked = 0;
    const { model } = await setUp(() => (asked++ ? "13" : raw(200, {}, soon)));
    expect([(await one(model)).text, asked]).toEqual(["13", 2]);
  });

  test("a wrong key is sent once, and is not in the error", async () => {
    const { model, requests } = await setUp(() => "13", { apiKey: "hunter3-is-wrong" });
    const error = await errorOf(model);
    expect([error.code, requests.length]).toEqual(["auth", 1]);
    expect(`${error.stack} ${error.cause} ${model.id}`).not.toContain("hunter3");
  });
});
