import { describe, expect, test } from "vitest";
import { batch } from "../../src/eval/index.ts";
import { solve } from "../../src/index.ts";
import { endpointModel } from "../../src/models/openai/model.ts";
import { requestBody } from "../../src/models/openai/request.ts";
import { pricing } from "../../src/models/remote/prices.ts";
import { raw, startEndpoint } from "../support/endpoint.js";
import { MODELS } from "../support/providers/billing.js";
import { billing, documentOf, PROVIDERS, vote, WORKED } from "./spending.js";

const about = (tokens) => `${documentOf(tokens)}\n\nHow many ships came?`;
const total = (requests, field) => requests.reduce((sum, { usage }) => sum + (usage?.[field] ?? 0), 0);

/** What these requests would have cost with no cache, at the standard tier. */
function listPrice(provider, requests) {
  const { input, output } = MODELS[provider];
  return (total(requests, "input") * input + total(requests, "output") * output) / 1e6;
}

describe("prompt caches", () => {
  test.each([
    ["anthropic", 0.35],
    ["google", 0.35],
  ])("on %s, a vote of 8 over 10,000 tokens reads its prompt once in full", async (provider, share) => {
    const standIn = await billing(provider);
    const { usage } = await solve(about(10_000), { model: standIn.model, method: vote(8) });
    expect(standIn.requests.map(({ usage }) => usage.cacheRead > 9000)).toEqual([false, ...Array(7).fill(true)]);
    expect(standIn.billed).toBeLessThan(share * listPrice(provider, standIn.requests));
    expect(usage.costUsd).toBeCloseTo(standIn.billed, 9);
  });

  test("with n, a vote is one request and waits for nothing", async () => {
    const standIn = await billing("openai");
    await solve(about(10_000), { model: standIn.model, method: vote(8) });
    expect(standIn.requests.map(({ body }) => body.n)).toEqual([8]);
  });

  test.each([
    ["a single call", 10_000, "cot"],
    ["a vote on a prompt too short to cache", 500, vote(8)],
  ])("%s writes nothing to Anthropic's cache, however often it is made", async (_, tokens, method) => {
    const standIn = await billing("anthropic");
    for (const seed of [1, 2, 3, 4]) await solve(about(tokens), { model: standIn.model, method, seed });
    expect(standIn.requests.some(({ text }) => text.includes("cache_control"))).toBe(false);
  });

  test("samples of a short prompt do not wait for the first", async () => {
    let release;
    const allThere = new Promise((resolve) => {
      release = resolve;
    });
    let arrived = 0;
    const standIn = await billing("anthropic", () => {
      if (++arrived === 8) release(WORKED);
      return allThere;
    });
    expect((await solve(about(500), { model: standIn.model, method: vote(8) })).usage.calls).toBe(8);
  });

  test.each([
    ["a vote of 2", { method: vote(2) }],
    ["a vote that stops early", { method: "self-consistency" }],
    ["a vote whose budget lets out one sample at a time", { method: vote(2), budget: { costUsd: 0.25 } }],
  ])("%s writes its prompt once, and costs less for it", async (_, options) => {
    const standIn = await billing("anthropic");
    await solve(about(10_000), { model: standIn.model, ...options });
    expect(standIn.requests.filter(({ usage }) => usage.cacheWrite > 0)).toHaveLength(1);
    expect(standIn.billed).toBeLessThan(0.7 * listPrice("anthropic", standIn.requests));
  });

  test("the rows of a job read the instructions that they share, and write nothing of their own", async () => {
    const standIn = await billing("anthropic");
    const rows = Array.from({ length: 12 }, (_, n) => ({ question: `${documentOf(1500, `dock ${n}`)}\n\nHow many?` }));
    await batch(rows, { model: standIn.model, method: "cot", instructions: documentOf(3000) });
    expect(total(standIn.requests, "cacheWrite")).toBeLessThan(3200);
    expect(standIn.requests.filter(({ usage }) => usage.cacheRead > 2900).length).toBeGreaterThanOrEqual(9);
  });

  test("steps that add their own words to one long problem share it, and its text is unchanged", async () => {
    const standIn = await billing("anthropic");
    const problem = about(5000);
    async function tree(cx, root) {
      const step = (words) =>
        cx.generate(root, { name: "step", prompt: () => `${problem}\n\n${words}`, parse: () => ["42"] });
      for (const depth of [1, 2])
        await Promise.all(["left", "middle", "right"].map((way) => step(`Go ${way} ${depth}.`)));
    }
    await solve("Go.", { model: standIn.model, method: tree });
    expect(standIn.requests.map(({ usage }) => usage.cacheRead > 4900)).toEqual([false, ...Array(5).fill(true)]);
    const sent = standIn.requests.map(({ body }) => body.messages[0].content.map(({ text }) => text).join(""));
    expect(sent).toContain(`${problem}\n\nGo right 2.`);
  });

  test("a conversation that grows reads its earlier turns, tool results included", async () => {
    const standIn = await billing("anthropic");
    const model = await endpointModel({ provider: "anthropic", name: MODELS.anthropic.name, env: standIn.env });
    const messages = [{ role: "user", content: "Find the ships." }];
    for (let step = 0; step < 8; step++) {
      const call = { id: `call_${step}`, name: "search", arguments: "{}" };
      messages.push({ role: "assistant", content: "", toolCalls: [call] });
      messages.push({ role: "tool", toolCallId: call.id, content: documentOf(2500, `dock ${step}`) });
      await model.sample({ messages: [...messages] }, { seeds: [step], signal: new AbortController().signal })[0];
    }
    expect(standIn.requests.at(-1).usage.cacheRead).toBeGreaterThan(12_000);
    expect(standIn.billed).toBeLessThan(0.75 * listPrice("anthropic", standIn.requests));
  });

  test("OpenRouter's form of a mark is on a part of the message", () => {
    const messages = [
      { role: "system", content: "Rules" },
      {
        role: "user",
        content: [
          { type: "text", text: "Document" },
          { type: "text", text: "Question" },
        ],
      },
    ];
    const cacheMarks = new Set([messages[0], messages[1].content[0]]);
    const mark = { type: "text", cache_control: { type: "ephemeral" } };
    expect(
      requestBody("anthropic/claude", { request: { messages }, cacheMarks }).messages.map(({ content }) => content),
    ).toEqual([
      [{ ...mark, text: "Rules" }],
      [
        { ...mark, text: "Document" },
        { type: "text", text: "Question" },
      ],
    ]);
  });

  test("when the first sample is lost, the others go on without it", async () => {
    let requests = 0;
    const intercept = () => requests++ === 0 && raw(500, { error: { message: "no" } }, { "x-should-retry": "false" });
    const standIn = await billing("anthropic", undefined, { intercept: (request) => intercept(request) || undefined });
    const result = await solve(about(5000), { model: standIn.model, method: vote(4) });
    expect(result).toMatchObject({ answer: "42", deadEnds: { lost: 1 } });
    expect(standIn.billed).toBeLessThanOrEqual(listPrice("anthropic", standIn.requests) + 1e-12);
  });
});

