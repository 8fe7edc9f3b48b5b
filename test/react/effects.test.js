import { expect, test } from "vitest";
import { CoppiceError, defineTask, edit, react, selfConsistency, solve } from "../../src/index.ts";
import { newStore } from "../eval/support.js";
import { memoryStore } from "../support/engine.js";
import { agentModel, lastPrompt, stockTool } from "./support.js";

const REPLIES = ["Action: stock[A]", "Action: stock[B]", "Action: finish[12]"];

function shop(tool, options = {}) {
  const model = agentModel(REPLIES);
  const base = { model, tools: [tool], store: memoryStore(), runId: "one", seed: 1, ...options };
  return { model, run: (more) => solve("How many?", { ...base, ...more }) };
}

test("a tool gets the caller's context, which is never stored", async () => {
  const store = memoryStore();
  const events = [];
  const { run } = shop(stockTool((_, { context }) => context.key.length));
  const result = await run({ store, context: { key: "s3cret" }, onEvent: (event) => events.push(event) });
  expect(result.evidence[0].observation).toBe("6");
  expect(JSON.stringify([result, events, await store.journal.read(events[0].header.root)])).not.toContain("s3cret");
});

test("resume and replay repeat no tool call, and another run with the same seed makes its own", async () => {
  const stock = stockTool();
  const { run } = shop(stock);
  const first = await run();
  expect((await run()).graph).toEqual(first.graph);
  expect((await run({ replay: true })).graph).toEqual(first.graph);
  expect(stock.inputs).toHaveLength(2);
  expect((await run({ runId: "two" })).usage.cachedCalls).toBe(3);
  expect(stock.inputs).toHaveLength(4);
});

test("a call that needs approval waits, and a decision covers that call alone", async () => {
  const stock = stockTool(undefined, { readOnly: false, requireApproval: true });
  const { model, run } = shop(stock);
  const first = await run();
  expect(first).toMatchObject({ status: "waiting", answer: null, pending: [{ tool: "stock", input: { sku: "A" } }] });
  expect((await run({ replay: true })).pending).toEqual(first.pending);
  expect(stock.inputs).toEqual([]);

  const second = await run({ approve: ({ id }) => id === first.pending[0].id || undefined });
  expect(second.pending).toMatchObject([{ input: { sku: "B" } }]);
  expect(await run({ approve: () => false })).toMatchObject({ status: "answered", usage: { calls: 3 } });
  expect(lastPrompt(model)).toMatch(/refused/);
  expect(stock.inputs).toEqual([{ sku: "A" }]);
});

test.each([
  [{ readOnly: false }, "waiting"],
  [{ readOnly: false, repeatable: true }, "answered"],
])("a call that was cut off, of a tool with %j, leaves the resumed run %s", async (fields, status) => {
  const stop = new AbortController();
  const uses = [];
  const stock = stockTool((_, use) => (uses.push(use) === 2 ? new Promise(() => stop.abort()) : 12), fields);
  const { run } = shop(stock);
  expect((await run({ signal: stop.signal })).status).toBe("interrupted");
  expect(uses[1].signal.aborted).toBe(true);

  const resumed = await run();
  expect(resumed.status).toBe(status);
  if (status === "waiting") {
    expect(resumed.pending).toMatchObject([{ input: { sku: "B" }, cutOff: true }]);
    expect((await run()).status).toBe("waiting");
    await run({ approve: () => true });
  }
  expect(stock.inputs.map(({ sku }) => sku)).toEqual(["A", "B", "B"]);
  expect(uses[2].callId).toBe(uses[1].callId);
});

test("a vote does not multiply a tool that may change the world, unless that is allowed", async () => {
  const stock = stockTool(undefined, { readOnly: undefined });
  const { model, run } = shop(stock);
  const vote = (options) => selfConsistency({ method: react(options), samples: 2, stop: "none" });
  await expect(run({ method: vote() })).rejects.toThrow(/multiply/);
  expect(model.calls).toEqual([]);
  expect((await run({ method: vote({ multiply: true }) })).votes).toEqual([{ answer: "12", count: 2 }]);
  expect(stock.inputs).toHaveLength(4);
});

test("an environment that is down fails the run, and is tried again on resume", async () => {
  let down = true;
  const step = (state) => {
    if (down) throw new CoppiceError("provider", "The shop is down.");
    return { state, observation: "Bought.", done: true, answer: "bought" };
  };
  const open = () => ({ instructions: "Buy.", start: () => ({ state: 0, observation: "A shop." }), step });
  const { run } = shop(stockTool(), {
    tools: [],
    task: defineTask({ environment: { thoughts: "sparse", steps: 3, open } }),
  });
  expect(await run()).toMatchObject({ status: "failed", error: "provider", reason: "The shop is down." });
  down = false;
  expect(await run()).toMatchObject({ answer: "bought", usage: { calls: 1 } });
});

