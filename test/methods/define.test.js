import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { calculator } from "../../src/built-in-tools.ts";
import { resolveMethod } from "../../src/config/methods.ts";
import { loadMethod } from "../../src/config/modules.ts";
import { evaluate } from "../../src/eval/index.ts";
import { cot, defineMethod, escalate, fot, got, option, react, selfConsistency, solve } from "../../src/index.ts";
import { mockModel } from "../../src/testing.ts";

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
