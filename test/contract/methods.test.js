// Every method on every kind of task, alone and inside a vote and a forest. Each pairing works, or is refused.
import { describe, expect, test } from "vitest";
import firstTo from "../../examples/first-to.ts";
import { methodCatalog } from "../../src/config/methods.ts";
import { CoppiceError, got, react, solve } from "../../src/index.ts";
import * as builtIn from "../../src/tasks/index.ts";
import { memoryStore } from "../support/engine.js";
import { KINDS } from "./kinds.js";
import { reasoner } from "./reasoner.js";

/** `nearest` takes only labels, and has tests of its own. */
const METHOD_NAMES = [...methodCatalog([firstTo]).keys()].filter((name) => name !== "nearest");
const PLACES = {
  alone: (name) => name,
  "in a vote": (name) => `self-consistency(method=${name},samples=2)`,
  "in a forest": (name) => `fot(tree=${name},size=2)`,
};
const THINKERS = [
  "io",
  "cot",
  "program",
  "self-consistency",
  "best-of",
  "escalate",
  "agree",
  "tot",
  "got",
  "mctsr",
  "fot",
  "augment",
  "cite",
  "first-to",
];
const AGENTS = ["act", "react"];
const HYBRIDS = ["react-then-sc", "sc-then-react"];
const EVERYWHERE = Object.keys(PLACES);
const INSIDE = ["in a vote", "in a forest"];

/** All that is refused, by what the task offers to act with. Every other pairing has to work. */
const REFUSED = [
  { methods: THINKERS, offers: "game", places: EVERYWHERE, reason: /has to be played, and .* never acts/ },
  { methods: HYBRIDS, offers: "game", places: EVERYWHERE, reason: /can only be played/ },
  { methods: [...AGENTS, ...HYBRIDS], offers: "nothing", places: EVERYWHERE, reason: /needs something to act with/ },
  { methods: [...AGENTS, ...HYBRIDS], offers: "changes", places: INSIDE, reason: /may change the world/ },
];

/** Alone, a method has its defaults. Inside another, the costliest are made smaller, to keep the suite quick. */
const SMALLER = {
  "best-of": "best-of(samples=2)",
  tot: "tot(branches=1,proposals=1)",
  got: "got(samples=1)",
  mctsr: "mctsr(rollouts=1)",
  fot: "fot(tree=tot(branches=1,proposals=1),size=1)",
  "sc-then-react": "sc-then-react(samples=2)",
};

function specOf(kind, name, place) {
  // Prose has no agreement to measure, so it is always in doubt, and with nowhere to turn escalate declines it.
  if (name === "escalate" && kind === KINDS.prose) return PLACES[place]("escalate(fallback=cot)");
  return PLACES[place](place === "alone" ? name : (SMALLER[name] ?? name));
}

const KNOWLEDGE = [{ text: "How many legs have 2 dogs?", solution: "2 * 4 = 8" }];

async function expectRefusal(kind, method, reason) {
  const model = reasoner(kind);
  const context = [];
  const refusal = await solve(kind.question, {
    task: kind.task,
    method,
    methods: [firstTo],
    model,
    context,
  }).catch((error) => error);
  expect(refusal).toBeInstanceOf(CoppiceError);
  expect(refusal).toMatchObject({ code: "input", message: expect.stringMatching(reason) });
  expect([...model.calls, ...context]).toEqual([]);
}

function expectSound({ graph: { thoughts, deadEnds, scores, pruned }, thought, answer, usage }) {
  const seen = new Set();
  const misplaced = thoughts.filter(({ id, operation, parents }) => {
    const follows = (operation === "root") === (parents.length === 0) && parents.every((parent) => seen.has(parent));
    const isNew = !seen.has(id);
    seen.add(id);
    return !(follows && isNew);
  });
  expect(misplaced).toEqual([]);
  expect(thoughts.filter(({ operation }) => operation === "root")).toHaveLength(1);
  expect([...scores.map((score) => score.thought), ...pruned].filter((id) => !seen.has(id))).toEqual([]);
  expect(thoughts.find(({ id }) => id === thought).value.answer).toEqual(answer);
  expect(pruned).not.toContain(thought);
  // The model makes no mistakes, so every call that was paid for has left a thought.
  expect(deadEnds).toEqual([]);
  expect(new Set(thoughts.flatMap(({ call }) => call ?? [])).size).toBe(usage.calls);
}

