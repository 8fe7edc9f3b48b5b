// Where providers depart from the protocol, each with the provider's own words.
import { createAnthropic } from "@ai-sdk/anthropic";
import { BasicTracerProvider, InMemorySpanExporter, SimpleSpanProcessor } from "@opentelemetry/sdk-trace-base";
import { MockLanguageModelV3 } from "ai/test";
import { describe, expect, test } from "vitest";
import { solve } from "../../src/index.ts";
import { aiSdkModel } from "../../src/models/ai-sdk.ts";
import { endpointModel } from "../../src/models/openai/model.ts";
import { traceRuns } from "../../src/server/telemetry.ts";
import { mockModel } from "../../src/testing.ts";
import { failure, raw } from "../support/endpoint.js";
import { anthropicError } from "../support/providers/anthropic.js";
import { googleError } from "../support/providers/gemini.js";
import { KEY } from "../support/providers/index.js";
import { openaiError } from "../support/providers/openai.js";
import { connect, errorOf, hosted, many, one, serve, soon, standIn, total } from "./sampling.js";

const tools = ["stock", "price"].map((name) => ({ name, parameters: { type: "object", properties: {} } }));
const calling = ({ tools: [name] }) => (name ? { toolCalls: [{ name, input: {} }] } : "13");
const trail = (requests) => requests.map(({ api, status }) => `${api} ${status}`);
const bodies = (requests) => requests.map(({ body }) => body);

describe("OpenAI", () => {
  test.each([
    ["gpt-5.6-sol", {}, ["responses 200"]],
    ["gpt-6-luna", { reasoningEffort: "none" }, ["chat 200"]],
    ["gpt-6-luna", { providerOptions: { reasoning_effort: "none" } }, ["chat 200"]],
    ["gpt-6-astra", { reasoningEffort: "none" }, ["chat 400", "chat 400", "responses 200"]],
    ["gpt-5.4", {}, ["chat 200"]],
    ["gpt-5.4", { reasoningEffort: "high" }, ["responses 200"]],
    ["gpt-5.3-codex", {}, ["responses 200"]],
  ])("tools on %s with %j go by %j", async (name, settings, expected) => {
    const { model, requests } = await hosted(`openai:${name}`, calling, settings);
    expect((await one(model, { tools })).finish).toBe("tool-calls");
    expect(trail(requests)).toEqual(expected);
  });

  test("at another address, Responses is learned from the refusal, for tools alone and with the effort kept", async () => {
    const { origin, env, requests } = await standIn("openai", calling);
    const model = await endpointModel({ name: "gpt-6-luna", baseUrl: `${origin}/v1`, env, reasoningEffort: "low" });
    await many(model, 2, { tools });
    await many(model, 3);
    expect(trail(requests)).toEqual(["chat 400", "responses 200", "responses 200", "chat 200"]);
    expect(requests[2].body.reasoning).toEqual({ effort: "low" });
  });

  test("a gateway with no Responses API is reported in the words of the first refusal", async () => {
    const endpoint = await serve(() =>
      failure(400, "To use function tools, use /v1/responses or set reasoning_effort to 'none'."),
    );
    const error = await errorOf(await connect(endpoint), { tools });
    expect(error).toMatchObject({ code: "request", message: expect.stringContaining("reasoning_effort to 'none'") });
  });

  test("the 400 for a limit that was reached is a reply cut short, and teaches nothing", async () => {
    const said =
      "Could not finish the message because max_tokens or model output limit was reached. Please try again with higher max_tokens.";
    const { model, requests } = await hosted("openai:gpt-6-luna", ({ limit }) =>
      limit < 10 ? openaiError(400, said) : "13",
    );
    const cut = await many(model, 2, { maxTokens: 5 });
    expect(cut).toMatchObject(Array(2).fill({ finish: "length", outputTokens: 5, estimated: true }));
    expect((await one(model, { maxTokens: 500 })).text).toBe("13");
    expect(bodies(requests).map((body) => body.max_completion_tokens)).toEqual([5, 500]);
  });

  test("n falls to the cap that the refusal names", async () => {
    const { model, requests } = await hosted("openai:gpt-6-luna", () => "13");
    await many(model, 20);
    await many(model, 9);
    expect(
      bodies(requests)
        .map(({ n = 1 }) => n)
        .sort((a, b) => b - a),
    ).toEqual([20, 8, 8, 8, 4, 1]);
  });

  test("Responses gives log-probabilities, takes chat's options, and reads a stream", async () => {
    const providerOptions = { verbosity: "low", max_completion_tokens: 900, seed: 1, stream: true };
    const intercept = async ({ path, body }) => {
      const { body: response } = await at.answer(path, body);
      return raw(
        200,
        `event: response.completed\ndata: ${JSON.stringify({ type: "response.completed", response })}\n\n`,
      );
    };
    const at = await hosted("openai:gpt-5.5-pro", () => "13", { providerOptions }, { intercept });
    const reply = await one(at.model, { logprobs: true, schema: { type: "object" } });
    expect(reply).toMatchObject({ text: "13", logprob: -0.5, notes: [expect.stringContaining('"seed"')] });
    expect(at.requests[0].body).toMatchObject({
      max_output_tokens: 900,
      text: { verbosity: "low", format: { type: "json_schema" } },
    });
  });
});

