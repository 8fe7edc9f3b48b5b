import type { ModelRequest } from "../../../core/model.ts";
import type { Problem, Task } from "../../../core/task.ts";
import { conversation, turns } from "../../prompts.ts";
import { linesGrammar } from "../graph/prompts.ts";
import type { State } from "../hints.ts";

const MOST_STEPS = 6;

export const TOO_HARD = /^\W*too hard\b|\btoo hard\W*$/i;

const SCHEMA = {
  type: "object",
  properties: {
    steps: {
      type: "array",
      items: {
        type: "object",
        properties: {
          id: { type: "integer" },
          question: { type: "string" },
          needs: { type: "array", items: { type: "integer" } },
        },
        required: ["id", "question", "needs"],
        additionalProperties: false,
      },
    },
  },
  required: ["steps"],
  additionalProperties: false,
};

/** Steps are numbered in order and need only earlier ones, so a model that is held to this cannot write a bad plan. */
function planGrammar(): string {
  const rules = Array.from({ length: MOST_STEPS }, (_, i) => {
    const earlier = `[1-${i}]`;
    const needs = i === 0 ? "" : i === 1 ? '"1"?' : `(${earlier} (", " ${earlier}){0,${i - 1}})?`;
    const next = i + 1 < MOST_STEPS ? `(", " step${i + 2})?` : "";
    return String.raw`step${i + 1} ::= "{\"id\": ${i + 1}, \"question\": \"" text "\", \"needs\": [" ${needs} "]}" ${next}`;
  });
  return [String.raw`root ::= "{\"steps\": [" step1? "]}"`, ...rules, String.raw`text ::= [^"\\\n]{3,240}`].join("\n");
}

export function toPlan(question: string): string {
  return `${question}\n\nDo not answer yet. Break this into at most ${MOST_STEPS} smaller questions, as JSON. "needs" lists the steps whose results a step uses. If it does not divide, give no steps.`;
}

const BAKERY =
  "A baker fills 4 trays with 12 rolls each and 3 trays with 8 buns each. She sells 50. How many are left?";

export function planRequest(task: Task, problem: Problem): ModelRequest {
  const examples = turns(
    [toPlan("What is the capital of Peru?"), '{"steps": []}'],
    [
      toPlan(BAKERY),
      '{"steps": [{"id": 1, "question": "How many rolls does she bake?", "needs": []}, {"id": 2, "question": "How many buns does she bake?", "needs": []}, {"id": 3, "question": "How many are left after she sells 50?", "needs": [1, 2]}]}',
    ],
  );
  return { messages: conversation(task, problem, examples), schema: SCHEMA, grammar: planGrammar() };
}

export function toRepairPlan(error: string): string {
  return `That plan cannot be used. ${error}\nSend the whole plan again as JSON, corrected, and nothing else.`;
}

function findings(results: readonly State[]): string {
  return results.map(({ input, text }) => `${input}\n${text}`).join("\n\n");
}

/** One sub-problem, with the problem that it belongs to and the results that it needs. */
export function toSubProblem(context: string, known: readonly State[], question: string): string {
  const found = known.length > 0 ? `\n\nFound so far:\n${findings(known)}` : "";
  return `${context}${found}\n\nFor now, only this part matters: ${question}`;
}

export function toSolvePart(subProblem: string, mayGiveUp: boolean): string {
  const wayOut = mayGiveUp ? ' If it takes too many steps to do at once, write only "Too hard".' : "";
  return `${subProblem}\nWork it out briefly, and state the result.${wayOut}`;
}

export function partRequest(task: Task, problem: Problem): ModelRequest {
  const asked = toSolvePart(toSubProblem(BAKERY, [], "How many rolls does she bake?"), false);
  const examples = turns([asked, "There are 4 trays of 12 rolls, and 4 * 12 = 48. She bakes 48 rolls."]);
  return { messages: conversation(task, problem, examples), grammar: linesGrammar(10) };
}

/** The question comes last. After a list of questions and answers, a small model otherwise carries on the list. */
export function toAssemble(question: string, results: readonly State[], unsolved: readonly string[]): string {
  const found = results.length > 0 ? `These parts have been worked out:\n${findings(results)}\n\n` : "";
  const open = unsolved.length > 0 ? `These parts are still open:\n${unsolved.join("\n")}\n\n` : "";
  return `${found}${open}Use the parts to answer the whole question:\n${question}`;
}
