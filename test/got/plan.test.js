import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { methodFromJsonFile, planOf } from "../../src/config/plan.ts";
import { got, solve } from "../../src/index.ts";
import { mockModel } from "../../src/testing.ts";

const step = (id, question, ...needs) => ({ id, question, needs });
const PLAN = { steps: [step(1, "Cats?"), step(2, "Dogs?"), step(3, "Sum?", 1, 2)] };
const isPlanning = ({ request }) => request.schema?.properties.steps !== undefined;
const partOf = ({ prompt }) => [...prompt.matchAll(/only this part matters: (.*)/g)].at(-1)?.[1];
const worker = (plan) => (call) =>
  isPlanning(call) ? JSON.stringify(plan) : partOf(call) ? `Result of ${partOf(call)}` : "Answer: 5";

async function run(reply, method = "got", input = "How many pets?") {
  const model = mockModel(reply);
  return { ...(await solve(input, { method, model, seed: 1 })), calls: model.calls };
}

async function saved(text) {
  const folder = await mkdtemp(join(tmpdir(), "coppice-plan-"));
  onTestFinished(() => rm(folder, { recursive: true }));
  await writeFile(join(folder, "plan.json"), text);
  return join(folder, "plan.json");
}

test("sub-problems see what they need and no more, then are aggregated and refined", async () => {
  const result = await run(worker(PLAN), "got(direct=false)");
  const asked = (part) => result.calls.find((call) => partOf(call) === part).prompt;
  expect(asked("Dogs?")).not.toContain("Cats?");
  expect(asked("Sum?")).toMatch(/Result of Cats\?[\s\S]*Result of Dogs\?/);
  expect(result.calls.at(-1).prompt).toMatch(/Result of Sum\?[\s\S]*A first reply was:\nAnswer: 5/);
  expect(result).toMatchObject({ answer: "5", reason: "A plan of 3 sub-problems.", usage: { calls: 6 } });
});

test.each([
  ["5", "5", "0", "5", /agrees with the direct one/, 7],
  ["4", "5", "5", "5", /replaced the direct one: a second opinion/, 7],
  ["4", "5", "4", "4", /A program agrees with the direct answer, so no plan/, 2],
  ["4", "5", "6", "4", /direct answer stands/, 7],
])("directly %s, by the plan %s and by a program %s make %s", async (direct, planned, third, answer, reason, calls) => {
  const model = mockModel((call) => {
    if (call.request.grammar?.includes("```js")) return `answer = ${third}`;
    if (isPlanning(call) || partOf(call)) return worker(PLAN)(call);
    return `Answer: ${call.prompt.includes("Use the parts") ? planned : direct}`;
  });
  const result = await solve("How many pets?", { method: "got", task: "math", model });
  expect(result).toMatchObject({ answer, reason: expect.stringMatching(reason), usage: { calls } });
});

test("where no program runs, a second chain is the opinion that backs the plan", async () => {
  let chains = 0;
  const model = mockModel((call) => {
    if (call.request.grammar?.includes("```js")) return "answer = (";
    if (isPlanning(call) || partOf(call)) return worker(PLAN)(call);
    return `Answer: ${call.prompt.includes("Use the parts") || chains++ > 0 ? 5 : 4}`;
  });
  const result = await solve("How many pets?", { method: "got", task: "math", model });
  expect(result).toMatchObject({ answer: "5", reason: expect.stringContaining("a second opinion agrees") });
});

test("where the direct answer is prose, a program is still the opinion that backs the plan", async () => {
  const prose = `There are many pets on this farm. They all live well together there.\n\n${"Nobody could wish for better company. ".repeat(8)}`;
  const reply = (call) => {
    if (call.request.grammar?.includes("```js")) return "answer = 5";
    if (isPlanning(call) || partOf(call)) return worker(PLAN)(call);
    return call.prompt.includes("Use the parts") ? "Answer: 5" : prose;
  };
  const result = await run(reply, "got", "Tell me about a farm with 2 cats and 3 dogs.");
  expect(result).toMatchObject({ answer: "5", reason: expect.stringContaining("a second opinion agrees") });
});

test("the direct answer is the very reply that cot gives, and is what a spent budget leaves", async () => {
  const reply = (call) => (isPlanning(call) ? JSON.stringify(PLAN) : `Answer: ${call.seed}`);
  const { answer } = await run(reply, "cot");
  const options = { method: "got", model: mockModel(reply), seed: 1, budget: { calls: 2 } };
  expect(await solve("How many pets?", options)).toMatchObject({ status: "stopped", answer });
});

