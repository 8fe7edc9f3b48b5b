import fc from "fast-check";
import { expect, test } from "vitest";
import { CoppiceError, got, solve } from "../../src/index.ts";
import { toNodes } from "../../src/methods/got/graph/check.ts";
import { readPlan } from "../../src/methods/got/plan/schema.ts";
import { splitText, UNITS, unitsOf } from "../../src/methods/got/split.ts";
import { mockModel } from "../../src/testing.ts";
import { fuzz, mutated } from "../support/fuzz.js";

const PLAN = '{"steps": [{"id": 1, "question": "Cats?", "needs": []}, {"id": 2, "question": "Legs?", "needs": [1]}]}';
const OPS = ["generate", "aggregate", "improve", "score", "validateAndImprove", "keepBestN", "keepValid", "selector"];

const odd = fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.constantFrom({ toString: 1 }, ["generate"], "__proto__"));
const mostly = (usual) => fc.oneof({ arbitrary: usual, weight: 12 }, odd);
const id = fc.constantFrom("a", "b", "c", "input", "__proto__", 1, "1");
const step = fc.record({
  id: mostly(id),
  question: mostly(fc.constant("Why?")),
  needs: mostly(fc.array(id, { maxLength: 1 })),
});
const plan = mostly(fc.record({ steps: mostly(fc.array(mostly(step), { maxLength: 4 })) }));

const field = fc.oneof(
  fc.constant({}),
  fc.record({ id: mostly(id) }),
  fc.record({ inputs: mostly(fc.array(id, { maxLength: 2 })) }),
  fc.record({ prompt: mostly(mutated(["Improve {thought}, for {input}. {{Keep}} it."])) }),
  fc.record({ samples: mostly(fc.nat(3)) }),
  fc.record({ select: mostly(fc.constantFrom("split", [0], [7])) }),
  fc.dictionary(fc.constantFrom("step", "scorer", "until", "rubric", "list", "method", "combined"), odd, {
    maxKeys: 1,
  }),
);
const operation = fc.tuple(mostly(fc.constantFrom(...OPS)), field).map(([op, rest]) => ({ op, ...rest }));
const graph = mostly(fc.record({ operations: fc.array(mostly(operation), { minLength: 1, maxLength: 3 }) }));

/** The method, or nothing when it is refused as bad input. */
function accepted(options) {
  try {
    return got(options);
  } catch (error) {
    if (error instanceof CoppiceError && error.code === "input") return undefined;
    throw error;
  }
}

const run = (method, reply = "Score: 7\nAnswer: 12") =>
  solve("How many?", { method, model: mockModel(reply), seed: 1 });

test("a plan is refused, or runs to an answer", () =>
  fuzz(
    fc.asyncProperty(plan, async (plan) => {
      const method = accepted({ plan });
      if (method) expect((await run(method)).answer).toBe("12");
    }),
  ));

test("a graph is refused before any call, or runs with each operation after its inputs", () =>
  fuzz(
    fc.asyncProperty(graph, async (graph) => {
      const method = accepted({ graph });
      if (!method) return;
      const done = new Set(["input"]);
      for (const { id, inputs } of toNodes(graph.operations)) {
        expect(inputs.filter((input) => !done.has(input))).toEqual([]);
        done.add(id);
      }
      const outcome = await run(method).catch((error) => error);
      if (outcome instanceof Error) expect(outcome.code).toBe("input");
      else expect(outcome.status).not.toBe("failed");
    }),
  ));

test("whatever the model writes for a plan, the question is answered", () =>
  fuzz(
    fc.asyncProperty(
      fc.oneof(
        fc.string(),
        mutated([PLAN]),
        plan.map((one) => JSON.stringify(one)),
      ),
      async (text) => {
        const reply = ({ request }) => (request.schema ? text : "Answer: 12");
        expect((await run("got(refinements=0)", reply)).answer).toBe("12");
      },
    ),
    100,
  ));

test("over 1,000 steps or operations are refused before any of them is read", () => {
  const unread = Object.defineProperty(Array(1001), 0, { get: () => expect.unreachable("It was read.") });
  expect(() => got({ plan: { steps: unread } })).toThrow("1001 steps, and the limit is 1,000");
  expect(() => got({ graph: { operations: unread } })).toThrow("1001 operations, and the limit is 1,000");
});

test("a chain of 1,000 steps is a plan, and a ring of them is not", () => {
  const steps = Array.from({ length: 1000 }, (_, id) => ({ id, question: "Next?", needs: [(id + 1) % 1000] }));
  expect(readPlan({ steps }, "person").error).toContain("cycle");
  expect(readPlan({ steps: steps.with(999, { id: 999, question: "Last?" }) }, "person")).toHaveProperty("plan");
});

test("a deeply nested plan or graph is refused", async () => {
  const text = `${"[".repeat(50_000)}${"]".repeat(50_000)}`;
  const deep = JSON.parse(text);
  const options = [
    { plan: deep },
    { plan: { steps: deep } },
    { graph: deep },
    { graph: { operations: [{ op: deep }] } },
  ];
  expect(options.filter(accepted)).toHaveLength(0);
  expect((await run("got", ({ request }) => (request.schema ? text : "Answer: 12"))).answer).toBe("12");
});

test("splitting a text loses nothing but space", () =>
  fuzz(
    fc.property(
      fc.oneof(
        fc.string({ unit: "grapheme" }),
        mutated(['Dr. Holt left. "Why?" she asked.\n\nNo one knew。 It rained.']),
      ),
      fc.constantFrom(...UNITS),
      fc.integer({ min: 1, max: 20 }),
      (text, unit, room) => {
        expect(unitsOf(text, unit).join("")).toBe(text);
        expect(splitText(text, unit, room).join("").replace(/\s/g, "")).toBe(text.replace(/\s/g, ""));
      },
    ),
  ));
