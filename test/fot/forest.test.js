import { expect, test } from "vitest";
import { z } from "zod";
import { resolveMethod } from "../../src/config/methods.ts";
import { solve } from "../../src/config/solve.ts";
import { CoppiceError } from "../../src/core/errors.ts";
import { cot } from "../../src/methods/chain.ts";
import { fot } from "../../src/methods/fot/index.ts";
import { react } from "../../src/methods/react/index.ts";
import { selfConsistency } from "../../src/methods/self-consistency.ts";
import { tot } from "../../src/methods/tot/index.ts";
import { mockModel } from "../../src/models/mock.ts";
import { defineTask } from "../../src/tasks/define.ts";
import { agentModel, stockTool } from "../react/support.js";
import { answered } from "../support/engine.js";
import { ask, byKind, byKindOf, callsOf, everyMove, giving, thoughtsOf } from "./support.js";

const forest = (answers, options, started) =>
  fot({ tree: giving(answers, started), size: answers.length, correct: false, ...options });
const hopeful = {
  sample: ({ seed }) => `Idea ${seed}.`,
  value: "Verdict: likely",
  rate: "Score: 9",
  reward: "Score: 80",
  critique: "Check it.",
  rewrite: "Answer: 12",
  answer: "Answer: 12",
};

const coder = (code) => mockModel((call) => (call.request.grammar?.includes("```js") ? code : byKindOf(hopeful, call)));

test("by default a sum gets chains and programs, and any other question chains and searches", async () => {
  const counts = (result) => ["tree", "cot", "program", "start"].map((step) => thoughtsOf(result, step).length);
  const sum = await ask("fot", coder("answer = 3 * 4"), { task: "math" });
  expect(sum).toMatchObject({ answer: "12", decidedBy: "majority", agreement: 1, deadEnds: {} });
  expect(counts(sum)).toEqual([2, 1, 1, 0]);
  expect(thoughtsOf(sum, "decision")[0].id).toBe(sum.thought);
  expect(counts(await ask("fot", byKind(hopeful)))).toEqual([3, 2, 0, 1]);
  expect(
    counts(await solve("How many legs have 3 cats and 0 hens?", { method: "fot", model: coder("answer = 12") })),
  ).toEqual([2, 1, 1, 0]);
});

/** Each kind of tree gives its answers in turn. */
function mixed(chains, programs) {
  const [said, coded] = [[...chains], [...programs]];
  return mockModel(({ request }) =>
    request.grammar?.includes("```js") ? `answer = ${JSON.stringify(coded.shift())}` : `Answer: ${said.shift()}`,
  );
}

test.each([
  ["a chain and a program that agree settle it", "1", "1", "1", 2],
  ["chains alone need a lead of 3, or a majority", "11111", "222", "1", 7],
  ["a lead of 3 settles it for chains alone", "11111", "234", "1", 6],
  ["a program that joins the chains settles it", "111", "21", "1", 5],
  ["a chain that the rest contradict is outvoted", "211", "1", "1", 4],
  ["two votes do not settle a choice", "AA", "A", "A", 3],
])("in the default forest, %s", async (_, chains, programs, answer, trees) => {
  const result = await solve("Add 3 to 4.", { method: "fot(correct=false)", model: mixed(chains, programs) });
  expect(result).toMatchObject({ answer, decidedBy: "majority" });
  expect(thoughtsOf(result, "tree")).toHaveLength(trees);
});

test("a program that a chain replaced is no second kind of opinion", async () => {
  const model = mockModel(({ request }) =>
    request.grammar?.includes("```js") ? { text: "answer = 13", logprob: -2 } : { text: "Answer: 12", logprob: -0.1 },
  );
  const result = await ask("fot", model, { task: "math" });
  expect(result.votes).toEqual([{ answer: "12", count: 3 }]);
});

test("under a check, agreement does not end the search for an answer that passes it", async () => {
  const task = defineTask({ answer: "number", check: (answer) => (answer === "2" ? 1 : 0.5) });
  expect(await ask("fot(correct=false)", mixed("112", "1"), { task })).toMatchObject({
    answer: "2",
    decidedBy: "check",
  });
});