test("a rewritten thought gets a new action, and resume does not ask about it again", async () => {
  const model = agentModel(["Thought: Try A.\nAction: stock[A]", "Action: stock[B]", "Action: finish[12]"]);
  const stock = stockTool();
  const { run } = shop(stock, { model, method: "react(protocol=text,steps=1,conclude=false)" });
  const errors = [];
  const review = ({ text, error }) => (text.includes("Try A") ? (errors.push(error) > 1 ? "Try B." : " ") : undefined);
  const { graph } = await run({ review });
  expect(errors).toEqual([undefined, "It is empty."]);
  expect(stock.inputs).toEqual([{ sku: "B" }]);
  expect(graph.thoughts.filter(({ edit }) => edit)).toMatchObject([{ value: { thought: "Try B." } }]);
  expect((await run({ review })).graph).toEqual(graph);
  expect(errors).toHaveLength(2);
});

test("a run that is interrupted while its last thought is under review has no answer", async () => {
  const stop = new AbortController();
  const review = () => new Promise(() => stop.abort());
  const result = await solve("How many?", {
    model: agentModel(["Answer: 12"]),
    method: "cot",
    review,
    signal: stop.signal,
  });
  expect(result).toMatchObject({ status: "interrupted", answer: null });
});

const reworded = (tool) => ({ tools: [{ ...tool, description: "Reworded." }], approve: () => true });

test.each([{}, { repeatable: true }])(
  "under another prompt, a finished call (%j) is not made again",
  async (fields) => {
    const stock = stockTool(({ sku }) => `${sku} is reserved.`, { readOnly: false, ...fields });
    const { run } = shop(stock);
    const first = await run();
    expect(await run(reworded(stock))).toMatchObject({ status: "answered", evidence: first.evidence });
    expect(stock.inputs).toHaveLength(2);
  },
);

test("a resumed run whose model words a call differently is shown the earlier result, and goes on", async () => {
  const stock = stockTool(({ sku }) => `${sku} is reserved.`, { readOnly: false });
  const mail = stockTool(() => "Sent.", { name: "mail", readOnly: false });
  const { run } = shop(stock, { tools: [stock, mail] });
  expect((await run({ budget: { calls: 1 }, method: "react(conclude=false)" })).status).toBe("stopped");
  const model = agentModel(["Action: stock[a]", "Action: mail[a]", "Action: finish[12]"], { name: "other" });
  const resumed = await run({ model, approve: () => true });
  expect(resumed).toMatchObject({ status: "answered", warnings: [expect.stringContaining("stock was not made")] });
  expect(model.calls[1].prompt).toContain("A is reserved.");
  expect([stock.inputs, mail.inputs]).toEqual([[{ sku: "A" }], [{ sku: "a" }]]);
  expect((await run({ model })).graph).toEqual(resumed.graph);
});

test("a model that insists on a reworded call needs a person's approval", async () => {
  const stock = stockTool(undefined, { readOnly: false });
  const { run } = shop(stock);
  await run({ budget: { calls: 1 }, method: "react(conclude=false)" });
  const model = agentModel(["Action: stock[a]", "Action: stock[a.]", "Action: finish[12]"], { name: "other" });
  for (const _ of [1, 2])
    expect((await run({ model })).pending).toMatchObject([{ input: { sku: "a." }, cutOff: true }]);
  expect(stock.inputs).toHaveLength(1);
});

test("under another prompt, a call that was cut off still waits, and keeps its id", async () => {
  const stop = new AbortController();
  const uses = [];
  const stock = stockTool((_, use) => (uses.push(use) === 1 ? new Promise(() => stop.abort()) : 12), {
    readOnly: false,
  });
  const { run } = shop(stock);
  await run({ signal: stop.signal });
  const { pending } = await run({ ...reworded(stock), approve: undefined });
  expect(pending).toMatchObject([{ input: { sku: "A" }, cutOff: true }]);
  expect((await run(reworded(stock))).status).toBe("answered");
  expect((await run()).status).toBe("answered");
  expect(stock.inputs.map(({ sku }) => sku)).toEqual(["A", "A", "B"]);
  expect(uses[1].callId).toBe(uses[0].callId);
});

test("an edit makes the calls that differ from the original's, and no equal one", async () => {
  const stock = stockTool(undefined, { readOnly: false });
  const options = { model: agentModel(REPLIES), tools: [stock], store: newStore(), method: "react(protocol=text)" };
  const { runId, graph } = await solve("How many?", options);
  const edited = await edit(runId, graph.thoughts.find(({ call }) => call).id, "Action: stock[C]", options);
  expect(edited.status).toBe("answered");
  expect(stock.inputs.map(({ sku }) => sku)).toEqual(["A", "B", "C"]);
});
