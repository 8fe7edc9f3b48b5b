import { expect, test } from "vitest";
import { z } from "zod";
import { solve } from "../../src/config/solve.ts";
import { mockModel } from "../../src/models/mock.ts";
import { defineTask } from "../../src/tasks/define.ts";
import { callsOf, kindOf, scripted, thoughtsOf } from "./support.js";

const QUESTION = "How many legs have 3 cats?";
const ask = (method, model, more) => solve(QUESTION, { method, model, seed: 1, ...more });
const idea = ({ seed }) => `Idea ${seed}.`;
const lastSteps = (thoughts) => thoughts.map(({ value }) => value.steps.at(-1));
const hopeful = { sample: idea, value: "Verdict: likely", vote: "Best: 2", answer: "Answer: 12" };

/** Spell a word one letter at a time. The model always offers a, b and c, and code gives the values. */
const spelling = (values, tree = {}, more = {}) =>
  defineTask({
    tree: {
      step: "propose",
      score: ({ steps }) => values[steps.join("")] ?? 0,
      finish: ({ steps }) => (steps.length === 3 ? steps.join("") : undefined),
      ...tree,
    },
    ...more,
  });
const letters = () => scripted({ propose: "- a\n- b\n- c", value: "sure" });
const TRAP = { a: 0.9, b: 0.5, aa: 0.9, bc: 0.5, bca: 1 };

test("a bare question is answered in 32 calls, from the winning path", async () => {
  const model = scripted(hopeful);
  const result = await ask("tot", model);
  expect(result).toMatchObject({ status: "answered", answer: "12", usage: { calls: 32 } });
  const [working] = thoughtsOf(result, "working");
  const leaf = result.graph.thoughts.find(({ id }) => id === working.parents[1]);
  expect(leaf.value.steps).toHaveLength(3);
  expect(callsOf(model, "answer").at(-1).request.messages[2].content).toContain(leaf.value.steps[2]);
  expect(result.graph.pruned).not.toContain(leaf.id);
  // One of three, four of six, and five of the six leaves.
  expect(thoughtsOf(result, "sample").filter(({ id }) => result.graph.pruned.includes(id))).toHaveLength(10);
});

test.each(["bfs", "dfs"].flatMap((s) => ["sample", "propose"].flatMap((t) => ["value", "vote"].map((e) => [s, t, e]))))(
  "%s with %s and %s gives the same graph whatever the timing",
  async (search, step, evaluate) => {
    const replies = {
      ...hopeful,
      propose: ({ seed }) => `- One ${seed}\n- Two ${seed}\n- Three ${seed}`,
      value: ({ seed }) => ["sure", "likely", "likely", "impossible"][seed % 4],
      vote: ({ seed }) => `Best: ${1 + (seed % 3)}`,
    };
    const spec = `tot(search=${search},step=${step},evaluate=${evaluate},select=sample)`;
    const first = await ask(spec, scripted(replies, { latencyMs: ({ random }) => 1 + random * 8 }));
    const second = await ask(spec, scripted(replies, { latencyMs: ({ random }) => 9 - random * 8 }));
    expect(first.answer).toBe("12");
    expect(second.graph).toEqual(first.graph);
  },
);

test("a child is valued while its sibling is still being written", async () => {
  let release;
  const valued = new Promise((resolve) => {
    release = resolve;
  });
  let samples = 0;
  const model = scripted({
    ...hopeful,
    // With a barrier between proposing and valuing, this never ends.
    sample: (call) => (samples++ === 0 ? valued.then(() => idea(call)) : idea(call)),
    value: () => {
      release();
      return "sure";
    },
  });
  expect((await ask("tot(depth=1)", model)).answer).toBe("12");
});

test("a step that states the answer and tops its layer ends the search", async () => {
  const result = await ask("tot(draft=false)", scripted({ sample: "Step 1: 3 * 4 = 12. Answer: 12", value: "sure" }));
  expect(result).toMatchObject({ answer: "12", usage: { calls: 4 } });
});

test("a beam of one falls into a trap that a beam of two, or backtracking, gets out of", async () => {
  const task = spelling(TRAP, { beam: 1 });
  expect((await ask("tot", letters(), { task })).status).toBe("no-answer");
  expect((await ask("tot(beam=2)", letters(), { task })).answer).toBe("bca");
  expect((await ask("tot(search=dfs)", letters(), { task })).answer).toBe("bca");
});

test("depth-first search proposes nothing once its visits are spent", async () => {
  const model = letters();
  await ask("tot(search=dfs,visits=2)", model, { task: spelling(TRAP) });
  expect(model.calls).toHaveLength(2);
});

test("sampled selection follows the values, and survives when all are zero", async () => {
  const kept = async (values, seed) => {
    const task = spelling(values, { finish: ({ steps }) => steps[0] });
    return (await ask("tot(select=sample,beam=1,depth=2,threshold=0)", letters(), { task, seed })).answer;
  };
  const draws = (values) => Promise.all(Array.from({ length: 60 }, (_, seed) => kept(values, seed)));
  const weighted = await draws({ a: 0.2, b: 0.8 });
  expect(new Set(weighted)).toEqual(new Set(["a", "b"]));
  expect(weighted.filter((letter) => letter === "b").length).toBeGreaterThan(38);
  expect(new Set(await draws({})).size).toBe(3);
});

