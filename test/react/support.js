import { defineTask } from "../../src/index.ts";
import { mockModel } from "../../src/testing.ts";

/** A model that gives its nth reply when the prompt holds n - 1 of its own turns, and then repeats the last. */
export function agentModel(replies, options) {
  return mockModel(({ request }) => {
    const turns = request.messages.filter(({ role }) => role === "assistant").length;
    return replies[Math.min(turns, replies.length - 1)];
  }, options);
}

/** A tool that records its inputs. */
export function stockTool(run = () => 12, fields = {}) {
  const inputs = [];
  return {
    name: "stock",
    description: "Units in stock.",
    parameters: { type: "object", properties: { sku: { type: "string" } }, required: ["sku"] },
    readOnly: true,
    inputs,
    run(input, use) {
      inputs.push(input);
      return run(input, use);
    },
    ...fields,
  };
}

export const lastPrompt = (model) => model.calls.at(-1).prompt;

/** A game that is won at step three of a corridor. */
export const corridor = defineTask({
  name: "corridor",
  environment: {
    thoughts: "sparse",
    steps: 8,
    open: () => ({
      instructions: "Say forward or back.",
      examples: (style) =>
        [1, 2].map((set) => [
          { opening: `Example ${set}.`, steps: [{ thought: `A ${style} thought.`, action: "forward" }] },
        ]),
      start: () => ({ state: 0, observation: "You are at 0." }),
      step(at, action) {
        const state = at + ({ forward: 1, back: -1 }[action] ?? 0);
        if (state === at) return { state, observation: "What?", fault: "malformed" };
        return { state, observation: `You are at ${state}.`, ...(state === 3 && { done: true, answer: "won" }) };
      },
    }),
  },
});
