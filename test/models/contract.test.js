// What the engine counts on, in every kind of model.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { aiSdkModel } from "../../src/models/ai-sdk.ts";
import { localModel } from "../../src/models/local/model.ts";
import { mockModel } from "../../src/models/mock.ts";
import { tinyLlama } from "../local/tiny-llama.js";
import { startEndpoint } from "../support/endpoint.js";
import { connect, many, one, start, total } from "./sampling.js";

const TEXT = "one two three four five six";
const price = { input: 1, output: 2 };

/** Each model says what it is told: the embedded one, whose weights are made up, by the grammar, and the others by echo. */
const saying = (text, more) => ({
  messages: [{ role: "user", content: text }],
  grammar: `root ::= ${JSON.stringify(text)}`,
  temperature: 0,
  ...more,
});

const folder = mkdtempSync(join(tmpdir(), "coppice-contract-"));
const weights = join(folder, "tiny");
let endpoint;

beforeAll(async () => {
  vi.stubEnv("COPPICE_CACHE_DIR", join(folder, "cache"));
  vi.stubEnv("COPPICE_THREADS", "1");
  mkdirSync(weights);
  for (const [name, content] of Object.entries(tinyLlama())) writeFileSync(join(weights, name), content);
  endpoint = await startEndpoint(({ messages: [{ content }], max_tokens: limit }) =>
    limit ? { content: content.slice(0, limit), finish_reason: "length" } : content,
  );
});
afterAll(async () => {
  vi.unstubAllEnvs();
  await endpoint.close();
  rmSync(folder, { recursive: true, force: true });
});

const backends = {
  mock: () => mockModel(({ prompt }) => prompt, { price, latencyMs: 1 }),
  endpoint: () => connect(endpoint, { price }),
  "AI SDK": () => aiSdkModel(createOpenAICompatible({ name: "acme", baseURL: endpoint.url })("test"), { price }),
  embedded: () => localModel(weights, { price, contextTokens: 256, replyTokens: 100 }),
};

describe.each(Object.entries(backends))("%s", (_name, create) => {
  let model;
  beforeAll(async () => {
    model = await create();
  });

  test("has a name, its price, and the same id each time that it is made", async () => {
    expect(model).toMatchObject({ name: expect.stringMatching(/\w/), price, id: (await create()).id });
  });

  test("gives one promise for each seed, and none for no seed", async () => {
    expect(start(model, 0, saying(TEXT))).toEqual([]);
    expect(await many(model, 3, saying(TEXT))).toMatchObject(Array(3).fill({ text: TEXT, finish: "stop" }));
  });

  test("its replies survive the journal, and are billed in whole tokens", async () => {
    const replies = await many(model, 2, saying(TEXT));
    expect(JSON.parse(JSON.stringify(replies))).toEqual(replies);
    expect(total(replies, "inputTokens")).toBeGreaterThan(0);
    for (const { inputTokens, outputTokens } of replies) {
      expect([Number.isInteger(inputTokens), Number.isInteger(outputTokens) && outputTokens > 0]).toEqual([true, true]);
    }
  });

  test("cuts the text before the earliest stop string", async () => {
    const reply = await one(model, saying(TEXT, { stop: [" five", " three"] }));
    expect(reply).toMatchObject({ text: "one two", finish: "stop" });
  });

  test("keeps reasoning apart, and looks for no stop string in it", async () => {
    const reply = await one(model, saying("<think>maybe three</think>one two three", { stop: [" three"] }));
    expect(reply).toMatchObject({ text: "one two", reasoning: "maybe three", finish: "stop" });
  });

  test("says when a reply ran into its limit", async () => {
    const { text, finish } = await one(model, saying(TEXT, { maxTokens: 3 }));
    expect([finish, text.length < TEXT.length, TEXT.startsWith(text)]).toEqual(["length", true, true]);
  });

  test("an abort rejects its own samples with its reason, and no others", async () => {
    const controller = new AbortController();
    const aborted = Promise.allSettled(start(model, 2, saying(TEXT), { signal: controller.signal }));
    const kept = one(model, saying(TEXT));
    controller.abort(new Error("enough"));
    expect(await aborted).toEqual(Array(2).fill({ status: "rejected", reason: controller.signal.reason }));
    expect((await kept).text).toBe(TEXT);
  });
});