describe("one request's refusal changes no other request", () => {
  const schema = {
    type: "object",
    properties: { a: { type: "string" } },
    required: ["a"],
    additionalProperties: false,
  };
  const good = { temperature: 0.5, maxTokens: 600, logprobs: true, schema };
  const isBad = (body) => body.messages[0].content === "bad";
  const bad = (more) => ({ ...good, messages: [{ role: "user", content: "bad" }], ...more });

  test.each([
    ["an error that quotes every name", {}, isBad, "Bad text: n temperature max_tokens logprobs response_format"],
    ["an error about the window", {}, isBad, "This model's maximum context length is 300 tokens."],
    [
      "its own schema",
      { schema: { type: "array" } },
      (body) => body.response_format?.json_schema?.schema.type === "array",
      "response_format is not supported",
    ],
    [
      "its own effort",
      { reasoningEffort: "high" },
      (body) => body.reasoning_effort && (body.temperature || body.logprobs),
      "temperature and logprobs are not supported",
    ],
    [
      "its own temperature",
      { temperature: 0 },
      (body) => body.temperature === 0 && body.n,
      "n must be 1 when using greedy sampling, got 2.",
    ],
    ["its own limit", { maxTokens: 9000 }, (body) => body.max_tokens > 700, "max_tokens is too large"],
  ])("%s", async (_, more, refuses, said) => {
    const endpoint = await serve((body) => (refuses(body) ? failure(400, said) : "{}"));
    const model = await connect(endpoint);
    await many(model, 2, good);
    await many(model, 2, bad(more)).catch(() => {});
    const sent = endpoint.requests.length;
    await many(model, 2, good);
    expect(sent).toBeGreaterThan(2);
    expect(bodies(endpoint.requests.slice(sent))).toEqual([endpoint.requests[0].body]);
  });

  test("a parameter that was dropped in vain is sent again", async () => {
    const said = 'Bad property "temperature" in response_format';
    const endpoint = await serve((body) => (body.response_format ? failure(400, said) : "{}"));
    const model = await connect(endpoint);
    await one(model, good);
    await one(model, { temperature: 0.5 });
    expect(endpoint.requests.at(-1).body.temperature).toBe(0.5);
  });
});

