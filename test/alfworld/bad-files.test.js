import { expect, test } from "vitest";
import { alfworldEnvironment } from "../../src/environments/alfworld/index.ts";
import { DELIVER, DOMAIN, FETCH, HEAT, kitchen, turnsOf } from "./kitchen.js";

const room = (rhs) => kitchen({ rules: { room: [{ rhs }] } });
const numbers = (count) => Array.from({ length: count }, (_, i) => i);
const PAIRS = numbers(12).map((i) => `inreceptacle(a${i}, b${i})`);
const TWELVE = numbers(12).map((i) => `?v${i}`);
const NO_SUCH_TWELVE = `(exists (${TWELVE.join(" ")}) (not (or (pickupable ?o) (among ${TWELVE.join(" ")}))))`;

/** Rules of which each expands into `copies` of the next. */
function chain(length, copies, end) {
  const links = numbers(length).map((i) => [`r${i}`, [{ rhs: `#r${i + 1}#`.repeat(copies) }]]);
  return kitchen({ rules: { ...Object.fromEntries(links), [`r${length}`]: [{ rhs: end }], room: [{ rhs: "#r0#" }] } });
}

test.each([
  ["a question", "Where is the egg?", /--file game.tw-pddl/],
  ["half a file", kitchen().slice(0, 900), /not valid JSON/],
  ["other JSON", '{"pddl_domain": "", "grammar": 1}', /lacks the text of pddl_problem and grammar/],
  ["deep brackets", kitchen({ pddl_domain: "(".repeat(200_000) }), /more than 40 deep/],
  ["an open bracket", kitchen({ pddl_domain: DOMAIN.slice(0, -1) }), /still open/],
  ["a circle of types", kitchen({ pddl_domain: DOMAIN.replace("otype)", "otype - b b - agent)") }), /never reach/],
  ["a long goal", kitchen({ wanted: "(isHot ?o)".repeat(5000) }), /more than 500 parts/],
  ["an undeclared variable", kitchen({ wanted: "(isHot ?egg)" }), /"\?egg", which is not declared/],
  ["an action with no words", kitchen({ pddl_domain: DOMAIN.replace("help", "sing") }), /no command for .*"sing"/],
  ["an action written twice", kitchen({ pddl_domain: DOMAIN.replace("help", "look") }), /two actions named "look"/],
  ["an endless word", kitchen({ wanted: `(${"a".repeat(1e6)} ?o)` }), /more than 2000 characters/],
  ["a missing rule", kitchen({ rules: { lamp: [{ rhs: "#glow#" }] } }), /no rule "glow"/],
  ["a recursive rule", kitchen({ rules: { lamp: [{ rhs: "#lamp#" }] } }), /"lamp" expands into itself/],
  ["a long chain of rules", chain(5000, 1, "x"), /nest more than 40 deep/],
  ["rules that blow up into text", chain(30, 9, "ha"), /more than 50000 characters/],
  ["rules that blow up into nothing", chain(30, 9, ""), /more than 500000 steps/],
  ["a list that blows up", room(`[{'' | ${PAIRS.join(" & ")}}]`), /more than 500000 steps/],
  ["a search that blows up", kitchen({ wanted: NO_SUCH_TWELVE }), /more than 500000 steps/],
  ["Python", room("{__import__('os').getcwd()}"), /may only use names/],
  ["JavaScript", room("{r.constructor}"), /may only use names/],
])("%s is refused, with the reason", (_, text, reason) => {
  expect(() => turnsOf(text, [...FETCH, ...HEAT, ...DELIVER])).toThrow(reason);
});

test("a game whose grammar cannot describe the examples' rooms is played without them", () => {
  const text = kitchen({ rules: { room: [{ condition: "toggleable(o)", rhs: "A room with a lamp." }] } });
  const world = alfworldEnvironment().open(text);
  expect(world.start().observation).toMatch("A room with a lamp.");
  expect(world.examples("reasoning")).toEqual([]);
});
