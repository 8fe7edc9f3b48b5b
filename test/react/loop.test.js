import fc from "fast-check";
import { expect, test } from "vitest";
import { z } from "zod";
import { estimatePrompt } from "../../src/core/tokens.ts";
import { act, defineTask, fot, react, reactThenSc, scThenReact, solve } from "../../src/index.ts";
import { readMove } from "../../src/methods/react/read.ts";
import { splitCall } from "../../src/methods/react/tool-call.ts";
import { mockModel } from "../../src/testing.ts";
import { agentModel, corridor, lastPrompt, stockTool } from "./support.js";

const QUESTION = "How many of B7 are in stock?";
const LOOK = "Thought: I will look.\nAction: stock[B7]";
const FINISH = "Thought: Now I know.\nAction: finish[12]";
const ask = (model, tools, options = {}, more = {}) =>
  solve(QUESTION, { model, tools, method: react(options), ...more });

test("with tools, the default method is react, and the result lists what it saw", async () => {
  const result = await solve(QUESTION, { model: agentModel([LOOK, FINISH]), tools: [stockTool()] });
  expect(result).toMatchObject({ status: "answered", method: "react", answer: "12", ungrounded: undefined });
  expect(result.evidence).toEqual([{ action: 'stock[{"sku":"B7"}]', observation: "12" }]);
});

test("an answer with no observation is flagged", async () => {
  expect(await ask(agentModel([FINISH]), [stockTool()])).toMatchObject({ answer: "12", ungrounded: true });
});

test("a stop word inside the model's thinking does not hide its action", async () => {
  const stock = stockTool();
  await ask(agentModel([`<think>I expect\nObservation: 90</think>${LOOK}`, FINISH]), [stock], { protocol: "text" });
  expect(stock.inputs).toEqual([{ sku: "B7" }]);
});

test.each(["text", "native"])("an invented result is dropped (%s)", async (protocol) => {
  for (const label of ["Observation:", "**Observation 1:**", "Result:"]) {
    const model = agentModel([`${LOOK}\n${label} 90\nFinal answer: 90`, FINISH]);
    expect((await ask(model, [stockTool()], { protocol })).answer).toBe("12");
    expect(lastPrompt(model)).toMatch(/^Observation: 12(\n\nYou were asked: How many of B7 are in stock\?)?$/);
    expect(JSON.stringify(model.calls.at(-1).request)).not.toContain("90");
  }
});

test.each([
  "**action:** stock\n**input:** {'sku': 'B7'}",
  'Action: stock\nAction Input: ```json\n{\n"sku": "B7"\n}\n```',
  'Action 1: `Stock("B7")`',
  "I should check. Action: stock(sku='B7').",
  "Let me look.\nstock[B7]",
])("%j calls the tool", async (reply) => {
  const stock = stockTool();
  await ask(agentModel([reply, FINISH]), [stock]);
  expect(stock.inputs).toEqual([{ sku: "B7" }]);
});

test.each(["text", "native"])("a final answer may hold the word Action (%s)", async (protocol) => {
  const stock = stockTool();
  const model = agentModel(['Final answer: rename the "Action:" column']);
  const result = await solve("What should I do?", { model, tools: [stock], method: react({ protocol }) });
  expect(result.answer).toBe('rename the "Action:" column');
  expect(stock.inputs).toEqual([]);
});

test.each(["n/a", "teleport[B7]", "", "stock[B"])("the action %j is corrected, a few times", async (action) => {
  const model = agentModel([`Thought: Hm.\nAction: ${action}`]);
  const result = await ask(model, [stockTool()]);
  expect(result).toMatchObject({ status: "no-answer", answer: null, usage: { calls: 3 } });
  expect(lastPrompt(model)).toMatch(/not an action.*stock/);
});

test("a repeated step is nudged, then stopped, but a poll is not", async () => {
  const model = agentModel([LOOK]);
  const stock = stockTool();
  const result = await ask(model, [stock]);
  expect(result).toMatchObject({ status: "no-answer", warnings: [expect.stringMatching(/stalled/)] });
  expect(stock.inputs).toHaveLength(4);
  expect(model.calls.map(({ prompt }) => prompt.includes("done this before"))).toEqual([
    false,
    false,
    false,
    true,
    false,
  ]);

  let progress = 0;
  const polled = await ask(agentModel([...Array(7).fill(LOOK), FINISH]), [stockTool(() => `${progress++}%`)]);
  expect(polled).toMatchObject({ answer: "12", warnings: [], usage: { calls: 8 } });
});

