import { describe, expect, test } from "vitest";
import { groundTruth } from "../../src/eval/ground-truth.ts";
import { defineTask, got, readGraph, solve } from "../../src/index.ts";
import { mockModel } from "../../src/testing.ts";
import { sorter } from "./support.js";

async function run(operations, reply, options = {}) {
  const model = mockModel(reply);
  const method = got({ graph: readGraph({ operations }) });
  const result = await solve(options.question ?? "Pick a number.", {
    method,
    model,
    seed: 1,
    task: options.task,
    budget: options.budget,
  });
  return { ...result, prompts: model.calls.map(({ prompt }) => prompt) };
}

const numbers = (...answers) => ({
  op: "selector",
  select: ([{ input }]) => answers.map((answer) => ({ input, answer })),
});

describe("a graph is checked before it runs", () => {
  test.each([
    [[], /needs a list of "operations"/],
    [[{ op: "genrate" }], /Did you mean "generate"/],
    [[{ op: "generate", sample: 2 }], /Did you mean "samples"/],
    [[{ op: "generate", samples: 0 }], /"samples" of operation 1/],
    [[{ op: "generate", prompt: "{inptu}" }], /Did you mean "input"/],
    [[{ op: "generate", inputs: ["ghost"] }], /needs "ghost", which does not exist/],
    [
      [
        { op: "generate", id: "a", inputs: ["b"] },
        { op: "improve", id: "b" },
      ],
      /cycle: "a" needs "b" needs "a"/,
    ],
    [[{ op: "generate", id: "input" }], /"input" is taken/],
    [[{ op: "generate" }, { op: "keepBestN" }], /have no scores/],
    [[{ op: "groundTruth" }], /No method sees a label/],
    [[{ op: "generate", method: "cto" }], /Unknown method "cto"/],
    [[null], /"op" of operation 1/],
    [Array(1001).fill({ op: "generate" }), /1001 operations/],
  ])("case %#", (operations, message) => {
    expect(() => readGraph({ operations })).toThrow(message);
  });

  test("a model that a node names is looked up before any call", async () => {
    const model = mockModel("Answer: 1");
    const graph = readGraph({ operations: [{ op: "generate" }, { op: "improve", method: "tot(judge=nobody)" }] });
    await expect(solve("Pick.", { method: got({ graph }), model })).rejects.toThrow('Unknown model "nobody"');

    const task = defineTask({ graph: { build: () => graph } });
    expect((await solve("Pick.", { method: "got", task, model })).reason).toContain('Unknown model "nobody"');
    expect(model.calls).toEqual([]);
  });

  test("a name that the task lacks is refused before the run", async () => {
    const running = run([{ op: "generate" }, { op: "improve", step: "refien" }], "", {
      task: "sorting",
      question: "[2, 1]",
    });
    await expect(running).rejects.toThrow('mean "refine"');
  });

  test.each(["got(graph=package.json)", "got(plan=package.json)"])("%s names no file", async (method) => {
    await expect(solve("Why?", { method, model: mockModel("") })).rejects.toThrow(/expected an object/);
  });
});

test("an operation starts while an unrelated one is still waiting", async () => {
  let release;
  const gate = new Promise((resolve) => {
    release = resolve;
  });
  const result = await run(
    [
      { id: "slow", op: "generate", prompt: "slow" },
      { op: "generate", inputs: ["input"], prompt: "fast" },
      { id: "next", op: "improve", prompt: "after {thought}" },
      { op: "aggregate", inputs: ["slow", "next"], prompt: "{thoughts}" },
    ],
    async ({ prompt }) => {
      if (prompt === "slow") await gate;
      if (prompt.startsWith("after")) release();
      return prompt.startsWith("Thought") ? "Answer: 4" : `${prompt}!`;
    },
  );
  expect(result.prompts.at(-1)).toBe("Thought 1:\nslow!\n\nThought 2:\nafter fast!!");
  expect(result.answer).toBe("4");
});

test("JSON can name a task's steps", async () => {
  const operations = [
    { op: "generate", step: "split" },
    { op: "generate", step: "sort" },
    { op: "aggregate", step: "merge", samples: 2 },
    { op: "score" },
    { op: "keepBestN" },
  ];
  const list = Array.from({ length: 20 }, (_, i) => 20 - i);
  const result = await run(operations, sorter, { task: "sorting", question: JSON.stringify(list) });
  expect(result).toMatchObject({ answer: list.toReversed(), usage: { calls: 5 } });
});

