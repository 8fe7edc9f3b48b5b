import { expect, test } from "vitest";
import { solve } from "../../src/index.ts";
import { mockModel } from "../../src/testing.ts";
import { DELIVER, FETCH, HEAT, kitchen } from "./kitchen.js";

async function played(actions, method = "react") {
  const model = mockModel(() => `Thought: Next.\nAction: ${actions[model.calls.length - 1] ?? "look"}`);
  const result = await solve(kitchen(), { task: "alfworld", method, model });
  const offered = model.calls.map(({ request }) =>
    request.grammar?.match(/^action ::= .*/m)[0].match(/(?<= ")[^"|]+(?=")/g),
  );
  return { ...result, offered, prompts: model.calls.map(({ prompt }) => prompt) };
}

test("each step offers what applies, restates the goal and the inventory, and the result says so", async () => {
  const walk = [...FETCH, ...HEAT, ...DELIVER];
  const { answer, offered, prompts, warnings } = await played(walk);
  expect(answer).toBe("won");
  for (const [i, action] of walk.entries()) expect(offered[i]).toContain(action);
  expect(offered[0].every((action) => action.startsWith("go to "))).toBe(true);
  expect(prompts[FETCH.length]).toMatch(/egg 1.* Goal: put a hot egg in shelf\.$/);
  expect(warnings).toEqual([expect.stringContaining("list of the actions that apply")]);
});

test("a place that was searched is offered again only once the agent has picked something up", async () => {
  const { offered } = await played(["go to shelf 1", ...FETCH]);
  expect(offered[2]).not.toContain("go to shelf 1");
  expect(offered[FETCH.length + 1]).toContain("go to shelf 1");
});

test("a command that does nothing is told what would work, and the second time that it is a repeat", async () => {
  const { prompts } = await played([FETCH[0], "take egg 1 from shelf 1", "take egg 1 from shelf 1"]);
  expect(prompts[2]).toContain("Nothing happens. Here you can: open fridge 1");
  expect(prompts[2]).not.toContain("done this before");
  expect(prompts[3]).toContain("done this before");
});

test("the paper's protocol has none of that help", async () => {
  const { prompts, warnings } = await played(["take egg 1 from shelf 1"], "act(protocol=paper,steps=2)");
  expect(prompts.join() + warnings.join()).not.toMatch(/Here you can|Goal:|actions that apply/);
  expect(prompts[1]).toContain("Nothing happens.");
});