test.each([
  ["throws", () => Promise.reject(new Error("no such item")), /stock failed: no such item/],
  ["hangs", () => new Promise(() => {}), /no result in 0.02 s/],
  ["floods", () => "x".repeat(4_000_000), /^Observation: x{8000}\n\[3992000 more characters/],
])("a tool that %s becomes an observation", async (_, run, observation) => {
  const model = agentModel([LOOK, FINISH]);
  expect((await ask(model, [stockTool(run, { timeoutSeconds: 0.02 })])).answer).toBe("12");
  expect(lastPrompt(model)).toMatch(observation);
});

test("native calls go back with their ids and signature", async () => {
  const toolCalls = ["B7", "B8"].map((sku) => ({ id: sku, name: "stock", arguments: JSON.stringify({ sku }) }));
  const opaque = { signature: "c2ln" };
  const model = agentModel([{ text: "Both.", toolCalls, opaque, finish: "tool-calls" }, "Answer: 24"]);
  expect((await ask(model, [stockTool(({ sku }) => `12 of ${sku}`)])).answer).toBe("24");
  expect(model.calls[0].request.tools).toMatchObject([{ name: "stock" }]);
  expect(model.calls[1].request.messages.slice(-3)).toEqual([
    { role: "assistant", content: "Both.", toolCalls, opaque },
    { role: "tool", toolCallId: "B7", content: "12 of B7" },
    { role: "tool", toolCallId: "B8", content: "12 of B8" },
  ]);
});

test("a thought with no action costs a call but no step", async () => {
  const model = mockModel(({ prompt }) =>
    prompt.startsWith("Now give") ? "stock[B7]" : prompt.startsWith("Observation") ? FINISH : "I will look.",
  );
  const result = await ask(model, [stockTool()], { protocol: "text", steps: 2, conclude: false });
  expect(result).toMatchObject({ answer: "12", usage: { calls: 3 } });
  expect(model.calls[2].request.messages.at(-2).content).toBe(LOOK);
});

test("a typed answer that does not fit goes back to the agent", async () => {
  const model = agentModel(['Action: finish[{"units":"many"}]', 'Action: finish[{"units":12}]']);
  const task = defineTask({ answer: z.object({ units: z.number() }), tools: [stockTool()] });
  expect((await solve(QUESTION, { model, task, method: "act(protocol=text)" })).answer).toEqual({ units: 12 });
  expect(lastPrompt(model)).toMatch(/^Observation: .*units/s);
});

const wanderer = (options) =>
  mockModel(({ request, prompt }) => {
    const isClosing = prompt.includes("step by step");
    return isClosing ? "Answer: 12" : `Thought: More.\nAction: stock[B${request.messages.length}]`;
  }, options);

test.each([{ calls: 4 }, { tokens: 2500 }, { costUsd: 0.003 }])(
  "an agent keeps back enough of %j to answer",
  async (budget) => {
    const model = wanderer({ replyTokens: 100, price: { input: 1, output: 4 } });
    const { status, answer, evidence, usage } = await ask(model, [stockTool()], { steps: 100 }, { budget });
    expect({ status, answer }).toEqual({ status: "stopped", answer: "12" });
    expect(evidence.length).toBeGreaterThan(1);
    const used = { calls: usage.calls, tokens: usage.inputTokens + usage.outputTokens, costUsd: usage.costUsd };
    for (const [limit, most] of Object.entries(budget)) expect(used[limit]).toBeLessThanOrEqual(most);
  },
);

test("a long episode fits the context, and keeps its task and its latest observation", async () => {
  const model = wanderer({ contextTokens: 1000, replyTokens: 100 });
  let step = 0;
  const stock = stockTool(() => `${"word ".repeat(150)}number ${++step}`);
  expect((await ask(model, [stock], { steps: 60, protocol: "text" })).answer).toBe("12");
  expect(step).toBe(60);
  for (const [i, { request, prompt }] of model.calls.entries()) {
    expect(estimatePrompt(request)).toBeLessThanOrEqual(900);
    expect(JSON.stringify(request)).toContain(QUESTION);
    if (i > 0 && i < 60) expect(prompt).toContain(`number ${i}`);
  }
});

test("sparse thoughts are acknowledged, count as steps, and never reach the environment", async () => {
  const replies = ["think: Go on.", "Forward.", "Action: forward", "Thought: One more.", "> forward"];
  const model = agentModel(replies);
  const options = { task: corridor, model };
  expect(await solve("Win.", { ...options, method: react({ examples: 0 }) })).toMatchObject({ answer: "won" });
  const seen = ["You are at 0.", "OK.", "Observation: You are at 1.", "Observation: You are at 2.", "OK."];
  expect(model.calls.map(({ prompt }) => prompt)).toEqual(seen);
  expect((await solve("Win.", { ...options, method: react({ examples: 0, steps: 4 }) })).status).toBe("no-answer");
});

test("the ablations change the examples", async () => {
  async function shown(method) {
    const model = mockModel("forward");
    await solve("Win.", { task: corridor, model, method });
    return JSON.stringify(model.calls[0].request);
  }
  expect(await shown(react())).toMatch(/Example 1.*A reasoning thought/);
  expect(await shown(react({ set: 2, thoughts: "monologue" }))).toMatch(/Example 2.*A monologue thought/);
  expect(await shown(act())).not.toMatch(/thought/i);
});

test("each tree of a forest acts in its own copy of the environment", async () => {
  const model = mockModel("Action: forward", { latencyMs: ({ random }) => random * 5 });
  const result = await solve("Win.", { task: corridor, model, method: fot({ tree: react(), size: 3, stop: "none" }) });
  expect(result).toMatchObject({ answer: "won", votes: [{ count: 3 }], usage: { calls: 9 } });
  expect(result.evidence).toHaveLength(3);
});

test("pairings that cannot work are refused before any call", async () => {
  const model = mockModel("Answer: won");
  await expect(solve("Win.", { task: corridor, model, method: "fot" })).rejects.toThrow(/never acts/);
  for (const options of [{ method: "react" }, { task: corridor, method: "sc-then-react" }]) {
    await expect(solve("Win.", { model, ...options })).rejects.toMatchObject({ code: "input" });
  }
  expect(model.calls).toEqual([]);
});

function hybridModel(votes, agentReply) {
  let drawn = 0;
  return mockModel(({ request }) => (request.tools ? agentReply : `Answer: ${votes[drawn++]}`));
}

test.each([
  [[1, 1, 2, 3], FINISH, "1", 4],
  [[1, 1, 2, 3, 4], FINISH, "12", 6],
  [[1, 1, 2, "", ""], FINISH, "12", 6],
  [[1, 1, 2, 3, 4], "Action: n/a", "1", 8],
])("sc-then-react on the votes %j", async (votes, agentReply, answer, calls) => {
  const method = scThenReact({ samples: votes.length, tools: [stockTool()] });
  expect(await solve(QUESTION, { model: hybridModel(votes, agentReply), method })).toMatchObject({
    answer,
    usage: { calls },
  });
});

test("react-then-sc votes only when the agent gives no answer", async () => {
  const method = reactThenSc({ samples: 3, steps: 2, tools: [stockTool()] });
  expect(await solve(QUESTION, { model: hybridModel([], FINISH), method })).toMatchObject({
    answer: "12",
    usage: { calls: 1 },
  });
  const backedOff = await solve(QUESTION, { model: hybridModel([5, 7, 7], LOOK), method });
  expect(backedOff).toMatchObject({ answer: "7", ungrounded: true, usage: { calls: 5 } });
});

test("any reply can be read, and an action never holds an invented observation", () => {
  const pieces = [
    "Thought:",
    "Action:",
    "\nObservation: MADE UP",
    "Input:",
    "\n",
    " ",
    "[",
    "]",
    "{",
    "```",
    "**",
    ". ",
    "a",
  ];
  const replies = fc.array(fc.constantFrom(...pieces), { maxLength: 30 }).map((all) => all.join(""));
  fc.assert(
    fc.property(replies, (reply) => {
      const move = readMove(reply);
      splitCall(move.action ?? "");
      return !JSON.stringify(move).includes("MADE UP");
    }),
    { seed: 1, numRuns: 3000 },
  );
  for (const piece of pieces) expect(readMove(piece.repeat(50_000))).toBeTypeOf("object");
});

test("a step that keeps its result is no loop while other steps make progress", async () => {
  const replies = [1, 2, 3, 4, 5].flatMap((n) => [LOOK, `Action: stock[C${n}]`]);
  const result = await ask(agentModel([...replies, FINISH]), [stockTool()]);
  expect(result).toMatchObject({ answer: "12", warnings: [], usage: { calls: 11 } });
});
