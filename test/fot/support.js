import { solve } from "../../src/config/solve.ts";
import { mockModel } from "../../src/models/mock.ts";

const KINDS = {
  expert: /replies that disagree/,
  correct: /again, corrected/,
  rate: /from 0 \(wrong\) to 10 /,
  reward: /100 \(flawless\)/,
  critique: /how to mend it/,
  rewrite: /Write a better reply/,
  sample: /one step at a time/,
  value: /Verdict:/,
  answer: /./,
};

export const kindOf = ({ prompt }) => Object.keys(KINDS).find((kind) => KINDS[kind].test(prompt));
export const callsOf = (model, kind) => model.calls.filter((call) => kindOf(call) === kind);
export const thoughtsOf = ({ graph }, step) => graph.thoughts.filter((thought) => thought.step === step);

/** A mock with one reply, or one function, for each kind of prompt. */
export const byKind = (replies, options) => mockModel((call) => byKindOf(replies, call), options);

export function byKindOf(replies, call) {
  const reply = replies[kindOf(call)] ?? "";
  return typeof reply === "function" ? reply(call) : reply;
}

export const ask = (method, model, more) => solve("How many legs have 3 cats?", { method, model, seed: 1, ...more });

/** A method that gives tree i the answer i of the list, and none for a null. `started` hears of each tree. */
export const giving =
  (answers, started = []) =>
  async (cx, root) => {
    started.push(root.index);
    const answer = answers[root.index];
    return answer === null ? undefined : cx.derive(root, "given", { answer, reply: { text: `So it is ${answer}.` } });
  };

/** Offers every sum, difference and product of the numbers that are left. */
export function everyMove({ prompt, request }) {
  if (!request.grammar?.includes("move ::=")) return "Verdict: likely";
  const numbers = prompt.match(/-?\d+/g).map(Number);
  const moves = ([a, b]) => [`${b} * ${a} = ${a * b}`, `${b} + ${a} = ${a + b}`, `${b} - ${a} = ${b - a}`];
  return numbers.flatMap((a, i) => numbers.slice(i + 1).flatMap((b) => moves([a, b]))).join("\n");
}
