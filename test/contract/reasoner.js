import { setImmediate as tick } from "node:timers/promises";
import { mockModel } from "../../src/testing.ts";

/** Replies to the prompts that are the same on every task, by a phrase that each holds. */
const GENERAL = [
  [
    "Break this into",
    '{"steps": [{"id": 1, "question": "What is given?"}, {"id": 2, "question": "And so?", "needs": [1]}]}',
  ],
  ["only this part matters", "That much is plain."],
  ["one step at a time", ({ seed }) => `Look at it in way ${seed % 2}.`],
  ['"Verdict:"', "Verdict: sure"],
  ['"Best:"', "Best: 1"],
  ["most consistent", "Reply 1"],
  ["100 (flawless)", "Score: 90"],
  ['"Score:"', "Score: 9"],
  ["how to mend it", "Critique: Check it once more."],
];

const isObservation = (message) => message?.role === "tool" || message?.content.startsWith("Observation:");

/** An agent takes the kind's actions in order, and then answers. */
function act(kind, { request: { messages, tools } }) {
  let taken = 0;
  while (isObservation(messages.at(-1 - 2 * taken))) taken++;
  const action = kind.actions[taken];
  if (!tools) return `Thought: This is next.\nAction: ${action}`;
  return action ? { text: "I will look.", toolCalls: [{ id: `call-${taken}`, ...action }] } : kind.says;
}

function reply(kind, call) {
  const [first] = call.request.messages;
  if (first.role === "system" && /Each reply is|Use the tools/.test(first.content)) return act(kind, call);
  const result = kind.answer.asymmetricMatch ? kind.says(call) : kind.answer;
  if (call.request.grammar?.includes("```js")) return `const answer = ${JSON.stringify(result)};`;
  const said = kind.own?.(call) ?? GENERAL.find(([phrase]) => call.prompt.includes(phrase))?.[1] ?? kind.says;
  return typeof said === "function" ? said(call) : said;
}

/** A model that makes no mistakes on one kind of task. Its replies come out of order, as a replay's never do. */
export function reasoner(kind) {
  return mockModel(async (call) => {
    for (let i = 0; i < call.seed % 3; i++) await tick();
    const said = reply(kind, call);
    return { ...(typeof said === "string" ? { text: said } : said), ...(call.request.logprobs && { logprob: -0.1 }) };
  });
}
