import { setTimeout as sleep } from "node:timers/promises";
import { Agent, getGlobalDispatcher, setGlobalDispatcher } from "undici";
import { describe, expect, onTestFinished, test } from "vitest";
import { resolveAddress } from "../../src/models/openai/address.ts";
import { endpointModel } from "../../src/models/openai/model.ts";
import { httpFailure } from "../../src/models/remote/failure.ts";
import { pricing } from "../../src/models/remote/prices.ts";
import { retryAfter } from "../../src/models/remote/retry-after.ts";
import { completion, failure, raw } from "../support/endpoint.js";
import { connect, errorOf, many, one, question, serve, soon, start, total } from "./sampling.js";

const numbered = (_body, { call }) => `reply ${call}`;
const sizes = ({ requests }) => requests.map(({ body }) => body.n ?? 1);
const distinct = (replies) => new Set(replies.map((reply) => reply.text)).size;

describe("several replies", () => {
  test("come in one request where n is honoured, with the prompt billed to the first", async () => {
    const endpoint = await serve(numbered);
    const replies = await many(await connect(endpoint), 3);
    expect(sizes(endpoint)).toEqual([3]);
    expect(replies.map((reply) => reply.inputTokens)).toEqual([11, 0, 0]);
  });

  test("an ignored n is topped up, and not relied on again", async () => {
    const endpoint = await serve(numbered, { honourN: false });
    const model = await connect(endpoint);
    expect(distinct([...(await many(model, 5)), ...(await many(model, 2))])).toBe(7);
    expect(sizes(endpoint)).toEqual([5, 1, 1, 1, 1, 1, 1]);
  });

  test.each([
    [400, "'n' : number must be at most 1"],
    [400, "Bad request"],
    [500, "Only one completion choice is allowed"],
  ])("n refused with %i %s becomes single calls, remembered", async (status, message) => {
    const endpoint = await serve((body, turn) => (body.n ? failure(status, message) : numbered(body, turn)));
    const model = await connect(endpoint);
    expect(distinct([...(await many(model, 3)), ...(await many(model, 2))])).toBe(5);
    expect(sizes(endpoint)).toEqual([3, 1, 1, 1, 1, 1]);
  });

  test("a refusal that was not about n is not held against it", async () => {
    const endpoint = await serve((_body, { call }) => (call < 2 ? failure(400, "Bad image") : "13"));
    const model = await connect(endpoint);
    const outcomes = await Promise.allSettled(start(model, 3));
    expect(outcomes.map(({ reason }) => reason.code)).toEqual(["request", "request", "request"]);
    await many(model, 3);
    expect(sizes(endpoint)).toEqual([3, 1, 3]);
  });

  test("n is halved until it fits llama.cpp's slots", async () => {
    const said = "n_cmpl cannot be greater than the number of slots, please increase -np";
    const endpoint = await serve((body, turn) => (body.n > 4 ? failure(400, said) : numbered(body, turn)));
    expect(distinct(await many(await connect(endpoint), 8))).toBe(8);
    expect(sizes(endpoint)).toEqual([8, 4, 4]);
  });

  test("a reply that came is kept when its top-up fails", async () => {
    const endpoint = await serve(
      (_body, { call }) => (call ? failure(500, "Down", {}, { "x-should-retry": "false" }) : "13"),
      {
        honourN: false,
      },
    );
    const [first, second] = await Promise.allSettled(start(await connect(endpoint), 2));
    expect([first.value.text, second.reason.code]).toEqual(["13", "provider"]);
  });

  test("usage that counts one reply of four is estimated for all", async () => {
    const usage = { prompt_tokens: 12, completion_tokens: 230 };
    const endpoint = await serve(() => raw(200, completion(Array(4).fill("word ".repeat(200)), { usage })));
    const replies = await many(await connect(endpoint), 4);
    expect(replies.map(({ outputTokens, estimated }) => [outputTokens, estimated])).toEqual(Array(4).fill([200, true]));
  });
});

