import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { hash } from "../../dist/core/json.js";
import { mockModel } from "../../dist/testing.js";

/** Each recorded model's name in the files, and its dollars for a million tokens in and out. */
const RECORDED = {
  flash: ["gemini-1.5-flash", 0.075, 0.3],
  mini: ["gpt-4o-mini-2024-07-18", 0.15, 0.6],
  "gpt-4o": ["gpt-4o-2024-08-06", 2.5, 10],
  sonnet: ["claude-3-5-sonnet-20241022", 3, 15],
  haiku: ["claude-3-haiku-20240307", 0.25, 1.25],
  "llama-8b": ["Meta-Llama-3.1-8B-Instruct", 0.18, 0.18],
  "llama-70b": ["Meta-Llama-3.1-70B-Instruct", 0.88, 0.88],
};

const tokensIn = (text) => Math.ceil(text.length / 4);

/** Rows, and models that give a question's one recorded reply however it is asked. A token is four characters. */
export function recordedSet(file) {
  const lines = gunzipSync(readFileSync(file)).toString().trim().split("\n");
  const records = new Map(lines.map((line) => JSON.parse(line)).map((record) => [record.question.trim(), record]));
  function model(name) {
    const [recordedAs, input, output] = RECORDED[name];
    function reply({ request: { messages } }) {
      const record = messages.map(({ content }) => records.get(content.trim())).findLast(Boolean);
      const text = record?.replies[recordedAs] ?? "Answer: NO ANSWER";
      const prompt = messages.map(({ content }) => content).join("");
      return { text, inputTokens: tokensIn(prompt), outputTokens: tokensIn(text) };
    }
    return mockModel(reply, { name, price: { input, output } });
  }
  return { rows: [...records.values()].map(({ id, question, label }) => ({ id, question, answer: label })), model };
}

/** The first `size` rows in a seeded order, and the rest. */
export function splitRows(rows, size, seed) {
  const drawn = rows.map((row) => [hash([seed, row.id]), row]).sort(([a], [b]) => (a < b ? -1 : 1));
  return [drawn.slice(0, size), drawn.slice(size)].map((part) => part.map(([, row]) => row));
}
