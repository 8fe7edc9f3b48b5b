import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { mockModel } from "../../src/models/mock.ts";
import { openStore } from "../../src/store/index.ts";

/** Row `n` asks for twice `n`. */
export const doubles = (count) =>
  Array.from({ length: count }, (_, n) => ({ question: `What is twice ${n}?`, answer: String(2 * n) }));

export const asked = (prompt) => Number(/twice (\d+)/.exec(prompt)[1]);

/** Answers `doubles`, rightly where `isRight` says so. Its wrong answers seldom agree. */
export function doubler(isRight = () => true, options = {}) {
  return mockModel((call) => {
    const n = asked(call.prompt);
    const reasons = call.request.messages[0].content.includes("step by step");
    const answer = isRight({ ...call, n, reasons }) ? 2 * n : 1001 + 2 * (call.seed % 500);
    return { text: `Answer: ${answer}`, inputTokens: 20, outputTokens: reasons ? 80 : 5 };
  }, options);
}

export function folder() {
  const path = mkdtempSync(join(tmpdir(), "coppice-eval-"));
  onTestFinished(() => rmSync(path, { recursive: true, force: true }));
  return path;
}

export function newStore() {
  const store = openStore(folder());
  onTestFinished(() => store.close());
  return store;
}

export const linesOf = (path) =>
  readFileSync(path, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

export const jsonLines = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join("");
