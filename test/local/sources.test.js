import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import resumeCommand from "../../src/cli/commands/resume.ts";
import { solve } from "../../src/index.ts";
import { localModel } from "../../src/models/local/model.ts";
import { findWeights } from "../../src/models/local/weights.ts";
import { openStore } from "../../src/store/index.ts";
import { ask, sha256, startHub, tempFolder } from "./support.js";
import { tinyLlama } from "./tiny-llama.js";

vi.setConfig({ testTimeout: 60_000 });
const QWEN = "Qwen/Qwen2.5-1.5B-Instruct-GGUF";
const QWEN_FILE = "qwen2.5-1.5b-instruct-q4_0.gguf";
const GGUF = "ggml-org/SmolLM3-3B-GGUF";
const GGUF_FILE = "SmolLM3-Q4_K_M.gguf";
const SMOL = "HuggingFaceTB/SmolLM3-3B";
const prepare = async (source) =>
  (await findWeights(source)).prepare({ signal: new AbortController().signal, onProgress() {} });

beforeEach(() => {
  vi.stubEnv("COPPICE_CACHE_DIR", tempFolder());
  vi.stubEnv("HF_TOKEN", "");
});
afterEach(() => vi.unstubAllEnvs());

async function useHub(repositories) {
  const hub = await startHub(repositories);
  vi.stubEnv("HF_ENDPOINT", hub.url);
  return hub;
}

test.each([
  ["problem", " ", {}],
  ["knowledge", "Hi", { knowledge: [] }],
  ["memory", "Hi", { memory: "" }],
])("a bad %s is refused before the hub is asked for the default model", async (name, problem, options) => {
  const hub = await useHub({});
  await expect(solve(problem, options)).rejects.toMatchObject({
    code: "input",
    message: expect.stringContaining(name),
  });
  expect(hub.requests).toEqual([]);
});

test("a repository is fetched on the first sample, converted, and then works offline", async () => {
  const hub = await useHub({ "me/tiny": tinyLlama({ recent: true }) });
  vi.stubEnv("HF_TOKEN", "test-token");
  const model = await localModel("me/tiny");
  expect(hub.requests.filter(({ method, url }) => method === "GET" && url.endsWith(".safetensors"))).toEqual([]);
  const progress = [];
  const [reply] = await ask(model, "Hello", { grammar: 'root ::= "ok"', onProgress: (event) => progress.push(event) });
  expect(reply.text).toBe("ok");
  expect(progress[0]).toMatchObject({ message: "Downloading me/tiny (1 MB)", done: 0 });
  expect([...new Set(progress.map(({ stage }) => stage))]).toEqual(["download", "convert", "load"]);
  expect(new Set(hub.requests.map(({ authorization }) => authorization))).toEqual(new Set(["Bearer test-token"]));

  hub.close();
  expect((await localModel("me/tiny")).id).toBe(model.id);
  expect(readdirSync(join(await prepare("me/tiny"), ".."))).toEqual(["converted-q4_0.gguf"]);
  await expect(localModel("me/other")).rejects.toThrow(/not on disk.*HF_ENDPOINT/);
});

test("one caller's abort does not stop the download that another is waiting for", async () => {
  await useHub({ "me/tiny": tinyLlama() });
  const model = await localModel("me/tiny");
  const stop = new AbortController();
  const first = ask(model, "Hello", { signal: stop.signal, onProgress: () => stop.abort(new Error("enough")) });
  const second = ask(model, "Hello", { grammar: 'root ::= "ok"' });
  await expect(first).rejects.toThrow("enough");
  expect((await second)[0].text).toBe("ok");
});

test("a model that cannot be converted is refused before its weights are fetched", async () => {
  const hub = await useHub({ "me/tiny": tinyLlama({ config: { architectures: ["GemmaForCausalLM"] } }) });
  await expect(prepare("me/tiny")).rejects.toThrow(/me\/tiny uses the architecture GemmaForCausalLM/);
  expect(hub.requests.filter(({ method, url }) => method === "GET" && url.endsWith(".safetensors"))).toEqual([]);
});

test("the default is the published GGUF file, held to its known commit and checksum", async () => {
  const hub = await useHub({ [GGUF]: { [GGUF_FILE]: "weights" }, [SMOL]: tinyLlama() });
  expect((await localModel(undefined)).name).toBe(`local:${GGUF}/${GGUF_FILE}`);
  await expect(prepare(undefined)).rejects.toThrow(/failed its checksum.*expected 8334b850/);
  expect(hub.requests.at(-1).url).toContain("/resolve/4965cb60");
});

test.each([403, 404])("the default falls back on %i, and holds the fallback to its known checksum", async (status) => {
  const hub = await useHub({ [SMOL]: tinyLlama({ recent: true }) });
  hub.intercept = (request, response) => request.url.includes("GGUF") && response.writeHead(status).end();
  expect((await localModel(undefined)).name).toBe(`local:${SMOL}`);
  await expect(prepare(undefined)).rejects.toThrow(/failed its checksum.*expected e5eed411/);
});

test("a hub that is down does not change the default", async () => {
  const hub = await useHub({ [SMOL]: tinyLlama() });
  hub.intercept = (request, response) => request.url.includes("GGUF") && response.writeHead(503).end();
  await expect(localModel(undefined)).rejects.toThrow(/status 503/);
});

