import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { calculator } from "../../src/built-in-tools.ts";
import { resolveMethod } from "../../src/config/methods.ts";
import { loadMethod } from "../../src/config/modules.ts";
import { batch, evaluate } from "../../src/eval/index.ts";
import { cot, defineMethod, escalate, fot, got, option, react, selfConsistency, solve } from "../../src/index.ts";
import { createHandler } from "../../src/server/index.ts";
import { mockModel } from "../../src/testing.ts";
import { project } from "../support/command.js";

const echo = (options, more) =>
  defineMethod({
    name: "echo",
    options: z.object(options),
    run: async (cx, problem, given) => cx.derive(problem, "echo", { answer: given, reply: { text: "" } }),
    ...more,
  });
const last = defineMethod({
  name: "last",
  options: z.object({ samples: option.count.default(4), method: option.method.default(cot()) }),
  traits: ({ samples }) => ({ repeats: samples }),
  run: async (cx, problem, { samples, method }) =>
    (await Promise.all(cx.fork(problem, samples).map((fork) => cx.run(method, fork)))).at(-1),
});
const ask = (method, more) => solve("How many?", { model: mockModel("Answer: 4"), method, ...more });

describe("a spec's word is read as its option's schema asks", () => {
  const mine = echo({
    zip: z.string().optional(),
    size: z.number().optional(),
    tags: z.array(z.string()).optional(),
    sizes: z.array(z.int()).optional(),
    on: z.boolean().optional(),
  });

  test.each([
    ["zip=01234,size=2.5,on=true", { zip: "01234", size: 2.5, on: true }],
    ["zip=true", { zip: "true" }],
    ["tags=(a,1),sizes=(1,2)", { tags: ["a", "1"], sizes: [1, 2] }],
    ['tags="a, b",sizes=0', { tags: ["a, b"], sizes: [0] }],
  ])("%s", async (options, values) => {
    const method = resolveMethod(`echo(${options})`, [mine]);
    expect((await ask(method)).answer).toEqual(values);
    expect((await ask(resolveMethod(method.spec, [mine]))).answer).toEqual(values);
  });

  test.each([
    ["size=big", "cannot take size=big"],
    ["size=(1,2)", "one value, not a list"],
    ["sizes=(1,x)", "cannot take sizes=(1,x)"],
    ["szie=1", 'Did you mean "size"'],
    ["constructor=1", 'Unknown echo option "constructor"'],
  ])("%s is refused", (options, message) => expect(() => resolveMethod(`echo(${options})`, [mine])).toThrow(message));
});

test.each([
  ["a method", option.method.default(cot())],
  ["an uncalled method", option.method.default(cot)],
  ["a function that gives a method", option.method.default(() => cot())],
  ["a plain function", option.method.default((cx, problem) => cot()(cx, problem))],
  ["a described method", option.method.describe("What runs").default(cot())],
])("an option's default may be %s", async (_, method) => {
  const mine = echo({ method }, { run: (cx, problem, options) => cx.run(options.method, problem) });
  expect((await ask(mine())).answer).toBe("4");
  expect(resolveMethod("echo(method=last(samples=2))", [mine, last]).spec).toBe("echo(method=last(samples=2))");
});

test("the models of options, defaults and listed methods are all known before the run", () => {
  const mine = echo({ judge: option.model.default("a"), among: z.array(option.method) });
  expect(resolveMethod("echo(among=(cot,escalate(model=b)))", [mine]).models).toEqual(["a", "b"]);
});

test.each([
  [selfConsistency({ method: cot, samples: 2 }), "self-consistency(method=cot,samples=2)"],
  [fot({ tree: [cot, last], correct: false }), "fot(tree=(cot,last),correct=false)"],
  [got({ graph: { operations: [{ op: "generate", method: cot }] } }), "got(graph=custom)"],
  [Object.assign((cx, problem) => cx.run(cot, problem), { spec: "plain" }), "plain"],
])("an uncalled method runs with its defaults wherever it stands: %#", async (method, spec) =>
  expect(await ask(method)).toMatchObject({ answer: "4", method: spec }),
);

