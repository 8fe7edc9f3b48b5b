import { CoppiceError } from "../../core/errors.ts";
import { bracketsIn, differences, type List, numbersIn, surplus } from "./lists.ts";

const NAMED = 10;

/** The list in a question: in brackets, or bare after any words. */
export function listIn(question: string): List {
  const lists = bracketsIn(question);
  const list = lists.length > 0 ? lists[0] : numbersIn(question.replace(/^[\s\S]*:|^[^-\d[\]]*\s|[.?]\s*$/g, ""));
  if (lists.length > 1 || !list?.length) {
    throw new CoppiceError(
      "input",
      `The sorting task needs one list of numbers, such as "[3, 1, 2]", not "${question.slice(0, 80)}".`,
    );
  }
  if (/\b(?:descending|decreasing|reverse|(?:largest|highest) (?:first|to))\b/i.test(question)) {
    throw new CoppiceError(
      "input",
      "The sorting task sorts in ascending order only. Leave out --task for another order.",
    );
  }
  return list;
}

export const descents = (list: List): number => list.filter((value, i) => value > (list[i + 1] ?? value)).length;

/** The paper's error: neighbours in the wrong order, plus every number that was lost or added. */
export function sortingErrors(answer: List, source: List): number {
  return descents(answer) + differences(answer, source);
}

/** It compares the answer with the input, and sorts nothing. */
export function checkSorting(answer: List, question: string): { score: number; feedback: string } {
  const miscounts = [...surplus(answer, listIn(question))].filter(([, count]) => count !== 0);
  const disorder = descents(answer);
  const errors = miscounts.reduce((sum, [, count]) => sum + Math.abs(count), disorder);
  const faults = miscounts
    .slice(0, NAMED)
    .map(([value, count]) => `It has ${Math.abs(count)} too ${count > 0 ? "many" : "few"} of the number ${value}.`);
  if (disorder > 0) faults.push("It is not in ascending order.");
  return { score: 1 / (1 + errors), feedback: faults.join(" ") };
}
