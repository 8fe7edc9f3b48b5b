import fc from "fast-check";
import { expect, test } from "vitest";
import { alfworldEnvironment } from "../../src/environments/alfworld/index.ts";
import { DELIVER, FETCH, HEAT, kitchen, turnsOf } from "../alfworld/kitchen.js";
import { fuzz, mutated } from "../support/fuzz.js";

const COMMANDS = ["look", ...FETCH, ...HEAT, "go to shelf 2", "use lamp 1", ...DELIVER];
const FIELDS = JSON.parse(kitchen());
const PHRASES = ["[{o.indefinite + ' ' + o or 'x' | inreceptacle(o:object, r) & openable(r)}]", "#list_empty# {'a'}"];
const GOALS = ["(forall (?x ?y - object) (imply (not (= ?x ?y)) (or (isHot ?x) (exists (?z) (holds ?z ?y)))))"];

function outcomeOf(text) {
  try {
    const world = alfworldEnvironment().open(text);
    COMMANDS.reduce((state, command) => world.step(state, command).state, world.start().state);
    world.examples("reasoning");
    return "played";
  } catch (error) {
    expect(error, error.stack).toMatchObject({ name: "CoppiceError", code: "input" });
    return "refused";
  }
}

test.each([
  ["file", fc.oneof(mutated([kitchen()]), fc.json(), fc.string())],
  ...["pddl_domain", "pddl_problem", "grammar"].map((field) => [
    field,
    mutated([FIELDS[field]]).map((text) => kitchen({ [field]: text })),
  ]),
  ["phrase", mutated(PHRASES).map((rhs) => kitchen({ rules: { room: [{ rhs }] } }))],
  ["goal", mutated(GOALS).map((wanted) => kitchen({ wanted }))],
])("a game with a damaged %s is played, or refused as bad input", (_, games) => {
  const outcomes = new Set();
  fuzz(
    fc.property(games, (text) => void outcomes.add(outcomeOf(text))),
    60,
  );
  expect(outcomes).toEqual(new Set(["played", "refused"]));
});

test("any command is answered, and one with a fault changes nothing", () => {
  const world = alfworldEnvironment().open(kitchen());
  const states = turnsOf(kitchen(), COMMANDS).map(({ state }) => state);
  const property = fc.property(fc.constantFrom(...states), fc.oneof(mutated(COMMANDS), fc.string()), (state, text) => {
    const turn = world.step(state, text);
    expect(turn.observation === "Nothing happens.").toBe(turn.fault !== undefined);
    if (turn.fault) expect(turn.state).toEqual(state);
  });
  fuzz(property, 1000);
  expect(world.step(states[0], `take ${"egg 1 from ".repeat(100_000)}`).fault).toBe("nothing");
});

test.each(["(", "()", "a ", '"', '"""', "#", "[{", "{'"])("a long run of %j ends", (piece) => {
  const run = piece.repeat(100_000 / piece.length);
  for (const game of [{ wanted: run }, { grammar: run }, { rules: { room: [{ rhs: run }] } }]) outcomeOf(kitchen(game));
  expect(outcomeOf(kitchen({ pddl_domain: `(define ${run})` }))).toBe("refused");
});