async function expectAnswer(kind, name, place) {
  const model = reasoner(kind);
  const toolCalls = [];
  const options = {
    task: kind.task,
    method: specOf(kind, name, place),
    methods: [firstTo],
    model,
    knowledge: name === "augment" ? KNOWLEDGE : undefined,
    context: toolCalls,
    store: memoryStore(),
    runId: "contract",
  };
  const result = await solve(kind.question, options);
  const ignoresTools = THINKERS.includes(name) && ["tools", "changes"].includes(kind.offers);
  const warnings = ignoresTools ? [expect.stringContaining("The tools are unused")] : [];
  if (kind === KINDS.alfworld) warnings.push(expect.stringContaining("list of the actions that apply"));
  expect(result, result.reason).toMatchObject({ status: "answered", answer: kind.answer, warnings });
  expect(result.usage.calls).toBe(model.calls.length);
  expectSound(result);
  // This model's votes agree, so sc-then-react has no cause to act.
  const acts = !THINKERS.includes(name) && name !== "sc-then-react";
  expect(result.evidence?.length > 0).toBe(acts);
  if (kind.offers === "changes") expect(toolCalls).toHaveLength(acts ? 1 : 0);

  const spent = [model.calls.length, toolCalls.length];
  const replayed = await solve(kind.question, { ...options, replay: true });
  expect([model.calls.length, toolCalls.length]).toEqual(spent);
  const outcome = ({ seconds: _seconds, usage: _usage, ...rest }) => JSON.stringify(rest);
  expect(outcome(replayed)).toBe(outcome(result));
}

test("every method of the catalog and every built-in task is in the suite", () => {
  expect([...THINKERS, ...AGENTS, ...HYBRIDS].toSorted()).toEqual(METHOD_NAMES.toSorted());
  expect(Object.keys(KINDS)).toEqual(expect.arrayContaining(Object.keys(builtIn)));
});

describe.each(Object.entries(KINDS))("on %s", (_, kind) => {
  for (const name of METHOD_NAMES) {
    for (const place of EVERYWHERE) {
      const refused = REFUSED.find(
        ({ methods, offers, places }) =>
          methods.includes(name) && offers === (kind.offers ?? "nothing") && places.includes(place),
      );
      if (refused)
        test(`${name} ${place} is refused`, () => expectRefusal(kind, specOf(kind, name, place), refused.reason));
      else test(`${name} ${place} answers`, () => expectAnswer(kind, name, place));
    }
  }
});

describe("what cannot work is refused even where a run would come to it late, or never", () => {
  test.each([
    ["augment", "general", /no knowledge base/],
    ["escalate(fallback=augment)", "general", /no knowledge base/],
    ["escalate(fallback=fot(augment=true))", "general", /no knowledge base/],
    ["escalate(fallback=tot(finisher=true))", "general", /finisher needs/],
    ["fot(tree=cot,finisher=true)", "general", /finisher needs/],
    ["fot(tree=(cot,tot(correct=true)))", "sorting", /corrects whole answers already/],
    ["fot(tree=(cot,got(preset=paper)))", "check", /has none/],
    ["got(method=augment)", "general", /no knowledge base/],
    ["fot(tree=(react,cot))", "environment", /cot never acts/],
    ["escalate(fallback=react)", "environment", /never acts/],
    ["got(method=react)", "environment", /cannot divide a game/],
    ["escalate(fallback=react)", "general", /needs something to act with/],
    ["got(method=react)", "general", /needs something to act with/],
    ["fot(tree=(cot,react))", "check", /needs something to act with/],
    ["escalate(fallback=react)", "tools that change things", /may change the world/],
  ])("%s on %s", (method, kind, reason) => expectRefusal(KINDS[kind], method, reason));
});

test("a graph with an agent for a node is not said to leave the tools unused", async () => {
  const kind = KINDS["read-only tools"];
  const method = got({ graph: { operations: [{ op: "generate", method: react() }] } });
  const context = [];
  const result = await solve(kind.question, { task: kind.task, method, model: reasoner(kind), context });
  expect([result.answer, result.warnings, context]).toEqual(["12", [], [3]]);
});
