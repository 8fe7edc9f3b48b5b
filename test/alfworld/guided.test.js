import { expect, test } from "vitest";
import { solve } from "../../src/index.ts";
import { alfworld } from "../../src/tasks/alfworld.ts";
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

test("the status says what has been done to an object, and where one was left", async () => {
  const lastPrompt = async (walk) => (await played(walk, `react(steps=${walk.length + 1})`)).prompts.at(-1);
  expect(await lastPrompt([...FETCH, ...HEAT])).toContain("You carry egg 1 (now hot). Goal:");
  expect(await lastPrompt([...FETCH, ...DELIVER])).toContain("You left egg 1 at shelf 1. You carry nothing. Goal:");
});

test("a long game keeps its examples and drops old steps, so that the model seldom reads a prompt afresh", async () => {
  const places = ["fridge 1", "shelf 1", "microwave 1"];
  const walk = Array.from({ length: 40 }, (_, i) => [`go to ${places[i % 3]}`, `Step ${i}.`]);
  const reply = () => `Thought: ${walk[model.calls.length - 1][1]}\nAction: ${walk[model.calls.length - 1][0]}`;
  const model = mockModel(reply, { contextTokens: 3000, replyTokens: 100 });
  const { environment } = alfworld;
  // Each step differs, or the agent would be stopped for going round in circles.
  const open = (...given) => {
    const world = environment.open(...given);
    const step = (...move) => ({ ...world.guided.step(...move), observation: `You see spot ${model.calls.length}.` });
    return { ...world, guided: { ...world.guided, step } };
  };
  const task = { ...alfworld, environment: { ...environment, open } };
  await solve(kitchen(), { task, method: "react(steps=40)", model });
  const texts = model.calls.map(({ request }) => request.messages.map(({ content }) => content).join("\n"));
  expect(texts).toHaveLength(40);
  expect(texts.at(-1)).toMatch(/put a hot bread in shelf.*heat some potato.*steps are left out.*Step 38/s);
  expect(texts.filter((text, i) => i > 0 && !text.startsWith(texts[i - 1])).length).toBeLessThanOrEqual(2);
});

test("an observation lists what can be done with the task's object, short of putting it down or taking it back", async () => {
  const { prompts } = await played([...FETCH, HEAT[0], ...DELIVER], "react(steps=7)");
  const options = prompts.map((prompt) => prompt.match(/You could: (.*)/)?.[1]);
  expect(options.slice(0, 3)).toEqual([undefined, undefined, "take egg 1 from fridge 1, take egg 2 from fridge 1."]);
  expect(options.slice(4)).toEqual(["heat egg 1 with microwave 1.", undefined, undefined]);
});

test.each([
  ["react(steps=1)", 0],
  ["react(steps=1,temperature=0.5)", 0.5],
  ["self-consistency(method=react(steps=1),samples=2)", undefined],
])("with a list of actions, %s draws at the temperature %s", async (method, temperature) => {
  const model = mockModel("Thought: Next.\nAction: look");
  await solve(kitchen(), { task: "alfworld", method, model });
  expect(model.calls[0].request.temperature).toBe(temperature);
});