describe("Anthropic", () => {
  test.each([
    ["claude-haiku-5-5", "high", { thinking: { type: "adaptive" }, output_config: { effort: "high" } }],
    ["claude-sonnet-4-6", "minimal", { thinking: { type: "adaptive" }, output_config: { effort: "low" } }],
    ["claude-haiku-4-5-20251001", "medium", { thinking: { type: "enabled", budget_tokens: 4096 } }],
    ["claude-sonnet-4-20250514", "low", { thinking: { type: "enabled", budget_tokens: 1024 } }],
    ["claude-haiku-5-5", "none", { thinking: { type: "disabled" } }],
  ])("%s is told of the effort %s", async (name, reasoningEffort, expected) => {
    const { model, requests } = await hosted(`anthropic:${name}`, () => "13", { reasoningEffort });
    await one(model);
    expect(bodies(requests)).toMatchObject([expected]);
  });

  test("a schema with an optional field is enforced, and on the compatible layer costs no other schema", async () => {
    const closed = {
      type: "object",
      properties: { a: { type: "string" } },
      required: ["a"],
      additionalProperties: false,
    };
    const at = await hosted("anthropic:claude-haiku-5-5", ({ schema }) => (schema ? "held" : "free"));
    const compatible = await endpointModel({
      provider: "anthropic",
      name: "claude-haiku-5-5",
      baseUrl: `${at.origin}/v1`,
      env: at.env,
    });
    const said = [];
    for (const model of [at.model, compatible]) {
      for (const schema of [{ ...closed, required: [] }, closed]) said.push((await one(model, { schema })).text);
    }
    expect(said).toEqual(["held", "held", "free", "held"]);
  });

  test("options that were written for the compatible layer keep their meaning", async () => {
    const providerOptions = {
      thinking: { type: "enabled", budget_tokens: 2000 },
      max_completion_tokens: 3000,
      stop: "END",
      seed: 1,
    };
    const { model, requests } = await hosted("anthropic:claude-haiku-4-5", () => "13", {
      providerOptions,
      temperature: 0.5,
    });
    expect((await one(model)).notes.join()).toMatch(/"seed".*temperature/);
    expect(bodies(requests)).toMatchObject([
      { thinking: providerOptions.thinking, max_tokens: 3000, stop_sequences: ["END"] },
    ]);
  });

  test("an option that only the compatible layer takes goes there, with a note", async () => {
    const { model, requests } = await hosted("anthropic:claude-haiku-4-5", () => "13", {
      providerOptions: { stream: true },
    });
    expect((await one(model)).notes).toEqual([expect.stringContaining('"stream"')]);
    expect(trail(requests)).toEqual(["chat 200"]);
  });

  test("a text block may have null for its citations, as the published type allows", async () => {
    const content = [{ type: "text", text: "13", citations: null }];
    const body = { type: "message", content, stop_reason: "end_turn", usage: { input_tokens: 4, output_tokens: 1 } };
    expect((await one((await hosted("anthropic:claude-haiku-5-5", () => raw(200, body))).model)).text).toBe("13");
  });

  test.each([
    anthropicError(
      400,
      "invalid_request_error",
      "You have reached your specified API usage limits. You will regain access on 2027-02-01 at 00:00 UTC.",
    ),
    anthropicError(400, "invalid_request_error", "You have reached your specified workspace API usage limits."),
  ])("a spend cap is a spent quota, which ends an evaluation (%#)", async (response) => {
    const { model, requests } = await hosted("anthropic:claude-haiku-5-5", () => response);
    expect([(await errorOf(model)).code, requests.length]).toEqual(["quota", 1]);
  });
});

describe("no thinking setting passes a budget", () => {
  const price = { input: 1, output: 5 };
  const enabled = { type: "enabled", budget_tokens: 20_000 };
  const named = (spec, settings) => async (script) => hosted(spec, script, { price, ...settings });
  const object = (settings) => async (script) => {
    const at = await standIn("anthropic", script);
    const given = createAnthropic({ baseURL: `${at.origin}/v1`, apiKey: KEY })("claude-haiku-4-5");
    return { ...at, model: await aiSdkModel(given, { price, ...settings }) };
  };

  describe.each([
    [
      "Claude's budget",
      named("anthropic:claude-haiku-4-5", { providerOptions: { thinking: enabled, max_tokens: 30_000 } }),
    ],
    [
      "Claude's budget, on a model that has none",
      named("anthropic:claude-haiku-5-5", { providerOptions: { thinking: enabled } }),
    ],
    ["an effort, as Claude's budget", named("anthropic:claude-haiku-4-5", { reasoningEffort: "max" })],
    ["Claude's effort", named("anthropic:claude-opus-5-5", { reasoningEffort: "max" })],
    [
      "an AI SDK model's budget",
      object({ providerOptions: { anthropic: { thinking: { type: "enabled", budgetTokens: 20_000 } } } }),
    ],
    ["an AI SDK model's default budget", object({ providerOptions: { anthropic: { thinking: { type: "enabled" } } } })],
    ["an AI SDK model's effort", object({ reasoningEffort: "high" })],
    [
      "Gemini's budget",
      named("google:gemini-2.5-flash", {
        reasoningEffort: "high",
        providerOptions: { generation_config: { max_output_tokens: 60_000 } },
      }),
    ],
    [
      "Gemini's level",
      named("google:gemini-3.8-flash", { reasoningEffort: "high", providerOptions: { max_tokens: 60_000 } }),
    ],
    [
      "an effort on chat",
      named("openai:gpt-6-luna", { reasoningEffort: "max", providerOptions: { max_completion_tokens: null } }),
    ],
    [
      "an effort on Responses",
      named("openai:gpt-5.5-pro", { reasoningEffort: "xhigh", providerOptions: { max_output_tokens: 60_000 } }),
    ],
  ])("%s", (_, setUp) => {
    test.each([0.05, 0.005])("$%d, with a model that writes all that it may", async (costUsd) => {
      const { model, requests } = await setUp(() => ({ reasoningTokens: 1e6, text: "word ".repeat(50_000) }));
      await solve("What is 6 + 7?", { model, method: "self-consistency(samples=4)", budget: { costUsd } });
      expect(requests.map(({ status }) => status)).not.toContain(400);
      const billed = requests.map(({ usage }) => usage);
      const spent = (total(billed, "input") * price.input + total(billed, "output") * price.output) / 1e6;
      expect(spent).toBeGreaterThan(costUsd / 2);
      expect(spent).toBeLessThanOrEqual(costUsd);
    });
  });

  test.each([
    ["anthropic.messages", "anthropic", "thinking"],
    ["amazon-bedrock", "bedrock", "reasoningConfig"],
  ])("a v4 model of %s is given the budget that its library would pick for itself", async (provider, key, field) => {
    const mock = new MockLanguageModelV3({ provider, modelId: "claude-sonnet-4-5", doGenerate: { content: [] } });
    await one(await aiSdkModel(Object.assign(mock, { specificationVersion: "v4" }), { reasoningEffort: "high" }), {
      maxTokens: 8000,
    });
    const [{ maxOutputTokens, providerOptions }] = mock.doGenerateCalls;
    expect([maxOutputTokens, providerOptions[key][field].budgetTokens]).toEqual([2000, 6000]);
  });
});

