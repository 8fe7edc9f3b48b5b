// Stored replies answer only the prompts that they were drawn for. To change one on purpose, run vitest with --update.
import { expect, test } from "vitest";
import { textOf } from "../../src/core/model.ts";
import { solve } from "../../src/index.ts";
import { KINDS } from "./kinds.js";
import { reasoner } from "./reasoner.js";

const PAPERS = {
  game24: ["cot", "tot"],
  crossword: ["cot", "tot"],
  writing: ["cot", "tot"],
  sorting: ["cot", "got(preset=paper)"],
  intersection: ["cot", "got(preset=paper)"],
  keywords: ["cot", "got(preset=paper)"],
  merge: ["cot", "got(preset=paper)"],
  hotpotqa: ["cot", "react", "react(protocol=paper)"],
  fever: ["cot", "react", "react(protocol=paper)"],
  alfworld: ["react", "react(protocol=paper)"],
  webshop: ["react", "react(protocol=paper)"],
};

/** The first prompt of each step of a run, under the step's name. */
async function promptsOf(kind, method) {
  const requests = new Map();
  const onEvent = ({ type, keys, request }) => type === "request" && keys.map((key) => requests.set(key, request));
  const { graph } = await solve(kind.question, { task: kind.task, method, model: reasoner(kind), seed: 0, onEvent });
  const steps = new Map();
  for (const { step, call } of [...graph.thoughts, ...graph.deadEnds]) {
    if (requests.has(call) && !steps.has(step)) steps.set(step, requests.get(call));
  }
  expect(steps.size).toBeGreaterThan(0);
  return [...steps].flatMap(([step, { messages }]) => [
    `===== ${method}: ${step}`,
    ...messages.map((message) => `--- ${message.role}\n${textOf(message)}`),
  ]);
}

test.each(Object.entries(PAPERS))("the steps and prompts of %s are as recorded", async (name, methods) => {
  const prompts = await Promise.all(methods.map((method) => promptsOf(KINDS[name], method)));
  await expect(`${prompts.flat().join("\n")}\n`).toMatchFileSnapshot(`prompts/${name}.txt`);
});
