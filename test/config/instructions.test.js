import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { generateText } from "ai";
import { expect, onTestFinished, test } from "vitest";
import { batch, evaluate } from "../../src/eval/index.ts";
import { defineTask, solve } from "../../src/index.ts";
import { mockModel } from "../../src/models/mock.ts";
import { withMethod } from "../../src/server/index.ts";
import { serving } from "../server/support.js";
import { project } from "../support/command.js";
import { redisTest } from "../workers/support.js";

const ROWS = [{ question: "What is 2 + 2?", answer: "4" }];
const instructions = "Réponds en français.";
const told = ({ messages }) => messages[0].content.split("\n")[0];
const toldIn = ({ requests }) => requests.map(({ body }) => told(body));

test("in the library, instructions take the place of the task's own", async () => {
  const model = mockModel("Answer: 4");
  const options = { model, task: defineTask({ instructions: "Be brief." }) };
  await solve("Why?", { ...options, method: "io", instructions });
  await batch(ROWS, { ...options, recipe: { method: "io", instructions } });
  await evaluate(ROWS, { ...options, methods: ["io"], instructions });
  expect(model.calls.map(({ request }) => told(request))).toEqual(Array(3).fill(instructions));
  expect(JSON.stringify(model.calls)).not.toContain("Be brief.");
  await expect(solve("Why?", { model, instructions: 7 })).rejects.toThrow("instructions must be some text, not 7.");
});

test("a server's are the operator's, and a recipe may have others", async () => {
  const recipes = { brief: { method: "io", instructions: "Be brief." } };
  const { post, upstream } = await serving(() => "Answer: 4", { instructions, recipes });
  for (const model of ["io", "brief"]) await post({ model, instructions: "Say no." });
  const model = createOpenAICompatible({ name: "acme", baseURL: upstream.url })("test");
  await generateText({ model: withMethod(model, { method: "io", instructions }), prompt: "Why?" });
  expect(toldIn(upstream)).toEqual([instructions, "Be brief.", instructions]);
});

test("a run that was given them by a variable resumes with them", async () => {
  const { coppice, model, endpoint } = await project(() => "Answer: 4");
  const env = { COPPICE_INSTRUCTIONS: instructions };
  const { runId } = (await coppice(["solve", "Why?", ...model, "--max-calls", "1", "--json"], { env })).json();
  expect((await coppice(["resume", runId, "--max-calls", "9", "--json"])).json().usage.cachedCalls).toBe(1);
  expect(new Set(toldIn(endpoint))).toEqual(new Set([instructions]));
});

redisTest("workers use the coordinator's, and take their own endpoint from a recipe", async ({ url }) => {
  const files = { "rows.csv": "question\nWhy?\n" };
  const coordinator = await project(() => "", {
    ...files,
    "r.json": JSON.stringify({ instructions, temperature: 0.3 }),
  });
  const { coppice, endpoint } = await project(() => "Answer: 4");
  const own = await project(() => "", { "r.json": JSON.stringify({ baseUrl: endpoint.url, instructions: "No." }) });
  const worker = coppice(["worker", "--queue", url, "--recipe", "r.json"], { cwd: own.folder });
  onTestFinished(() => void worker.child.kill("SIGKILL"));
  const flags = ["--recipe", "r.json", "--model", "test", "--method", "io", "--queue", url, "--out", "out.csv"];
  expect(await coordinator.coppice(["batch", "rows.csv", ...flags])).toMatchObject({ code: 0 });
  expect([toldIn(endpoint), endpoint.requests[0].body.temperature]).toEqual([[instructions], 0.3]);
});
