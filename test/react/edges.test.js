import { expect, test } from "vitest";
import { z } from "zod";
import { CoppiceError, defineTask, react, scThenReact, selfConsistency, solve } from "../../src/index.ts";
import { readEdit, readMove } from "../../src/methods/react/read.ts";
import { mockModel } from "../../src/testing.ts";
import { agentModel, corridor, lastPrompt, stockTool } from "./support.js";

const LOOK = "Thought: I will look.\nAction: stock[B7]";
const FINISH = "Thought: Now I know.\nAction: finish[12]";
const ask = (model, options, more) =>
  solve("Tell me about B7.", { model, tools: [stockTool()], method: react(options), ...more });
const call = (name, input, id = "1") => ({ id, name, arguments: JSON.stringify(input) });

function game(step) {
  const open = () => ({ instructions: "Play.", start: () => ({ state: 1, observation: "Go." }), step });
  return defineTask({ environment: { thoughts: "sparse", steps: 3, open } });
}

test.each([
  "python[x = a[0]\nprint(x)]",
  'finish[{"items": [1, 2],\n"note": "a ] b",\n"n": 3}]',
  "finish[Steps (in order):\nInput: a file\nResult: a table]",
])("the action %j is read whole, and nothing after it", (action) => {
  expect(readMove(`Action: ${action}\nI hope [this] helps.\nResult: [90]`)).toEqual({ action });
});

test.each([
  ["Action: stock[B7\nResult: [90]", "stock[B7"],
  ['Action: stock\r\nAction Input: ```json\r\n{"sku": "B7"}\r\n```', 'stock[{"sku": "B7"}]'],
  ["Thought：查一下。\nAction：stock[货号七]", "stock[货号七]"],
])("%j holds the action %j", (reply, action) => {
  expect(readMove(reply).action).toBe(action);
});

test("a long reply of quotes and brackets is read", () => {
  expect(readMove(`Action: a[${'"\\'.repeat(5000)}${"[".repeat(50_000)}\nmore`).action).not.toContain("more");
});

test("an answer runs on past lines that look like labels, and a later answer replaces it", async () => {
  const final = "Answer: It passed.\nInput: 3 files\nResult: no faults";
  expect(readMove(`Thought: Done.\n${final}\nThought: Next.`).final).toBe(final);
  const model = agentModel(["Answer: 8\nWait, one crate was missed.\nAnswer: 9"]);
  expect((await ask(model, { protocol: "text" })).answer).toBe("9");
});

test.each([
  "Apples\nPears\nPlums",
  "B7 is a bolt that we buy from two suppliers, and both of them have been late with every order this year.",
])("finish[%j] is the answer, whole and with no label", async (answer) => {
  const result = await ask(agentModel([`Action: finish[${answer}]`]), { protocol: "text" });
  expect(result).toMatchObject({ answer, reply: { text: answer } });
});

test("a native answer may have lines that start with Observation and Action", async () => {
  const report = "Here is the report on B7.\nObservation: the shelf is empty\nAction: order more from the supplier";
  expect(await ask(agentModel([report]))).toMatchObject({ answer: report, usage: { calls: 1 } });
  for (const action of ["n/a", "teleport[B7]"]) {
    expect((await ask(agentModel([`Let me see.\nAction: ${action}`]))).answer).toBe(null);
  }
});

test("a result that is invented beside a native call is dropped", async () => {
  const text = "Looking.\nObservation: 90";
  const model = agentModel([{ text, toolCalls: [call("stock", { sku: "B7" })] }, "Answer: 12"]);
  await ask(model);
  expect(model.calls[1].request.messages.at(-2).content).toBe("Looking.");
});

test("a typed answer may be corrected with the JSON alone, as the complaint asks", async () => {
  const model = agentModel(['Action: finish[{"units":"many"}]', '{"units":12}']);
  const task = defineTask({ answer: z.object({ units: z.number() }) });
  expect(await ask(model, { protocol: "text" }, { task })).toMatchObject({
    answer: { units: 12 },
    usage: { calls: 2 },
  });
});

test.each([
  ["text", { text: "Action: stock\nAction Input: B" }],
  ["text", { text: 'Action: finish[{"sizes": [1, 2], "co' }],
  ["native", { text: "", toolCalls: [call("stock", {})] }],
  ["native", { text: "B7 is a bolt that" }],
])("under %s, nothing is made of the cut reply %j, and the user is told why", async (protocol, reply) => {
  const stock = stockTool();
  const result = await ask(agentModel([{ ...reply, finish: "length" }]), { protocol }, { tools: [stock] });
  expect(result).toMatchObject({ answer: null, usage: { calls: 3 } });
  expect(result.warnings[0]).toMatch(/--reply-tokens/);
  expect(stock.inputs).toEqual([]);
});

