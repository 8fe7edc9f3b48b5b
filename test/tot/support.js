import { readFileSync } from "node:fs";
import { solve } from "../../src/config/solve.ts";
import { mockModel } from "../../src/models/mock.ts";
import { dataPath } from "../support/shared.js";

export const readData = (name) => JSON.parse(readFileSync(dataPath(name), "utf8"));

/** Runs code that needs a context and a root thought, and returns what it returns. */
export async function inRun(body, model = mockModel("")) {
  let value;
  const method = async (cx, problem) => {
    value = await body(cx, problem);
  };
  const result = await solve("A question", { model, method, seed: 0 });
  if (result.status === "failed") throw new Error(result.reason);
  return value;
}

/** Which of the general prompts a call holds. */
export function kindOf({ prompt }) {
  if (prompt.includes('"Verdict:"')) return "value";
  if (prompt.includes('"Best:"')) return "vote";
  if (prompt.includes("different ways")) return "propose";
  return prompt.includes("one step at a time") ? "sample" : "answer";
}

export const callsOf = (model, kind) => model.calls.filter((call) => kindOf(call) === kind);

/** A model with one reply, or one function, for each general prompt. */
export function scripted(replies, options) {
  return mockModel((call) => {
    const reply = replies[kindOf(call)] ?? "";
    return typeof reply === "function" ? reply(call) : reply;
  }, options);
}

export const thoughtsOf = ({ graph }, step) => graph.thoughts.filter((thought) => thought.step === step);
