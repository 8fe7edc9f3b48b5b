import { expect, test } from "vitest";
import { edit } from "../../src/config/edit.ts";
import { solve } from "../../src/config/solve.ts";
import { checkOneMove } from "../../src/methods/react/read.ts";
import { mockModel } from "../../src/models/mock.ts";
import { defineTask } from "../../src/tasks/define.ts";
import { byKind, everyMove } from "../fot/support.js";
import { sorter } from "../got/support.js";
import { COUNTER, freshStore, stepsOf } from "./support.js";

const LEGS = "How many legs have 3 cats?";
const counter = defineTask((await import(`data:text/javascript,${encodeURIComponent(COUNTER)}`)).default);
const chain = () => mockModel("Three fours.\nAnswer: 11");
const talker = () =>
  byKind({
    answer: "Three fours.\nAnswer: 11",
    reward: "Score: 50",
    rate: "Score: 9",
    critique: "Count again.",
    rewrite: ({ seed }) => `Try ${seed}.\nAnswer: 11`,
  });

async function started(problem, choices) {
  const options = { ...choices, store: freshStore() };
  const first = await solve(problem, options);
  options.model.calls.length = 0;
  return { first, options, change: (thought, text, run = first) => edit(run.runId, thought.id, text, options) };
}

function descendants({ thoughts, deadEnds }, ids) {
  const found = new Set(ids);
  for (const node of [...thoughts, ...deadEnds]) if (node.parents.some((one) => found.has(one))) found.add(node.id);
  return found;
}

test.each([
  ["cot", LEGS, undefined, chain, "Answer: 12", false],
  ["self-consistency(samples=3,stop=none)", LEGS, undefined, chain, "Answer: 12", false],
  ["tot", "1 2 3 4", "game24", () => mockModel(everyMove), "4 * 3 = 12", true],
  [
    "got(preset=paper,split=code,samples=1)",
    JSON.stringify([...Array(32).keys()].map((n) => (n * 7) % 10)),
    "sorting",
    () => mockModel(sorter),
    undefined,
    true,
  ],
  ["mctsr", LEGS, undefined, talker, "Four each.\nAnswer: 12", true],
  ["fot(tree=mctsr,size=2)", LEGS, undefined, talker, "Four each.\nAnswer: 12", true],
])("an edit of %s pays only for what descends from it", async (method, problem, task, makeModel, given, callsAgain) => {
  const model = makeModel();
  const { first, options, change } = await started(problem, { method, task, model });
  const isBuiltOn = ({ id }) => first.graph.thoughts.some(({ parents, call }) => call && parents.includes(id));
  const target = first.graph.thoughts.find((thought) => thought.call && (!callsAgain || isBuiltOn(thought)));
  const text = given ?? options.store.calls(first.runId).find(({ key }) => key === target.call).entry.reply.text;

  const second = await change(target, text);
  const [mine, ...others] = second.graph.thoughts.filter((thought) => thought.edit);
  expect([mine.edit, mine.call, others]).toEqual([{ of: target.id, text }, undefined, []]);
  // An edit can also let a thought into the beam that had been pruned.
  const after = descendants(second.graph, [mine.id, ...first.graph.pruned]);
  const paid = options.store.calls(second.runId).filter(({ cached }) => !cached);
  const nodes = [...second.graph.thoughts, ...second.graph.deadEnds];
  expect(paid.filter(({ key }) => !nodes.some(({ id, call }) => call === key && after.has(id)))).toEqual([]);
  expect([paid.length, paid.length > 0]).toEqual([model.calls.length, callsAgain]);
  expect(options.store.get(first.runId).answer).toEqual(first.answer);
});

test("an edit can be edited, and outlives its original", async () => {
  const { first, options, change } = await started(LEGS, { method: "cot", model: chain() });
  const second = await change(stepsOf(first, "cot")[0], "Answer: 13");
  options.store.delete(first.runId);
  const third = await change(stepsOf(second, "cot")[0], "Answer: 12", second);
  expect([first.answer, second.answer, third.answer, options.model.calls]).toEqual(["11", "13", "12", []]);
});

test("a reply that held no answer can be rewritten", async () => {
  const task = defineTask({ answer: "number" });
  const { first, change } = await started(LEGS, { method: "cot", task, model: mockModel("No idea.") });
  expect((await change(first.graph.deadEnds[0], "Answer: 12")).answer).toBe("12");
});

function adder({ request, prompt }) {
  if (request.messages.at(-2)?.content.includes("Ten"))
    return prompt.startsWith("Now") ? "Action: add 10" : "Thought: Done.\nAction: stop";
  return prompt.endsWith(" 2.") ? "Thought: Done.\nAction: stop" : "Thought: One more.\nAction: add 1";
}

