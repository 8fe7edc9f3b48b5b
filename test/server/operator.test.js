import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { trace } from "@opentelemetry/api";
import { BasicTracerProvider, InMemorySpanExporter, SimpleSpanProcessor } from "@opentelemetry/sdk-trace-base";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { calculator } from "../../src/built-in-tools.ts";
import { prepare } from "../../src/config/prepare.ts";
import { setupOf } from "../../src/config/recipe.ts";
import { solve } from "../../src/index.ts";
import { openHandler } from "../../src/server/handler.ts";
import { createHandler, traceRuns } from "../../src/server/index.ts";
import { openTargets } from "../../src/server/targets.ts";
import { openStore } from "../../src/store/index.ts";
import { mockModel } from "../../src/testing.ts";
import { project } from "../support/command.js";
import { failure } from "../support/endpoint.js";
import { scripted } from "../support/engine.js";
import { folder, question, refusal, serving, VOTE, weather } from "./support.js";

const ok = () => "Answer: 42";
const until = (check) => vi.waitFor(check, 20_000);

/** A script that answers once it is released. */
function held() {
  let release;
  const released = new Promise((resolve) => {
    release = resolve;
  });
  return { release, script: () => released.then(ok) };
}

describe("access", () => {
  const status = async (options, url, headers) =>
    (await (await createHandler({ model: mockModel(""), ...options }))(new Request(url, { headers }))).status;
  const local = "http://127.0.0.1:7410/v1/models";
  const site = "https://app.example";

  test.each([
    [200, {}, local, {}],
    [200, {}, "http://[::1]/v1/models", {}],
    [403, {}, "http://localhost.example/v1/models", {}],
    [200, { hosts: ["llm.example"] }, "http://llm.example:80/v1/models", {}],
    [403, {}, local, { origin: site }],
    [403, {}, local, { origin: "null" }],
    [200, { origins: [site] }, local, { origin: site }],
    [401, { key: "secret" }, local, {}],
    [401, { key: "secret" }, local, { authorization: "Bearer secre" }],
    [200, { key: "secret" }, "http://llm.example/v1/models", { authorization: "Bearer secret" }],
    [200, { key: "secret" }, "http://llm.example/health", {}],
    [404, {}, "http://localhost/v1/embeddings", {}],
    [200, {}, `${local}/cot`, {}],
    [404, {}, `${local}/org/other`, {}],
  ])("%i under %j for %s with %j", async (wanted, ...request) => expect(await status(...request)).toBe(wanted));

  test("a listed origin passes its preflight, and can read the reply", async () => {
    const { server, post } = await serving(ok, { origins: [site], key: "secret" });
    const preflight = await fetch(`${server.url}/responses`, { method: "OPTIONS", headers: { origin: site } });
    const response = await post({ stream: true }, { headers: { origin: site, authorization: "Bearer secret" } });
    expect([preflight, response].map(({ headers }) => headers.get("access-control-allow-origin"))).toEqual([
      site,
      site,
    ]);
    expect(await response.text()).toContain("[DONE]");
  });
});

