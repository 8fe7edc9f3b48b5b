// The parsers inside methods are reached as a model reaches them: one step's replies are garbled, and the run goes on.
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { got, solve } from "../../src/index.ts";
import { mockModel } from "../../src/testing.ts";
import { KINDS } from "../contract/kinds.js";
import { fuzz, mutated } from "../support/fuzz.js";

const judged = (operation) => got({ graph: { operations: [{ op: "generate", samples: 2 }, operation] } });

/** A method, a kind of task, the prompts whose replies are garbled, and a good reply to them. */
const STEPS = {
  "tot's steps": [
    "tot(depth=1,branches=1)",
    "math",
    /one step at a time/,
    "**Step 1:** 3 * 4 = 12. Answer: 12\nStep 2: Done",
  ],
  "tot's lists": ["tot(depth=1,step=propose)", "math", /different ways/, "Sure:\n- Add.\n  Then count.\n2) Answer: 12"],
  "tot's values": ["tot(depth=1,branches=1)", "math", /"Verdict:"/, "It is fine.\nVerdict: sure"],
  "tot's votes": ["tot(depth=1,evaluate=vote,opinions=1)", "math", /"Best:"/, "Candidate 1 errs.\nBest: 2"],
  "mctsr's rewards and critiques": ["mctsr(rollouts=1)", "math", /Do not answer/, "Critique: Weak.\nScore: 40/100"],
  "a corrector's marks": ["fot(tree=cot,size=1,logprobs=false)", "math", /"Score:"/, "It slips.\n**Score:** 3"],
  "best-of's marks": ["best-of(samples=1)", "math", /"Score:"/, "From 0 to 10, I give it 7.5"],
  "got's marks": [judged({ op: "score", combined: true }), "math", /Mark each/, "Thought 1: 6\nThought 2 - 9/10"],
  "got's verdicts": [judged({ op: "validateAndImprove", tries: 1 }), "math", /Valid: yes/, "No slip.\nValid: yes"],
  "merge's marks": ["got(samples=1)", "merge", /Mark the merged/, "Concision (0-10): 8\nRetention is 6.5"],
  "typed answers": [
    "cot",
    "schema",
    /JSON Schema/,
    '```json\n{"reasoning": "A\nB", "answer": {"team": "billing"}}\n```',
  ],
};

/** The worst piece for a step's patterns. A reader that is not linear hangs on a megabyte of it. */
const WORST = { "a corrector's marks": "*", "typed answers": '\\"', "merge's marks": "Concision (" };
const runOn = (piece, length) => `{${piece.repeat(length / piece.length)}}\nScore: 3\nx`;

describe.each(Object.entries(STEPS))("%s", (name, [method, kind, prompts, example]) => {
  const { task, question, says } = KINDS[kind];

  const isStep = ({ prompt, request }) => prompts.test(name === "typed answers" ? request.messages[0].content : prompt);

  async function expectToSurvive(text, finish) {
    const model = mockModel((call) => (isStep(call) ? { text, finish } : `Try ${call.seed}.\n${says}`));
    const result = await solve(question, { task, method, model, seed: 1 });
    expect(model.calls.some(isStep)).toBe(true);
    expect(["answered", "no-answer"], result.reason).toContain(result.status);
    // A parser that crashes leaves a dead end too, with the runtime's words for a reason.
    const crashes = result.graph.deadEnds.filter(({ detail = "" }) =>
      /Cannot read|is not a function|call stack/.test(detail),
    );
    expect(crashes).toEqual([]);
    expect(result.graph.scores.filter(({ value }) => !(value >= 0 && value <= 1))).toEqual([]);
  }

  const text = fc.oneof(fc.string({ unit: "binary" }), mutated([example]), mutated([example]));
  test("may be garbled or cut short", () =>
    fuzz(fc.asyncProperty(text, fc.constantFrom("stop", "stop", "length"), expectToSurvive), 25));

  test("may run on", async () => {
    await expectToSurvive(name in WORST ? runOn(WORST[name], 1_000_000) : runOn("1 (", 20_000), "stop");
  });
});
