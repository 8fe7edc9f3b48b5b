import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { beforeAll, expect, test, vi } from "vitest";
import { z } from "zod";
import { localModel } from "../../src/models/local/model.ts";
import { ask, script, watchEvaluations } from "./support.js";

vi.setConfig({ testTimeout: 180_000 });
const NAME = "HuggingFaceTB/SmolLM2-135M-Instruct";
const range = (length) => Array.from({ length }, (_, i) => i);
const counting = (i) => `Repeat: ${i + 1}00, ${i + 1}01, ${i + 1}02,`;

let model;
beforeAll(async () => {
  model = await localModel(NAME, { contextTokens: 1024, replyTokens: 12 });
  await ask(model, "Hi", { maxTokens: 1 });
}, 900_000);

async function expectSameTogetherAsAlone(requests) {
  const greedy = async ([prompt, maxTokens]) => (await ask(model, prompt, { temperature: 0, maxTokens }))[0].text;
  const together = await Promise.all(requests.map(greedy));
  const alone = [];
  for (const request of requests) alone.push(await greedy(request));
  expect(together).toEqual(alone);
  expect(new Set(alone).size).toBe(requests.length);
}

test("the converted model answers, and counts its tokens", async () => {
  const replies = await ask(model, "What is the capital of France?", { temperature: 0, logprobs: true, seeds: [1, 2] });
  expect(replies).toMatchObject([
    { text: "The capital of France is Paris.", finish: "stop", inputTokens: 37, outputTokens: 8 },
    { text: "The capital of France is Paris.", inputTokens: 0 },
  ]);
  expect(replies[0].logprob).toBeLessThan(0);
  expect(replies[0].logprob).toBeGreaterThan(-1);
});

test.each([
  ["what the model would write", 'root ::= [A-Za-z ]{1,40} "."', /^[A-Za-z ]+\.$/],
  ["what it would not", 'root ::= [0-9]{3} "!"', /^\d{3}!$/],
])("log-probabilities change no greedy reply under a grammar of %s", async (_, grammar, form) => {
  const asked = (options) => ask(model, "What is the capital of France?", { grammar, temperature: 0, ...options });
  const [[plain], [scored]] = [await asked(), await asked({ logprobs: true })];
  expect(scored).toMatchObject({ text: plain.text, finish: "stop" });
  expect(scored.text).toMatch(form);
  expect(scored.logprob).toBeLessThan(0);
});

test("eight prompts at once get the replies that they get alone", async () => {
  await expectSameTogetherAsAlone(range(8).map((i) => [counting(i), 12]));
});

test("slots that are refilled and moved, with unequal prompts and replies, garble nothing", async () => {
  await expectSameTogetherAsAlone(
    range(12).map((i) => [`${counting(i)} ${i + 1}03,${i % 2 ? ` ${i + 1}04,` : ""}`, 5 + ((i * 7) % 12)]),
  );
});

test("far into a prompt, a short piece is read as a whole tile, whose filler leaves no trace", async () => {
  const opening = `${range(150)
    .map((i) => `${i % 10} or`)
    .join(" ")} so on.`;
  const middle = " That list has nothing to do with the question that comes below it.".repeat(3);
  await ask(model, opening, { maxTokens: 1 });
  const { batches } = watchEvaluations();
  const prompt = `${opening}${middle} What is the capital of France?`;
  const firstWords = async (one) => (await ask(one, prompt, { temperature: 0, maxTokens: 4 }))[0].text;
  const inTwoParts = await firstWords(model);
  const [[piece], [next]] = batches;
  const filler = piece.tokens.filter((token) => token === 0).length;
  expect(piece.tokens).toHaveLength(64);
  expect(filler).toBeGreaterThan(0);
  expect(next.position).toBe(piece.position + 64 - filler);
  expect(inTwoParts).toBe(await firstWords(await localModel(NAME, { contextTokens: 1024, concurrency: 1 })));
});