describe("refused parameters", () => {
  function picky(body) {
    if ("temperature" in body) return failure(400, "Unsupported value: 'temperature'", { param: "temperature" });
    if ("max_tokens" in body)
      return failure(400, "'max_tokens' is not supported. Use 'max_completion_tokens' instead.");
    return "13";
  }

  test("temperature is dropped, and the cap is renamed and kept", async () => {
    const endpoint = await serve(picky);
    const model = await connect(endpoint, { temperature: 0.7, replyTokens: 50 });
    const { notes } = await one(model);
    await one(model);
    expect(notes.join()).toMatch(/sent as max_completion_tokens.*refused temperature/);
    expect(endpoint.requests).toHaveLength(4);
    expect(endpoint.requests[3].body).toEqual({ model: "test", ...question, max_completion_tokens: 50 });
  });

  test("many in flight all recover, and the queue behind them is spared", async () => {
    const endpoint = await serve(picky);
    const model = await connect(endpoint, { temperature: 0.7, replyTokens: 50, concurrency: 8 });
    await Promise.all(Array.from({ length: 40 }, () => one(model)));
    expect(endpoint.requests.length).toBeLessThanOrEqual(40 + 2 * 8);
  });

  test.each([
    ["Unknown field: max_tokens or max_completion_tokens", 2],
    ["max_tokens is too large: 50. This model supports at most 10 completion tokens", 1],
  ])("the cap is never dropped: %s", async (message, attempts) => {
    const endpoint = await serve(() => failure(400, message));
    expect((await errorOf(await connect(endpoint, { replyTokens: 50 }))).code).toBe("request");
    expect(endpoint.requests).toHaveLength(attempts);
  });

  test("one invalid schema does not turn structured output off for others", async () => {
    const endpoint = await serve(({ response_format: format }) =>
      format?.json_schema.schema.type === "array" ? failure(400, "Invalid schema for response_format 'answer'") : "{}",
    );
    const model = await connect(endpoint);
    for (const type of ["array", "object"]) await one(model, { schema: { type } });
    expect(endpoint.requests.map(({ body }) => "response_format" in body)).toEqual([true, false, true]);
  });
});

describe("waits", () => {
  const date = "Tue, 01 Jan 2030 00:00:00 GMT";
  test.each([
    [{ "retry-after": "2" }, "", 2000],
    [{ "retry-after-ms": "2000", "retry-after": "9" }, "", 2000],
    [{ "retry-after": "Tue, 01 Jan 2030 00:00:02 GMT", date }, "", 2000],
    [{ "x-ratelimit-remaining-tokens": "0", "x-ratelimit-reset-tokens": "1m30s" }, "", 90_000],
    [{ "x-ratelimit-remaining-tokens": "5", "x-ratelimit-reset-tokens": "1m30s" }, "", undefined],
    [{}, "Please try again in 250ms.", 250],
    [{ "retry-after": "soon" }, "", undefined],
  ])("%j %s asks for %s ms", (headers, message, expected) => {
    expect(retryAfter(headers, message)).toBe(expected);
  });

  test("Gemini's limit for each minute is not a spent quota", () => {
    const kindOf = (message) => httpFailure(429, JSON.stringify([{ error: { code: 429, message } }])).kind;
    expect(kindOf("You exceeded your current quota. Please retry in 12.5s.")).toBe("rate-limit");
    expect(kindOf("You exceeded your current quota.")).toBe("quota");
  });

  test("a wait is reported once for the calls that fail together, without the key", async () => {
    const endpoint = await serve((_body, { call }) =>
      call < 3 ? failure(429, "Slow down, hunter22", {}, soon) : "13",
    );
    const model = await connect(endpoint, { apiKey: "hunter22" });
    const reports = [];
    await Promise.all([1, 2, 3].map(() => one(model, {}, { onProgress: (progress) => reports.push(progress) })));
    const message = expect.stringMatching(/rate limited \(HTTP 429: Slow down, \[key]\)\. Trying again in \d s/);
    expect(reports).toEqual([{ stage: "retry", message }]);
  });

  test("headers later than the transport's default timeout", async () => {
    const usual = getGlobalDispatcher();
    onTestFinished(() => setGlobalDispatcher(usual));
    setGlobalDispatcher(new Agent({ headersTimeout: 50 }));
    const { promise: late, resolve } = withResolvers();
    const endpoint = await serve(() => late);
    const reply = one(await connect(endpoint));
    const plain = fetch(`${endpoint.url}/chat/completions`, { method: "POST", body: JSON.stringify(question) });
    await expect(plain).rejects.toMatchObject({ cause: { code: "UND_ERR_HEADERS_TIMEOUT" } });
    resolve("13");
    expect((await reply).text).toBe("13");
    expect(endpoint.requests).toHaveLength(2);
  });

  function withResolvers() {
    let resolve;
    const promise = new Promise((settle) => {
      resolve = settle;
    });
    return { promise, resolve };
  }
});

