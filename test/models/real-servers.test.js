import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { startEndpoint } from "../support/endpoint.js";
import { connect, errorOf, many, one, total } from "./sampling.js";

const GGUF = process.env.COPPICE_TEST_GGUF && resolve(process.env.COPPICE_TEST_GGUF);
const SLOW = 240_000;
/** Small, so that filling it takes seconds on one core. */
const WINDOW = 256;
const tooLong = { messages: [{ role: "user", content: "The fox ran over the hill and far away. ".repeat(38) }] };
const story = { messages: [{ role: "user", content: "Tell a long story." }], maxTokens: 6, temperature: 0.8 };

/** A suite that needs `program`. */
function describeServer(program, body) {
  const isOnPath = (process.env.PATH ?? "").split(delimiter).some((folder) => existsSync(join(folder, program)));
  const missing = `To test a real ${program}, put it on PATH and set COPPICE_TEST_GGUF to a GGUF file of SmolLM2-135M-Instruct.`;
  if (isOnPath && GGUF) describe(`a real ${program}`, { timeout: SLOW }, body);
  else test(`a real ${program}`, ({ skip }) => skip(missing));
}

async function freeAddress() {
  const placeholder = await startEndpoint(() => "");
  await placeholder.close();
  return new URL(placeholder.url);
}

async function stop(child) {
  if (child?.kill()) await once(child, "exit");
}

function untilReady(url) {
  return vi.waitFor(async () => expect((await fetch(url)).status).toBe(200), { timeout: 60_000, interval: 200 });
}

describeServer("llama-server", () => {
  let child;
  let model;

  beforeAll(async () => {
    const { href, origin, port } = await freeAddress();
    const flags = `--host 127.0.0.1 --port ${port} -np 2 -c ${2 * WINDOW} -t 1 --offline --no-warmup`;
    child = spawn("llama-server", ["-m", GGUF, ...flags.split(" ")], { stdio: "ignore" });
    await untilReady(`${origin}/health`);
    model = await connect({ url: href });
  }, SLOW);
  afterAll(() => stop(child), SLOW);

  test("n is split to fit the slots, and every reply's tokens are counted", async () => {
    const replies = await many(model, 4, { ...story, logprobs: true });
    expect(replies.filter((reply) => reply.inputTokens > 0)).toHaveLength(2);
    expect(replies.every((reply) => reply.text && reply.estimated && reply.logprob < 0)).toBe(true);
    // The server reports 12 for the two requests.
    expect(total(replies, "outputTokens")).toBeGreaterThan(16);
  });

  test("a schema is enforced", async () => {
    const schema = { type: "object", properties: { a: { enum: [7] } }, required: ["a"], additionalProperties: false };
    const { text } = await one(model, { ...story, schema, temperature: 0, maxTokens: 30 });
    expect(JSON.parse(text)).toEqual({ a: 7 });
  });

  test("a prompt that is too long is a context error", async () => {
    expect((await errorOf(model, tooLong)).code).toBe("context");
  });
});

describeServer("ollama", () => {
  let child;
  let home;
  let address;
  const named = (options) =>
    connect({}, { provider: "ollama", name: "smol", env: { OLLAMA_HOST: address.host }, ...options });
  const plain = () => connect({ url: address.href }, { name: "smol" });

  beforeAll(async () => {
    address = await freeAddress();
    home = await mkdtemp(join(tmpdir(), "coppice-ollama-"));
    const settings = { OLLAMA_HOST: address.host, OLLAMA_CONTEXT_LENGTH: String(WINDOW), OLLAMA_NO_CLOUD: "1" };
    const env = { PATH: process.env.PATH, HOME: home, ...settings };
    child = spawn("ollama", ["serve"], { env, stdio: "ignore" });
    await untilReady(`${address.origin}/api/version`);
    await writeFile(join(home, "Modelfile"), `FROM ${GGUF}\nPARAMETER num_thread 1\n`);
    await promisify(execFile)("ollama", ["create", "smol"], { env, cwd: home });
  }, SLOW);
  afterAll(async () => {
    await stop(child);
    await rm(home, { recursive: true, force: true });
  }, SLOW);

  test("the n that it ignores is topped up", async () => {
    const replies = await many(await plain(), 3, story);
    expect(replies.map(({ inputTokens, outputTokens }) => inputTokens > 0 && outputTokens <= 6)).toEqual([
      true,
      true,
      true,
    ]);
  });

  test("reasoning effort is dropped for a model that cannot think", async () => {
    const { notes } = await one(await named({ reasoningEffort: "low" }), story);
    expect(notes).toEqual([expect.stringContaining("refused reasoning_effort")]);
  });

  test("a mistyped model gets the nearest name", async () => {
    expect((await errorOf(await named({ name: "smoll" }))).message).toContain('Did you mean "smol"?');
  });

  test("a prompt that it cuts is an error, by either kind of name", async () => {
    const message = expect.stringMatching(/window of 256.*OLLAMA_CONTEXT_LENGTH=512/);
    for (const model of [await named(), await plain()]) {
      expect(await errorOf(model, { ...tooLong, maxTokens: 1 })).toMatchObject({ code: "context", message });
    }
  });

  const turn = (sentences) => [
    { role: "user", content: "The fox ran over the hill and far away. ".repeat(sentences) },
    { role: "assistant", content: "Noted." },
  ];

  test("a conversation that loses only its first turn is an error", async () => {
    const messages = [...turn(9), ...turn(18), { role: "user", content: "Who ran?" }];
    expect((await errorOf(await named(), { messages, maxTokens: 1 })).code).toBe("context");
  });

  test("a prompt that fits is answered, though the estimate says that it does not", async () => {
    const wordy = { role: "user", content: "Yesterday everyone considered international development. ".repeat(22) };
    for (const messages of [[wordy], [wordy, ...turn(1)]]) {
      expect((await one(await named(), { messages, maxTokens: 1 })).inputTokens).toBeGreaterThan(130);
    }
  });
});