test("an action that was whole before the cut is taken", async () => {
  const model = agentModel([{ text: `${LOOK}\nNow I wait and wa`, finish: "length" }, FINISH]);
  expect((await ask(model, { protocol: "text" })).evidence).toHaveLength(1);
});

test("a tool that may change the world and times out is not said to have done nothing", async () => {
  const model = agentModel([LOOK, FINISH]);
  await ask(model, {}, { tools: [stockTool(() => new Promise(() => {}), { readOnly: false, timeoutSeconds: 0.01 })] });
  expect(lastPrompt(model)).toMatch(/may still have taken effect/);
});

test("a state of 0 or null is a state", async () => {
  const toolCalls = ["forward", "back", "forward"].map((action, i) => call("act", { action }, `${i}`));
  const model = agentModel([{ text: "", toolCalls }]);
  await solve("Win.", { task: corridor, model, method: react({ protocol: "native", examples: 0, steps: 2 }) });
  expect(model.calls[1].request.messages.at(-1).content).toBe("You are at 1.");

  const task = game((state) => ({ state: null, observation: "Dropped.", done: state === null, answer: "empty" }));
  expect((await solve("Win.", { task, model: mockModel("drop") })).answer).toBe("empty");
});

test.each([
  ["Open door", "open door"],
  ["SELECT 1", "SELECT 1"],
  ["Nf3", "Nf3"],
])("an environment gets %j as %j", async (written, answer) => {
  const task = game((state, action) => ({ state, observation: "", done: true, answer: action }));
  expect((await solve("Win.", { task, model: mockModel(`Action: ${written}`) })).answer).toBe(answer);
});

test("an environment that is not optional can end with what the agent said", async () => {
  const task = game((state) => ({ state, observation: "", done: true, said: "12" }));
  expect((await solve("How many?", { task, model: mockModel("Action: submit 12") })).answer).toBe("12");
});

test.each([
  [FINISH, "12"],
  ["Action: n/a", "2"],
])("a vote's lost sample does not end the agent that follows it with %j", async (reply, answer) => {
  let drawn = 0;
  const model = mockModel(({ request }) => {
    if (request.tools) return reply;
    if (++drawn === 1) throw new CoppiceError("provider", "Overloaded.");
    return `Answer: ${drawn}`;
  });
  expect((await ask(model, {}, { method: scThenReact({ samples: 3 }) })).answer).toBe(answer);
});

test("an agent whose last step found more than the budget can hold answers from a part of it", async () => {
  const model = mockModel(({ request }) => (request.tools ? LOOK : "Answer: 12"), { replyTokens: 50 });
  const tools = [stockTool(() => "1 ".repeat(3000))];
  expect((await ask(model, { steps: 1 }, { tools, budget: { tokens: 1500 } })).answer).toBe("12");
});

test("a rewrite that is only an observation is refused", () => {
  expect(() => readEdit({ thoughts: "dense" }, {}, "Observation: 90")).toThrow(/no thought/);
});

test("an unlabelled action that was cut short does not reach the environment", async () => {
  const task = game((state, action) => ({ state, observation: "", done: action !== "", answer: action }));
  const model = mockModel(() => ({ text: "take 1", finish: "length" }));
  expect((await solve("Win.", { task, model })).answer).toBe(null);
});

test("a method that never acts says that the tools are unused", async () => {
  const warnings = async (method) => (await ask(mockModel("Answer: 12"), {}, { method })).warnings;
  expect(await warnings("escalate")).toEqual([expect.stringMatching(/tools are unused/)]);
  expect(await warnings("escalate(method=react)")).toEqual([]);
});

test("agents that share a budget keep one call back between them, so at least one of them concludes", async () => {
  let units = 0;
  const model = mockModel(({ request }) => (request.tools ? LOOK : "Answer: 12"));
  const method = selfConsistency({ method: react(), samples: 4, stop: "none" });
  const result = await solve("How many?", { model, method, tools: [stockTool(() => units++)], budget: { calls: 9 } });
  expect(result).toMatchObject({ status: "stopped", answer: "12", usage: { calls: 9 } });
});
