import { expect, test } from "vitest";
import { alfworldEnvironment } from "../../src/environments/alfworld/index.ts";
import { DELIVER, FETCH, HEAT, kitchen, turnsOf } from "./kitchen.js";

const last = (commands) => turnsOf(kitchen(), commands).at(-1);

test("a game in the move dialect is played in its own words", () => {
  const turns = turnsOf(kitchen(), ["help", ...FETCH, ...HEAT, ...DELIVER]);
  expect(turns.map(({ observation }) => observation)).toEqual([
    "Around you: a fridge 1, a microwave 1, a shelf 2, and a shelf 1.\n\nYour task is to: put a hot egg in shelf.",
    "Try:\n  go to (receptacle)\n  look",
    "You arrive at fridge 1. It is shut.",
    "Inside: a egg 2, and a egg 1.",
    "Taken.",
    "You arrive at microwave 1. On top: nothing.",
    "Hot.",
    "You arrive at shelf 1. On top: nothing.",
    "You move the egg 1 to the shelf 1.",
  ]);
  expect(turns.filter(({ done }) => done)).toEqual([turns.at(-1)]);
  expect(turns.at(-1).answer).toBe("won");
  expect(last([...FETCH, ...DELIVER]).done).toBeUndefined();
});

test.each([
  ["put egg 1 in/on fridge 1", "malformed"],
  ["take egg 2", "malformed"],
  ["look around", "malformed"],
  ["", "malformed"],
  ["take egg 2 from fridge 1", "nothing"],
  ["go to fridge 1", "nothing"],
  ["go to sofa 1", "nothing"],
  ["go to shelf_bar_1", "nothing"],
  ["open fridge 1", "nothing"],
  ["heat egg 1 with fridge 1", "nothing"],
  ["move egg 1 to shelf 1", "nothing"],
])("at the fridge with an egg in hand, %j changes nothing and its fault is %j", (command, fault) => {
  expect(last([...FETCH, command])).toEqual({ state: last(FETCH).state, observation: "Nothing happens.", fault });
});

test("receptacles at one location are all within reach, and there is no going between them", () => {
  expect(last(["go to shelf 1", "go to shelf 2"]).fault).toBe("nothing");
  expect(last(["go to shelf 1", "use lamp 1"]).observation).toBe("Light.");
});

test("conditional effects read the facts from before the action, and not_ holds only once play has undone a fact", () => {
  const turns = turnsOf(kitchen(), ["go to shelf 2", "use lamp 1", "use lamp 1", "use lamp 1"]);
  expect(turns.slice(2).map(({ observation }) => observation)).toEqual(["Light.", "Dark again.", "Light."]);
  const rules = { room: [{ condition: "not_ison(o:object)", rhs: "Off." }, { rhs: "Untouched." }] };
  expect(turnsOf(kitchen({ rules }), ["look"])[1].observation).toBe("Untouched.");
});

test("equal situations have equal states, however they were reached", () => {
  const direct = last(["go to fridge 1", "open fridge 1"]).state;
  expect(direct).toEqual({ added: ["atlocation,me,loc 3", "opened,fridge 1"], removed: ["atlocation,me,middle"] });
  expect(last(["help", ...FETCH, "go to shelf 1", "go to fridge 1", "move egg 1 to fridge 1"]).state).toEqual(direct);
});

test("the model is told the commands and the receptacles, and nothing that is hidden", () => {
  const environment = alfworldEnvironment();
  const { question, world } = environment.load(kitchen({ walkthrough: FETCH }));
  expect(question).toBe("Your task is to: put a hot egg in shelf.");
  expect(world).not.toHaveProperty("walkthrough");
  const game = environment.open(question, world);
  const grammar = game.grammar(game.start().state);
  expect(grammar).toContain('"move " thing " to " listed-0');
  expect(grammar).toContain('listed-0 ::= "fridge 1" | "microwave 1" | "shelf 1" | "shelf 2"');
  expect(game.grammar(last(FETCH).state)).toBe(grammar);
  expect(game.instructions).toContain("move OBJECT to RECEPTACLE");
  expect(grammar + game.instructions).not.toMatch(/egg|lamp/);
});

test("examples are of the game's type and in its dialect, and a domain that cannot play them has none", () => {
  const sets = alfworldEnvironment().open(kitchen()).examples("reasoning");
  expect(sets.map((pair) => pair.length)).toEqual([2, 2, 2, 2, 2, 2]);
  for (const { steps } of sets.flat()) {
    expect(steps.map(({ action }) => action).join()).toMatch(/,heat \w+ 1 with microwave 1,.*,move \w+ 1 to \w+ 1$/);
    expect(steps.at(-1).observation).toMatch(/^You move the/);
  }
  const cleaning = alfworldEnvironment().open(kitchen({ wanted: "(isClean ?o)" }));
  expect(cleaning.examples("reasoning")).toEqual([]);
});
