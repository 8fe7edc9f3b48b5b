import { expect, test } from "vitest";
import { asInstructed } from "../../src/server/bare-answer.ts";
import { general } from "../../src/tasks/basic.ts";
import { completion, raw } from "../support/endpoint.js";
import { framesOf, serving, VOTE } from "./support.js";

const WORKED = "The customer was charged twice, which is about money.\nAnswer: billing";
const TICKET = "I was charged twice.";
const user = (content) => ({ role: "user", content });
const system = (content) => ({ role: "system", content });

async function sent(messages, text = WORKED) {
  const stated = await general.answer.read(text, messages.at(-1).content);
  return asInstructed({ text }, stated, general, messages).text;
}

test.each([
  "Classify the ticket as billing or bug. Reply with just the label.",
  "Just the label.",
  "Is it billing or bug? Only the category, please.",
  "Respond only with the category name",
  "Label only.",
  "Reply in the format billing|bug.",
  "Output the department only.",
  "Answer in one word.",
  "One word: billing or bug?",
  "Reply with a single word.",
  "Respond with one of: billing, bug.",
  'Answer with "billing" or "bug".',
  "Name the department and nothing else.",
  "Classify it. No explanation.",
  "Classify it. Do not explain.",
  "Classify it, without any extra text.",
  "You must only output the label.",
  "Responde solo con la etiqueta.",
  "Antworte nur mit der Kategorie.",
  "只输出标签。",
])("%s gets the label alone", async (instruction) => {
  expect(await sent([system(instruction), user(TICKET)])).toBe("billing");
  expect(await sent([user(`${TICKET}\n\n${instruction}`)])).toBe("billing");
});

test.each([
  "You are a helpful assistant.",
  "Which team takes this?",
  "Only the first invoice was right, and I just want my money.",
  "Reply with the label and a short explanation.",
  "Give only the label, then explain your choice.",
  "Answer only questions about our shop.",
  "Answer in French only.",
  "Write your answer in the form (x, y).",
  "Answer using the context only.",
  "I was charged with no explanation from you.",
  "The app shows nothing but a white screen.",
])("%s keeps the working", async (instruction) => {
  expect(await sent([system(instruction), user(TICKET)])).toBe(WORKED);
});

test("a later turn that asks for the working gets it", async () => {
  expect(await sent([system("Just the label."), user(`${TICKET} Show your reasoning.`)])).toBe(WORKED);
});

test.each([
  ["What do 7 pens cost? Just the number.", "7 * 1.50 = 10.50\nAnswer: $1,050", "1050"],
  ["What do 7 pens cost? Just the answer.", "7 * 2 = 14\nAnswer: $14", "$14"],
  ["Is 7 prime? Answer YES or NO.", "It has no divisors.\nAnswer: YES", "YES"],
  ["Which? (A) red (B) blue\nOnly the letter.", "The sky is blue.\nAnswer: (B) blue", "B"],
  [
    "Write a query for all users. Only the SQL.",
    "We need each row.\n```sql\nSELECT *\nFROM users\n```",
    "SELECT *\nFROM users",
  ],
  ["Write a haiku, and nothing else.", "Count first.\nAnswer:\nOld pond\nA frog jumps", "Old pond\nA frog jumps"],
  ["Write a haiku, and nothing else.", "Old pond\nA frog jumps", "Old pond\nA frog jumps"],
])("%s", async (question, reply, content) => {
  expect(await sent([user(question)], reply)).toBe(content);
});

test("the working goes beside the label, in both protocols and in a stream", async () => {
  const { client, post } = await serving(() => WORKED);
  const messages = [system("Reply with just the label: billing or bug."), user(TICKET)];
  const { choices } = await client.chat.completions.create({ model: VOTE, messages });
  expect(choices[0].message).toMatchObject({ content: "billing", reasoning_content: WORKED });

  const response = await client.responses.create({ model: VOTE, instructions: messages[0].content, input: TICKET });
  expect(response.output_text).toBe("billing");
  expect(response.output[0].summary[0].text).toBe(WORKED);

  const deltas = framesOf(await (await post({ messages, stream: true })).text()).map(({ choices }) => choices[0].delta);
  expect(deltas.map(({ content }) => content ?? "").join("")).toBe("billing");
  expect(deltas.map(({ reasoning_content: text }) => text ?? "").join("")).toContain(WORKED);
});

test("usage has the cached, cache-write and reasoning tokens of the inner calls", async () => {
  const usage = {
    prompt_tokens: 100,
    completion_tokens: 30,
    prompt_tokens_details: { cached_tokens: 60, cache_write_tokens: 25 },
    completion_tokens_details: { reasoning_tokens: 10 },
  };
  const { client } = await serving(() => raw(200, completion([WORKED], { usage })));
  expect((await client.responses.create({ model: VOTE, input: TICKET })).usage).toMatchObject({
    input_tokens_details: { cached_tokens: 180, cache_write_tokens: 75 },
    output_tokens_details: { reasoning_tokens: 30 },
  });
  expect((await client.chat.completions.create({ model: "cot", messages: [user(TICKET)] })).usage).toMatchObject(usage);
});

test.each([": ", "answer only : ", " ", "- ", "just the ", "\n", "```\n", "#* "])(
  "a long run of %j is read at once",
  (piece) => {
    const text = `Answer only ${piece.repeat(20_000)}. Just the label.`;
    expect(asInstructed({ text: WORKED }, { answer: "billing" }, general, [user(text)]).text).toBe("billing");
    const prose = `Line one.\nLine two.\n${piece.repeat(20_000)}End.`;
    expect(asInstructed({ text: prose }, { answer: prose }, general, [user("No preamble.")]).text).toContain("End.");
  },
);