test("an earlier default on disk is used without asking the hub, and its user is told once of the new one", async () => {
  const weights = readFileSync(await prepare(tempFolder(tinyLlama())));
  const hub = await useHub({ [QWEN]: { [QWEN_FILE]: weights }, [GGUF]: { [GGUF_FILE]: "weights" } });
  await prepare(`${QWEN}/${QWEN_FILE}`);
  expect((await localModel("smollm3")).name).toBe(`local:${GGUF}/${GGUF_FILE}`);
  hub.close();
  const notes = [];
  for (const model of [await localModel(undefined), await localModel(undefined)]) {
    expect(model.name).toBe(`local:${QWEN}/${QWEN_FILE}`);
    const replies = await ask(model, "Hello", { maxTokens: 1, seeds: [1, 2] });
    notes.push(...replies.flatMap((reply) => reply.notes ?? []));
  }
  expect(notes).toEqual([expect.stringContaining("--model local:smollm3")]);
});

test("a job that named no model resumes on the weights that it began with", async () => {
  const hub = await useHub({ [GGUF]: { [GGUF_FILE]: "weights" } });
  const model = `local:${tempFolder(tinyLlama())}`;
  const folder = tempFolder({ "rows.csv": "question\nHello\n" });
  const recipe = { folder, settings: { method: "io", replyTokens: 2 }, data: "rows.csv", flags: { out: "out.csv" } };
  const store = openStore(folder);
  onTestFinished(() => store.close());
  store.startJob({ runId: "job", kind: "batch", method: "io", model, title: "rows.csv", recipe });
  store.finishJob("job", "stopped", {});
  await resumeCommand("job", { store: folder });
  expect(store.list({ parent: "job" }).map(({ runId }) => store.get(runId).header.model)).toEqual([model]);
  expect(hub.requests).toEqual([]);
});

test("a GGUF repository gives its Q4_0 file, or the file and revision that are named, with all its parts", async () => {
  const hub = await useHub({
    "me/gguf": {
      "m-f16.gguf": "16",
      "m-Q4_0.gguf": "4",
      "big-00001-of-00002.gguf": "1",
      "big-00002-of-00002.gguf": "2",
    },
    "me/odd": { "a.gguf": "a", "b.gguf": "b" },
  });
  expect(readFileSync(await prepare("me/gguf"), "utf8")).toBe("4");
  expect(readFileSync(await prepare("me/gguf/m-f16.gguf@v2"), "utf8")).toBe("16");
  expect(hub.requests.at(-1).url).toBe("/me/gguf/resolve/v2/m-f16.gguf");
  expect(readdirSync(join(await prepare("me/gguf/big-00001-of-00002.gguf@v3"), ".."))).toHaveLength(2);
  await expect(localModel("me/odd")).rejects.toThrow(/Name one.*a\.gguf, b\.gguf/);
});

test("a large file's size and checksum are read from its redirect to storage, which gets no token", async () => {
  const storage = await startHub({ "blob/store": { data: "tampered" } });
  const hub = await useHub({});
  vi.stubEnv("HF_TOKEN", "test-token");
  const location = `${storage.url}/blob/store/resolve/main/data`;
  hub.intercept = (_, response) =>
    response
      .writeHead(302, {
        location,
        "x-repo-commit": "abc",
        "x-linked-size": 8,
        "x-linked-etag": `"${sha256("original")}"`,
      })
      .end();
  await expect(prepare("me/gguf/m.gguf")).rejects.toThrow(`expected ${sha256("original")}`);
  expect(storage.requests.map(({ authorization }) => authorization)).toEqual([undefined]);
});

test("the id follows the weights and the settings that change a reply, and nothing else", async () => {
  const folder = tempFolder(tinyLlama());
  const idWith = async (settings) => (await localModel(folder, settings)).id;
  const id = await idWith({});
  expect(await idWith({ contextTokens: 512, concurrency: 2 })).toBe(id);
  expect(await idWith({ temperature: 0.2 })).not.toBe(id);
  expect(await idWith({ providerOptions: { top_k: 5 } })).not.toBe(id);
  const before = await prepare(folder);
  writeFileSync(join(folder, "model.safetensors"), tinyLlama({ dtype: "F32" })["model.safetensors"]);
  expect(await idWith({})).not.toBe(id);
  expect(await prepare(folder)).not.toBe(before);
});

test("a template that opens the reasoning leaves a reply that is cut short with no text", async () => {
  const model = await localModel(tempFolder(tinyLlama({ template: "{{ messages[0].content }}<think>\n" })));
  const replies = await ask(model, "Hello", { maxTokens: 6, seeds: [1, 2, 3] });
  expect(replies.map(({ text }) => text)).toEqual(["", "", ""]);
  expect(replies.some(({ reasoning }) => reasoning)).toBe(true);
});

test("bad sources and settings say what to do", async () => {
  await useHub({});
  const folder = tempFolder({ "adapter_config.json": "{}", "bad.gguf": "not a model" });
  await expect(localModel("models/missing.gguf")).rejects.toThrow(/no file or folder at .*missing\.gguf/);
  await expect(localModel("me/missing")).rejects.toThrow(/does not serve me\/missing.*HF_TOKEN/);
  await expect(localModel(folder)).rejects.toThrow(/adapter: merge/);
  await expect(localModel(folder, { providerOptions: { topk: 1 } })).rejects.toThrow(/top_k, top_p and min_p/);
  await expect(ask(await localModel(join(folder, "bad.gguf")), "Hello")).rejects.toMatchObject({
    code: "model",
    message: expect.stringContaining("bad.gguf"),
  });
  vi.stubEnv("COPPICE_THREADS", "many");
  await expect(localModel(folder)).rejects.toThrow(/COPPICE_THREADS/);
});
