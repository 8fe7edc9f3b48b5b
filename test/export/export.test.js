import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { solve } from "../../src/config/solve.ts";
import { evaluate, trainingData } from "../../src/eval/index.ts";
import { react } from "../../src/index.ts";
import { mockModel } from "../../src/models/mock.ts";
import { defineTask } from "../../src/tasks/define.ts";
import { freshStore } from "../person/support.js";
import { project } from "../support/command.js";

const rows = (count) => Array.from({ length: count }, (_, i) => ({ question: `What is in box ${i}?`, answer: i * 2 }));

const task = defineTask({
  answer: "number",
  instructions: "Be exact.",
  examples: [{ question: "EXAMPLE?", reasoning: "EXAMPLE.", answer: "1" }],
  trajectories: [{ opening: "EXAMPLE?", steps: [{ thought: "EXAMPLE.", action: "finish[1]" }] }],
  environment: {
    thoughts: "dense",
    steps: 4,
    optional: true,
    open: () => ({
      instructions: "Use open[N] and finish[answer].",
      start: () => ({ state: 0, observation: "" }),
      step(state, action) {
        const [, verb, given] = /^(open|finish)\[(.*)\]$/.exec(action) ?? [];
        if (!verb) return { state, observation: "What?", fault: "malformed" };
        return verb === "open"
          ? { state, observation: `It holds ${given * 2}.` }
          : { state, observation: "", done: true, said: given };
      },
    }),
  },
});

const boxOf = ({ messages }) => Number(/box (\d+)/.exec(JSON.stringify(messages))[1]);

/** Right about every box but the first. */
function solver({ request, prompt }) {
  const box = boxOf(request);
  const answer = box === 0 ? 7 : box * 2;
  if (!request.messages[0].content.includes("open[N]")) return `Twice ${box}.\nAnswer: ${answer}`;
  if (!request.tools)
    return prompt.includes("holds")
      ? `Thought: Seen.\nAction: finish[${answer}]`
      : `Thought: Look.\nAction: open[${box}]`;
  const call = { id: "c1", name: "act", arguments: `{"action": "open[${box}]"}` };
  return prompt.includes("holds") ? `Answer: ${answer}` : { text: "Look.", toolCalls: [call] };
}

async function exported(methods, { reply = solver, data = rows(3), ...options } = {}) {
  const store = freshStore();
  const { runId } = await evaluate(data, { task, methods, model: mockModel(reply), store, baseline: false });
  const again = (changes) => trainingData(runId, { store, data, task, testShare: 0, ...options, ...changes });
  return { ...(await again()), again, store };
}

const turns = (messages) => messages.map(({ role, content }) => [role, content]);

