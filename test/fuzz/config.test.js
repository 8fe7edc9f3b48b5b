import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { loadConfig } from "../../src/config/file.ts";
import { openMemory } from "../../src/config/memory.ts";
import { resolveMethod } from "../../src/config/methods.ts";
import { resolveModel } from "../../src/config/models.ts";
import { problemFor } from "../../src/config/problem.ts";
import { SETTING_NAMES, SETTINGS } from "../../src/config/settings.ts";
import { parseSpec } from "../../src/config/spec.ts";
import { resolveTask } from "../../src/config/tasks.ts";
import { age, duration, readValue } from "../../src/config/values.ts";
import { fileOf, folderOf } from "../data/files.js";
import { fuzz, mutated } from "../support/fuzz.js";
import { unlessRefused } from "./refusal.js";

// Only names are under test, so nothing is loaded or contacted.
vi.mock("../../src/models/local/model.ts", () => ({ localModel: (name) => ({ provider: "local", name }) }));
vi.mock("../../src/models/openai/model.ts", () => ({ endpointModel: (options) => options }));

const textLike = (examples) => fc.oneof(mutated(examples), mutated(examples), fc.string({ unit: "binary" }));
const deep = (depth) => `${"[".repeat(depth)}${"]".repeat(depth)}`;

const SPECS = [
  "self-consistency(samples=40, stop=none, method=cot(temperature=0.5))",
  "fot(tree=(tot(depth=3),mctsr(rollouts=2)),size=4)",
  "escalate(model='local:my models/a.gguf')",
  'escalate(model="a \\"b\\"")',
  "best-of(method=augment(method=io))",
  "got(parts=4,split=code)",
  "react-then-sc(samples=3)",
];

test("a method spec is refused, or is written back as a spec that means the same", async () => {
  for (const spec of SPECS) resolveMethod(spec);
  await fuzz(
    fc.asyncProperty(textLike(SPECS), async (text) => {
      const method = await unlessRefused(() => resolveMethod(text));
      // A control character is written with an escape that a spec does not have.
      if (method && !/\p{Cs}/u.test(text)) expect(resolveMethod(method.spec).spec).toBe(method.spec);
    }),
    1000,
  );
});

test("any text can be a value in a spec, in quotes", () => {
  fuzz(
    fc.property(fc.string({ unit: "binary-ascii" }), (text) => {
      const quoted = `"${text.replace(/["\\]/g, "\\$&")}"`;
      expect(parseSpec(`a(b=${quoted})`).options.get("b").name).toBe(text);
    }),
  );
});

test("a task spec is refused, or gives the task that it names", () => {
  const specs = ["math", "game24()", "hotpotqa(corpus=pages.json)", "webshop(catalogue=a.json,attributes='b c.json')"];
  return fuzz(
    fc.asyncProperty(textLike(specs), async (text) => {
      const task = await unlessRefused(() => resolveTask(text));
      if (task) expect(text).toContain(task.name);
    }),
  );
});

test.each(["hotpotqa(corpus=(a.json,b.json))", "hotpotqa(corpus=pages(a=1))"])(
  "%s does not name another path",
  (spec) => {
    expect(() => resolveTask(spec)).toThrow("corpus is a plain value");
  },
);

test("a model's name is refused, or reaches its provider whole", () =>
  fuzz(
    fc.asyncProperty(
      textLike(["openai:gpt-5", "ollama:qwen3:8b", "local:a/b.gguf", "gpt-5", "local"]),
      async (text) => {
        const model = await unlessRefused(() => resolveModel(text));
        if (model?.name) expect(`${model.provider}:${model.name}`).toBe(text);
      },
    ),
  ));

test.each([{ sample: 1 }, { name: "a", baseUrl: 8000 }, { name: "openai:a", apiKey: 123 }])(
  "the model %j is refused",
  (model) => expect(resolveModel(model)).rejects.toMatchObject({ code: "input" }),
);

test("a setting is refused, or has a value that survives being stored", () => {
  const values = ["90s", "1.5 h", "30d", "0.25,2", "12", "1e3", "http://a.test/v1?x=1", "docs:a b", "9".repeat(400)];
  return fuzz(
    fc.asyncProperty(textLike(values), async (text) => {
      for (const setting of [...Object.values(SETTINGS), age]) {
        const value = await unlessRefused(() => readValue(setting, text, "--flag"));
        if (value !== undefined) expect(JSON.stringify(value)).not.toMatch(/^null$|"(?:in|out)put":null/);
      }
    }),
    150,
  );
});

test("a duration is its number of seconds, and a run of digits is no duration", () => {
  fuzz(fc.property(fc.nat(), (minutes) => duration.read(`${minutes}m`) === minutes * 60));
  expect(duration.read("9".repeat(400))).toBeUndefined();
  expect(duration.read(`${"9".repeat(200_000)}x`)).toBeUndefined();
});

test("a config file is refused, or gives settings of the flags' own types", () => {
  const folder = folderOf({});
  const example = { model: "a", timeout: "10m", price: { input: 1, output: 2 }, models: { a: { name: "b" } } };
  const key = fc.constantFrom(...SETTING_NAMES, "budget");
  const value = fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.constant({ toString: 1, input: { toString: 1 } }));
  const written = fc.dictionary(key, value, { maxKeys: 2 }).map(JSON.stringify);
  return fuzz(
    fc.asyncProperty(fc.oneof(mutated([JSON.stringify(example)]), written, fc.uint8Array()), async (content) => {
      writeFileSync(join(folder, "coppice.config.json"), content);
      const config = await unlessRefused(() => loadConfig(folder));
      expect(JSON.stringify(config?.settings ?? {})).not.toMatch(/\[object |"store":"(?:true|false)"/);
    }),
  );
});

test.each([
  ["takes some text", '{"store": false}'],
  ["takes two prices", '{"price": {"input": 1}}'],
  ["100 deep", `{"model": {"providerOptions": ${deep(50_000)}}}`],
])("a config value of the wrong shape is refused: %s", (message, content) =>
  expect(loadConfig(folderOf({ "coppice.config.json": content }))).rejects.toThrow(message),
);

test("a memory file is refused, or recalls failures", () => {
  const path = fileOf("failures.jsonl", "");
  return fuzz(
    fc.asyncProperty(mutated(['{"question": "two eggs", "text": "3", "cause": "a slip"}\n']), async (content) => {
      writeFileSync(path, content);
      const memory = await unlessRefused(() => openMemory(path));
      for (const failure of (await memory?.recall("two eggs")) ?? []) expect(failure.cause).toBeTypeOf("string");
    }),
    100,
  );
});

test("a problem with any JSON in it is refused, or keeps its messages", async () => {
  const messages = [{ role: "user", content: "Why?" }];
  const withTool = (parameters) => ({ messages, tools: [{ name: "f", parameters }] });
  const keyword = fc.constantFrom("properties", "$ref", "$id", "pattern", "patternProperties", "items", "anyOf");
  const schema = fc.dictionary(keyword, fc.jsonValue({ maxDepth: 2 }));
  await fuzz(
    fc.asyncProperty(fc.oneof(fc.array(fc.jsonValue({ maxDepth: 2 })), schema.map(withTool)), async (input) => {
      const problem = await unlessRefused(() => problemFor(resolveTask(), input));
      if (problem) expect(problem.messages).toEqual(messages);
    }),
  );
  expect(() => problemFor(resolveTask(), withTool({ a: JSON.parse(deep(50_000)) }))).toThrow("100 deep");
});