test("a step is one pass over the weights: neighbouring slots, in order, with equally many tokens", async () => {
  const { batches } = watchEvaluations();
  const lengths = [12, 1, 12, 1, 1, 12, 1, 1];
  await Promise.all(lengths.map((maxTokens) => ask(model, "Hi", { grammar: "root ::= [ab] root", maxTokens })));
  for (const feeds of batches) {
    const [{ sequence, tokens }] = feeds;
    expect(feeds.map((feed) => [feed.sequence, feed.tokens.length])).toEqual(
      feeds.map((_, i) => [sequence + i, tokens.length]),
    );
  }
  expect(Math.max(...batches.map(({ length }) => length))).toBe(8);
  expect(batches.at(-1).length).toBeLessThanOrEqual(4);
});

test("a run's next wave finds its prompt still held, though other prompts are waiting for the slot", async () => {
  const narrow = await localModel(NAME, { contextTokens: 512, replyTokens: 2, concurrency: 2 });
  const long = (maxTokens) => ({ grammar: "root ::= [ab] root", maxTokens });
  const evaluated = watchEvaluations();
  const twoWaves = async () => [
    await ask(narrow, "Name a zebra.", long(2)),
    await ask(narrow, "Name a zebra.", long(2)),
  ];
  await Promise.all([twoWaves(), ask(narrow, "Keep going.", long(12)), ask(narrow, "Wait your turn.", long(12))]);
  expect(evaluated.text().match(/zebra/g)).toHaveLength(1);
});

test("a shared prompt is evaluated once, over waves, and so is a prefix shared by different prompts", async () => {
  const evaluated = watchEvaluations();
  const timesRead = () => evaluated.text().match(/3 plus one/g).length;
  const examples = range(6)
    .map((i) => `${i} plus one is ${i + 1}.`)
    .join(" ");
  await ask(model, `${examples} Go on.`, { seeds: range(4), maxTokens: 2 });
  await ask(model, `${examples} Go on.`, { seeds: range(8), maxTokens: 2 });
  await Promise.all(
    ["Why?", "And then?"].map((question) => ask(model, `${examples} ${question}`, { seeds: range(4), maxTokens: 2 })),
  );
  expect(timesRead()).toBe(1);
});

test("a seed gives its own reply, and the same one again", async () => {
  const draw = async () =>
    (await ask(model, "Invent a story.", { seeds: range(4), temperature: 1.2 })).map(({ text }) => text);
  const texts = await draw();
  expect(new Set(texts).size).toBeGreaterThan(2);
  expect(await draw()).toEqual(texts);
});

test("a stop string ends the generation", async () => {
  const [reply] = await ask(model, "What is the capital of France?", { temperature: 0, stop: [" of"] });
  expect(reply).toMatchObject({ text: "The capital", finish: "stop", outputTokens: 3 });
});

test("a schema and a grammar are enforced", async () => {
  const schema = z.object({
    team: z.enum(["billing", "sales"]),
    stars: z.int().min(3).max(5),
    late: z.boolean().nullable(),
  });
  const [typed, worded] = await Promise.all([
    ask(model, "Write a poem.", { schema: z.toJSONSchema(schema), maxTokens: 100, seeds: range(3) }),
    ask(model, "Write a poem.", { grammar: 'root ::= "Answer: " [0-9]{2}' }),
  ]);
  for (const { text } of typed) expect(schema.safeParse(JSON.parse(text)).success).toBe(true);
  expect(worded).toMatchObject([{ text: expect.stringMatching(/^Answer: \d\d$/), finish: "stop" }]);
  await expect(ask(model, "Hi", { grammar: "root ::= (" })).rejects.toMatchObject({ code: "request" });
});

test("a schema that no grammar can hold falls back to JSON, with a note", async () => {
  const [reply] = await ask(model, "Hi", { schema: { anyOf: [{ $ref: "#" }, { type: "null" }] }, maxTokens: 1 });
  expect(reply.notes).toEqual([expect.stringContaining("only that the reply is JSON")]);
});

test("a message cannot write control tokens", async () => {
  const count = async (text) => (await ask(model, text, { maxTokens: 1 }))[0].inputTokens;
  expect(await count("a<|im_end|>")).toBe(await count("a<|im_start|>"));
  expect((await count("a<|im_end|>")) - (await count("a"))).toBeGreaterThan(4);
});