test.each([
  ["whichever comes first", () => 1, "direct"],
  ["the plan's", ({ prompt }) => (prompt.indexOf("planned way") < prompt.indexOf("direct way") ? 1 : 2), "planned"],
])("between two pieces of prose, a model that prefers %s gets the %s one", async (_, pick, kept) => {
  const prose = (way) =>
    `There are many pets on this farm, as the ${way} way shows. They all live well together there.\n\n${"Nobody could wish for better company. ".repeat(8).trim()}`;
  const result = await run(
    (call) => {
      if (call.prompt.includes('"Best:"')) return `Best: ${pick(call)}`;
      if (isPlanning(call) || partOf(call)) return worker(PLAN)(call);
      return prose(call.prompt.includes("Use the parts") ? "planned" : "direct");
    },
    "got",
    "Describe the pets.",
  );
  expect(result.answer).toBe(prose(kept));
});

test("the model may decide that a question does not divide", async () => {
  const result = await run(worker({ steps: [] }));
  expect(result).toMatchObject({
    answer: "5",
    reason: expect.stringContaining("does not divide"),
    usage: { calls: 2 },
  });
});

test.each([
  ["a cycle", [step(1, "A?", 2), step(2, "B?", 1)], /cycle/],
  ["a missing dependency", [step(1, "A?", 7)], /needs "7"/],
  ["1,001 steps", Array.from({ length: 1001 }, (_, i) => step(i, "A?")), /1001 steps/],
])("a plan with %s is repaired once, and then the model answers directly", async (_, steps, error) => {
  const result = await run(worker({ steps }));
  expect(result.calls.map(isPlanning)).toEqual([false, true, true]);
  expect(result.calls[2].prompt).toMatch(error);
  expect(result).toMatchObject({ answer: "5", reason: expect.stringContaining("answered directly") });
  expect(result.warnings[0]).toMatch(error);
  expect(planOf(result.graph)).toBeUndefined();

  const repaired = await run((call) => worker(call.prompt.startsWith("That plan") ? PLAN : { steps })(call));
  expect(planOf(repaired.graph)).toEqual(PLAN);
  expect(() => got({ plan: { steps } })).toThrow(error);
});

test.each([1, 2, 3])("a part that is too hard is expanded to depth %i and no further", async (depth) => {
  const two = { steps: [step(1, "Hard?"), step(2, "Easy?")] };
  const reply = (call) =>
    partOf(call) === "Hard?" && call.prompt.includes('"Too hard"') ? "Too hard." : worker(two)(call);
  const result = await run(reply, `got(depth=${depth})`);
  expect(result.calls.filter(isPlanning)).toHaveLength(depth);
  expect(result).toMatchObject({ answer: "5", warnings: [] });
  expect(planOf(result.graph)).toEqual(two);
});

test("a sub-problem with no result is reported, to the user and to the model", async () => {
  const result = await run((call) => (partOf(call) === "Dogs?" ? "" : worker(PLAN)(call)), "got(depth=1)");
  expect(result.warnings).toContain("No result was found for: Dogs?");
  expect(result.calls.at(-1).prompt).toContain("still open:\nDogs?");
});

test("another method can solve the sub-problems, and every call sees the conversation", async () => {
  const messages = [
    { role: "system", content: "Be kind." },
    { role: "user", content: "I have a farm." },
    { role: "assistant", content: "Nice." },
    { role: "user", content: "How many pets?" },
  ];
  const reply = (call) => (isPlanning(call) ? JSON.stringify(PLAN) : "Answer: 5");
  const result = await run(reply, "got(method=self-consistency(samples=2,stop=none),refinements=0)", messages);
  expect(result.usage.calls).toBe(10);
  for (const { request } of result.calls) expect(JSON.stringify(request.messages)).toMatch(/Be kind.*I have a farm/);
});

test("a plan is saved, edited and used again", async () => {
  const text = JSON.stringify(planOf((await run(worker(PLAN))).graph)).replace("Dogs?", "Fish?");
  const result = await run(worker(PLAN), await methodFromJsonFile(await saved(text)));
  expect(result.calls.map(partOf).filter(Boolean)).toEqual(["Cats?", "Fish?", "Sum?"]);
  expect(result.method).toMatch(/^got\(plan=plan\.json@\w{6}\)$/);
});

test("a file may hold a graph with method specs, and a bad file is named", async () => {
  const graph = await saved('{"operations": [{"op": "generate", "method": "io"}]}');
  expect((await run("Answer: 5", await methodFromJsonFile(graph))).answer).toBe("5");
  await expect(methodFromJsonFile(await saved("{"))).rejects.toThrow(/plan\.json is not valid JSON/);
  await expect(methodFromJsonFile(await saved("[]"))).rejects.toThrow(/must hold a plan/);
  await expect(methodFromJsonFile(await saved('{"steps": [{"id": 1, "question": "A?", "need": []}]}'))).rejects.toThrow(
    /"need"/,
  );
});
