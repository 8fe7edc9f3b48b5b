import { describe, expect, test, vi } from "vitest";
import { createHandler } from "../../src/server/index.ts";
import { mockModel } from "../../src/testing.ts";
import { completion, failure, raw } from "../support/endpoint.js";
import { calling, city, framesOf, inTurn, question, refusal, serving, weather } from "./support.js";

const image = { type: "image_url", image_url: { url: "data:image/png;base64,AAAA", detail: "low" } };
const ranOn = { content: "Answer: 42\nEND and more", finish_reason: "length" };
const never = () => new Promise(() => {});
const chunk = (delta, finish_reason = null) =>
  `data: ${JSON.stringify({ id: "up", choices: [{ index: 0, delta, finish_reason }] })}\n\n`;
const events = (chunks) => raw(200, chunks, { "content-type": "text/event-stream" });

describe("pass-through", () => {
  test("a stream with two tool calls arrives intact, and as it is written", async () => {
    const [first, second] = calling(["weather", '{"city":'], ["weather", '{"city":"Oslo"}']).tool_calls;
    const frames = [
      chunk({ role: "assistant", tool_calls: [{ index: 0, ...first }] }),
      chunk({
        tool_calls: [
          { index: 0, function: { arguments: '"Rome"}' } },
          { index: 1, ...second },
        ],
      }),
      chunk({}, "tool_calls"),
      "data: [DONE]\n\n",
    ];
    let release;
    const held = new Promise((resolve) => {
      release = resolve;
    });
    const { client, upstream } = await serving(() =>
      events(
        (async function* () {
          yield frames[0];
          await held;
          yield* frames.slice(1);
        })(),
      ),
    );
    const body = { model: "test", messages: question, tools: [weather], top_k: 3, logprobs: true };
    const { choices } = await client.chat.completions
      .stream(body)
      .on("chunk", () => release())
      .finalChatCompletion();
    expect(choices[0].finish_reason).toBe("tool_calls");
    expect(choices[0].message.tool_calls).toMatchObject([
      { ...first, function: { arguments: '{"city":"Rome"}' } },
      second,
    ]);
    expect(upstream.requests[0].body).toEqual({ ...body, stream: true });
  });

  test.each(["org/cot-tuned:8b", "cot-tuned", "tot:latest"])("%s is a model, not a method", async (model) => {
    const { post, upstream, logs } = await serving(() => "Hello.", { allowModels: [model] });
    expect((await (await post({ model })).json()).choices[0].message.content).toBe("Hello.");
    expect(upstream.requests.map(({ body }) => body)).toEqual([{ model, messages: question }]);
    expect(logs).toMatchObject([{ model, status: 200, inputTokens: 12, outputTokens: 2 }]);
  });

  test("an earlier reply's citations go back as they came", async () => {
    const { post, upstream } = await serving(() => "Hello.");
    const annotations = [{ type: "url_citation", url_citation: { url: "http://example.com/page" } }];
    const messages = [...question, { role: "assistant", content: "42", annotations }, ...question];
    expect((await post({ model: "test", messages })).status).toBe(200);
    expect(upstream.requests[0].body.messages).toEqual(messages);
  });

  test("an upstream's refusal keeps its status and advice, but not the key", async () => {
    const { post } = await serving(
      () => failure(429, "Slow down, hunter22", {}, { "retry-after": "7", "set-cookie": "a=b" }),
      { model: { apiKey: "hunter22" } },
    );
    const response = await post({ model: "test" });
    expect([response.headers.get("retry-after"), response.headers.get("set-cookie")]).toEqual(["7", null]);
    expect(await refusal(response)).toMatchObject({ status: 429, message: "Slow down, [key]" });
  });

  test("a stream that breaks off ends in an error", async () => {
    const { client } = await serving(() =>
      events(
        (async function* () {
          yield chunk({ role: "assistant", content: "Hal" });
          await new Promise((resolve) => setTimeout(resolve, 50));
          throw new Error("cut");
        })(),
      ),
    );
    await expect(client.chat.completions.stream({ model: "test", messages: question }).done()).rejects.toThrow(
      /broke off/,
    );
  });

  test("responses go to an endpoint's own route where it has one", async () => {
    const behind = await serving(() => "Answer: 42");
    const { client, logs } = await serving(never, {
      model: { name: "coppice", baseUrl: behind.server.url },
      allowModels: ["cot"],
    });
    const response = await client.responses.stream({ model: "cot", input: "What is 6 times 7?" }).finalResponse();
    expect(behind.logs).toMatchObject([{ path: "/v1/responses", model: "cot", runId: response.coppice.runId }]);
    await vi.waitFor(() => expect(logs).toMatchObject([{ status: 200, outputTokens: 3 }]), 10_000);
  });

  test("responses reach an endpoint that knows only chat, with no word added", async () => {
    const { client, upstream } = await serving(() => ({ content: "Hel", finish_reason: "length" }));
    const response = await client.responses.create({ model: "test", input: "Hi", max_output_tokens: 20 });
    expect(response).toMatchObject({ output_text: "Hel", status: "incomplete" });
    expect(upstream.requests[0].body).toEqual({
      model: "test",
      messages: [{ role: "user", content: "Hi" }],
      max_tokens: 20,
    });
  });

  test("Open WebUI's side tasks skip the search", async () => {
    const { post, upstream } = await serving(() => "A title");
    await post({}, { headers: { "x-openwebui-task": "title_generation" } });
    expect(upstream.requests.map(({ body }) => body)).toEqual([{ model: "test", messages: question }]);
  });
});

