import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { project } from "../support/command.js";
import { failure } from "../support/endpoint.js";

const never = new Promise(() => {});
const PATIENT = { timeout: 30_000, interval: 200 };

test("the answer goes to standard output and progress to standard error, and the run can be shown and deleted", async () => {
  const { coppice, model } = await project(() => "9 * 2 = 18\nAnswer: $18.00");
  const { code, stdout, stderr } = await coppice(["solve", "How much?", ...model]);
  expect([code, stdout]).toEqual([0, "18\n"]);
  expect(stderr).toMatch(/Votes: 18 ×\d.*cost unknown/s);
  expect(stderr).not.toContain("\r");

  const [{ runId, status }] = (await coppice(["runs", "--json"])).json();
  expect(status).toBe("answered");
  expect((await coppice(["show", runId.slice(0, 6)])).stdout).toContain("9 * 2 = 18");
  const shown = (await coppice(["show", runId, "--format", "json"])).json();
  expect(shown.calls[0].request.messages[1].content).toContain("How much?");
  expect((await coppice(["delete", "--older-than", "1d"])).stdout).toBe("Deleted 0 runs.\n");
  expect((await coppice(["delete", runId])).stdout).toBe("Deleted 1 run.\n");
  expect((await coppice(["runs", "--json"])).json()).toEqual([]);
});

test("--json gives the documented fields, from standard input, and a seed reuses replies", async () => {
  const { coppice, model, endpoint } = await project(() => "Answer: 18");
  const solve = () =>
    coppice(["solve", ...model, "--json", "--seed", "1", "--method", "self-consistency(samples=5,stop=none)"], {
      input: "How much?",
    });
  expect((await solve()).json()).toMatchObject({
    runId: expect.any(String),
    status: "answered",
    answer: "18",
    agreement: 1,
    seconds: expect.any(Number),
    usage: {
      calls: 5,
      cachedCalls: 0,
      inputTokens: expect.any(Number),
      outputTokens: expect.any(Number),
      costUsd: null,
    },
  });
  const sent = endpoint.requests.length;
  expect((await solve()).json().usage.cachedCalls).toBe(5);
  expect(endpoint.requests).toHaveLength(sent);
});

test("killed after 7 of 12 calls, resume pays for 5, with no flag repeated and no key stored", async () => {
  let alive = 7;
  const { coppice, model, endpoint, folder } = await project(
    (_, { call }) => (call < alive ? "Answer: 3" : never),
    {},
    { honourN: false },
  );
  const env = { COPPICE_API_KEY: "sk-very-secret-key" };
  const running = coppice(["solve", "How many?", ...model, "--method", "self-consistency(samples=12,stop=none)"], {
    env,
  });
  await vi.waitFor(async () => expect((await coppice(["runs", "--json"])).json()[0].usage.calls).toBe(7), PATIENT);
  running.child.kill("SIGKILL");
  await running;

  const [{ runId, status }] = (await coppice(["runs", "--json"])).json();
  expect(status).toBe("interrupted");
  alive = Infinity;
  const before = endpoint.requests.length;
  const resumed = (await coppice(["resume", runId, "--json"], { env: { ...env, COPPICE_MODEL: "another" } })).json();
  expect(resumed).toMatchObject({ runId, answer: "3", usage: { calls: 12, cachedCalls: 7 } });
  expect(endpoint.requests.length - before).toBe(5);
  expect(endpoint.requests.at(-1).headers.authorization).toContain(env.COPPICE_API_KEY);
  for (const name of readdirSync(join(folder, ".coppice"))) {
    expect(readFileSync(join(folder, ".coppice", name)).includes(env.COPPICE_API_KEY)).toBe(false);
  }
});

test("Ctrl-C cancels the calls, exits with 130 and says how to resume", async () => {
  const { coppice, model, endpoint } = await project(() => never);
  const running = coppice(["solve", "How many?", ...model]);
  await vi.waitFor(() => expect(endpoint.requests).not.toEqual([]), PATIENT);
  running.child.kill("SIGINT");
  expect(await running).toMatchObject({ code: 130, stderr: expect.stringMatching(/coppice resume \w{12}/) });
  await vi.waitFor(() => expect(endpoint.requests.every(({ aborted }) => aborted)).toBe(true));
});

test("a stopped run continues under a raised budget", async () => {
  const { coppice, model } = await project(() => "Answer: 3");
  const method = ["--method", "self-consistency(samples=6,stop=none)"];
  const stopped = await coppice(["solve", "How many?", ...model, ...method, "--max-calls", "2", "--json"]);
  const { runId, status } = stopped.json();
  expect([status, stopped.stderr]).toEqual(["stopped", expect.stringContaining(`resume ${runId} --max-calls N`)]);
  const resumed = (await coppice(["resume", runId, "--max-calls", "9", "--json"])).json();
  expect(resumed).toMatchObject({ status: "answered", usage: { calls: 6, cachedCalls: 2 } });
});

