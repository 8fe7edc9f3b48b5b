import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import iconv from "iconv-lite";
import { beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { flagsLayer } from "../../src/config/layers.ts";
import { layered } from "../../src/config/recipe.ts";
import { choicesOf, modelOf } from "../../src/config/resolve.ts";
import { batch, evaluate } from "../../src/eval/index.ts";
import { cot, solve } from "../../src/index.ts";
import { mockModel } from "../../src/models/mock.ts";
import { createHandler } from "../../src/server/index.ts";
import { openStore } from "../../src/store/index.ts";
import { fileOf, folderOf } from "../data/files.js";
import { project } from "../support/command.js";
import { startEndpoint } from "../support/endpoint.js";

const ROWS = [{ question: "What is 2 + 2?", answer: "4" }];
const KEY = "sk-the-users-own-key";
const saved = (recipe) => fileOf("recipe.json", JSON.stringify(recipe));
const sent = ({ requests }) => requests.map(({ body }) => body);

async function endpoint() {
  const started = await startEndpoint(() => "Answer: 4");
  onTestFinished(() => started.close());
  return started;
}

/** What a command runs with, given the settings below the recipe and the flags above it. */
function setupFor(recipe, { below = {}, objects = {}, flags = {}, files = {} } = {}) {
  const folder = folderOf({ "recipes/r.json": JSON.stringify(recipe), ...files });
  return layered({ folder, settings: below, objects }, flagsLayer({ recipe: "recipes/r.json", ...flags }));
}

async function ask(handler, model, fields = {}) {
  const body = JSON.stringify({ model, messages: [{ role: "user", content: "What is 2 + 2?" }], ...fields });
  return (await handler(new Request("http://localhost/v1/chat/completions", { method: "POST", body }))).json();
}

beforeEach(() => {
  vi.stubEnv("COPPICE_API_KEY", "");
  vi.stubEnv("COPPICE_BASE_URL", "");
  return () => vi.unstubAllEnvs();
});

describe("in the library", () => {
  test("solve, batch, evaluate and the server each run what one recipe says", async () => {
    const upstream = await endpoint();
    const recipe = saved({ version: 1, method: "io", model: "test", baseUrl: upstream.url, temperature: 0.3 });
    expect(await solve("What is 2 + 2?", { recipe })).toMatchObject({ answer: "4", method: "io", model: "test" });
    expect(await batch(ROWS, { recipe })).toMatchObject({ method: "io", rows: { answered: 1 } });
    expect((await evaluate(ROWS, { recipe })).methods).toMatchObject([{ name: "io", correct: 1 }]);
    expect((await ask(await createHandler({ recipe }), "coppice")).coppice.usage.calls).toBe(1);
    expect(sent(upstream)).toMatchObject(Array(4).fill({ model: "test", temperature: 0.3 }));
  });

  test("an option wins over the recipe, limit by limit and field by field", async () => {
    const upstream = await endpoint();
    const model = { name: "test", baseUrl: upstream.url, temperature: 0.3, replyTokens: 50 };
    const recipe = saved({ method: "io", model, seed: 7, budget: { calls: 2, tokens: 1 } });
    const options = { method: "self-consistency", model: { temperature: 0.9 }, budget: { tokens: 9000 } };
    expect(await solve("What is 2 + 2?", { recipe, ...options })).toMatchObject({ seed: 7, usage: { calls: 2 } });
    expect(sent(upstream)[0]).toMatchObject({ model: "test", temperature: 0.9, max_tokens: 50 });
  });

  test.each([{ rowCalls: 2 }, { rowBudget: { calls: 2 } }])("%j bounds each row, and no solve", async (limits) => {
    const recipe = saved({ method: "self-consistency(samples=4,stop=none)", ...limits });
    const options = { recipe, model: mockModel("Answer: 4") };
    expect((await batch(ROWS, options)).usage.calls).toBe(2);
    expect((await evaluate(ROWS, { ...options, rowBudget: { tokens: 9000 } })).usage.calls).toBe(2);
    expect((await batch(ROWS, { ...options, rowBudget: { calls: 3 } })).usage.calls).toBe(3);
    expect((await solve("What is 2 + 2?", options)).usage.calls).toBe(4);
  });

  test("a model that is built takes the place of the recipe's, and each of several gets its settings", async () => {
    const upstream = await endpoint();
    const recipe = { method: cot(), model: "test", baseUrl: upstream.url, temperature: 0.3 };
    expect(await solve("Why?", { recipe, model: mockModel("Answer: 5") })).toMatchObject({
      answer: "5",
      method: "cot",
    });
    await evaluate(ROWS, { recipe, model: ["a", "b"], methods: ["io"] });
    expect(sent(upstream).map(({ model, temperature }) => `${model} ${temperature}`)).toEqual(["a 0.3", "b 0.3"]);
  });

  test("a recipe's models can be named by its method", async () => {
    const upstream = await endpoint();
    const models = { small: { name: "a", baseUrl: upstream.url, contextTokens: 9000, providerOptions: { top_k: 3 } } };
    await solve("What is 2 + 2?", { recipe: saved({ model: "small", method: "io", models }) });
    expect(sent(upstream)).toMatchObject([{ model: "a", top_k: 3 }]);
  });
});

describe("the file", () => {
  test.each(["utf8", "utf16le", "utf16be", "utf32le", "win1252"])("may be saved as %s", async (encoding) => {
    const text = '{\r\n  "method": "io",\r\n  "task": "café.mjs"\r\n}\r\n';
    const files = { "r.json": iconv.encode(text, encoding, { addBOM: true }), "café.mjs": "export default {};" };
    const recipe = join(folderOf(files), "r.json");
    expect(await batch(ROWS, { recipe, model: mockModel("Answer: 4") })).toMatchObject({ task: "café" });
  });

  test("its paths start from its own folder, and a flag's from the working one", async () => {
    const files = { "recipes/task.mjs": "export default {};", "notes/a.md": "Cats have four legs." };
    const tools = ["docs:../notes", "calculator", "wikipedia(corpus=pages.json)", "../tools.ts"];
    const { settings } = setupFor({ method: "plan.json", task: "hotpotqa(corpus='a b.json')", tools });
    expect(settings).toEqual({
      method: "recipes/plan.json",
      task: 'hotpotqa(corpus="recipes/a b.json")',
      tools: ["docs:notes", "calculator", 'wikipedia(corpus="recipes/pages.json")', "tools.ts"],
    });
    const { task, knowledge } = await choicesOf(setupFor({ task: "./task.mjs", knowledge: "../notes" }, { files }));
    expect([task.name, knowledge("cats", 1)]).toEqual(["task", [{ file: "a.md", text: "Cats have four legs." }]]);
    expect(setupFor({ task: "task.mjs" }, { flags: { task: "mine.mjs" } }).settings.task).toBe("mine.mjs");
    const weights = setupFor({ model: "local:m.gguf" }, { files: { "recipes/m.gguf": "" } });
    expect(weights.settings.model).toBe(`local:${join(weights.folder, "recipes/m.gguf")}`);
    expect(setupFor({ model: "local:owner/name" }).settings.model).toBe("local:owner/name");
  });

  test.each([
    [{ metod: "cot" }, /recipe.json: "metod". Did you mean "method"/],
    [{ maxCalls: 1.5 }, /"maxCalls" in .*recipe.json takes a whole number, 0 or more, not "1.5"/],
    [{ budget: { call: 3 } }, /"call". Did you mean "calls"/],
    [{ budget: 3 }, /"budget" in .* takes limits/],
    [{ budget: { calls: 3 }, maxCalls: 4 }, /both "maxCalls" and "budget.calls"/],
    [{ model: { name: "a", temprature: 1 } }, /Did you mean "temperature"/],
    [{ models: { a: { name: "b", temperature: -1 } } }, /"model.temperature" in the model "a" of .* takes a number/],
    [{ models: "a" }, /takes a model for each name/],
    [{ model: ["a", "b"] }, /"model" in .* takes some text/],
    [{ task: { answer: "number" } }, /"task" in .* takes some text/],
    [{ tools: [1, {}] }, /"tools" in .* takes some text/],
    [{ version: 2 }, /Upgrade Coppice/],
    [[], /one JSON object/],
    [{ store: "elsewhere" }, /"store" in .* cannot be in a recipe/],
    [{ memory: "a.jsonl" }, /cannot be in a recipe/],
    [{ readOnly: ["send"] }, /cannot be in a recipe/],
    [{ requireApproval: [] }, /cannot be in a recipe/],
    [{ recipe: "other.json" }, /cannot be in a recipe/],
  ])("%j is refused", (recipe, message) =>
    expect(solve("Why?", { recipe: saved(recipe) })).rejects.toMatchObject({
      code: "input",
      message: expect.stringMatching(message),
    }),
  );

  test("one that is missing, empty, a folder or not JSON is named", async () => {
    const folder = folderOf({ "empty.json": "", "comma.json": '{\n"seed": 1,\n}', "folder/a": "" });
    const refusal = (name) => solve("Why?", { recipe: join(folder, name) }).catch(({ message }) => message);
    expect(await refusal("gone.json")).toMatch(/no recipe at .*gone.json/);
    expect(await refusal("empty.json")).toMatch(/empty.json is not valid JSON/);
    expect(await refusal("comma.json")).toMatch(/comma.json is not valid JSON at line 3/);
    expect(await refusal("folder")).toMatch(/folder/);
  });
});

describe("what describes one model stays with it", () => {
  const own = { model: "small", baseUrl: "http://127.0.0.1:8000/v1", price: { input: 0, output: 0 }, temperature: 1 };

  test("when a flag names another", () => {
    const under = (model) => modelOf(setupFor(own, { flags: { model }, objects: { models: { big: "openai:b" } } }));
    expect(under("small")).toEqual({ name: "small", baseUrl: own.baseUrl, price: own.price, temperature: 1 });
    expect(under("other")).toEqual({ name: "other", baseUrl: own.baseUrl, temperature: 1 });
    expect(under("openai:a")).toEqual({ name: "openai:a", temperature: 1 });
    expect(under("big")).toEqual({ name: "openai:b", temperature: 1 });
  });

  test("when the recipe names another than the config file", () => {
    expect(modelOf(setupFor({ model: "openai:a" }, { below: own }))).toEqual({ name: "openai:a", temperature: 1 });
    const listed = { model: "a", models: { a: { name: "openai:a", temperature: 0 } } };
    expect(modelOf(setupFor(listed, { below: { temperature: 1 } }))).toEqual(listed.models.a);
  });
});

describe("keys", () => {
  test.each([
    { apiKey: KEY },
    { model: { name: "a", apiKey: KEY } },
    { models: { a: { name: "a", apiKey: KEY } } },
    { baseUrl: `http://me:${KEY}@127.0.0.1/v1` },
    { models: { a: { name: "a", baseUrl: `http://127.0.0.1/v1?key=${KEY}` } } },
    { providerOptions: { api_key: KEY } },
    { providerOptions: { api_base: "http://127.0.0.1/v1" } },
    { tools: [" mcp:notes"] },
    { mcpServers: { a: { command: "notes", env: { TOKEN: KEY } } } },
  ])("%j is refused, and no key is quoted", async (recipe) => {
    for (const given of [recipe, saved(recipe)]) {
      const { message } = await solve("Why?", { recipe: given, model: mockModel("") }).catch((error) => error);
      expect(message).toMatch(/cannot be in a recipe|with no key in it/);
      expect(message).not.toContain(KEY);
    }
  });

  test("no key goes to an endpoint that only a recipe names", async () => {
    const upstream = await endpoint();
    const model = { name: "test", baseUrl: upstream.url };
    const refused = { code: "input", message: expect.stringContaining(`to "${upstream.url}"`) };
    const main = saved({ method: "io", model });
    await expect(solve("Why?", { recipe: main, model: { apiKey: KEY } })).rejects.toMatchObject(refused);
    vi.stubEnv("COPPICE_API_KEY", KEY);
    for (const recipe of [main, saved({ model: "a", models: { a: model } }), saved({ models: { other: model } })]) {
      await expect(solve("Why?", { recipe })).rejects.toMatchObject(refused);
      await expect(batch(ROWS, { recipe })).rejects.toMatchObject(refused);
      await expect(createHandler({ recipe })).rejects.toMatchObject(refused);
      await expect(createHandler({ model: mockModel(""), recipes: { a: { recipe } } })).rejects.toMatchObject(refused);
    }
    expect(upstream.requests).toEqual([]);

    await solve("Why?", { recipe: main, model: { baseUrl: `${upstream.url}/` } });
    vi.stubEnv("COPPICE_BASE_URL", upstream.url);
    await solve("Why?", { recipe: main });
    expect(upstream.requests.map(({ headers }) => headers.authorization)).toEqual(Array(2).fill(`Bearer ${KEY}`));
  });

  test("a key in the config file stays with its own endpoint, and vouches for no other key", () => {
    const model = { name: "a", baseUrl: "http://127.0.0.1:1/v1", apiKey: KEY };
    expect(modelOf(setupFor({ baseUrl: "http://127.0.0.1:2/v1" }, { objects: { model } })).apiKey).toBeUndefined();
    vi.stubEnv("COPPICE_API_KEY", "another");
    expect(modelOf(setupFor({ baseUrl: model.baseUrl }, { objects: { model } }))).toEqual(model);
    expect(() => modelOf(setupFor({ model: "b", baseUrl: model.baseUrl }, { objects: { model } }))).toThrow("only the");
  });
});

describe("the server's recipes", () => {
  test("take any setting of a recipe, or a recipe's file, under the server's limits", async () => {
    const upstream = await endpoint();
    const file = saved({ method: "self-consistency(samples=9,stop=none)", temperature: 0.2, maxCalls: 8 });
    const handler = await createHandler({
      model: { name: "test", baseUrl: upstream.url, replyTokens: 70 },
      budget: { calls: 3 },
      recipes: {
        cold: { method: "io", temperature: 0, reasoningEffort: "low" },
        other: { method: "io", model: "other" },
        tuned: { recipe: file, temperature: 0.4 },
      },
    });
    for (const name of ["cold", "other"]) await ask(handler, name);
    expect((await ask(handler, "tuned")).coppice.usage.calls).toBe(3);
    const [cold, other, tuned] = sent(upstream);
    expect(cold).toMatchObject({ model: "test", temperature: 0, reasoning_effort: "low", max_tokens: 70 });
    expect([other.model, other.max_tokens, tuned.temperature]).toEqual(["other", undefined, 0.4]);
  });

  test.each([
    [{ metod: "cot" }, /recipe "a".*Did you mean "method"/],
    [{ budget: { calls: 0 } }, /recipe "a".*calls/],
    [7, /recipes.a .*a method's spec, or a recipe/],
  ])("%j is refused at the start", (a, message) =>
    expect(createHandler({ model: mockModel(""), recipes: { a } })).rejects.toThrow(message),
  );
});

describe("on the command line", () => {
  test("flags win over the recipe, which wins over variables and the config file", async () => {
    const config = { temperature: 0.1, replyTokens: 100, reasoningEffort: "low", method: "cot", seed: 1 };
    const { coppice, endpoint, folder } = await project(() => "Answer: 4", {
      "coppice.config.json": JSON.stringify(config),
      ".env": "COPPICE_TEMPERATURE=0.2\nCOPPICE_REPLY_TOKENS=200\nCOPPICE_REASONING_EFFORT=high\n",
      "rows.csv": "question,answer\nWhat is 2 + 2?,4\n",
    });
    const recipe = { model: "test", baseUrl: endpoint.url, method: "io", temperature: 0.3, replyTokens: 300 };
    writeFileSync(join(folder, "r.json"), JSON.stringify(recipe));
    const flags = ["--recipe", "r.json", "--reply-tokens", "400", "--json"];
    expect((await coppice(["solve", "Why?", ...flags])).json()).toMatchObject({ method: "io", seed: 1 });
    expect((await coppice(["eval", "rows.csv", ...flags])).json().methods).toMatchObject([{ name: "io" }]);
    const body = { model: "test", temperature: 0.3, max_tokens: 400, reasoning_effort: "high" };
    expect(sent(endpoint)).toMatchObject([body, body]);
  });

  test("a run resumes without its recipe, and still sends no key to that recipe's endpoint unasked", async () => {
    const { coppice, endpoint, folder } = await project(() => "Answer: 4", { "rows.csv": "question\nWhy?\n" });
    const models = { mine: { name: "test", baseUrl: endpoint.url, providerOptions: { top_k: 3 } } };
    writeFileSync(join(folder, "r.json"), JSON.stringify({ model: "mine", models, maxCalls: 1 }));
    const { runId } = (await coppice(["batch", "rows.csv", "--out", "out.csv", "--recipe", "r.json", "--json"])).json();
    rmSync(join(folder, "r.json"));
    const resume = (...flags) =>
      coppice(["resume", runId, "--max-calls", "9", "--json", ...flags], { env: { COPPICE_API_KEY: KEY } });
    expect(await resume()).toMatchObject({ code: 2, stderr: expect.stringContaining("only the recipe names") });
    expect((await resume("--base-url", endpoint.url)).json()).toMatchObject({ usage: { cachedCalls: 1 } });
    expect(readFileSync(join(folder, "out.csv"), "utf8")).toContain("answered,4");
    expect(sent(endpoint).at(-1)).toMatchObject({ top_k: 3 });
  });
});

test("a job resumes under its recipe's limits for a row, or those that 0.1.0 kept among its flags", async () => {
  const { folder, coppice, model } = await project(() => "Answer: 4", {
    "r.json": JSON.stringify({ method: "self-consistency(samples=4,stop=none)", rowCalls: 2 }),
    "rows.csv": "question\nWhat is 2 + 2?\n",
  });
  const first = (
    await coppice(["batch", "rows.csv", "--recipe", "r.json", "--out", "o.csv", "--json", ...model])
  ).json();
  expect(first.usage.calls).toBe(2);
  expect((await coppice(["resume", first.runId, "--json"])).json().usage.calls).toBe(2);

  const store = openStore(join(folder, ".coppice"));
  const { header } = store.get(first.runId);
  const { rowCalls, ...settings } = header.recipe.settings;
  const recipe = { ...header.recipe, settings, flags: { ...header.recipe.flags, rowCalls } };
  store.startJob({ ...header, runId: "earlier", recipe });
  store.finishJob("earlier", "interrupted", { status: "interrupted" });
  store.close();
  expect((await coppice(["resume", "earlier", "--json"])).json().usage.calls).toBe(2);
});