describe("responses", () => {
  const frame = (chunk) => `data: ${JSON.stringify(chunk)}\r\n\r\n`;
  const delta = (fields, finish_reason = null) => frame({ choices: [{ index: 0, delta: fields, finish_reason }] });
  const stream = (body) => raw(200, body, { "content-type": "text/event-stream" });

  test("a stream split inside a character and a tag reads as the plain reply does", async () => {
    const usage = { prompt_tokens: 12, completion_tokens: 9 };
    const pieces = ["<thi", "nk>é?</th", "ink>答え: 13"];
    const frames = [": ping\r\n\r\n", ...pieces.map((content) => delta({ content })), delta({}, "stop")];
    const bytes = Buffer.from([...frames, frame({ choices: [], usage }), "data: [DONE]\r\n\r\n"].join(""));
    async function* split() {
      yield bytes.subarray(0, bytes.indexOf("答") + 1);
      await sleep(20);
      yield bytes.subarray(bytes.indexOf("答") + 1);
    }
    const endpoint = await serve((_body, { call }) =>
      call ? raw(200, completion([pieces.join("")], { usage })) : stream(split()),
    );
    const model = await connect(endpoint);
    const streamed = await one(model);
    expect(streamed).toEqual({ text: "答え: 13", reasoning: "é?", finish: "stop", inputTokens: 12, outputTokens: 9 });
    expect(await one(model)).toEqual(streamed);
  });

  test("streamed tool calls are joined, with or without an index", async () => {
    const piece = (fields) => delta({ tool_calls: [fields] });
    const frames = [
      piece({ index: 0, id: "a", function: { name: "f", arguments: '{"x"' } }),
      piece({ index: 0, function: { arguments: ":1}" } }),
      piece({ id: "b", function: { name: "g", arguments: "{}" } }),
      delta({}, "tool_calls"),
    ];
    const { toolCalls } = await one(await connect(await serve(() => stream(frames.join("")))));
    expect(toolCalls).toEqual([
      { id: "a", name: "f", arguments: '{"x":1}' },
      { id: "b", name: "g", arguments: "{}" },
    ]);
  });

  test("a stream that breaks off is no reply, and an error inside one is read", async () => {
    const spent = frame({ error: { message: "Pay up", code: "insufficient_quota" } });
    const endpoint = await serve((_body, { call }) => stream(delta({ content: "Answer: 1" }) + (call ? spent : "")));
    expect((await errorOf(await connect(endpoint))).code).toBe("quota");
    expect(endpoint.requests).toHaveLength(2);
  });

  test("what a provider wants back with a tool turn goes back unchanged", async () => {
    const extra_content = { google: { thought_signature: "c2ln" } };
    const call = { id: "c1", type: "function", function: { name: "f", arguments: "{}" }, extra_content };
    const turn = { content: null, reasoning_content: "hm", reasoning_details: [{ data: "x" }], tool_calls: [call] };
    const endpoint = await serve(() => turn);
    const model = await connect(endpoint);
    const { toolCalls, opaque } = JSON.parse(JSON.stringify(await one(model)));
    await one(model, { messages: [{ role: "assistant", content: "", toolCalls, opaque }] });
    expect(endpoint.requests[1].body.messages).toEqual([{ role: "assistant", ...turn }]);
  });

  test("logprobs are averaged, and a refusal is marked", async () => {
    const logprobs = { content: [{ logprob: -1 }, { logprob: -2 }] };
    const model = await connect(
      await serve((body) => (body.logprobs ? { content: "13", logprobs } : { refusal: "No." })),
    );
    expect((await one(model, { logprobs: true })).logprob).toBe(-1.5);
    expect(await one(model)).toMatchObject({ finish: "refusal", text: "No." });
  });

  test("an unknown model gets the nearest name, and a wrong path a hint", async () => {
    const endpoint = await serve(() => failure(404, "model not found"), { models: ["llama3.2", "qwen3"] });
    expect((await errorOf(await connect(endpoint, { name: "lama3.2" }))).message).toContain('Did you mean "llama3.2"?');
    const bare = await connect(endpoint, { baseUrl: endpoint.url.replace("/v1", "") });
    expect(await errorOf(bare)).toMatchObject({ code: "model", message: expect.stringContaining("ends in /v1") });
  });
});