test.each([
  [() => defineMethod("mine"), "takes one object"],
  [() => echo({}, { name: "my method" }), 'a "name" that a spec can hold'],
  [() => echo({}, { options: { samples: z.int() } }), "z.object"],
  [() => echo({}, { traits: { acts: true } }), "as a function"],
  [() => echo({}, { traits: () => ({ repeat: 3 }) })(), 'Did you mean "repeats"'],
  [() => echo({}, { traits: () => ({ inner: cot() }) })(), "inner"],
  [() => echo({}, { traits: () => {} })(), "traits"],
  [() => echo({}, { run: undefined }), 'needs a "run"'],
  [() => echo({}, { option: z.object({}) }), 'Did you mean "options"'],
  [() => echo({ size: z.int() })(), 'needs its "size" option'],
  [() => echo({}, { options: z.object({}).refine(() => false, "No") })(), "cannot take these options: No"],
  [() => resolveMethod("cot", [echo({}, { name: "cot" })]), 'Two methods are named "cot"'],
  [() => resolveMethod("cot", [last()]), "uncalled"],
  [() => resolveMethod("lsat", [last]), 'Did you mean "last"'],
])("a mistake in a definition is named: %#", (make, message) => expect(make).toThrow(message));

test("a method with no traits is not said to leave the tools unused, and one that declares no acts is", async () => {
  const warnings = async (method) => (await ask(method, { tools: [calculator] })).warnings;
  expect(await warnings(echo({})())).toEqual([]);
  expect(await warnings(last())).toEqual([expect.stringContaining("tools are unused")]);
});

test.each([react(), last({ method: react() }), escalate({ fallback: react() })])(
  "$spec refuses a caller's tools before the run starts",
  async (method) => {
    const events = [];
    const problem = { messages: [{ role: "user", content: "Hi" }], tools: [{ name: "weather", parameters: {} }] };
    const options = { method, model: mockModel(""), tools: [calculator], onEvent: (event) => events.push(event) };
    await expect(solve(problem, options)).rejects.toThrow("cannot hand a call back");
    expect(events).toEqual([]);
  },
);

test.each([
  [{ op: "improve", step: "mend" }, "Unknown step"],
  [{ op: "score", scorer: "check" }, "Unknown scorer"],
  [{ op: "generate", until: "perfect" }, "Unknown scorer"],
])("%j is refused before the run, even in a fallback", async (operation, message) => {
  const fallback = got({ graph: { operations: [{ op: "generate" }, operation] } });
  await expect(ask(escalate({ fallback }))).rejects.toThrow(message);
});

