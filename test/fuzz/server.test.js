import fc from "fast-check";
import { afterAll, beforeAll, expect, test } from "vitest";
import { mockModel } from "../../src/models/mock.ts";
import { createHandler } from "../../src/server/index.ts";
import { city, framesOf, question, weather } from "../server/support.js";
import { fuzz, mutated } from "../support/fuzz.js";
import { nested, reshaped } from "./shapes.js";

const image = "data:image/png;base64,AAAA";
const call = { id: "c1", type: "function", function: { name: "weather", arguments: '{"city":"Oslo"}' } };
const tuning = { temperature: 0.5, top_p: 0.9, metadata: { app: "a" } };
const turns = [
  { role: "system", content: "Be brief." },
  {
    role: "user",
    name: "Ann",
    content: [
      { type: "text", text: "Where?" },
      { type: "image_url", image_url: { url: image, detail: "low" } },
    ],
  },
  { role: "assistant", content: null, tool_calls: [call] },
  { role: "tool", tool_call_id: "c1", content: "sunny" },
];
const items = [
  { role: "user", content: [{ type: "input_image", image_url: image }] },
  { type: "function_call", call_id: "c1", ...call.function },
  { type: "function_call_output", call_id: "c1", output: "sunny" },
];
const format = { type: "json_schema", json_schema: { name: "city", schema: city } };

const BODIES = {
  "chat/completions": [
    { model: "cot", messages: question, ...tuning, stop: ["\n\n"], seed: 1, max_tokens: 50, n: 1 },
    { model: "self-consistency(samples=2)", messages: turns, tools: [weather], tool_choice: weather, stream: true },
    { model: "best-of(samples=2)", messages: question, response_format: format },
    { model: "mock", messages: turns, tools: [weather], stream: true, stream_options: { include_usage: true } },
    { model: "relayed", messages: turns, tools: [weather], n: 2, max_tokens: 50 },
  ],
  responses: [
    { model: "cot", input: "Where?", instructions: "Be brief.", ...tuning, reasoning: { effort: "low" } },
    { model: "io", input: items, tools: [{ type: "function", ...weather.function }], stream: true },
    { model: "coppice", input: "Where?", text: { format: { type: "json_schema", schema: city } }, store: false },
    { model: "relayed", input: items, max_output_tokens: 50 },
  ],
};

const model = mockModel(({ request }) =>
  request.toolChoice ? { toolCalls: [{ id: "c2", ...call.function }] } : 'Answer: {"city":"Oslo"}',
);
/** Stands for a model at an endpoint, so that the rules of a pass-through read the body too. */
const relayed = {
  ...mockModel("Oslo", { name: "relayed" }),
  relay: {
    limitField: "max_tokens",
    withoutKeys: (text) => text,
    async send(_path, body) {
      const text = `{"choices":[],"sent":${JSON.stringify(body).length}}`;
      const stream = Object.assign(ReadableStream.from([Buffer.from(text)]), { text: async () => text });
      return { statusCode: 200, headers: {}, body: stream };
    },
  },
};

let handler;
let record;
beforeAll(async () => {
  const log = (logged) => {
    record = logged;
  };
  handler = await createHandler({ model, models: { relayed }, budget: { calls: 8, tokens: 10_000_000 }, log });
});
afterAll(() => handler.close());

/** Gives the status, once the response is known to be an answer or a refusal in OpenAI's form. */
async function post(route, body) {
  const text = typeof body === "string" || body instanceof Uint8Array ? body : JSON.stringify(body);
  const response = await handler(new Request(`http://localhost/v1/${route}`, { method: "POST", body: text }));
  const said = await response.text();
  expect([200, 400, 402, 413, 422], record?.cause).toContain(response.status);
  if (!response.ok) {
    const words = expect.stringMatching(/\w/);
    expect(JSON.parse(said).error).toMatchObject({ message: words, type: "invalid_request_error", code: words });
    expect(said).not.toContain("call stack");
  }
  for (const { error } of framesOf(said)) expect(error?.code).not.toBe("internal_error");
  return response.status;
}

test.each(Object.entries(BODIES))("any body for %s is answered or cleanly refused", async (route, bodies) => {
  for (const body of bodies) expect(await post(route, body)).toBe(200);
  const texts = bodies.map((body) => JSON.stringify(body));
  const noise = fc.oneof(fc.json(), fc.string({ unit: "binary" }), fc.uint8Array());
  const any = fc.oneof(noise, mutated(texts), { arbitrary: reshaped(bodies), weight: 6 });
  await fuzz(
    fc.asyncProperty(any, async (body) => void (await post(route, body))),
    300,
  );
});

test.each([{ n: { toString: 1 } }, { tools: [{ type: { toString: 1 } }] }])(
  "a pass-through with %j is refused",
  async (fields) => expect(await post("chat/completions", { model: "relayed", ...fields })).toBe(400),
);

test.each([300, 3000, 100_000])("JSON nested %i deep is refused, wherever it is", async (depth) => {
  for (const name of ["cot", "relayed"]) {
    const body = `{"model":"${name}","input":"Hi","stream":true,"metadata":${nested(depth)}}`;
    expect(await post("responses", body)).toBe(400);
  }
});

test("very long lists are read in linear time", async () => {
  const many = (item, count) => Array(count).fill(item);
  const long = { role: "user", content: "word ".repeat(1_000_000) };
  const chat = (fields) => post("chat/completions", { model: "io", messages: question, ...fields });
  expect(await chat({ stop: many("O", 200_000) })).toBe(200);
  expect(await chat({ messages: [long, ...many(turns[2], 20_000)] })).toBe(400);
  expect(await post("responses", { model: "io", input: [long, ...many(items[1], 100_000)] })).toBe(400);
});

test("references to earlier turns cannot add up to more than a body could hold", async () => {
  const body = JSON.stringify({ model: "io", input: "word ".repeat(200_000) });
  const { id } = await (await handler(new Request("http://localhost/responses", { method: "POST", body }))).json();
  expect(await post("responses", { model: "io", input: [{ id }] })).toBe(200);
  expect(await post("responses", { model: "io", input: Array(50_000).fill({ id }) })).toBe(413);
});