test("the environment is as it was at the edited thought, whose action is drawn again", async () => {
  const { first, options, change } = await started("Count.", { task: counter, model: mockModel(adder) });
  const second = await change(stepsOf(first, "thought")[1], "Ten more.");
  expect([first.answer, second.answer, options.model.calls.length]).toEqual([2, 11, 2]);
});

test("a tool that changed the world is not called again, and a resumed edit is still an edit", async () => {
  const paid = [];
  const parameters = { type: "object", properties: { to: { type: "string" } } };
  const pay = {
    name: "pay",
    description: "Pays.",
    parameters,
    requireApproval: ({ to }) => to === "cy",
    run: ({ to }) => `Paid ${paid.push(to)}`,
  };
  const model = mockModel(({ prompt }) => {
    if (prompt.includes("Paid 1")) return "Thought: Next.\nAction: pay[bob]";
    return prompt.includes("Paid") ? "Thought: Done.\nAction: finish[done]" : "Thought: First.\nAction: pay[ann]";
  });
  const { first, options, change } = await started("Pay.", { method: "react(protocol=text)", tools: [pay], model });
  const target = stepsOf(first, "thought")[1];
  const second = await change(target, "Action: pay[cy]");
  expect([second.status, paid]).toEqual(["waiting", ["ann", "bob"]]);

  const resumed = await solve("Pay.", { ...options, runId: second.runId, approve: () => true });
  expect([resumed.answer, paid]).toEqual(["done", ["ann", "bob", "cy"]]);
  expect(options.store.get(second.runId).header.edit).toMatchObject({ runId: first.runId, thought: target.id });
});

test("an edit that cannot work is refused, with nothing stored or spent", async () => {
  const task = defineTask({ answer: "number" });
  const { first, options, change } = await started(LEGS, { method: "self-consistency", task, model: chain() });
  const [sample] = stepsOf(first, "cot");
  const under = (changes) => edit(first.runId, sample.id, "Answer: 1", { ...options, ...changes });
  await expect(change({ id: "zz" }, "Answer: 1")).rejects.toThrow(/has no thought "zz"/);
  await expect(change({ id: first.thought }, "Answer: 1")).rejects.toThrow(/No model wrote .* nearest .*\(cot\)/);
  await expect(change(sample, " ")).rejects.toThrow(/is empty/);
  await expect(change(sample, "Many.")).rejects.toThrow(/cannot stand in for thought/);
  await expect(under({ method: "io" })).rejects.toThrow(/no longer leads .* this is io/);
  await expect(under({ task: { ...task, instructions: "Be brief." } })).rejects.toThrow(/have changed since/);
  await expect(under({ seed: 1 })).rejects.toThrow(/option of edit/);
  await expect(under({ store: undefined })).rejects.toThrow(/needs the store/);
  expect([options.store.list().length, options.model.calls]).toEqual([1, []]);
});

test("an edit of several steps is refused, and one that a run has already taken still replays", async () => {
  const { first, options, change } = await started("1 2 3 4", {
    method: "tot",
    task: "game24",
    model: mockModel(everyMove),
  });
  const target = first.graph.thoughts.find(({ call }) => call);
  const text = "4 * 3 = 12\n1 + 2 = 3";
  await expect(change(target, text)).rejects.toThrow("It holds 2 steps");

  const { root, seed } = options.store.get(first.runId).header;
  await options.store.journal.append(root, [{ runId: first.runId, key: target.id, review: { text } }]);
  const { graph } = await solve("1 2 3 4", { ...options, seed, runId: first.runId });
  expect(graph.thoughts.filter((thought) => thought.edit)).toMatchObject([{ edit: { text } }]);
});

test.each([
  ["Action: look[a]\nAction: look[b]", "more than one step"],
  ["Action: look[a]\nlook[b]", "more than one step"],
  ["First.\nlook[a]\nlook[b]", "more than one step"],
  ["Action: go north\nThought: Now east.", "more than one step"],
  ["Action: look[a]\nAnswer: 12", "more than one step"],
  ["Answer: 12\nThought: No, wait.", "more than one step"],
  ["Action: look[a]\nObservation: It has 4.", "an observation"],
  ["Think.\nThought: And think again.", undefined],
  ['Look.\nAction: look\nAction Input: {"a": 1}', undefined],
  ["Action: run[for x in xs:\n  seen[x]\n]", undefined],
  ["Answer: The plan.\nAction: restart the server", undefined],
])("an agent's edit %j is refused for: %s", (text, cause) => {
  if (cause) expect(() => checkOneMove(text)).toThrow(cause);
  else expect(() => checkOneMove(text)).not.toThrow();
});

test("a run that stops short of its edit says so", async () => {
  const { first, options } = await started("Count.", { task: counter, model: mockModel(adder) });
  const second = await edit(first.runId, stepsOf(first, "thought")[2].id, "Ten.", { ...options, budget: { calls: 1 } });
  expect(second.warnings.join()).toMatch(/did not reach the edited thought/);
});