test("an evaluation gives a user's method a baseline of equal cost, and knows that it reads no knowledge", async () => {
  const warnings = [];
  const options = {
    model: mockModel("Answer: 4"),
    knowledge: [{ text: "Cats" }],
    onWarning: (one) => warnings.push(one),
  };
  const report = await evaluate([{ question: "How many?", answer: "4" }], { ...options, methods: [last()] });
  expect(report.methods[0].baseline.name).toMatch(/^self-consistency\(samples=4,/);
  expect(warnings).toContainEqual(expect.stringContaining("knowledge base is unused"));
});

test.each([
  ['import { react } from "coppice"; export default react({ steps: 3 });', { spec: "react(steps=3)", acts: true }],
  ['import { cot } from "coppice"; export default cot;', { spec: "cot", acts: false }],
  ['export default Object.assign(async () => {}, { spec: "own", acts: true });', { spec: "own", acts: true }],
  ["export default async () => {};", { spec: "mine", acts: undefined }],
])("a method from a file keeps its spec and whether it acts: %s", async (code, expected) => {
  const folder = mkdtempSync(join(tmpdir(), "coppice-method-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "mine.mjs"), code);
  const { spec, acts } = await loadMethod(join(folder, "mine.mjs"));
  expect({ spec, acts }).toEqual(expected);
});

test("a job's rows are stored under the name of the method's file, whatever its spec", async () => {
  const folder = mkdtempSync(join(tmpdir(), "coppice-method-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "mine.mjs"), 'export default Object.assign(async () => {}, { spec: "own" });');
  const idOf = async (method) => (await batch([{ question: "How many?" }], { model: mockModel(""), method })).runId;
  const named = (spec) => Object.assign(async () => {}, { spec });
  const stored = await idOf(await loadMethod(join(folder, "mine.mjs")));
  expect(await idOf(named("mine"))).toBe(stored);
  expect(await idOf(named("own"))).not.toBe(stored);
});

describe("a spec names a user's method", () => {
  const rows = [{ question: "How many?", answer: "4" }];
  const model = mockModel("Answer: 4");
  const spec = "self-consistency(method=last(samples=2),samples=1)";

  test("in solve and batch, directly or by a recipe", async () => {
    const expected = { usage: { calls: 2 } };
    expect(await ask(spec, { methods: [last] })).toMatchObject(expected);
    expect(await ask(undefined, { methods: [last], recipe: { method: spec } })).toMatchObject(expected);
    expect(await batch(rows, { model, method: spec, methods: [last] })).toMatchObject(expected);
  });

  test.each([
    [{ methods: [last, spec, cot] }, ["last", spec, "cot"]],
    [{ methods: [last], recipe: { method: spec } }, [spec]],
    [{ methods: [last()], recipe: { method: "io" } }, ["last"]],
    [{ methods: [last], recipe: { method: "io" } }, ["last"]],
  ])("in evaluate: %#", async (options, names) => {
    const report = await evaluate(rows, { model, baseline: false, ...options });
    expect(report.methods.map(({ name }) => name)).toEqual(names);
  });

  test("in the server, which lists it and holds it to its traits", async () => {
    const traits = () => ({ operatorOnly: ["path"], stepwise: true });
    const methods = [last, echo({ path: z.string() }, { traits })];
    const recipes = { own: "echo(path=a)" };
    const handler = await createHandler({ model, methods, recipes, budget: { calls: 7 } });
    onTestFinished(() => handler.close());
    const request = async (path, init) => (await handler(new Request(`http://localhost/v1/${path}`, init))).json();
    const messages = [{ role: "user", content: "How many?" }];
    const chat = (name, more) =>
      request("chat/completions", { method: "POST", body: JSON.stringify({ model: name, messages, ...more }) });

    const listed = (await request("models")).data.map(({ id }) => id);
    expect(listed.filter((id) => ["last", "echo"].includes(id))).toEqual(["last"]);
    expect((await chat(spec)).choices[0].message.content).toBe("Answer: 4");
    expect((await chat("last(samples=8)")).error.message).toContain("asks for 8 calls");
    expect((await chat("best-of(samples=2,method=last)")).error.message).toContain("asks for 8 calls");
    expect((await chat("last(method=echo(path=a))")).error.message).toContain('cannot set "path"');
    const tools = [{ type: "function", function: { name: "weather", parameters: { type: "object" } } }];
    expect((await chat("own", { tools })).error.message).toContain("cannot hand a tool call back");
  });

  test("on the command line: in a run, its resume, a graph and an evaluation", { timeout: 120_000 }, async () => {
    const { coppice, model } = await project(() => "Answer: 4", {
      "first-to.ts": readFileSync(new URL("../../examples/first-to.ts", import.meta.url)),
      "coppice.config.ts": 'import firstTo from "./first-to.ts";\nexport default { methods: [firstTo] };',
      "graph.json": JSON.stringify({ operations: [{ op: "generate", method: "first-to(votes=3)" }] }),
      "rows.jsonl": JSON.stringify(rows[0]),
    });
    const run = async (...args) => (await coppice([...args, "--json"])).json();
    const nested = "escalate(method=first-to(votes=3))";
    const [stopped, graph, report] = await Promise.all([
      run("solve", "How many?", ...model, "--method", nested, "--max-calls", "1"),
      run("solve", "How many?", ...model, "--method", "graph.json"),
      run("eval", "rows.jsonl", ...model, "--method", nested, "--skip-baseline"),
    ]);
    const answered = { status: "answered", usage: { calls: 3 } };
    expect(stopped.status).toBe("stopped");
    expect(await run("resume", stopped.runId, "--max-calls", "9")).toMatchObject({ ...answered, method: nested });
    expect(graph).toMatchObject(answered);
    expect(report.methods).toMatchObject([{ name: nested, correct: 1 }]);
  });
});