describe("a forced tool call that is refused is asked for by the prompt alone", () => {
  test("on Claude", async () => {
    const { model, requests } = await hosted("anthropic:claude-opus-5-5", calling);
    expect((await one(model, { tools, toolChoice: "required", oneCall: true })).finish).toBe("tool-calls");
    expect(bodies(requests)).toMatchObject([{ tool_choice: { type: "auto", disable_parallel_tool_use: true } }]);
  });

  test("on DeepSeek, with the named tool alone on offer", async () => {
    const endpoint = await serve((body) =>
      body.tool_choice ? failure(400, "Thinking mode does not support this tool_choice") : "13",
    );
    const model = await connect(endpoint);
    for (const toolChoice of ["required", "required", { name: "price" }]) {
      expect((await one(model, { tools, toolChoice })).notes).toEqual([expect.stringContaining("refused tool_choice")]);
    }
    expect(bodies(endpoint.requests).map((body) => (body.tool_choice ? "forced" : body.tools.length))).toEqual([
      "forced",
      2,
      2,
      "forced",
      1,
    ]);
  });
});

describe("Gemini", () => {
  const exhausted = (quotaId) =>
    googleError(
      429,
      "RESOURCE_EXHAUSTED",
      "You exceeded your current quota, please check your plan and billing details.",
      [
        { "@type": "type.googleapis.com/google.rpc.QuotaFailure", violations: [{ quotaId }] },
        { "@type": "type.googleapis.com/google.rpc.RetryInfo", retryDelay: "0.001s" },
      ],
    );

  test("a quota for the day is spent, and one for the minute is waited out", async () => {
    const quotas = [
      "GenerateRequestsPerMinutePerProjectPerModel-FreeTier",
      "GenerateRequestsPerDayPerProjectPerModel-FreeTier",
    ];
    const { model, requests } = await hosted("google:gemini-3.8-flash", () => exhausted(quotas.shift()));
    expect(await errorOf(model)).toMatchObject({ code: "quota", message: expect.stringContaining("daily") });
    expect(requests).toHaveLength(2);
  });

  test.each(["PROHIBITED_CONTENT", "OTHER"])("a prompt blocked as %s is a refusal", async (blockReason) => {
    const blocked = raw(200, {
      promptFeedback: { blockReason },
      usageMetadata: { promptTokenCount: 9, totalTokenCount: 9 },
    });
    const { model, requests } = await hosted("google:gemini-3.8-flash", () => blocked);
    expect([await one(model), requests.length]).toMatchObject([{ finish: "refusal", inputTokens: 9 }, 1]);
  });

  test.each([
    ["MALFORMED_FUNCTION_CALL", "stop"],
    ["CONTINUATION", "length"],
  ])(
    "a reply that ends in %s is billed once, and not asked for again behind the budget's back",
    async (finishReason, finish) => {
      const candidates = [{ finishReason, continuationToken: "more" }];
      const ended = raw(200, { candidates, usageMetadata: { promptTokenCount: 9, thoughtsTokenCount: 50 } });
      const { model, requests } = await hosted("google:gemini-3.8-flash", () => ended);
      expect([await one(model, { maxTokens: 900 }), requests.length]).toMatchObject([{ finish, outputTokens: 50 }, 1]);
    },
  );

  test("log-probabilities, the effort and the compatible layer's options reach its own API", async () => {
    const extra_body = { google: { thinking_config: { include_thoughts: true } } };
    const settings = { reasoningEffort: "low", providerOptions: { top_p: 0.9, extra_body } };
    const { model, requests } = await hosted(
      "google:models/gemini-3.8-flash",
      () => ({ text: "13", reasoning: "Add." }),
      settings,
    );
    expect(await one(model, { logprobs: true })).toMatchObject({ text: "13", reasoning: "Add.", logprob: -0.5 });
    expect(requests[0].body.generationConfig).toMatchObject({
      topP: 0.9,
      thinkingConfig: { thinkingLevel: "low", includeThoughts: true },
    });
  });

  test("a schema with a tuple arrives whole, for a tool and for an answer", async () => {
    const point = { type: "array", prefixItems: [{ type: "number", minimum: -90 }, { type: "number" }] };
    const schema = { type: "object", properties: { point } };
    const { model, requests } = await hosted("google:gemini-3.8-flash", calling);
    await one(model, { tools: [{ name: "locate", parameters: schema }], toolChoice: { name: "locate" }, schema });
    expect(requests[0].body).toMatchObject({
      tools: [{ functionDeclarations: [{ name: "locate", parametersJsonSchema: schema }] }],
      toolConfig: { functionCallingConfig: { mode: "ANY", allowedFunctionNames: ["locate"] } },
      generationConfig: { responseMimeType: "application/json", responseJsonSchema: schema },
    });
  });

  test("an effort that it lacks, and a schema beside tools, are left out", async () => {
    const { model } = await hosted("google:gemini-2.5-flash", calling, { reasoningEffort: "xhigh" });
    const { notes } = await one(model, { tools, schema: { type: "object" } });
    expect(notes.join()).toMatch(/refused reasoning_effort.*refused response_format/);
  });
});

