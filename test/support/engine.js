import { memoryJournal } from "../../src/core/journal.ts";
import { mockModel } from "../../src/testing.ts";

/** A store that keeps only the journal, in memory. */
export const memoryStore = () => ({ journal: memoryJournal(), record() {} });

/** A step whose one value is the reply's text. */
export const step = (name, prompt = (input) => `${name} ${JSON.stringify(input)}`) => ({
  name,
  prompt,
  parse: ({ text }) => [text],
});

export const answered = (cx, from, answer) => cx.derive(from, "answer", { answer, reply: { text: String(answer) } });

/**
 * A mock that gives these replies to samples in the order of their first arrival. A sample that is asked for again
 * gets the same one. An Error is thrown.
 */
export function scripted(replies, options) {
  const given = new Map();
  return mockModel(async ({ seed }) => {
    if (!given.has(seed)) given.set(seed, replies[given.size % replies.length]);
    await options?.wait?.(given.get(seed));
    if (given.get(seed) instanceof Error) throw given.get(seed);
    return given.get(seed);
  }, options);
}

export const says = (...answers) => answers.map((answer) => `Answer: ${answer}`);
