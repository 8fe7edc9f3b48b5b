import { readFileSync } from "node:fs";
import { expect } from "vitest";
import { sameMath } from "../../src/answers/math/equal.ts";
import { answerType } from "../../src/answers/types.ts";
import { dataPath, dataTest } from "../support/shared.js";

const math = answerType("math");
const rowsOf = (name) =>
  readFileSync(dataPath(`math/${name}`), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
const TIMEOUT = 60_000;

dataTest(
  "every MATH-500 label equals itself, its closing line and its own solution",
  () => {
    const rows = rowsOf("math500.jsonl");
    const matches = ({ answer, solution, problem }) =>
      [` ${answer}`, math.read(math.write(answer)).answer, math.read(solution, problem).answer].every((found) =>
        sameMath(found ?? "", answer),
      );
    expect(rows).toHaveLength(500);
    expect(rows.filter((row) => !matches(row)).map((row) => row.answer)).toEqual([]);
  },
  TIMEOUT,
);

dataTest(
  "at least 85% of Math-Verify's pairs agree, with at most 2 unequal pairs called equal",
  () => {
    const rows = rowsOf("answer-equivalence.jsonl");
    const answerIn = (text) => math.read(text).answer ?? text;
    const misses = rows.filter((row) => sameMath(answerIn(row.gold), answerIn(row.pred)) !== row.expected);
    expect(misses.length / rows.length).toBeLessThanOrEqual(0.15);
    expect(misses.filter((row) => !row.expected).length).toBeLessThanOrEqual(2);
  },
  TIMEOUT,
);

dataTest(
  "every GSM8K solution gives its number, with or without a task",
  () => {
    for (const type of ["auto", "number"].map(answerType)) {
      const isRead = ({ question, answer }) =>
        type.read(answer, question).answer === answer.split("#### ")[1].replaceAll(",", "");
      expect(rowsOf("gsm8k-test.jsonl").filter((row) => !isRead(row))).toEqual([]);
    }
  },
  TIMEOUT,
);
