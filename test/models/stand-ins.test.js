// The providers' own SDKs must be able to use the stand-ins, or what passes against those says nothing.
import Anthropic from "@anthropic-ai/sdk";
import { GoogleGenAI } from "@google/genai";
import OpenAI from "openai";
import { expect, test } from "vitest";
import { KEY } from "../support/providers/index.js";
import { standIn } from "./sampling.js";

const parameters = { type: "object", properties: { sku: { type: "string" } } };
const calls = ["A1", "B7"].map((sku) => ({ name: "stock", input: { sku } }));
const agent = ({ results }) => (results.length ? `Left: ${results}` : { reasoning: "Count both.", toolCalls: calls });
const asked = { role: "user", content: "How many?" };

async function openai(apiKey = KEY) {
  return new OpenAI({ baseURL: `${(await standIn("openai", agent)).origin}/v1`, apiKey });
}

test("OpenAI's SDK runs tools on chat completions, and draws several choices", async () => {
  const client = await openai();
  const tool = { name: "stock", description: "Counts", parameters, parse: JSON.parse, function: ({ sku }) => sku };
  const runner = client.chat.completions.runTools({
    model: "gpt-4.1",
    messages: [asked],
    tools: [{ type: "function", function: tool }],
  });
  expect(await runner.finalContent()).toBe("Left: A1,B7");
  const { choices, usage } = await client.chat.completions.create({ model: "gpt-4.1", messages: [asked], n: 3 });
  expect([choices.length, usage.prompt_tokens, usage.completion_tokens_details.reasoning_tokens]).toEqual([3, 3, 9]);
});

test("OpenAI's SDK carries a tool turn on Responses", async () => {
  const client = await openai();
  const request = {
    model: "gpt-6-luna",
    store: false,
    include: ["reasoning.encrypted_content"],
    tools: [{ type: "function", name: "stock", parameters }],
  };
  const { output } = await client.responses.create({ ...request, input: [asked] });
  const results = output
    .filter(({ type }) => type === "function_call")
    .map((call) => ({ type: "function_call_output", call_id: call.call_id, output: JSON.parse(call.arguments).sku }));
  const last = await client.responses.create({ ...request, input: [asked, ...output, ...results] });
  expect([last.output_text, last.usage.output_tokens]).toEqual(["Left: A1,B7", 3]);
});

test("OpenAI's SDK reads the errors", async () => {
  const request = { model: "gpt-6-luna", messages: [asked], n: 9 };
  await expect((await openai()).chat.completions.create(request)).rejects.toMatchObject({
    param: "n",
    code: "integer_above_max_value",
  });
  await expect((await openai("wrong")).chat.completions.create(request)).rejects.toBeInstanceOf(
    OpenAI.AuthenticationError,
  );
});

test("Anthropic's SDK carries a tool turn with thinking, and reads the errors", async () => {
  const { origin } = await standIn("anthropic", agent);
  const { messages } = new Anthropic({ baseURL: origin, apiKey: KEY, authToken: null });
  const request = { model: "claude-haiku-5-5", max_tokens: 2000, tools: [{ name: "stock", input_schema: parameters }] };
  const { content, stop_reason } = await messages.create({ ...request, messages: [asked] });
  expect([stop_reason, ...content.map(({ type }) => type)]).toEqual(["tool_use", "thinking", "tool_use", "tool_use"]);
  const results = content
    .slice(1)
    .map(({ id, input }) => ({ type: "tool_result", tool_use_id: id, content: input.sku }));
  const turns = [asked, { role: "assistant", content }, { role: "user", content: results }];
  const last = await messages.create({ ...request, messages: turns });
  expect([last.content[0].text, last.usage.output_tokens]).toEqual(["Left: A1,B7", 3]);
  await expect(messages.create({ ...request, messages: turns.slice(0, 2) })).rejects.toMatchObject({
    status: 400,
    type: "invalid_request_error",
  });
});

test("Google's SDK carries a tool turn with its signature, and reads the errors", async () => {
  const { origin } = await standIn("google", agent);
  const client = new GoogleGenAI({ apiKey: KEY, vertexai: false, httpOptions: { baseUrl: origin } });
  const config = { tools: [{ functionDeclarations: [{ name: "stock", parametersJsonSchema: parameters }] }] };
  const chat = client.chats.create({ model: "gemini-3.8-flash", config });
  const { functionCalls, usageMetadata } = await chat.sendMessage({ message: "How many?" });
  expect(usageMetadata.thoughtsTokenCount).toBe(3);
  const message = functionCalls.map(({ name, args }) => ({
    functionResponse: { name, response: { output: args.sku } },
  }));
  expect((await chat.sendMessage({ message })).text).toBe("Left: A1,B7");
  const several = client.models.generateContent({
    model: "gemini-3.8-flash",
    contents: "Hi",
    config: { candidateCount: 2 },
  });
  await expect(several).rejects.toMatchObject({ name: "ApiError", status: 400 });
});
