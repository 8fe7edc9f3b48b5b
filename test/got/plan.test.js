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
  const result = await run(worker(PLAN));
  const asked = (part) => result.calls.find((call) => partOf(call) === part).prompt;
  expect(asked("Dogs?")).not.toContain("Cats?");
  expect(asked("Sum?")).toMatch(/Result of Cats\?[\s\S]*Result of Dogs\?/);
  expect(result.calls.at(-1).prompt).toMatch(/Result of Sum\?[\s\S]*A first reply was:\nAnswer: 5/);
  expect(result).toMatchObject({ answer: "5", reason: "A plan of 3 sub-problems.", usage: { calls: 6 } });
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
  expect(result.calls.map(isPlanning)).toEqual([true, true, false]);
  expect(result.calls[1].prompt).toMatch(error);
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
  expect(result.usage.calls).toBe(8);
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