describe("whole conversations", () => {
  test("a schema, an image, earlier tool turns and settings all reach the model", async () => {
    const { post, upstream } = await serving(
      inTurn('{"city": 7}', '{"city": "Oslo"}', '{"city": "Oslo"}', '{"city": "Rome"}'),
    );
    const messages = [
      { role: "system", content: "Be exact." },
      { role: "user", content: [{ type: "text", text: "Where is this?" }, image] },
      { role: "assistant", content: null, ...calling(["weather", '{"city":"Oslo"}']) },
      { role: "tool", tool_call_id: "call_0", content: "Snow" },
    ];
    const settings = { temperature: 0.2, top_p: 0.9, max_tokens: 300, presence_penalty: 1, reasoning_effort: "low" };
    const response_format = { type: "json_schema", json_schema: { name: "city", schema: city } };
    const { choices, coppice } = await (
      await post({ messages, response_format, tools: [weather], ...settings })
    ).json();
    expect([choices[0].message.content, coppice.usage.calls]).toEqual(['{"city":"Oslo"}', 4]);
    const { body } = upstream.requests[0];
    expect(body).toMatchObject({
      ...settings,
      tools: [weather],
      response_format: { json_schema: { schema: { properties: { answer: city } } } },
    });
    expect(body.messages[0].content).toMatch(/Be exact\.$/);
    expect(body.messages.slice(1, 4)).toEqual(messages.slice(1));
  });

  const user = (part) => [{ role: "user", content: [part] }];
  const schema = (given) => ({ response_format: { type: "json_schema", json_schema: { schema: given } } });
  test.each([
    [{ n: 2 }, /^n: This cannot be honoured/],
    [{ logprobs: true }, /^logprobs/],
    [{ logit_bias: { 1: 5 } }, /^logit_bias/],
    [{ functions: [{ name: "weather" }] }, /^functions/],
    [{ web_search_options: {} }, /^web_search_options/],
    [{ audio: { voice: "x" } }, /^audio/],
    [{ messages: user({ type: "input_audio", input_audio: {} }) }, /messages\[0\].content\[0\].type.*input_audio/],
    [{ messages: user({ type: "image_url", image_url: { url: "file:///tmp/a.png" } }) }, /not an https or a data URL/],
    [{ messages: [] }, /^messages/],
    [{ messages: [{ role: "user", content: " " }] }, /empty/],
    [{ temperature: "hot" }, /^temperature/],
    [{ tools: [{ type: "web_search" }] }, /web_search/],
    [{ tools: [weather, weather] }, /Two tools/],
    [{ tool_choice: "required" }, /no tools/],
    [{ tools: [weather], tool_choice: { type: "function", function: { name: "wether" } } }, /Did you mean "weather"/],
    [{ tools: [weather], model: "tot" }, /tot cannot hand a tool call back/],
    [{ tools: [weather], model: "best-of(method=got)" }, /got, inside .* cannot hand/],
    [{ tools: [weather], model: "fot" }, /program, inside fot, cannot/],
    [schema({ $ref: "#/$defs/none" }), /points to nothing/],
    [schema({ type: "string", pattern: "(" }), /regular expression/],
    [{ model: "react", stream: true }, /something to act with/],
    [{ model: "cot(temprature=1)" }, /Did you mean "temperature"/],
    [{ model: "self-consistancy" }, /Did you mean "self-consistency"/],
    [{ model: undefined }, /Give "model"/],
  ])("%j is refused before any call", async (body, message) => {
    const { post, upstream } = await serving(never);
    expect(await refusal(post(body))).toMatchObject({ status: 400, message: expect.stringMatching(message) });
    expect(upstream.requests).toEqual([]);
  });

  test.each([
    ["chat/completions", { top_k: 20, constructor: 1, min_p: null }, ["top_k", "constructor"]],
    ["chat/completions", { top_k: 20, stream: true }, ["top_k"]],
    ["responses", { input: question, top_k: 20, text: { tone: "dry" } }, ["top_k", "text.tone"]],
    ["responses", { input: question, top_k: 20, stream: true }, ["top_k"]],
  ])("%s accepts %j, and names the unknown fields in its warnings", async (path, body, names) => {
    const { post, upstream } = await serving(() => "Answer: 42");
    const text = await (await post(body, { path })).text();
    const last = body.stream ? framesOf(text).at(-1) : JSON.parse(text);
    const warnings = names.map((name) => `The field "${name}" is not known here, and was ignored.`);
    expect((last.response ?? last).coppice).toMatchObject({ answer: "42", warnings });
    expect(JSON.stringify(upstream.requests)).not.toContain("top_k");
  });

  test.each(["conversation", "prompt"])("a response that needs a stored %s is refused", async (param) => {
    const { post } = await serving(never);
    const refused = await refusal(post({ input: question, [param]: { id: "a" } }, { path: "responses" }));
    expect(refused).toMatchObject({ status: 400, param, code: "unsupported_parameter" });
  });

  test("hints for the provider's cache are accepted, and not sent on", async () => {
    const { post, upstream } = await serving(() => "Answer: 42");
    const hints = { prompt_cache_key: "a", prompt_cache_retention: "24h", prompt_cache_options: { ttl: "30m" } };
    expect((await post({ model: "io", ...hints })).status).toBe(200);
    expect(JSON.stringify(upstream.requests[0].body)).not.toContain("prompt_cache");
  });

  test("a reference to a reply that is not in memory is refused, with the setting that avoids it", async () => {
    const { post } = await serving(never);
    const input = [{ type: "item_reference", id: "msg_1" }, ...question];
    expect(await refusal(post({ input }, { path: "responses" }))).toMatchObject({
      status: 400,
      message: expect.stringContaining("store: false"),
    });
  });

  test("a provider's signature on a tool call goes back to it, though the client drops it", async () => {
    const { post, upstream } = await serving(
      inTurn({ ...calling(["weather", '{"city":"Oslo"}']), extra_content: "signed" }, "Answer: 1"),
    );
    const { message } = (await (await post({ model: "cot", tools: [weather] })).json()).choices[0];
    await post({
      model: "cot",
      tools: [weather],
      messages: [...question, message, { role: "tool", tool_call_id: "call_0", content: "Snow" }],
    });
    expect(upstream.requests[1].body.messages[2].extra_content).toBe("signed");
  });

  test("a signature stays in its own conversation, though the question and the call's id are the same", async () => {
    const signed = (by) => ({ ...calling(["weather", '{"city":"Oslo"}']), extra_content: by });
    const { post, upstream } = await serving(inTurn(signed("Alice"), signed("Bob"), "Answer: 1"));
    const chat = (name, ...later) =>
      post({ model: "cot", tools: [weather], messages: [{ role: "system", content: name }, ...question, ...later] });
    const { message } = (await (await chat("Alice")).json()).choices[0];
    await chat("Bob");
    await chat("Alice", message, { role: "tool", tool_call_id: "call_0", content: "Snow" });
    const turn = upstream.requests[2].body.messages.find(({ role }) => role === "assistant");
    expect(turn.extra_content).toBe("Alice");
  });

  test.each([
    ["a question back", "Which numbers do you mean?", {}, "Which numbers do you mean?", "stop"],
    ["a reply cut short", { content: "First,", finish_reason: "length" }, {}, "First,", "length"],
    ["a reply with a stop string", "Answer: 42\nEND more", { stop: "END" }, "Answer: 42", "stop"],
    ["a reply that ran on past its stop string to its limit", ranOn, { stop: ["END"] }, "Answer: 42", "stop"],
    ["a reply that reached its limit before any stop string", ranOn, { stop: "FIN" }, ranOn.content, "length"],
  ])("%s is sent as a chat client expects", async (_, reply, body, content, finish_reason) => {
    const { post } = await serving(() => reply);
    expect((await (await post(body)).json()).choices).toMatchObject([{ message: { content }, finish_reason }]);
  });

  test("a model with no endpoint passes through, and a text-only one refuses tools and images", async () => {
    const model = { ...mockModel("Hello."), textOnly: true };
    const handler = await createHandler({ model });
    const post = (body) =>
      handler(
        new Request("http://localhost/api/v1/chat/completions", {
          method: "POST",
          body: JSON.stringify({ model: "mock", messages: question, ...body }),
        }),
      );
    expect(framesOf(await (await post({ stream: true })).text()).map(({ choices }) => choices[0].delta)).toEqual([
      { role: "assistant" },
      { content: "Hello." },
      {},
    ]);
    expect((await refusal(post({ tools: [weather] }))).message).toMatch(/no native tool calls/);
    expect((await refusal(post({ model: "cot", messages: user(image) }))).message).toMatch(/cannot read images/);
    expect(model.calls.map(({ request }) => request.messages)).toEqual([question]);
  });
});

