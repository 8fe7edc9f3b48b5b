import { createOpenAI } from "@ai-sdk/openai";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { generateText, Output, stepCountIs, streamText, tool } from "ai";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { withMethod } from "../../src/server/index.ts";
import { failure } from "../support/endpoint.js";
import { calling, city, inTurn, question, serving, VOTE, weather } from "./support.js";

const sums = inTurn("It is 41.\nAnswer: 41", "Six sevens.\nAnswer: 42", "Answer: 42.0");
const cities = inTurn(
  '{"city": "Lyon"}',
  '{"reasoning": "The capital.", "answer": {"city": "Paris"}}',
  '{"city": "Paris"}',
);
const calls = inTurn(
  calling(["weather", '{"city":"Lyon"}']),
  calling(["weather", '{"city": "Paris"}']),
  calling(["weather", '{"city":"Paris"}']),
);
const agent = (body, at) => (body.messages.some(({ role }) => role === "tool") ? "Answer: sunny" : calls(body, at));

describe.each([
  ["plain", (api, body) => api.create(body)],
  [
    "streamed",
    (api, body) => ("input" in body ? api.stream(body).finalResponse() : api.stream(body).finalChatCompletion()),
  ],
])("the openai client, %s", (_, send) => {
  test("chat: the winning reply as written, with the run's id and agreement", async () => {
    const { client } = await serving(sums);
    const { choices, coppice } = await send(client.chat.completions, { model: VOTE, messages: question });
    expect(choices).toMatchObject([{ message: { content: "Six sevens.\nAnswer: 42" }, finish_reason: "stop" }]);
    expect(coppice).toMatchObject({
      runId: expect.stringMatching(/^api-/),
      answer: "42",
      agreement: 2 / 3,
      usage: { calls: 3 },
    });
  });

  test("chat: structured output", async () => {
    const { client } = await serving(cities);
    const response_format = { type: "json_schema", json_schema: { name: "city", schema: city } };
    const { choices } = await send(client.chat.completions, { model: VOTE, messages: question, response_format });
    expect(choices[0].message.content).toBe('{"city":"Paris"}');
  });

  test("chat: a tool's round trip", async () => {
    const { client, upstream } = await serving(agent);
    const ask = async (messages) =>
      (await send(client.chat.completions, { model: VOTE, messages, tools: [weather] })).choices[0];
    const { message, finish_reason } = await ask(question);
    expect([finish_reason, message.content]).toEqual(["tool_calls", null]);
    expect(message.tool_calls).toMatchObject([
      { id: "call_0", function: { name: "weather", arguments: '{"city": "Paris"}' } },
    ]);
    const result = { role: "tool", tool_call_id: "call_0", content: "sunny" };
    expect((await ask([...question, message, result])).message.content).toBe("Answer: sunny");
    expect(upstream.requests.at(-1).body.messages[3]).toEqual(result);
  });

  test("responses: text, usage, and a second turn by the first one's id", async () => {
    const { client, upstream } = await serving(sums);
    const first = await send(client.responses, { model: VOTE, input: "What is 6 times 7?", instructions: "Be exact." });
    expect(first.output.at(-1).content[0].text).toBe("Six sevens.\nAnswer: 42");
    expect(first.usage.total_tokens).toBeGreaterThan(first.usage.output_tokens);
    await send(client.responses, { model: VOTE, input: "What is 7 times 6?", previous_response_id: first.id });
    expect(upstream.requests.map(({ body }) => body.messages.map(({ role }) => role))).toEqual([
      ["system", "user"],
      ["system", "user", "assistant", "user"],
    ]);
    expect(upstream.requests.map(({ body }) => body.messages[0].content.includes("Be exact."))).toEqual([true, false]);
  });

  test("responses: structured output", async () => {
    const { client } = await serving(cities);
    const text = { format: { type: "json_schema", name: "city", schema: city } };
    const { output } = await send(client.responses, { model: VOTE, input: "Where?", text });
    expect(output.at(-1).content[0].text).toBe('{"city":"Paris"}');
  });

  test("responses: a tool's round trip", async () => {
    const { client } = await serving(agent);
    const tools = [{ type: "function", ...weather.function }];
    const { output } = await send(client.responses, { model: VOTE, input: question, tools });
    expect(output.at(-1)).toMatchObject({ type: "function_call", name: "weather", arguments: '{"city": "Paris"}' });
    const input = [
      ...question,
      ...output,
      { type: "function_call_output", call_id: output.at(-1).call_id, output: "sunny" },
    ];
    expect((await send(client.responses, { model: VOTE, input, tools })).output.at(-1).content[0].text).toBe(
      "Answer: sunny",
    );
  });

  test("a final failure is shown on both routes, and not tried again", async () => {
    const { client, upstream } = await serving(() => failure(401, "Bad key"));
    await expect(send(client.chat.completions, { model: "cot", messages: question })).rejects.toThrow(/refused access/);
    await expect(send(client.responses, { model: "cot", input: "Why?" })).rejects.toThrow(/refused access/);
    expect(upstream.requests).toHaveLength(2);
  });
});