describe("a prompt that the server cuts", () => {
  const document = (tokens) => ({ messages: [{ role: "user", content: "the fox ".repeat(tokens / 2) }] });
  const counting = (prompt_tokens, extra) =>
    serve(() => raw(200, completion(["13"], { usage: { prompt_tokens, completion_tokens: 1 }, ...extra })));

  test.each([
    ["ollama:", { provider: "ollama" }, 4096],
    ["a plain base URL", {}, 4096],
    ["a server that keeps half its window", {}, 2050],
  ])("is an error with %s", async (_how, options, read) => {
    const error = await errorOf(await connect(await counting(read), options), document(6000));
    expect(error).toMatchObject({ code: "context", message: expect.stringContaining("OLLAMA_CONTEXT_LENGTH=8192") });
  });

  test("Ollama is known by its fingerprint when it drops whole messages", async () => {
    const model = await connect(await counting(40, { system_fingerprint: "fp_ollama" }));
    expect((await errorOf(model, document(6000))).code).toBe("context");
  });

  test.each([
    ["a fixed count", 10, 6000, {}],
    ["a thriftier tokenizer", 3900, 6000, { provider: "ollama" }],
    ["a prompt that happens to be 4,096 tokens", 4096, 4300, {}],
    ["a short prompt", 1, 100, { provider: "ollama" }],
  ])("is not suspected for %s", async (_why, read, tokens, options) => {
    expect((await one(await connect(await counting(read), options), document(tokens))).text).toBe("13");
  });
});

