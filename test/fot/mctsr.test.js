import { expect, test } from "vitest";
import { backedUp, isExpandable, merit, quality, topOfEachLayer, ucb } from "../../src/methods/mctsr/ucb.ts";
import { defineTask } from "../../src/tasks/define.ts";
import { ask, byKind, callsOf, thoughtsOf } from "./support.js";

function node(rewards, parent) {
  const made = { rewards, parent, children: [] };
  parent?.children.push(made);
  return made;
}

/** Each rewrite adds one to the answer that it is shown, and `mark` rewards an answer. */
function counting(mark) {
  const shown = ({ prompt }) => Number(/attempt:\nAnswer: (\d+)/.exec(prompt)[1]);
  return byKind({
    answer: "Answer: 1",
    reward: (call) => `It is weak.\nScore: ${mark(shown(call))}`,
    critique: "Critique: Count again.",
    rewrite: (call) => `Answer: ${shown(call) + 1}`,
  });
}

test("UCB matches figures worked out in Python from the published formulas", () => {
  const root = node([80, 60]);
  const [a, b] = [node([90, 70, 50], root), node([40], root)];
  const leaf = node([100], a);
  expect([root, a, b, leaf].map(quality)).toEqual([65, 60, 40, 100]);
  // The leaf's reward reaches its grandparent, which would otherwise have 62.5.
  expect(backedUp(root)).toBe(72.5);
  expect(ucb(root, 1.4)).toBe(72.5);
  expect(ucb(a, 1.4)).toBeCloseTo(80.84720578142, 9);
  expect(ucb(b, 1.4)).toBeCloseTo(41.46739856658, 9);
  expect(ucb(leaf, 1.4)).toBeCloseTo(101.64836578971, 9);
  expect(merit(root, 1.4)).toBeCloseTo(30 + 0.6 + 14.5, 9);
  expect(topOfEachLayer([root, b, a, leaf], 1)).toEqual([root, a, leaf]);
});

test("a full node is expandable only while it beats its children", () => {
  const root = node([50]);
  node([40], root);
  expect(isExpandable(root, 1)).toBe(true);
  node([50], root);
  expect([isExpandable(root, 2), isExpandable(root, 3)]).toEqual([false, true]);
});

test("rollouts follow the rewards down the tree, at four calls each", async () => {
  const model = counting((answer) => answer * 20);
  const result = await ask("mctsr(rollouts=3)", model);
  expect(result).toMatchObject({ answer: "4", usage: { calls: 14 }, deadEnds: {} });
  expect(callsOf(model, "rewrite")[0].prompt).toContain("Count again.");
});

test("worse rewrites are not followed, and the first answer stands", async () => {
  const result = await ask(
    "mctsr(rollouts=4)",
    counting((answer) => (answer === 1 ? 90 : 10)),
  );
  expect(result.answer).toBe("1");
  expect(thoughtsOf(result, "rewrite").map(({ value }) => value.answer)).toEqual(["2", "2", "2", "2"]);
});

test("the expansion limit moves the search on from a used-up node", async () => {
  const deepest = async (children) =>
    thoughtsOf(
      await ask(
        `mctsr(rollouts=2,explore=0,branches=${children})`,
        counting(() => 50),
      ),
      "rewrite",
    ).at(-1);
  expect((await deepest(1)).value.answer).toBe("3");
  expect((await deepest(3)).value.answer).toBe("2");
});

test("the task's check is the reward, is shown to the critic, and ends the search", async () => {
  const task = defineTask({ check: (answer) => ({ pass: answer === "2", feedback: "Too few." }) });
  const model = counting(() => 0);
  expect(await ask("mctsr", model, { task })).toMatchObject({ answer: "2", usage: { calls: 3 } });
  expect(callsOf(model, "critique")[0].prompt).toContain("Too few.");
});

test("a mark that cannot be read is drawn afresh, and never counts against an answer that has another", async () => {
  const marks = ["Hard to say.", "Score: 90"];
  const seeds = [];
  const model = byKind({
    answer: "Answer: 1",
    reward: ({ prompt }) => (prompt.includes("Answer: 1") ? marks.shift() : "Score: 40"),
    critique: "Critique: Count again.",
    rewrite: "Answer: 2",
  });
  expect(await ask("mctsr(rollouts=1)", model)).toMatchObject({
    answer: "1",
    reason: expect.stringContaining("of 90"),
  });

  const reward = ({ seed }) => (seeds.push(seed) === 1 ? "Score: 90" : "Hard to say.");
  await ask("mctsr(rollouts=3)", byKind({ answer: "Answer: 1", reward }));
  expect(new Set(seeds).size).toBe(4);
});

test("under a check the best score wins, however often a worse answer was visited", async () => {
  const task = defineTask({ check: (answer) => ({ 1: 0.7, 5: 0.71 })[answer] ?? 0.69 });
  let written = 1;
  const model = byKind({ answer: "Answer: 1", critique: "Count again.", rewrite: () => `Answer: ${++written}` });
  expect((await ask("mctsr(rollouts=4,explore=0)", model, { task })).answer).toBe("5");
});

test.each([
  ["beam=1", "4"],
  ["sparse=false", "2"],
])("in a forest with %s, the fifth rollout expands answer %s", async (option, expanded) => {
  const shown = ({ prompt }) => /attempt:\nAnswer: (\d+)/.exec(prompt)[1];
  let written = 1;
  const model = byKind({
    answer: "Answer: 1",
    // 4 is the best of its layer, but its poor child 5 puts its UCB under that of 2.
    reward: (call) => `Score: ${{ 1: 50, 2: 40, 3: 30, 4: 60 }[shown(call)] ?? 0}`,
    critique: "Count again.",
    rewrite: () => `Answer: ${++written}`,
  });
  await ask(`fot(tree=mctsr(rollouts=5),size=1,correct=false,${option})`, model);
  expect(callsOf(model, "rewrite").map(shown)).toEqual(["1", "1", "1", "4", expanded]);
});

test("exploration draws the search to an answer with few rewards", async () => {
  const last = async (explore) => {
    const model = counting((answer) => (answer === 1 ? 50 : 49));
    return thoughtsOf(await ask(`mctsr(rollouts=2,explore=${explore})`, model), "rewrite").at(-1).value.answer;
  };
  expect([await last(0), await last(1.4)]).toEqual(["2", "3"]);
});

test("a budget leaves the best answer so far", async () => {
  const result = await ask(
    "mctsr",
    counting((answer) => answer * 20),
    { budget: { calls: 7 } },
  );
  expect(result).toMatchObject({ status: "stopped", answer: "2" });
});