test("any method is a node, and its samples are independent", async () => {
  const operations = [{ op: "generate", method: "self-consistency(samples=3,stop=none)", samples: 2 }];
  expect(await run(operations, "Answer: 7")).toMatchObject({ answer: "7", usage: { calls: 6 } });
});

test("KeepBestN keeps the earlier of a tie, and can prefer low scores", async () => {
  const scored = [numbers("21", "5", "22", "6"), { op: "score", scorer: (answer) => answer.length / 10 }];
  expect((await run([...scored, { op: "keepBestN", n: 2 }], "")).answer).toBe("21");
  expect((await run([...scored, { op: "keepBestN", n: 2, higherIsBetter: false }], "")).answer).toBe("5");
});

test("a model scores thoughts one by one, or together without dropping those that it skips", async () => {
  const rubric = { op: "score", rubric: "Is {thought} good?", samples: 2 };
  const single = await run([numbers("1", "2"), rubric], ({ prompt }) => `Score: ${prompt.startsWith("Is 2") ? 9 : 3}`);
  expect(single).toMatchObject({ answer: "2", usage: { calls: 4 } });

  const operations = [numbers("a", "b", "c"), { op: "score", combined: true }, { op: "selector", select: [2] }];
  const together = await run(operations, "Thought 1: 4\nThought 2: 8");
  expect(together).toMatchObject({ answer: "c", usage: { calls: 1 } });
  expect(together.graph.scores.map(({ value }) => value).sort()).toEqual([0.4, 0.8]);
});

test("ValidateAndImprove repairs with feedback, at most `tries` times", async () => {
  const scorer = (answer) => ({ pass: answer === "3", feedback: "Too low." });
  const repair = { op: "validateAndImprove", scorer, prompt: "{thought} {feedback}" };
  const next = ({ prompt }) => `Answer: ${Number(/\d/.exec(prompt)[0]) + 1}`;
  expect(await run([numbers("1"), repair], next)).toMatchObject({
    answer: "3",
    prompts: ["1 Too low.", "Answer: 2 Too low."],
  });
  const spent = await run([numbers("1"), { ...repair, tries: 1 }], next);
  expect(spent).toMatchObject({ answer: "2", warnings: ["The answer did not pass validation."] });
});

test("a graph that prunes every thought has no answer, and a trace", async () => {
  const operations = [numbers("1", "2"), { op: "validateAndImprove", improve: false }, { op: "keepValid" }];
  const result = await run(operations, "No, I mean yes, it is flawed.\nValid: no");
  expect(result).toMatchObject({ status: "no-answer", answer: null, usage: { calls: 2 } });
  expect(result.graph.pruned).toHaveLength(2);
});

test("a listed split is solved item by item, and loose ends are gathered into one answer", async () => {
  const operations = [
    { op: "generate", prompt: "Divide", list: true },
    { op: "generate", prompt: "Do {input}" },
  ];
  const result = await run(operations, ({ prompt }) =>
    prompt === "Divide" ? "Sure:\n- left\n- right" : prompt.startsWith("Do") ? `${prompt}: done` : "Answer: 2",
  );
  expect(result.prompts.at(-1)).toMatch(/Do left: done[\s\S]*Do right: done/);
  expect(result.answer).toBe("2");
});

test("a spent budget returns the best whole answer so far", async () => {
  const task = defineTask({ check: (answer) => Number(answer) / 1000 });
  const operations = [{ op: "generate", samples: 3 }, { op: "score" }, { op: "aggregate" }];
  const result = await run(operations, ({ seed }) => `Answer: ${seed % 999}`, { task, budget: { calls: 3 } });
  expect(result.status).toBe("stopped");
  expect(Number(result.answer) / 1000).toBe(Math.max(...result.graph.scores.map(({ value }) => value)));
});

test("GroundTruth marks a finished run, and a test that throws means not solved", async () => {
  const { graph } = await run([numbers("1", "2", "3")], "");
  const marks = groundTruth(graph, (answer) => (answer === "3" ? JSON.parse("!") : answer === "2"));
  expect(marks.map(({ state, solved }) => [state.answer, solved])).toEqual([
    ["1", false],
    ["2", true],
    ["3", false],
  ]);
});
