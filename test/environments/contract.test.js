// What src/core/environment.ts promises, checked on every environment that ships.
import { describe, expect, test } from "vitest";
import { act, react, selfConsistency, solve } from "../../src/index.ts";
import { alfworld, fever, hotpotqa, webshop } from "../../src/tasks/index.ts";
import { mockModel } from "../../src/testing.ts";
import { DELIVER, FETCH, HEAT, kitchen } from "../alfworld/kitchen.js";
import { signal, startShop } from "../webshop/support.js";
import { wiki } from "../wikipedia/site.js";
import { fileOf } from "../wikipedia/support.js";

const READING = ["search[Orla Venn]", "lookup[born]"];
const BOTTLE = ["search[steel bottle]", "click[C0BOT07919]", "click[olive]", "click[32 oz]", "click[Buy Now]"];
const WIG = ["search[wig]", "click[B000000001]", "click[black #2]", "click[Buy Now]"];

/** Each `setUp` gives a function that makes the task afresh, as another process would. `actions` end the episode. */
const ENVIRONMENTS = [
  {
    name: "hotpotqa on a corpus",
    setUp:
      (corpus = fileOf()) =>
      () =>
        hotpotqa({ corpus }),
    problem: "Where was Orla Venn born?",
    actions: [...READING, "finish[Skarn]"],
    answer: "Skarn",
  },
  {
    name: "fever on a wiki",
    setUp: () =>
      wiki().then(
        ({ options }) =>
          () =>
            fever(options),
      ),
    problem: "Orla Venn was born in Skarn.",
    actions: [...READING, "finish[SUPPORTS]"],
    answer: "SUPPORTS",
  },
  {
    name: "alfworld",
    setUp: () => () => alfworld,
    problem: kitchen(),
    actions: [...FETCH, ...HEAT, ...DELIVER],
    answer: "won",
  },
  { name: "the native shop", setUp: () => webshop, problem: "sample_0", actions: BOTTLE, answer: { reward: 1 } },
  {
    name: "the shop's server",
    setUp: () =>
      startShop().then(
        ({ url }) =>
          () =>
            webshop({ url }),
      ),
    problem: "fixed_0",
    actions: WIG,
    answer: { reward: 1 },
  },
];

const stored = (value) => JSON.parse(JSON.stringify(value));

function frozen(value) {
  if (value instanceof Object) Object.values(Object.freeze(value)).forEach(frozen);
  return value;
}

describe.each(ENVIRONMENTS)("$name", ({ setUp, problem, actions, answer }) => {
  function open({ environment }) {
    const { question, world } = stored(environment.load?.(problem) ?? { question: problem });
    return environment.open(question, world);
  }

  async function turnsIn(world) {
    const turns = [await world.start(signal)];
    for (const action of actions) turns.push(await world.step(frozen(turns.at(-1).state), action, signal));
    return turns;
  }

  /** Takes the nth action when the prompt holds n - 1 of its own. */
  const player = () =>
    mockModel(({ request }) => {
      const taken = request.messages.filter(({ role }) => role === "assistant").length;
      return `Thought: Next.\nAction: ${actions[taken]}`;
    });

  test("an episode fits its steps, ends once with an outcome, and changes no state in place", async () => {
    const task = (await setUp())();
    const turns = await turnsIn(open(task));
    expect(actions.length).toBeLessThanOrEqual(task.environment.steps);
    expect(turns.filter(({ fault }) => fault)).toEqual([]);
    expect(turns.filter(({ done }) => done)).toEqual([turns.at(-1)]);
    expect(turns.at(-1).answer ?? turns.at(-1).said).toBeDefined();
  });

  test("the state is all that there is: any step can be repeated from its JSON, in any order, in a new world", async () => {
    const make = await setUp();
    const turns = await turnsIn(open(make()));
    expect(stored(turns)).toEqual(turns);
    expect(make().environment.id).toBe(make().environment.id);
    const other = open(make());
    for (const [i, action] of [...actions.entries()].reverse()) {
      expect(await other.step(stored(turns[i].state), action, signal)).toEqual(turns[i + 1]);
    }
  });

  test("text that is no action is malformed, is answered, and changes nothing", async () => {
    const world = open((await setUp())());
    for (const { state } of (await turnsIn(world)).slice(0, -1)) {
      for (const action of ["", "dance", "I have won.\nDone!"]) {
        const turn = await world.step(state, action, signal);
        expect(turn).toEqual({ state, fault: "malformed", observation: expect.stringMatching(/\w/) });
      }
    }
  });

  test("it has instructions, examples of its own actions, and a grammar that defines every rule that it uses", async () => {
    const world = open((await setUp())());
    const turns = await turnsIn(world);
    expect(world.instructions).toMatch(/\w/);
    const steps = world
      .examples("reasoning")
      .flat()
      .flatMap((example) => example.steps);
    expect(steps.length).toBeGreaterThan(0);
    for (const action of new Set(steps.map((step) => step.action))) {
      expect((await world.step(turns[0].state, action, signal)).fault, action).not.toBe("malformed");
    }
    for (const { state } of turns.slice(0, -1)) {
      const bare = world.grammar(state).replace(/"(?:[^"\\]|\\.)*"|\[(?:[^\]\\]|\\.)*\]/g, "");
      const defined = new Set(bare.match(/^[\w-]+(?= ::=)/gm));
      expect(new Set(["action", ...bare.match(/[a-z][\w-]*/g)])).toEqual(defined);
    }
  });

  test.each([
    ["act", act({ examples: 0 })],
    ["react", react({ examples: 0 })],
    ["a vote of agents", selfConsistency({ method: react({ examples: 0 }), samples: 2 })],
  ])("%s plays it to its answer", async (_, method) => {
    const result = await solve(problem, { task: (await setUp())(), method, model: player() });
    expect(result).toMatchObject({ status: "answered", answer });
  });
});