describe("streams and endings", () => {
  test("the last chunk sums every inner call, input and output", async () => {
    const { post, upstream } = await serving((_, { call }) =>
      raw(200, completion([`Answer: ${call}\nScore: 5`], { usage: { prompt_tokens: 100, completion_tokens: 7 } })),
    );
    const text = await (
      await post({ model: "best-of(samples=2)", stream: true, stream_options: { include_usage: true } })
    ).text();
    expect(upstream.requests).toHaveLength(4);
    expect(framesOf(text).at(-1)).toMatchObject({
      choices: [],
      usage: { prompt_tokens: 400, completion_tokens: 28, total_tokens: 428 },
    });
    expect(text).toMatch(/data: \[DONE\]\n\n$/);
  });

  test("keep-alives while it thinks, and no spending once the client has gone", async () => {
    const { post, upstream, logs } = await serving(never, { keepAliveSeconds: 0.02 });
    let text = "";
    for await (const piece of (await post({ stream: true })).body.pipeThrough(new TextDecoderStream())) {
      text += piece;
      if (text.includes(": ping") && upstream.requests.length > 0) break;
    }
    await vi.waitFor(() => expect(upstream.requests.map(({ aborted }) => aborted)).toEqual([true]), 10_000);
    await vi.waitFor(() => expect(logs).toMatchObject([{ status: 499, error: "client_gone" }]), 10_000);
  });

  test.each(["cot", "test"])("a client that leaves a plain request to %s cancels it too", async (model) => {
    const { post, upstream } = await serving(never);
    const leaving = new AbortController();
    const response = post({ model }, { signal: leaving.signal }).catch(() => {});
    await vi.waitFor(() => expect(upstream.requests).toHaveLength(1), 10_000);
    leaving.abort();
    await response;
    await vi.waitFor(() => expect(upstream.requests[0].aborted).toBe(true), 10_000);
  });

  test.each([
    [424, () => failure(500, "Down", {}, { "x-should-retry": "false" }), {}],
    [400, () => failure(400, "maximum context length is 8"), {}],
    [402, never, { budget: { seconds: 0.05 } }],
    [422, () => "No JSON here.", {}],
  ])("a run with nothing to send ends in %i, which no client retries", async (status, script, options) => {
    const { post } = await serving(script, options);
    const response = await post({ model: "io", response_format: { type: "json_object" } });
    expect([response.status, response.headers.get("x-should-retry")]).toEqual([status, "false"]);
    expect(response.headers.get("x-coppice-run-id")).toMatch(/^api-/);
  });
});

test("a temperature that the provider refuses is left out with a warning, and a refused top_p is a 400", async () => {
  const { post } = await serving((body) => {
    const refused = ["temperature", "top_p"].find((field) => field in body);
    return refused ? failure(400, `Unsupported parameter: '${refused}'`) : "Answer: 42";
  });
  const { coppice } = await (await post({ model: "cot", temperature: 0.3 })).json();
  expect(coppice).toMatchObject({ answer: "42", warnings: [expect.stringContaining("refused temperature")] });
  expect(await refusal(post({ model: "cot", top_p: 0.5 }))).toMatchObject({ status: 400, code: "upstream_refused" });
});