test("OpenRouter's 402 for credit that is held by requests in flight is waited out", async () => {
  const said =
    "This request would exceed your available credits given your current in-flight requests. Retry after in-flight requests settle, or add credits.";
  const held = failure(402, said, { code: 402, metadata: { reason: "in_flight_budget_exhausted" } }, soon);
  const endpoint = await serve((_body, { call }) => (call < 2 ? held : "13"));
  expect((await one(await connect(endpoint))).text).toBe("13");
});

describe("a budget's reply limit is lowered where it is counted against an allowance", () => {
  const groq = (asked) =>
    `Request too large for model \`m\` on tokens per minute (TPM): Limit 4096, Requested ${asked}, please reduce your message size and try again.`;
  const vllm = (asked) =>
    `This model's maximum context length is 4096 tokens. However, you requested ${asked} tokens. Please reduce the length of the messages or completion.`;
  const limited = (status, say) =>
    serve(({ messages, max_tokens }) => {
      const asked = Math.ceil(JSON.stringify(messages).length / 4) + max_tokens;
      return asked > 4096 ? failure(status, say(asked)) : "Answer: 13";
    });
  const budgeted = { method: "io", budget: { costUsd: 1 } };

  test.each([
    ["Groq", 413, groq],
    ["OpenAI", 429, groq],
    ["vLLM", 400, vllm],
  ])("%s", async (_, status, say) => {
    const endpoint = await limited(status, say);
    const model = await connect(endpoint, { price: { input: 1, output: 1 } });
    for (const question of ["6 + 7?", `${"Think hard. ".repeat(400)}6 + 7?`]) {
      expect((await solve(question, { model, ...budgeted })).answer).toBe("13");
    }
    expect((await solve("word ".repeat(9000), { model, ...budgeted })).error).toBe("context");
    const [refused, short, long, ...tooLong] = bodies(endpoint.requests).map((body) => body.max_tokens);
    expect([refused, short > 3800, long > 1500, tooLong.length]).toEqual([8192, true, true, 1]);
  });
});

test.each([
  ["azure:gpt-6-luna", "azure.ai.openai", "gpt-6-luna"],
  ["amazon-bedrock:amazon.nova-pro-v1:0", "aws.bedrock", "amazon.nova-pro-v1:0"],
  ["xai:grok-4", "x_ai", "grok-4"],
  ["mistral:mistral-large-latest", "mistral_ai", "mistral-large-latest"],
  ["google:gemini-3.8-flash", "gcp.gemini", "gemini-3.8-flash"],
  ["llama3:8b", "openai", "llama3:8b"],
])("OpenTelemetry knows %s as %s", async (name, provider, model) => {
  const exporter = new InMemorySpanExporter();
  const tracer = new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }).getTracer("test");
  await solve("6 + 7?", { model: mockModel("Answer: 13", { name }), method: "io", onEvent: traceRuns(tracer) });
  const named = { "gen_ai.provider.name": provider, "gen_ai.request.model": model };
  expect(exporter.getFinishedSpans()).toMatchObject(Array(2).fill({ attributes: named }));
});
