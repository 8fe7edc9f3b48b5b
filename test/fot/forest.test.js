import { expect, test } from "vitest";
import { resolveMethod } from "../../src/catalog/methods.ts";
import { solve } from "../../src/catalog/solve.ts";
import { fot } from "../../src/methods/fot/index.ts";
import { mockModel } from "../../src/models/mock.ts";
import { defineTask } from "../../src/tasks/define.ts";
import { ask, byKind, callsOf, everyMove, giving, thoughtsOf } from "./support.js";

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

test.each(["general", "math"])("fot runs with its defaults on the task %s", async (task) => {
  const result = await ask("fot", byKind(hopeful), { task });
  expect(result).toMatchObject({ answer: "12", decidedBy: "majority", agreement: 1, deadEnds: {} });
  expect(thoughtsOf(result, "tree")).toHaveLength(3);
  expect(thoughtsOf(result, "decision")[0].id).toBe(result.thought);
});

test("methods and models are dealt out in turn", async () => {
  const models = { a: byKind(hopeful, { name: "a" }), b: byKind(hopeful, { name: "b" }) };
  const method = "fot(tree=(tot(depth=1),mctsr(rollouts=1)),models=(a,b),size=2)";
  const main = mockModel("");
  expect(await ask(method, main, { models })).toMatchObject({ answer: "12", method });
  expect([models.a, models.b].map((model) => callsOf(model, "sample").length)).toEqual([3, 0]);
  expect([models.a, models.b].map((model) => callsOf(model, "rewrite").length)).toEqual([0, 1]);
  expect(main.calls).toEqual([]);
  expect(resolveMethod("fot(tree=(tot(judge=x),cot),models=(a,b),expert=c)").models).toEqual(["x", "a", "b", "c"]);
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
  expect(dense).toMatchObject({ answer: "1", warnings: [expect.stringContaining("No tree passed")] });
});

test("only the top nodes of a layer are expanded", async () => {
  async function steps(options) {
    return thoughtsOf(await ask(`fot(size=1,correct=false,${options})`, byKind(hopeful)), "sample").length;
  }
  expect(await steps("top=1")).toBe(3 + 3 + 3);
  expect(await steps("top=2")).toBe(3 + 6 + 6);
  expect(await steps("sparse=false")).toBe(3 + 9 + 27);
});

test("a tree with no valid node stops at once, and has no vote", async () => {
  const run = async (sparse) => {
    const dead = byKind({ ...hopeful, value: "Verdict: impossible", answer: "Answer: 5" }, { name: "dead" });
    const method = fot({ models: [byKind(hopeful), dead], size: 2, correct: false, decide: "vote", sparse });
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
  const result = await ask(forest([..."2113"]), mockModel("Hard to say."));
  expect(result).toMatchObject({ answer: "1", decidedBy: "vote", reason: expect.stringContaining("gave no choice") });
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
  expect(await ask(`${name}(finisher=true)`, mockModel(""))).toMatchObject({ status: "failed", error: "input" });
});