const openai = (baseURL) => createOpenAI({ baseURL, apiKey: "unused" });
const models = {
  responses: ({ server }) => openai(server.url)(VOTE),
  chat: ({ server }) => openai(server.url).chat(VOTE),
  compatible: ({ server }) =>
    createOpenAICompatible({
      name: "coppice",
      baseURL: server.url,
      supportsStructuredOutputs: true,
      includeUsage: true,
    })(VOTE),
  "in process": ({ upstream }) => withMethod(openai(upstream.url).chat("test"), VOTE),
};

async function streamed(options) {
  let failed;
  const result = streamText({ ...options, onError: ({ error }) => (failed ??= error) });
  await result.consumeStream();
  if (failed) throw new Error(failed.message ?? JSON.stringify(failed));
  return result;
}

describe.each(
  Object.keys(models).flatMap((name) => [
    [name, "plain", generateText],
    [name, "streamed", streamed],
  ]),
)("the AI SDK, %s, %s", (name, _, send) => {
  test("text and usage, then a second turn", async () => {
    const served = await serving(sums);
    const model = models[name](served);
    const first = await send({ model, messages: question });
    expect(await first.text).toMatch(/Answer: 42/);
    expect((await first.usage).outputTokens).toBe(14);
    await send({ model, messages: [...question, ...(await first.response).messages, ...question] });
    expect(served.upstream.requests.at(-1).body.messages[2]).toEqual({ role: "assistant", content: await first.text });
  });

  test("structured output", async () => {
    const output = Output.object({ schema: z.object({ city: z.string() }) });
    const result = await send({ model: models[name](await serving(cities)), prompt: "Where?", output });
    expect(await result.output).toEqual({ city: "Paris" });
  });

  test("only the winning tool call is run", async () => {
    const ran = [];
    const execute = (input) => ran.push(input) && "sunny";
    const tools = { weather: tool({ inputSchema: z.object({ city: z.string() }), execute }) };
    const result = await send({
      model: models[name](await serving(agent)),
      prompt: "Is it dry?",
      tools,
      stopWhen: stepCountIs(3),
    });
    expect([await result.text, ran]).toEqual(["Answer: sunny", [{ city: "Paris" }]]);
  });

  test("a final failure is shown, and not tried again", async () => {
    const served = await serving(() => failure(402, "No balance"));
    await expect(send({ model: models[name](served), prompt: "Why?" })).rejects.toThrow(/quota or balance/);
    expect(served.upstream.requests.length).toBeLessThanOrEqual(name === "in process" ? 3 : 1);
  });
});

test.each(["responses", "compatible", "in process"])("progress streams as reasoning: %s", async (name) => {
  const result = await streamed({ model: models[name](await serving(sums)), messages: question });
  expect(await result.reasoningText).toMatch(/Running self-consistency.*Votes: 42 ×2, 41 ×1/s);
});

test("in process: settings and images reach the model, and what cannot is reported", async () => {
  const served = await serving(sums);
  const model = models["in process"](served);
  const ask = (part) => [{ role: "user", content: [{ type: "text", text: "How many?" }, part] }];
  const messages = ask({ type: "image", image: new Uint8Array([1, 2, 3]), mediaType: "image/png" });
  const { warnings, providerMetadata } = await generateText({
    model,
    messages,
    temperature: 0.3,
    topP: 0.5,
    topK: 4,
    providerOptions: { openai: { user: "u1" } },
  });
  const { body } = served.upstream.requests[0];
  expect(body).toMatchObject({ temperature: 0.3, top_p: 0.5, user: "u1" });
  expect(body.messages[1].content[1].image_url.url).toBe("data:image/png;base64,AQID");
  expect([warnings, providerMetadata.coppice.agreement]).toEqual([[{ type: "unsupported", feature: "topK" }], 2 / 3]);
  const pdf = ask({ type: "file", data: new Uint8Array([1]), mediaType: "application/pdf" });
  await expect(generateText({ model, messages: pdf })).rejects.toThrow(/cannot take a file of type application\/pdf/);
  expect(() => withMethod("gpt-5")).toThrow(/AI SDK model object/);
  expect(() => withMethod(model, { metod: "cot" })).toThrow(/Did you mean "method"/);
});

test("in process: a message's own options are reported, and a refusal is a CoppiceError", async () => {
  const { upstream } = await serving(sums);
  const model = createOpenAI({ baseURL: upstream.url, apiKey: "unused" }).chat("test");
  const providerOptions = { anthropic: { cacheControl: { type: "ephemeral" } } };
  const messages = [{ role: "user", content: [{ type: "text", text: "How many?", providerOptions }] }];
  const { warnings } = await generateText({ model: withMethod(model, "io"), messages });
  expect(warnings).toEqual([{ type: "unsupported", feature: "providerOptions on a message" }]);

  const tools = { weather: tool({ inputSchema: z.object({ city: z.string() }) }) };
  await expect(generateText({ model: withMethod(model, "tot"), messages, tools })).rejects.toMatchObject({
    name: "CoppiceError",
    code: "input",
  });
});