test("equal states are evaluated once, unless merging is off", async () => {
  const task = spelling({}, { score: undefined, key: ({ steps }) => steps.toSorted().join("") });
  const values = async (spec) => {
    const model = letters();
    await ask(spec, model, { task });
    return callsOf(model, "value").length;
  };
  expect(await values("tot(depth=2,beam=3)")).toBe(3 + 6);
  expect(await values("tot(depth=2,beam=3,merge=false)")).toBe(3 + 9);
});

test("a vote has every candidate as a parent, and reads two-digit picks", async () => {
  const result = await ask(
    "tot(evaluate=vote,branches=11,depth=1)",
    scripted({ ...hopeful, vote: "Candidate 3 is the best start, but is wrong.\nBest: 10" }),
  );
  const samples = thoughtsOf(result, "sample");
  expect(thoughtsOf(result, "vote")[0].parents).toEqual(samples.map(({ id }) => id));
  expect(thoughtsOf(result, "working")[0].parents[1]).toBe(samples[9].id);
});

test("a hedged verdict is asked for again, and then leaves the state unscored", async () => {
  const model = scripted({ ...hopeful, value: "not impossible, but still unsure" });
  const result = await ask("tot(depth=1,branches=1)", model);
  expect(callsOf(model, "value")).toHaveLength(2);
  expect(result.graph.scores).toEqual([]);
  expect(result.answer).toBe("12");
});

test("one mistaken impossible does not prune a branch", async () => {
  let asked = 0;
  const model = scripted({ ...hopeful, value: () => (asked++ === 0 ? "Impossible." : "Likely.") });
  expect((await ask("tot(depth=1,branches=1)", model)).answer).toBe("12");
});

test("a chatty list with a repeat gives two candidates", async () => {
  const propose = "Sure! Here are some ideas:\n- Count the cats\n- Count the legs\n- Count the cats\nHope that helps!";
  const result = await ask("tot(step=propose,depth=1)", scripted({ ...hopeful, propose }));
  expect(lastSteps(thoughtsOf(result, "propose"))).toEqual(["Count the cats", "Count the legs"]);
});

test("a list that is cut short loses only its last line", async () => {
  const propose = { text: "- Count the cats\n- Count the le", finish: "length" };
  const result = await ask("tot(step=propose,depth=1)", scripted({ ...hopeful, propose }));
  expect(lastSteps(thoughtsOf(result, "propose"))).toEqual(["Count the cats"]);
});

test.each(["bfs", "dfs"])("%s lets the check choose an answer that the judge calls impossible", async (search) => {
  const task = defineTask({ answer: "number", check: (answer) => answer === "12" });
  const model = scripted({
    propose: "- Answer: 13\n- Answer: 12",
    value: ({ prompt }) => (prompt.includes("Answer: 13") ? "sure" : "impossible"),
  });
  expect((await ask(`tot(search=${search},step=propose)`, model, { task })).answer).toBe("12");
});

test.each(["bfs", "dfs"])("%s gives no answer and a trace when every branch is pruned", async (search) => {
  const result = await ask(`tot(search=${search})`, scripted({ ...hopeful, value: "impossible" }));
  expect(result).toMatchObject({ status: "no-answer", answer: null });
  expect(result.warnings.join()).toContain("Every branch was pruned");
  const samples = thoughtsOf(result, "sample").map(({ id }) => id);
  expect(samples).toHaveLength(3);
  expect(result.graph.pruned).toEqual(expect.arrayContaining(samples));
  expect(result.graph.scores).toHaveLength(3);
});

test.each(["tot", "tot(search=dfs)", "tot(evaluate=vote)"])("%s has an answer under any budget", async (spec) => {
  for (const calls of [1, 2, 5, 9, 15]) {
    const result = await ask(spec, scripted(hopeful), { budget: { calls } });
    expect(result).toMatchObject({ status: "stopped", answer: "12", usage: { calls } });
  }
});

test("a typed answer is asked for with its schema and the whole conversation, and repaired", async () => {
  const task = defineTask({ answer: z.object({ legs: z.number() }) });
  const answer = ({ prompt }) => (prompt.includes("cannot be used") ? '{"legs": 12}' : '{"legs": "many"}');
  const model = scripted({ ...hopeful, answer });
  const messages = [
    { role: "system", content: "Be exact." },
    { role: "user", content: "I have 3 cats." },
    { role: "assistant", content: "Lovely." },
    { role: "user", content: "How many legs?" },
  ];
  expect((await solve(messages, { method: "tot(depth=1)", model, task })).answer).toEqual({ legs: 12 });
  for (const { request } of model.calls) {
    expect(request.messages[0].content).toMatch(/Be exact\.$/);
    expect(request.messages.slice(1, 3)).toEqual(messages.slice(1, 3));
  }
});

test("another model can judge", async () => {
  const [model, critic] = [scripted(hopeful), mockModel("sure", { name: "critic" })];
  await ask("tot(judge=critic,depth=1)", model, { models: { critic } });
  expect(critic.calls.map(kindOf)).toEqual(["value", "value", "value"]);
  expect(callsOf(model, "value")).toEqual([]);
});

test("a wrong option or hint is named before any call", async () => {
  const model = scripted(hopeful);
  await expect(ask("tot(search=bsf)", model)).rejects.toThrow(/bfs/);
  const hinted = (tree) => ask("tot", model, { task: defineTask({ tree }) });
  await expect(hinted({ dept: 2 })).rejects.toThrow("depth");
  await expect(hinted({ beam: 0 })).rejects.toThrow("tree.beam");
  expect(model.calls).toEqual([]);
});