test.each([
  ["react", "react(examples=0)"],
  ["react(thoughts=sparse)", "react(thoughts=sparse,examples=0)"],
  ["act", "act(examples=0)"],
  ["react(protocol=native)", "react(protocol=native,examples=0)"],
  ["self-consistency(method=react,samples=2)", "react(examples=0)"],
  ["cot", "cot(examples=0)"],
  ["io", "io(examples=0)"],
])("%s is taught exactly what %s is sent", async (method, later) => {
  const { train } = (await exported([method])).methods[0];
  const model = mockModel(solver);
  await solve("What is in box 1?", { task, method: later, model });
  expect(train).toHaveLength(2);
  expect(turns(train[0].messages.slice(0, -1))).toEqual(turns(model.calls.at(-1).request.messages));
  expect(train[0].messages.at(-1)).toEqual({
    role: "assistant",
    content: expect.stringMatching(/(finish\[|Answer: )2/),
  });
  expect(JSON.stringify(train)).not.toContain("EXAMPLE");
});

test("a sample that the task's rule repaired is taught as repaired", async () => {
  const [store, data] = [freshStore(), [{ question: "6 times 7?", answer: "42" }]];
  const model = mockModel(({ prompt }) =>
    `So 6 * 7 = N.\nAnswer: N`.replaceAll("N", prompt.includes("not 41") ? 42 : 41),
  );
  const { runId } = await evaluate(data, { task: "math", methods: ["self-consistency(samples=2)"], model, store });
  const { methods } = await trainingData(runId, { store, data, task: "math", testShare: 0 });
  expect(methods[0].train[0].messages.at(-1).content).toBe("So 6 * 7 = 42.\nAnswer: 42");
});

test("native calls are written as each trainer reads them", async () => {
  const { methods, again } = await exported(["react(protocol=native)"]);
  const { messages, tools } = methods[0].train[0];
  const call = { id: "c1", type: "function", function: { name: "act", arguments: '{"action":"open[1]"}' } };
  expect(messages.slice(2, 4)).toEqual([
    { role: "assistant", content: "Look.", tool_calls: [call] },
    { role: "tool", content: "It holds 2.", tool_call_id: "c1" },
  ]);
  expect(tools).toMatchObject([{ type: "function", function: { name: "act", parameters: { type: "object" } } }]);
  const other = (await again({ format: "huggingface" })).methods[0].train[0];
  expect(other.messages[2].tool_calls[0].function.arguments).toEqual({ action: "open[1]" });
});

test("an agent that wrote one running text is skipped, whatever its method is called", async () => {
  const agent = react({ protocol: "paper" });
  const methods = [agent, Object.assign((cx, problem) => agent(cx, problem), { spec: "mine" })];
  const found = await exported(methods, { reply: () => "Seen.\nAction 1: finish[0]", data: rows(1) });
  expect(found.methods).toMatchObject(Array(2).fill({ train: [], skipped: 1 }));
});

test("a vote gives a chain that voted for the winner", async () => {
  let drawn = 0;
  const reply = () => ["Wrong.\nAnswer: 9", "Right.\nAnswer: 0", "Right.\nAnswer: 0"][drawn++];
  const { methods } = await exported(["self-consistency(samples=3,stop=none)"], { reply, data: rows(1) });
  expect(methods[0].train.map(({ messages }) => messages.at(-1).content)).toEqual(["Right.\nAnswer: 0"]);
});

test("malformed steps are left out, and a thought is joined to its late action", async () => {
  const script = [
    "Thought: Hm.\nAction: dance",
    "Thought: Look.",
    "Action: open[0]",
    "Thought: Seen.\nAction: finish[0]",
  ];
  const { methods } = await exported(["react"], { reply: () => script.shift(), data: rows(1) });
  expect(methods[0].train[0].messages.slice(2).map(({ content }) => content)).toEqual([
    "Thought: Look.\nAction: open[0]",
    "Observation: It holds 0.\n\nYou were asked: What is in box 0?",
    "Thought: Seen.\nAction: finish[0]",
  ]);
});

test("an answer that the agent was made to give is no trajectory", async () => {
  const script = ["Thought: Look.\nAction: open[0]", "Answer: 0"];
  const { methods } = await exported(["react(steps=1)"], { reply: () => script.shift(), data: rows(1) });
  expect(methods).toMatchObject([{ train: [], skipped: 1 }]);
});

test("every method holds out the same questions, whatever the order of the rows", async () => {
  const { methods, heldOut } = await exported(["react", "cot"], { data: rows(10), testShare: 0.3 });
  const held = heldOut.map(({ answer }) => answer / 2);
  expect(held).toHaveLength(3);
  for (const { train, test } of methods) {
    expect(test.map(boxOf)).toEqual(held.filter((box) => box > 0));
    expect(train.map(boxOf)).toEqual([1, 2, 3, 4, 5, 6, 7, 8, 9].filter((box) => !held.includes(box)));
  }
  const reversed = await exported(["io"], { data: rows(10).reverse(), testShare: 0.3 });
  expect(reversed.heldOut.map(({ answer }) => answer / 2).reverse()).toEqual(held);
});

test("bad input is refused", async () => {
  const { again, store } = await exported(["cot"]);
  await expect(again({ data: rows(4) })).rejects.toThrow(/are not those that .* evaluated/);
  await expect(again({ task: "math" })).rejects.toThrow(/math is not the task/);
  await expect(again({ method: "tot" })).rejects.toThrow(/cot/);
  await expect(again({ testShare: 10 })).rejects.toThrow(/from 0 to under 1/);
  await expect(again({ format: "csv" })).rejects.toThrow(/huggingface/);
  const { runId } = await solve("Why?", { model: mockModel("Answer: 1"), store });
  await expect(trainingData(runId, { store, data: [] })).rejects.toThrow(/Export an evaluation/);
});

test("the command prints one method, or writes a file each and overwrites none", async () => {
  const files = { "rows.json": JSON.stringify(rows(5)) };
  const { coppice, model, folder } = await project((body) => `Answer: ${boxOf(body) * 2}`, files);
  const { runId } = (
    await coppice(["eval", "rows.json", "--method", "io", "--method", "cot", "--json", ...model])
  ).json();
  expect(await coppice(["export", runId])).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/io, cot\. Choose/),
  });
  const printed = await coppice(["export", runId, "--method", "cot"]);
  expect(printed.stderr).toMatch(/cot +4 +1 +0/);

  await coppice(["export", runId, "--out", "data"]);
  const written = ["cot.test.jsonl", "cot.train.jsonl", "held-out.jsonl", "io.test.jsonl", "io.train.jsonl"];
  expect(readdirSync(join(folder, "data")).sort()).toEqual(written);
  expect(readFileSync(join(folder, "data/cot.train.jsonl"), "utf8")).toBe(printed.stdout);
  expect((await coppice(["export", runId, "--out", "data"])).stderr).toMatch(/the file exists/);
});
