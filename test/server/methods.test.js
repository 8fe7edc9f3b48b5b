import { expect, onTestFinished, test } from "vitest";
import { calculator } from "../../src/built-in-tools.ts";
import { methodCatalog } from "../../src/config/methods.ts";
import { defineTask } from "../../src/index.ts";
import { kindOf } from "../../src/methods/define.ts";
import { mockModel } from "../../src/models/mock.ts";
import { createHandler } from "../../src/server/index.ts";
import { ROUTES } from "../../src/server/routes.ts";
import { clientMethod } from "../../src/server/spec-rules.ts";
import { TICKETS } from "../learning/support.js";
import { inTurn, question, serving, weather } from "./support.js";

const METHOD_NAMES = [...methodCatalog().keys()];

/** `counts` multiply its calls. `handsBack`: with no options, it can return a tool call. `listed`: in /v1/models. */
const METHODS = {
  io: { handsBack: true, listed: true },
  cot: { handsBack: true, listed: true },
  program: { listed: true },
  "self-consistency": { counts: ["samples"], handsBack: true, listed: true },
  "best-of": { counts: ["samples"], handsBack: true, listed: true },
  escalate: { handsBack: true, listed: true },
  agree: { handsBack: true, listed: true },
  tot: { counts: ["depth", "branches", "proposals", "opinions"], listed: true },
  got: { counts: ["samples"], listed: true },
  mctsr: { counts: ["rollouts"], handsBack: true, listed: true },
  fot: { counts: ["size"], listed: true },
  augment: { handsBack: true },
  cite: { handsBack: true, listed: true },
  nearest: {},
  act: { counts: ["steps"] },
  react: { counts: ["steps"] },
  "react-then-sc": { counts: ["samples"] },
  "sc-then-react": { counts: ["samples"] },
};

const optionsOf = (name) => methodCatalog().get(name).definition.options;

async function serve(examples) {
  const toolCalls = [{ id: "c1", name: "weather", arguments: '{"city":"Oslo"}' }];
  const model = mockModel(({ request }) => (request.tools ? { toolCalls } : "Score: 50"));
  const knowledge = [{ text: "What is 6 times 8?", solution: "48" }];
  const handler = await createHandler({ model, examples, knowledge, tools: [calculator] });
  onTestFinished(() => handler.close());
  return (path, body) =>
    handler(new Request(`http://localhost${path}`, body && { method: "POST", body: JSON.stringify(body) }));
}

test("every method of the catalog is accounted for here", () => {
  expect(Object.keys(METHODS).sort()).toEqual(METHOD_NAMES.toSorted());
});

test.each(METHOD_NAMES)("%s hands a tool call back, or is refused before any call", async (name) => {
  const request = await serve(name === "nearest" ? TICKETS : undefined);
  const said = await (
    await request("/v1/chat/completions", { model: name, messages: question, tools: [weather] })
  ).json();
  const handed = { choices: [{ finish_reason: "tool_calls" }] };
  expect(said).toMatchObject(METHODS[name].handsBack ? handed : { error: { param: "tools" } });
});

test.each(METHOD_NAMES)("the counts and the inner methods of %s are held to the limit", (name) => {
  const options = optionsOf(name);
  expect(() => clientMethod(name, 1)).not.toThrow();
  for (const count of METHODS[name].counts ?? []) {
    expect(options).toHaveProperty(count);
    expect(() => clientMethod(`${name}(${count}=9)`, 8)).toThrow("asks for 9 calls");
  }
  for (const [key, kind] of Object.entries(options)) {
    if (kindOf(kind) !== "method") continue;
    expect(() => clientMethod(`${name}(${key}=best-of(samples=9))`, 8)).toThrow("asks for 9 calls");
  }
});

test("/v1/models lists the methods that need no setting up", async () => {
  const { data } = await (await (await serve())("/v1/models")).json();
  const listed = METHOD_NAMES.filter((name) => METHODS[name].listed);
  expect(data.map(({ id }) => id).sort()).toEqual(["coppice", "mock", ...listed].sort());
});

test.each(Object.values(ROUTES))("$method $path answers, under any prefix", async ({ method, path }) => {
  const request = await serve();
  const asked = path.endsWith("responses") ? { input: "Hi" } : { messages: question };
  const body = method === "POST" ? { model: "mock", ...asked } : undefined;
  for (const prefix of ["", "/api/llm"]) {
    expect((await request(prefix + path.replace(":id", "mock"), body)).status).toBe(200);
  }
  expect((await (await request("/nothing")).json()).error.message).toContain(`${method} ${path}`);
});

test("a long integer in a typed reply keeps its digits, and three that differ are three votes", async () => {
  const ids = ["1234567890123456781", "1234567890123456782", "1234567890123456783"];
  const { post } = await serving(inTurn(...ids.map((id) => `{"order":${id}}`)));
  const schema = { type: "object", properties: { order: { type: "integer" } }, required: ["order"] };
  for (const format of [{ type: "json_schema", json_schema: { name: "order", schema } }, { type: "json_object" }]) {
    const { choices, coppice } = await (await post({ response_format: format })).json();
    expect(ids.map((id) => `{"order":${id}}`)).toContain(choices[0].message.content);
    expect(coppice.agreement).toBe(1 / 3);
  }
});

test("an answer that fails the task's check is sent, and marked", async () => {
  const { post } = await serving(() => "Answer: 3", {
    task: defineTask({ answer: "number", check: () => false }),
  });
  const { choices, coppice } = await (await post({})).json();
  expect([choices[0].message.content, coppice.status]).toEqual(["Answer: 3", "failed-check"]);
});