describe("keys and addresses", () => {
  const env = { OPENAI_API_KEY: "openai-secret", OPENAI_ORG_ID: "org-secret", OPENAI_BASE_URL: "http://127.0.0.1:1" };

  test("a missing key names its variable, and a mistyped provider gets the nearest", async () => {
    await expect(endpointModel({ provider: "groq", name: "m", env })).rejects.toMatchObject({
      code: "input",
      message: expect.stringContaining("GROQ_API_KEY"),
    });
    await expect(endpointModel({ provider: "opnai", name: "m", env })).rejects.toThrow('Did you mean "openai"?');
  });

  test("a provider's key goes to that provider only", async () => {
    expect(resolveAddress({ provider: "openai", name: "m", env: { ...env, COPPICE_API_KEY: "own" } })).toMatchObject({
      base: "https://api.openai.com/v1",
      authorization: "Bearer openai-secret",
    });
    const endpoint = await serve(() => "13");
    await one(await connect(endpoint, { env }));
    await one(await connect(endpoint, { env, provider: "openai" }));
    await one(await connect(endpoint, { env: { ...env, COPPICE_API_KEY: "own" } }));
    expect(endpoint.requests.map(({ headers }) => headers.authorization)).toEqual([undefined, undefined, "Bearer own"]);
    expect(JSON.stringify(endpoint.requests)).not.toContain("secret");
  });

  test("credentials in the URL are sent, but are in neither the id nor an error", async () => {
    const endpoint = await serve((_body, { request }) =>
      failure(401, `${request.url} ${request.headers.authorization}`),
    );
    const model = await connect(endpoint, {
      baseUrl: `${endpoint.url.replace("//", "//me:pa55word@")}/?api-version=2&key=t0ken`,
    });
    const { message } = await errorOf(model);
    expect(endpoint.requests[0]).toMatchObject({
      url: "/v1/chat/completions?api-version=2&key=t0ken",
      headers: { authorization: `Basic ${btoa("me:pa55word")}` },
    });
    expect(model.id).toContain("api-version=2");
    expect(model.id + message).not.toMatch(new RegExp(`pa55word|t0ken|${btoa("me:pa55word")}`));
  });

  test("a redirect is reported, not followed", async () => {
    const elsewhere = await serve(() => "13");
    const endpoint = await serve(() => raw(307, "", { location: `${elsewhere.url}/chat/completions` }));
    expect((await errorOf(await connect(endpoint))).message).toContain(`redirected to ${elsewhere.url}`);
    expect(elsewhere.requests).toEqual([]);
  });

  test.each([
    ["0.0.0.0", "http://127.0.0.1:11434/v1"],
    [":8000", "http://127.0.0.1:8000/v1"],
    ["box:80", "http://box/v1"],
    ["https://box/ollama/", "https://box/ollama/v1"],
    ["http://box:1/v1", "http://box:1/v1"],
  ])("OLLAMA_HOST=%s is %s", (OLLAMA_HOST, base) => {
    expect(resolveAddress({ provider: "ollama", name: "m", env: { OLLAMA_HOST } }).base).toBe(base);
  });

  test.each([
    { baseUrl: "localhost:8080" },
    { baseUrl: undefined },
    { name: "" },
    { apiKey: "a\nb" },
    { providerOptions: { n: 2 } },
  ])("refuses %j", async (options) => {
    await expect(connect({ url: "http://127.0.0.1:1/v1" }, options)).rejects.toMatchObject({ code: "input" });
  });
});

describe("prices", () => {
  const named = (provider, name, options) => endpointModel({ provider, name, apiKey: "key", env: {}, ...options });

  test("come from the table or the user; only Ollama is free", async () => {
    expect(await named("openai", "gpt-4o")).toMatchObject({
      name: "openai:gpt-4o",
      price: { input: 2.5, output: 10 },
      contextTokens: 128_000,
    });
    const own = { price: { input: 1, output: 2 }, contextTokens: 5 };
    expect(await named("openai", "gpt-4o", own)).toMatchObject(own);
    expect((await named("ollama", "llama3.2")).price).toEqual({ input: 0, output: 0 });
    expect((await named("openai", "acme-9")).price).toBeUndefined();
    expect((await named(undefined, "gpt-4o", { baseUrl: "http://127.0.0.1:1/v1" })).price).toBeUndefined();
  });

  test("cached tokens are discounted", async () => {
    const { costOf } = await pricing("openai", "gpt-4o", {});
    expect(costOf({ input: 1000, cacheRead: 800, output: 100 })).toBeCloseTo(
      (200 * 2.5 + 800 * 1.25 + 100 * 10) / 1e6,
      9,
    );
  });

  test("a reported cost, and thinking that shows only in the total, are shared out exactly", async () => {
    const usage = { prompt_tokens: 100, completion_tokens: 7, total_tokens: 200, cost: 0.003 };
    const replies = await many(await connect(await serve(() => raw(200, completion(["a", "b c", "d"], { usage })))), 3);
    expect(total(replies, "costUsd")).toBeCloseTo(0.003, 12);
    expect(total(replies, "outputTokens")).toBe(100);
  });
});

test("a limit in providerOptions does not undo the budget's", async () => {
  const endpoint = await serve(() => "13");
  const model = await connect(endpoint, { providerOptions: { max_tokens: 900, n_predict: -1 } });
  for (const maxTokens of [50, undefined]) await one(model, { maxTokens });
  expect(endpoint.requests.map(({ body }) => [body.max_tokens, body.n_predict])).toEqual([
    [50, 50],
    [900, -1],
  ]);
});