describe("what a request may reach and spend", () => {
  const file = [{ role: "user", content: [{ type: "image_url", image_url: { url: "file:///tmp/a.png" } }] }];
  test.each([
    { model: "openai:gpt-5" },
    { model: "local:/tmp/model.gguf" },
    { model: "best-of(judge=openai:gpt-5)" },
    { model: "fot(size=1,tree=escalate(model=local))" },
    { model: "got(graph=plan.json)" },
    { model: "react(tools=calculator)" },
    { model: "best-of(method=react(multiply=true))" },
    { model: "self-consistency(samples=11)" },
    { model: "fot(size=4,tree=(cot,best-of(samples=3)))" },
    { model: "best-of(method=self-consistency)" },
    { model: "cot", max_tokens: 5000 },
    { model: "test", max_tokens: 5000 },
    { model: "test", max_tokens: -1 },
    { model: "test", n: 11 },
    { model: "test", api_base: "http://127.0.0.1" },
    { model: "test", models: ["other"] },
    { model: "test", tools: [{ type: "mcp" }] },
    { model: "test", web_search_options: {} },
    { model: "test", plugins: [{ id: "web" }] },
    { model: "test", n_predict: -1 },
    { model: "test", messages: file },
  ])("%j gets a 400 before any call, even where * is allowed", async (body) => {
    const { post, upstream } = await serving(ok, { allowModels: ["*"], budget: { calls: 10, tokens: 4000 } });
    expect([(await post(body)).status, upstream.requests]).toEqual([400, []]);
  });

  test("a field that is named like one of the operator's settings sets nothing", async () => {
    const { post } = await serving(ok);
    const { coppice } = await (await post({ model: "cot", task: "./task.js" })).json();
    expect(coppice).toMatchObject({ answer: "42", warnings: [expect.stringContaining('"task"')] });
  });

  test("only the models that the operator names are reached", async () => {
    const { post, upstream, client } = await serving(ok, {
      allowModels: ["small", "team/*"],
      recipes: { careful: { method: "cot", model: "private" } },
    });
    for (const model of ["other", "private", "best-of(judge=other)"])
      expect(await refusal(post({ model }))).toMatchObject({ status: 400, code: "model_not_found" });
    for (const model of ["small", "team/a", "careful"]) expect((await post({ model })).status).toBe(200);
    expect(upstream.requests.map(({ body }) => body.model)).toEqual(["small", "team/a", "private"]);
    const listed = (await client.models.list()).data.map(({ id }) => id);
    expect(listed).toEqual(expect.arrayContaining(["coppice", "careful", "self-consistency", "test", "small"]));
  });

  test("every method of the catalog can be named, and no wildcard takes it for a model", async () => {
    const listed = await prepare({ model: mockModel(""), method: "?" }).catch(({ message }) => message);
    // nearest needs examples, which would make the task one of labels.
    const names = /Choose from: (.*)\./
      .exec(listed)[1]
      .split(", ")
      .filter((name) => name !== "nearest");
    const setup = setupOf({ model: mockModel(""), tools: [calculator], knowledge: [{ text: "A note." }] });
    const targets = await openTargets(setup, { allowModels: ["*"] });
    expect(await Promise.all(names.map(async (name) => (await targets.find(name)).method.spec))).toEqual(names);
  });

  test("a tool that needs approval is not run, and the client is told who can decide", async () => {
    const run = vi.fn();
    const tools = [{ ...weather.function, requireApproval: true, run }];
    const model = mockModel({ toolCalls: [{ id: "1", name: "weather", arguments: '{"city":"Oslo"}' }] });
    const logs = [];
    const handler = await openHandler({ store: folder(), log: (line) => logs.push(line) }, setupOf({ model, tools }));
    const body = JSON.stringify({ model: "react", messages: question });
    const error = await refusal(handler(new Request("http://localhost/v1/chat/completions", { method: "POST", body })));
    await handler.close();
    expect(logs).toMatchObject([{ status: 422, error: "approval_required" }]);
    expect(error.message).toMatch(new RegExp(`weather needs approval.*coppice resume ${logs[0].runId} --approve`));
    expect(run).not.toHaveBeenCalled();
  });

  test("a body in another encoding is refused, and not asked with its letters lost", async () => {
    const { post, upstream } = await serving(ok);
    const body = Buffer.from('{"model":"io","messages":[{"role":"user","content":"Spell café"}]}', "latin1");
    expect(await refusal(post({}, { body }))).toMatchObject({ status: 400, message: expect.stringContaining("UTF-8") });
    expect(upstream.requests).toEqual([]);
  });

  test("the limit stops a method with its best answer, and caps a reply that passes through", async () => {
    const { post, upstream } = await serving((_, { call }) => `Answer: ${call}`, {
      budget: { calls: 5, tokens: 1000 },
      recipes: { greedy: { budget: { calls: 99 } } },
    });
    expect((await (await post({ model: "greedy", max_tokens: 20 })).json()).coppice).toMatchObject({
      status: "stopped",
      usage: { calls: 5 },
    });
    await post({ model: "test" });
    expect(upstream.requests.at(-1).body.max_tokens).toSatisfy((most) => most > 900 && most < 1000);
  });

  test("a body that is too large, too deep or not JSON is refused", async () => {
    const handler = await createHandler({ model: mockModel("") });
    const post = async (body) =>
      (await handler(new Request("http://localhost/v1/responses", { method: "POST", body }))).status;
    const deep = `{"model":"cot","input":"Hi","text":{"format":{"type":"json_schema","schema":${'{"not":'.repeat(50_000)}{}${"}".repeat(50_000)}}}}`;
    expect([await post(" ".repeat(21 * 2 ** 20)), await post(deep), await post("{"), await post("[]")]).toEqual([
      413, 400, 400, 400,
    ]);
  });

  test.each([
    [{ budget: { call: 5 } }, /Did you mean "calls"/],
    [{ retention: "30" }, /age with its unit/],
    [{ recipes: { a: "cott" } }, /recipe "a".*Did you mean "cot"/],
    [{ allowModels: ["local:*"] }, /any file/],
    [{ origins: ["*"] }, /origins.0/],
    [{ model: { ...mockModel(""), price: undefined }, budget: { costUsd: 1 } }, /price of mock is unknown/],
  ])("%j is refused at the start", (options, message) =>
    expect(createHandler({ model: mockModel(""), ...options })).rejects.toThrow(message),
  );
});

