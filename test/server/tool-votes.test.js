import { expect, test } from "vitest";
import { z } from "zod";
import { jsonSchema } from "../../src/answers/typed/json-schema.ts";
import { defineTask, solve } from "../../src/index.ts";
import { scripted } from "../support/engine.js";
import { calling, city, serving, VOTE, weather } from "./support.js";

const tools = [weather.function, { name: "add", parameters: {} }];
const calls = (...made) => ({ toolCalls: made.map(([name, text], i) => ({ id: `c${i}`, name, arguments: text })) });
const at = (place) => calls(["weather", JSON.stringify({ city: place })]);
const vote = (replies, offer, options) =>
  solve(
    { messages: [{ role: "user", content: "Which?" }], tools, ...offer },
    { model: scripted(replies), method: VOTE, ...options },
  );

test("calls are equal by name and parsed arguments, in any order", async () => {
  const { answer, agreement, reply } = await vote([
    calls(["add", '{"a":1,"b":3}'], ["weather", '{"city":"Oslo"}']),
    calls(["add", '{"a":1,"b":2}'], ["weather", '{"city":"Oslo"}']),
    calls(["weather", '{ "city": "Oslo" }'], ["add", '{"b":2.0,"a":1}']),
  ]);
  expect(answer.$toolCalls).toEqual([
    { name: "add", arguments: { a: 1, b: 2 } },
    { name: "weather", arguments: { city: "Oslo" } },
  ]);
  expect([agreement, reply.toolCalls[0].arguments]).toEqual([2 / 3, '{"a":1,"b":2}']);
});

test("arguments that differ in case are different calls", async () => {
  expect((await vote([at("oslo"), at("OSLO"), at("Oslo")])).votes).toHaveLength(3);
});

test("a plain reply competes with calls, under any type of answer", async () => {
  expect((await vote([at("Oslo"), "Answer: 4", "Answer: 4.0"], {}, { task: "math" })).answer).toBe("4");
  const task = defineTask({ answer: z.object({ n: z.number().optional() }) });
  expect((await vote(['{"n": 1}', at("Oslo"), at("Oslo")], {}, { task })).reply.toolCalls).toEqual(
    at("Oslo").toolCalls,
  );
});

test.each([
  [calls(["weather", '{"city": 5}']), {}, /do not fit its schema at city/],
  [calls(["weather", "{city"]), {}, /not a JSON object/],
  [calls(["erase", "{}"]), {}, /may call weather or add/],
  ["Answer: 4", { toolChoice: "required" }, /must call weather or add/],
  [calls(["add", "{}"]), { toolChoice: { name: "weather" } }, /may call weather\./],
  [calls(["add", "{}"], ["add", "{}"]), { oneCall: true }, /only one is allowed/],
])("%j under %j is repaired once, and never wins", async (bad, offer, error) => {
  expect((await vote([bad, at("Oslo")], offer, { method: "cot" })).reply.toolCalls).toEqual(at("Oslo").toolCalls);
  const { status, graph } = await vote([bad], offer);
  expect([status, graph.deadEnds[0].detail]).toEqual(["no-answer", expect.stringMatching(error)]);
});

test("a task with a check refuses tools, which it could not judge", async () => {
  await expect(vote([], {}, { task: defineTask({ check: () => true }) })).rejects.toThrow(/cannot judge a call/);
});

test("a pattern that runs away is stopped, and not tried again", () => {
  const schema = jsonSchema({ type: "string", pattern: "^(a+)+$" }, "The schema");
  expect(schema.issuesIn("aaa")).toEqual([]);
  expect(() => schema.issuesIn(`${"a".repeat(60)}!`)).toThrow(/timed out/);
  expect(() => schema.issuesIn("aaa")).toThrow(/timed out/);
});

test.each(["io", "escalate", "best-of(samples=3)", "mctsr(rollouts=1)", "tot(step=refine)", "fot(tree=cot,size=3)"])(
  "%s hands back a call, and its judges can read it",
  async (model) => {
    const judged = [];
    const { post, upstream } = await serving(({ tools: offered, messages }) => {
      if (offered) return { content: "Looking.", ...calling(["weather", '{"city":"Oslo"}']) };
      judged.push(messages.at(-1).content);
      return "Score: 7";
    });
    const choice = { tool_choice: { type: "function", function: { name: "weather" } }, parallel_tool_calls: false };
    const response = await (await post({ model, tools: [weather], ...choice })).json();
    expect(response.choices[0]).toMatchObject({
      finish_reason: "tool_calls",
      message: { content: "Looking.", ...calling(["weather", '{"city":"Oslo"}']) },
    });
    expect(judged.length > 0).toBe(!["io", "escalate"].includes(model));
    expect(judged.filter((prompt) => !prompt.includes('weather({"city":"Oslo"})'))).toEqual([]);
    expect(upstream.requests[0].body).toMatchObject({ ...choice, tools: [{ function: { parameters: city } }] });
  },
);

test("a rewrite may change the call", async () => {
  const { post } = await serving(({ tools: offered, messages }) => {
    const prompt = messages.at(-1).content;
    if (offered) return calling(["weather", prompt.includes("critique") ? '{"city":"Oslo"}' : '{"city":"Rome"}']);
    return prompt.includes("Oslo") ? "Score: 90" : "The wrong city. Score: 10";
  });
  const { choices } = await (await post({ model: "mctsr(rollouts=1)", tools: [weather] })).json();
  expect(choices[0].message.tool_calls[0].function.arguments).toBe('{"city":"Oslo"}');
});

test('tool_choice "none" offers no tool, so any method will do', async () => {
  const { post, upstream } = await serving(() => "Answer: 42\nVerdict: sure");
  expect((await post({ model: "tot", tools: [weather], tool_choice: "none" })).status).toBe(200);
  expect(upstream.requests.filter(({ body }) => body.tools)).toEqual([]);
});