describe("tiers", () => {
  test.each([
    ["openai", { project: "priority" }, {}, 2],
    ["openai", { project: "priority" }, { tier: "standard" }, 1],
    ["openai", {}, { tier: "flex" }, 0.5],
    ["openai", {}, { providerOptions: { service_tier: "flex" } }, 0.5],
    ["google", {}, { tier: "flex" }, 0.5],
    ["google", {}, { providerOptions: { service_tier: "priority" } }, 2],
  ])("%s, %j, %j: the cost is %d of the list price", async (provider, account, settings, share) => {
    const standIn = await billing(provider, undefined, account);
    const { usage } = await solve("How many?", { model: { name: standIn.model, ...settings }, method: vote(3) });
    expect(standIn.billed).toBeCloseTo(share * listPrice(provider, standIn.requests), 9);
    expect(usage.costUsd).toBeCloseTo(standIn.billed, 9);
  });

  const endless = () => "And so on. ".repeat(5000);
  test.each([
    ["openai", { project: "priority" }, {}],
    ["openai", {}, { tier: "flex" }],
    ["google", {}, { providerOptions: { service_tier: "priority" } }],
    ["anthropic", {}, {}],
    ["anthropic", {}, { price: { input: 3, output: 15 } }],
  ])("%s, %j, %j: replies that fill their limit pass no budget", async (provider, account, settings) => {
    const standIn = await billing(provider, endless, account);
    for (const [seed, costUsd] of [0.03, 0.06, 0.15, 0.6].entries()) {
      standIn.billed = 0;
      const model = { name: standIn.model, ...settings };
      await solve(`${seed} ${about(4000)}`, { model, method: vote(40), budget: { costUsd } });
      expect(standIn.billed).toBeLessThanOrEqual(costUsd);
    }
    expect(standIn.billed).toBeGreaterThan(0.3);
  });

  test("a budget allows for priority until a reply shows the project's tier, and again once one shows that", async () => {
    const { costOf, dearest } = await pricing("openai", "gpt-5.4", {});
    const after = (tier) => {
      if (tier) costOf({ input: 10, output: 10, tier });
      return dearest[0].output;
    };
    expect([undefined, "default", "priority", "default"].map(after)).toEqual([30, 15, 30, 30]);
  });

  test("a long prompt is priced, and reserved for, at its own rates", async () => {
    const { costOf, dearest } = await pricing("google", "gemini-2.5-pro", {});
    expect(costOf({ input: 300_000, output: 1000 })).toBeCloseTo((300_000 * 2.5 + 1000 * 15) / 1e6, 9);
    expect(dearest.at(-1)).toEqual({ over: 200_000, input: 2.5, output: 15 });
  });

  test("your own price is halved only by a tier that the setting asked for", async () => {
    const price = { input: 2, output: 10 };
    const usage = { input: 1e6, output: 0, tier: "flex" };
    expect((await pricing("openai", "acme-9", { price, tier: "flex" })).costOf(usage)).toBe(1);
    expect((await pricing("openai", "acme-9", { price })).costOf(usage)).toBeUndefined();
  });

  test.each([
    ["anthropic:claude-sonnet-4-6", "flex", /no flex tier. Use --tier batch/],
    ["groq:llama-3.1-8b-instant", "batch", /no batch tier/],
    ["local", "batch", /embedded model has no batch tier/],
    ["openai:gpt-5.4", "cheap", /must be "standard", "flex" or "batch"/],
  ])("%s at %s is refused before any call", async (name, tier, message) => {
    await expect(solve("?", { model: { name, tier, ...(name !== "local" && { apiKey: "key" }) } })).rejects.toThrow(
      message,
    );
  });
});