test("a user's TypeScript task loads outside any project, and flags win over .env, which wins over the config", async () => {
  const task = `import { defineTask } from "coppice";
    import { z } from "zod";
    const teams = ["billing", "tech"] as const;
    export default defineTask({ answer: z.object({ team: z.enum(teams) }) });`;
  const { coppice, endpoint, folder } = await project(() => '{"team": "tech"}', {
    "my-task.ts": task,
    ".env": "COPPICE_TEMPERATURE=0.2\nCOPPICE_REPLY_TOKENS=200\n",
  });
  const config = { model: "test", baseUrl: endpoint.url, method: "io", temperature: 0.1, replyTokens: 100 };
  writeFileSync(join(folder, "coppice.config.ts"), `export default ${JSON.stringify(config)};`);
  const { stdout } = await coppice(["solve", "My screen is black", "--task", "./my-task.ts", "--reply-tokens", "300"]);
  expect(stdout).toBe('{"team":"tech"}\n');
  expect(endpoint.requests.map(({ body }) => [body.temperature, body.max_tokens])).toEqual([[0.2, 300]]);
});

test.each([
  [["solve", "Hi", "--method", "bestof"], 'Did you mean "best-of"'],
  [["solve", "Hi", "--max-cals", "3"], "--max-calls"],
  [["solve", "Hi", "--max-calls", "many"], "--max-calls takes a whole number"],
  [["solve", "Hi", "--model", "openai:gpt-5"], "OPENAI_API_KEY"],
  [["solve", "Hi", "--task", "gone.ts"], "no task file"],
  [["solve", "Hi", "--base-url", "http://me:pw@127.0.0.1/v1"], "COPPICE_API_KEY"],
  [["solve", "Hi", "--base-url", "http://127.0.0.1/v1?code=abc"], "COPPICE_API_KEY"],
  [["solve", "Summarise it", "--file", "-"], "standard input: it is empty"],
  [["solve", "--file", "gone.txt"], "gone.txt: the file cannot be read"],
  [["solve"], "empty"],
  [["delete", "--older-than", "30"], "with its unit"],
  [["show", "abc"], "There are no runs"],
  [["slove"], "solve"],
])("%j is bad input, and leaves nothing behind", async (args, message) => {
  const { coppice, folder } = await project(() => "");
  expect(await coppice(args)).toMatchObject({ code: 2, stdout: "", stderr: expect.stringContaining(message) });
  expect(existsSync(join(folder, ".coppice"))).toBe(false);
});

test.each([
  ["no-answer", () => "I am not sure."],
  ["failed", () => failure(401, "Incorrect API key")],
])("%s exits with 1", async (status, script) => {
  const { coppice, model } = await project(script);
  const result = await coppice(["solve", "What is 2 + 2?", ...model, "--method", "cot", "--json"]);
  expect([result.code, result.json().status]).toEqual([1, status]);
});

test("a project that was moved resumes with its config, and a config that names another model is refused", async () => {
  const { coppice, endpoint, folder } = await project(() => "Answer: 3");
  const [before, after] = [join(folder, "before"), join(folder, "after")];
  const configure = (cwd, name) => {
    const config = { model: { name, baseUrl: endpoint.url }, task: "task.mjs" };
    writeFileSync(join(cwd, "coppice.config.json"), JSON.stringify(config));
  };
  mkdirSync(before);
  writeFileSync(join(before, "task.mjs"), 'export default { answer: "number" };');
  configure(before, "test");
  const { runId } = (await coppice(["solve", "How many?", "--max-calls", "1", "--json"], { cwd: before })).json();
  renameSync(before, after);
  const resume = () => coppice(["resume", runId, "--max-calls", "9", "--json"], { cwd: after });

  configure(after, "dearer");
  expect(await resume()).toMatchObject({ code: 2, stderr: expect.stringContaining("used the model test") });
  configure(after, "test");
  expect((await resume()).json()).toMatchObject({ status: "answered", model: "test", usage: { cachedCalls: 1 } });
});

test.each([
  ['{ "apiKey": "hunter22" }', "COPPICE_API_KEY"],
  ['{ "model": "a", "models": { "a": null } }', "takes a model for each name"],
  ['{\n"seed": 1,\n}', "not valid JSON at line 3"],
])("the config %j is bad input", async (config, message) => {
  const { coppice } = await project(() => "", { "coppice.config.json": config });
  expect(await coppice(["solve", "Hi", "--max-calls", "0"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(message),
  });
});

test("a file far past the limit is refused", async () => {
  const { coppice, model } = await project(() => "", { "big.txt": Buffer.alloc(17 * 2 ** 20, "a") });
  const { code, stderr } = await coppice(["solve", "--file", "big.txt", ...model]);
  expect([code, stderr]).toEqual([2, expect.stringContaining("big.txt: it is over the limit of 2 MB")]);
});

test("null is an answer where the schema allows it", async () => {
  const task = 'import { z } from "zod"; export default { answer: z.number().nullable() };';
  const { coppice, model } = await project(() => "null", { "task.ts": task });
  const result = await coppice(["solve", "How many?", ...model, "--task", "task.ts", "--method", "io"]);
  expect([result.code, result.stdout]).toEqual([0, "null\n"]);
});

test.each([
  ["Windows-1252", [0x80, 0x35, 0x0d, 0x3f]],
  ["UTF-32", [0xff, 0xfe, 0, 0, 0xac, 0x20, 0, 0, 0x35, 0, 0, 0, 0x0a, 0, 0, 0, 0x3f, 0, 0, 0]],
])("a file in %s reaches the model as it was written", async (_, bytes) => {
  const { coppice, model, endpoint } = await project(() => "Answer: 5", { "q.txt": Buffer.from(bytes) });
  await coppice(["solve", "--file", "q.txt", ...model, "--method", "io"]);
  expect(endpoint.requests[0].body.messages.at(-1).content).toMatch(/^€5\n\?/);
});