describe("load and shutdown", () => {
  test("overload gets a 429 with Retry-After before any work, and a stream holds its place to the end", async () => {
    const { release, script } = held();
    const { post, upstream } = await serving(script, { maxRequests: 1 });
    const first = await post({ stream: true });
    const second = await post({});
    expect([second.status, second.headers.get("retry-after")]).toEqual([429, "1"]);
    release();
    await first.text();
    expect([upstream.requests.length, (await post({})).status]).toEqual([1, 200]);
  });

  test("closing turns new requests away, and stops those that outlast the wait", async () => {
    const { post, upstream, handler, server } = await serving(held().script);
    const slow = [post({}), post({ model: "test" })];
    await until(() => expect(upstream.requests).toHaveLength(2));
    await handler.close(0.01);
    const responses = await Promise.all([...slow, post({}), fetch(new URL("/health", server.url))]);
    expect(responses.map(({ status }) => status)).toEqual([503, 503, 503, 503]);
  });
});

describe("records", () => {
  test.each([
    ["chat/completions", "messages"],
    ["responses", "input"],
  ])("with store: false, nothing of a request to %s reaches the store or the log", async (path, field) => {
    const store = folder();
    const echo = ({ messages }) => failure(500, JSON.stringify(messages), {}, { "x-should-retry": "false" });
    const { post, logs, server } = await serving((body) => (body.temperature ? echo(body) : ok()), { store });
    async function ask(content, more) {
      const response = await post({ [field]: [{ role: "user", content }], ...more }, { path });
      await response.text();
      return response.status;
    }
    expect(await ask("My diagnosis?", { store: false })).toBe(200);
    expect(await ask("My diagnosis?", { store: false, stream: true })).toBe(200);
    expect(await ask("My diagnosis?", { store: false, temperature: 1 })).toBe(424);
    expect(await ask("The weather?", { store: true })).toBe(200);
    await server.close(0);
    const written = [...readdirSync(store).map((name) => readFileSync(join(store, name))), JSON.stringify(logs)].join();
    expect([written.includes("diagnosis"), written.includes("The weather?")]).toEqual([false, true]);
  });

  test("one log line a request, and no key in it or in the store", async () => {
    const store = folder();
    const echo = (_, { request }) => failure(401, `Bad ${request.headers.authorization}`);
    const { client, logs, handler } = await serving(echo, {
      store,
      key: "server-secret",
      model: { apiKey: "upstream-secret" },
    });
    const errors = [];
    for (const model of ["cot", "test"])
      errors.push(await client.chat.completions.create({ model, messages: question }).catch(String));
    await handler.close();
    expect(logs).toMatchObject([
      { method: "POST", path: "/v1/chat/completions", status: 424, model: "cot", calls: 0 },
      { status: 424 },
    ]);
    const files = readdirSync(store)
      .map((name) => readFileSync(join(store, name), "latin1"))
      .join();
    expect(files).toContain("6 times 7");
    expect(files + JSON.stringify([logs, errors])).not.toContain("-secret");
  });

  test("retention erases the server's old runs, and never the user's own", async () => {
    const dir = folder();
    const store = openStore(dir);
    onTestFinished(() => store.close());
    const own = await solve("Mine?", { model: mockModel("Answer: yes"), method: "io", store });
    const { post } = await serving(ok, { store: dir, retention: "50ms" });
    const statuses = await Promise.all(Array.from({ length: 12 }, async () => (await post({})).status));
    expect(statuses).toEqual(Array(12).fill(200));
    await until(() => expect(store.list().map(({ runId }) => runId)).toEqual([own.runId]));
  });

  test("spans follow the GenAI conventions, from the library and from the server", async () => {
    const exporter = new InMemorySpanExporter();
    trace.setGlobalTracerProvider(new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }));
    onTestFinished(() => trace.disable());
    const model = scripted(["Answer: 1", new Error("Down"), "Well.\nAnswer: 1"]);
    const { usage } = await solve("A private question", { model, method: VOTE, onEvent: traceRuns() });
    const spans = exporter.getFinishedSpans();
    const [run, ...calls] = spans.toReversed();
    expect([run.name, run.attributes["gen_ai.usage.output_tokens"]]).toEqual([
      "invoke_agent self-consistency",
      usage.outputTokens,
    ]);
    expect(calls.map(({ name, parentSpanContext }) => [name, parentSpanContext.spanId])).toEqual(
      Array(3).fill(["chat mock", run.spanContext().spanId]),
    );
    expect(calls.reduce((sum, { attributes }) => sum + (attributes["gen_ai.usage.input_tokens"] ?? 0), 0)).toBe(
      usage.inputTokens,
    );
    expect(calls.filter(({ attributes }) => attributes["error.type"])).toHaveLength(1);
    expect(JSON.stringify(spans.map(({ attributes }) => attributes))).not.toContain("private");

    exporter.reset();
    const { post } = await serving(ok);
    for (const name of ["cot", "test"]) await post({ model: name });
    expect(exporter.getFinishedSpans().map(({ name }) => name)).toEqual(["chat test", "invoke_agent cot", "chat test"]);
  });
});