test("methods and models are dealt out in turn", async () => {
  const models = { a: byKind(hopeful, { name: "a" }), b: byKind(hopeful, { name: "b" }) };
  const method = "fot(tree=(tot(depth=1),mctsr(rollouts=1)),models=(a,b),size=2)";
  const main = mockModel("");
  expect(await ask(method, main, { models })).toMatchObject({ answer: "12", method });
  expect([models.a, models.b].map((model) => callsOf(model, "sample").length)).toEqual([3, 0]);
  expect([models.a, models.b].map((model) => callsOf(model, "rewrite").length)).toEqual([0, 1]);
  expect(main.calls).toEqual([]);
  expect(resolveMethod("fot(tree=(tot(judge=x),cot),models=(a,b),expert=c)").models).toEqual(["a", "b", "c", "x"]);
});

test.each([
  ["fot(size=(1,2))", /one value, not a list/],
  ["fot(tree=())", /expected a value/],
  ["fot(tree=(tot,cot)", /expected/],
  ["fot(tree=(tot,mcts))", /mctsr/],
  ["fot(decide=best)", /consensus/],
])("%s is refused", (spec, message) => expect(() => resolveMethod(spec)).toThrow(message));

test.each([
  [[..."11111111"], {}, 5],
  [[..."12111111"], {}, 6],
  [[null, null, ..."111111"], {}, 6],
  [[..."11111111"], { wave: 3 }, 6],
  [[..."11111111"], { stop: "none" }, 8],
])("of the trees %j under %j, %i start", async (answers, options, count) => {
  const started = [];
  expect((await ask(forest(answers, options, started), mockModel(""))).answer).toBe("1");
  expect(started).toHaveLength(count);
});

test("an answer that the check accepts ends the forest, and one that fails it has no vote", async () => {
  const task = defineTask({ check: (answer) => answer === "2" });
  const started = [];
  const result = await ask(forest([..."11121111"], {}, started), mockModel(""), { task });
  expect(result).toMatchObject({ answer: "2", decidedBy: "check", votes: [{ answer: "2", count: 1 }] });
  expect(started).toHaveLength(4);
  expect(thoughtsOf(result, "inactive").map(({ value }) => value.tree)).toEqual([1, 2, 3]);
  expect((await ask(forest([..."111"]), mockModel(""), { task })).status).toBe("no-answer");
  const dense = await ask(forest([..."111"], { sparse: false }), mockModel(""), { task });
  expect(dense).toMatchObject({ answer: "1", status: "failed-check" });
});

test("only the top nodes of a layer are expanded", async () => {
  async function steps(options) {
    return thoughtsOf(await ask(`fot(size=1,correct=false,${options})`, byKind(hopeful)), "sample").length;
  }
  expect(await steps("beam=1")).toBe(3 + 3 + 3);
  expect(await steps("beam=2")).toBe(3 + 6 + 6);
  expect(await steps("sparse=false")).toBe(3 + 9 + 27);
});

test("a tree with no valid node stops at once, and has no vote", async () => {
  const run = async (sparse) => {
    const dead = byKind({ ...hopeful, value: "Verdict: impossible", answer: "Answer: 5" }, { name: "dead" });
    const method = fot({
      tree: tot(),
      models: [byKind(hopeful), dead],
      size: 2,
      correct: false,
      decide: "vote",
      sparse,
    });
    return { dead, result: await ask(method, mockModel("")) };
  };
  const { dead, result } = await run(true);
  // Three steps, and two opinions of each.
  expect(dead.calls).toHaveLength(9);
  expect(result).toMatchObject({ votes: [{ answer: "12", count: 1 }], warnings: [] });
  expect(result.reason).toContain("1 of 2 trees were active");
  expect(thoughtsOf(result, "inactive")).toMatchObject([{ value: { tree: 2 } }]);
  expect((await run(false)).result.votes).toHaveLength(2);
});

test("an mctsr tree with no first answer stops only under sparse activation", async () => {
  const calls = async (sparse) => (await ask(`fot(tree=mctsr,size=1,sparse=${sparse})`, mockModel(""))).usage.calls;
  expect([await calls(true), await calls(false)]).toEqual([1, 5]);
});

test.each([
  ["consensus", "1121", "1", "majority"],
  ["consensus", "1123", "2", "expert"],
  ["vote", "1123", "1", "vote"],
  ["score", "1113", "3", "score"],
  ["expert", "1121", "2", "expert"],
])("decide=%s on the answers %s gives %s, by %s", async (decide, answers, answer, decidedBy) => {
  const rate = ({ prompt }) => `Score: ${/it is (\d)/.exec(prompt)[1]}`;
  const expert = byKind({ expert: "It adds up.\nBest: 2", rate }, { name: "expert" });
  const result = await ask(forest([...answers], { decide, expert }), mockModel(""));
  expect(result).toMatchObject({ answer, decidedBy });
  const asked = callsOf(expert, "expert").map(({ prompt }) => prompt);
  expect(asked).toEqual(decidedBy === "expert" ? [expect.stringContaining("Candidate 2:\nSo it is 2.")] : []);
});