describe("pacing", () => {
  const ask = (model, count, content = "Hi") =>
    Promise.all(
      model.sample(
        { messages: [{ role: "user", content }] },
        { seeds: [...Array(count).keys()], signal: new AbortController().signal },
      ),
    );

  /** An allowance that comes back evenly over `ms`, or all at once. */
  function allowance(kind, limit, ms, { costOf = () => 1, atOnce = false, headerOf }) {
    let [level, at] = [limit, Date.now()];
    const seen = new WeakMap();
    return {
      intercept(request) {
        const now = Date.now();
        if (!atOnce) [level, at] = [Math.min(limit, level + ((now - at) * limit) / ms), now];
        else if (now >= at + ms) [level, at] = [limit, now];
        const fits = level >= costOf(request);
        if (fits) level -= costOf(request);
        const resetMs = Math.ceil(atOnce ? at + ms - now : ((limit - level) * ms) / limit);
        const values = { limit, remaining: Math.floor(level), reset: resetMs };
        seen.set(
          request,
          Object.fromEntries(Object.entries(values).map(([what, value]) => headerOf(kind, what, value))),
        );
        const waitMs = atOnce ? resetMs : Math.ceil(((costOf(request) - level) * ms) / limit);
        return fits ? undefined : raw(429, { error: { message: "Rate limit reached" } }, { "retry-after-ms": waitMs });
      },
      headers: (request) => seen.get(request),
    };
  }
  const anthropics = (kind, what, value) => [
    `anthropic-ratelimit-${kind}-${what}`,
    what === "reset" ? new Date(Date.now() + value).toISOString() : value,
  ];
  const openais = (kind, what, value) => [`x-ratelimit-${what}-${kind}`, what === "reset" ? `${value}ms` : value];

  test.each([
    ["requests at OpenAI", "openai", allowance("requests", 20, 400, { headerOf: openais }), 4],
    [
      "input tokens at Anthropic",
      "anthropic",
      allowance("input-tokens", 2000, 400, { headerOf: anthropics, costOf: () => 100 }),
      4,
    ],
    [
      "requests that come back all at once",
      "openai",
      allowance("requests", 20, 400, { headerOf: openais, atOnce: true }),
      16,
    ],
  ])("a job keeps to an allowance of %s", async (_, provider, limits, mostRefused) => {
    const standIn = await billing(provider, undefined, limits);
    const model = await endpointModel({ provider, name: MODELS[provider].name, env: standIn.env });
    await Promise.all(Array.from({ length: 80 }, () => ask(model, 1, documentOf(100))));
    expect(standIn.requests.filter(({ status }) => status === 429).length).toBeLessThanOrEqual(mostRefused);
  });

  test("rateLimit counts requests and their retries, and not replies", async () => {
    const busy = raw(429, { error: { message: "Slow down" } }, { "retry-after-ms": "1" });
    const endpoint = await startEndpoint((_, { call }) => (call < 3 ? busy : "Hi"));
    const began = Date.now();
    await ask(await endpointModel({ name: "test", baseUrl: endpoint.url, rateLimit: 600, env: {} }), 50);
    await endpoint.close();
    expect(endpoint.requests.map(({ body }) => body.n)).toEqual([50, 50, 50, 50]);
    expect(endpoint.requests[3].at - began).toBeGreaterThanOrEqual(297);
  });
});

test.each(PROVIDERS)("%s: the batch tier is refused outside a job, before anything is sent", async (provider) => {
  const standIn = await billing(provider);
  const solving = solve("?", { model: { name: standIn.model, tier: "batch" }, method: "cot" });
  expect(await solving.catch((error) => ({ reason: error.message }))).toMatchObject({
    reason: expect.stringMatching(/batch, eval or tune/),
  });
  expect(standIn.requests).toEqual([]);
});