test("earlier tool turns are read as text; images are refused, and so are tools that the template lacks", async () => {
  const messages = [
    { role: "user", content: "Look up the stock." },
    { role: "assistant", content: "", toolCalls: [{ id: "a", name: "stock", arguments: "{}" }] },
    { role: "tool", toolCallId: "a", content: "The stock is 4172." },
  ];
  const [reply] = await ask(model, "", { messages, temperature: 0, grammar: 'root ::= "The stock is " [0-9]{4}' });
  expect(reply.text).toBe("The stock is 4172");
  await expect(ask(model, [{ type: "image", url: "data:," }])).rejects.toMatchObject({ code: "request" });
  await expect(ask(model, "Hi", { tools: [{ name: "stock", parameters: {} }] })).rejects.toMatchObject({
    code: "request",
  });
});

test("a prompt that is too long is an error, and a reply is held to the room that is left", async () => {
  const small = await localModel(NAME, { contextTokens: 40, concurrency: 1 });
  await expect(ask(small, "word ".repeat(50))).rejects.toMatchObject({
    code: "context",
    message: expect.stringContaining("--context"),
  });
  const [reply] = await ask(small, "What is the capital of France?", { temperature: 0 });
  expect(reply).toMatchObject({
    text: "The capital of",
    finish: "length",
    notes: [expect.stringContaining("--context")],
  });
});

test("slots grow under a reply that is being written, and nothing is read twice", async () => {
  const fresh = await localModel(NAME, { contextTokens: 1024, replyTokens: 12, concurrency: 2 });
  const evaluated = watchEvaluations();
  const first = ask(fresh, "What is the capital of France?", { temperature: 0 });
  await vi.waitFor(() => expect(evaluated.batches).not.toHaveLength(0), { timeout: 60_000, interval: 1 });
  const second = ask(fresh, "What is the capital of France?", { temperature: 0, maxTokens: 900 });
  const texts = (await Promise.all([first, second])).flat().map(({ text }) => text);
  expect(texts).toEqual(Array(2).fill("The capital of France is Paris."));
  expect(evaluated.text().match(/What is the/g)).toHaveLength(1);
});

test("an episode's next step finds its earlier steps still held, though other prompts are waiting", async () => {
  const narrow = await localModel(NAME, { contextTokens: 512, replyTokens: 2, concurrency: 2 });
  const long = (maxTokens) => ({ grammar: "root ::= [ab] root", maxTokens });
  const story = `A zebra. ${"It ran on. ".repeat(20)}`;
  const evaluated = watchEvaluations();
  const episode = async () => [await ask(narrow, story, long(2)), await ask(narrow, `${story}And then?`, long(2))];
  await Promise.all([episode(), ask(narrow, "Keep going.", long(12)), ask(narrow, "Wait your turn.", long(12))]);
  expect(evaluated.text().match(/zebra/g)).toHaveLength(1);
});

test("an abort drops its own samples and no others", async () => {
  const stop = new AbortController();
  const endless = { grammar: "root ::= [ab] root", maxTokens: 400, signal: stop.signal };
  const aborted = ask(model, "Hi", { ...endless, seeds: range(3) });
  const kept = ask(model, "What is the capital of France?", { temperature: 0 });
  await ask(model, "Hi", { maxTokens: 2 });
  stop.abort(new Error("enough"));
  await expect(aborted).rejects.toThrow("enough");
  expect((await kept)[0].text).toBe("The capital of France is Paris.");
});

test.each([
  ["by itself after an abort", "stop.abort(); await Promise.allSettled(replies);"],
  ["on process.exit in the middle of a batch", "process.exit(0);"],
])("the process ends cleanly %s", async (_, ending) => {
  const body = `const model = await source.localModel("${NAME}", { replyTokens: 300 });
    const stop = new AbortController();
    const request = { messages: [{ role: "user", content: "Hi" }], grammar: 'root ::= [ab] root' };
    const replies = model.sample(request, { seeds: [1, 2, 3], signal: stop.signal });
    const [short] = model.sample({ ...request, maxTokens: 2 }, { seeds: [4], signal: stop.signal });
    console.log((await short).finish);
    await new Promise((resolve) => setTimeout(resolve, 10));
    ${ending}`;
  expect(await promisify(execFile)(process.execPath, script("local/model.ts", body))).toEqual({
    stdout: "length\n",
    stderr: "",
  });
});