test("when the expert cannot be read, the vote stands and the result says so", async () => {
  const result = await ask(forest([..."2113"], { expert: mockModel("Hard to say.") }), mockModel(""));
  expect(result).toMatchObject({ answer: "1", decidedBy: "vote", reason: expect.stringContaining("gave no choice") });
});

test.each([
  ["1122", "2", "2", "expert", 1],
  ["1123", "3", "3", "expert", 1],
  ["1122", "9", "1", "vote", 1],
  ["1112234", "3", "1", "vote", 1],
  ["1112345", "2", "1", "vote", 0],
])(
  "on %s, the run's own model solves afresh, says %s, and %s wins by %s",
  async (given, own, answer, decidedBy, calls) => {
    const model = mockModel(`Answer: ${own}`);
    expect(await ask(forest([...given]), model)).toMatchObject({ answer, decidedBy, usage: { calls } });
    expect(JSON.stringify(model.calls.map(({ request }) => request))).not.toContain("So it is");
  },
);

test("typed answers that say the same in other words are one candidate", async () => {
  const task = defineTask({ answer: z.object({ team: z.enum(["a", "b", "c"]), why: z.string() }) });
  const words = ["clearly", "plainly", "openly", "simply"];
  const typed = (teams) => [...teams].map((team, i) => ({ team, why: `The ticket ${words[i]} asks for this team.` }));
  const model = mockModel(({ prompt }) => (prompt.includes("say the same") ? "Same: 1, 2, 3, 4" : "Best: 2"));
  const split = await ask(forest(typed("abbc"), { expert: model }), model, { task });
  expect(split).toMatchObject({ answer: { team: "b" }, agreement: 0.5, decidedBy: "expert" });
  expect(model.calls[1].prompt).toContain("Here are 3 replies");
  const agreed = await ask(forest(typed("aaa"), { decide: "expert" }), model, { task });
  expect(agreed).toMatchObject({ decidedBy: "majority", usage: { calls: 1 } });
});

test("objects that agree on no whole have no majority, and the answer is one tree's", async () => {
  const task = defineTask({ answer: z.object({ a: z.number(), b: z.number(), c: z.number() }) });
  const answers = ["a", "b", "c"].map((odd) => ({ a: 1, b: 1, c: 1, [odd]: 2 }));
  const result = await ask(forest(answers, { decide: "expert" }), mockModel("Best: 3"), { task });
  expect(result).toMatchObject({ answer: answers[2], agreement: 1 / 3, decidedBy: "expert" });
});

test("prose goes to the expert, and has no agreement", async () => {
  const essays = ["sea", "sky", "sun"].map((word) => `The ${word} is what the poem is about, as its first line shows.`);
  const result = await ask(forest(essays), mockModel("Best: 3"));
  expect(result).toMatchObject({ answer: essays[2], decidedBy: "expert", agreement: null });
});

const down = () =>
  mockModel(
    () => {
      throw new CoppiceError("provider", "The provider is down.");
    },
    { name: "down" },
  );

test("a tree that the provider failed is not said to have no valid node", async () => {
  const result = await ask(fot({ models: [byKind(hopeful), down()], size: 2, correct: false }), mockModel(""));
  expect(result).toMatchObject({ answer: "12", reason: expect.stringContaining("The provider failed 3 calls") });
  expect(thoughtsOf(result, "inactive")).toMatchObject([{ value: { reason: expect.stringContaining("provider") } }]);
});

test("a forest gives up when the provider is down, once each model has had its turn", async () => {
  const grow = (options) => ask(fot({ tree: cot(), size: 8, wave: 1, correct: false, ...options }), down());
  const failed = await grow();
  expect(failed).toMatchObject({ status: "failed", error: "provider" });
  expect(thoughtsOf(failed, "tree")).toHaveLength(2);
  expect(thoughtsOf(await grow({ stop: "none" }), "tree")).toHaveLength(8);
  expect((await grow({ models: [down(), down(), byKind(hopeful)] })).answer).toBe("12");
});