describe("coppice serve", () => {
  async function start({ coppice, model }, ...flags) {
    const running = coppice(["serve", "--port", "0", ...model, ...flags]);
    onTestFinished(() => running.child.kill("SIGKILL"));
    let said = "";
    running.child.stderr.on("data", (text) => (said += text));
    await until(() => expect(said).toMatch(/Serving at \S+\n/));
    const url = `${/http\S+/.exec(said)}/chat/completions`;
    return {
      running,
      said: () => said,
      post: (body) => fetch(url, { method: "POST", body: JSON.stringify({ messages: question, ...body }) }),
    };
  }

  test("SIGTERM drains, and the stored run can be built again from its recipe", async () => {
    const { release, script } = held();
    const here = await project(script, {
      "coppice.config.json": JSON.stringify({ server: { recipes: { careful: VOTE } } }),
    });
    const { running, post, said } = await start(here);
    const responding = post({ model: "careful", temperature: 0.4, max_tokens: 99 });
    await until(() => expect(here.endpoint.requests).toHaveLength(1));
    running.child.kill("SIGTERM");
    await until(() => expect(said()).toContain("Stopping"));
    expect((await post({ model: "careful" })).status).toBe(503);
    release();
    const { runId } = (await (await responding).json()).coppice;
    const ended = await running;
    const log = ended.stdout.trim().split("\n");
    expect(ended.code).toBe(0);
    expect(log.map((line) => JSON.parse(line))).toMatchObject([{ status: 503 }, { status: 200, runId, calls: 3 }]);
    expect((await here.coppice(["resume", runId, "--json"])).json()).toMatchObject({
      answer: "42",
      usage: { cachedCalls: 3 },
    });
    expect(here.endpoint.requests).toHaveLength(1);
  });

  test("--no-store writes nothing, and another host needs a key", async () => {
    const here = await project(ok);
    expect((await (await start(here, "--no-store")).post({ model: "coppice" })).status).toBe(200);
    expect(existsSync(join(here.folder, ".coppice"))).toBe(false);
    expect(await here.coppice(["serve", "--host", "0.0.0.0", ...here.model])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("COPPICE_SERVER_KEY"),
    });
  });
});

test("a request is answered from the documents as they are now", async () => {
  const notes = folder();
  const write = (legs) => writeFileSync(join(notes, "cats.md"), `Cats have ${legs} legs.`);
  write("four");
  const { upstream } = await serving(ok);
  const settings = { model: "test", baseUrl: upstream.url, knowledge: notes, tools: [`docs:${notes}`] };
  const targets = await openTargets({ folder: notes, settings, objects: {} }, {});
  for (const [name, legs] of Object.entries({ coppice: "five", "react(steps=2)": "no" })) {
    write(legs);
    const { knowledge, task } = await targets.find(name);
    expect(await knowledge("cats", 1)).toEqual([{ file: "cats.md", text: `Cats have ${legs} legs.` }]);
    expect(await task.tools[0].run({ query: "cats" }, {})).toContain(`${legs} legs`);
  }
});