test.each([
  ["an expert", (tree) => fot({ tree, size: 3, stop: "none", correct: false }), (i) => `${i}`],
  ["marks", (tree) => fot({ tree, size: 3, stop: "none", correct: false, decide: "score" }), (i) => `${i}`],
  [
    "a pick among prose",
    (method) => selfConsistency({ method, samples: 3, stop: "none" }),
    (i) => `The poem is about the sea, as line ${i} of it shows so plainly.`,
  ],
])("a run that waits for a person does not pay for %s", async (_, wrap, answerOf) => {
  const send = { name: "send", input: {}, repeatable: false, requireApproval: () => true, perform: () => "sent" };
  const lastWaits = async (cx, root) =>
    root.index === 2 ? cx.act(root, send) : answered(cx, root, answerOf(root.index));
  expect(await ask(wrap(lastWaits), mockModel("Best: 1"))).toMatchObject({ status: "waiting", usage: { calls: 0 } });
});

test("answers that fail the check settle nothing, even beside one that half passes", async () => {
  const task = defineTask({ check: (answer) => ({ 2: 0.5, 3: 1 })[answer] ?? 0 });
  expect((await ask(forest([..."21113"], { sparse: false }), mockModel(""), { task })).answer).toBe("3");
  const outvoted = await ask(forest([..."211"], { sparse: false }), mockModel(""), { task });
  expect(outvoted).toMatchObject({ answer: "1", status: "failed-check" });
});

const LOOKUP = ["Thought: I will look.\nAction: stock[B7]", "Thought: Now I know.\nAction: finish[12]"];

test.each([
  ["a forest", (tree) => tree],
  ["a forest of forests", (tree) => fot({ tree, size: 1 })],
])("in %s, an agent is neither rated nor asked for log-probabilities", async (_, wrap) => {
  const model = agentModel(LOOKUP);
  const result = await ask(fot({ tree: wrap(react()), size: 1 }), model, { tools: [stockTool()] });
  expect(result).toMatchObject({ answer: "12", evidence: [{ action: expect.stringContaining("stock") }] });
  expect(model.calls.map(({ request }) => request.logprobs)).toEqual([undefined, undefined]);
});

test("a forest's correct=false reaches a forest inside it", async () => {
  const result = await ask("fot(tree=fot(tree=cot,size=1),size=1,correct=false)", byKind(hopeful));
  expect(result).toMatchObject({ answer: "12", usage: { calls: 1 } });
});

test("a forest that the budget stops still answers", async () => {
  expect(await ask("fot", byKind(hopeful), { budget: { calls: 6 } })).toMatchObject({
    status: "stopped",
    answer: "12",
  });
});

test.each(["fot", "tot"])("%s lets code play the last move only when asked, and says so", async (name) => {
  const play = async (method) => {
    const model = mockModel(everyMove);
    const result = await solve("1 2 3 4", { task: "game24", method, model, seed: 1 });
    expect(result.status).toBe("answered");
    return { ...result, sawTwo: model.calls.some(({ prompt }) => /^Numbers: \S+ \S+$/.test(prompt)) };
  };
  expect(await play(name)).toMatchObject({ sawTwo: true, warnings: [] });
  const helped = await play(`${name}(finisher=true)`);
  expect(helped).toMatchObject({ sawTwo: false, warnings: [expect.stringContaining("Code played the last move")] });
  expect(thoughtsOf(helped, "finisher")).not.toEqual([]);
});

test("where code checks each move, a forest values only what it cannot try, and its trees try different states", async () => {
  const play = async (method) => {
    const model = mockModel((call) => everyMove(call).replace("likely", "impossible"));
    const { status } = await solve("1 7 13 100", { task: "game24", method, model, seed: 1 });
    const statesOf = (isValue) =>
      model.calls
        .filter(({ request }) => request.grammar.includes("Verdict") === isValue)
        .map(({ prompt }) => prompt.split(" ").slice(1));
    return { status, valued: statesOf(true), expanded: statesOf(false).filter(({ length }) => length < 4) };
  };
  const distinct = (states) => new Set(states.map(String)).size;
  const { status, valued, expanded } = await play("fot(size=2,wave=1)");
  expect(status).toBe("no-answer");
  expect(new Set(valued.map(({ length }) => length))).toEqual(new Set([3]));
  expect(distinct(valued)).toBe(valued.length);
  expect(expanded.filter(({ length }) => length === 3)).toHaveLength(10);
  expect(expanded.filter(({ length }) => length === 2).length).toBeGreaterThan(10);
  expect(distinct(expanded)).toBe(expanded.length);

  const papers = await play("fot(tree=tot,size=2,wave=1)");
  expect(papers.valued.some(({ length }) => length === 2)).toBe(true);
  expect([papers.expanded.length, distinct(papers.expanded)]).toEqual([20, 10]);
});
