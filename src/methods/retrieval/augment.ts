import { z } from "zod";
import { CoppiceError } from "../../core/errors.ts";
import type { Passage } from "../../core/knowledge.ts";
import type { Context } from "../../core/method.ts";
import { type Problem, questionOf } from "../../core/task.ts";
import type { Thought } from "../../core/thought.ts";
import { cot } from "../chain.ts";
import { defineMethod, option } from "../define.ts";
import { roomFor } from "../judges.ts";
import { afterNote, clip } from "../prompts.ts";
import type { MethodSetup } from "../traits.ts";

const NO_KNOWLEDGE = "There is no knowledge base to augment from. Give --knowledge FILE (knowledge).";

/** How many passages go with one problem. */
export const neighbours = z.int().min(1).max(100);

const options = z.object({
  /** What runs on the augmented problem. */
  method: option.method.default(cot()),
  neighbours: neighbours.default(3),
});

/** Gives any method the passages of the run's knowledge base that are nearest to its question. */
export const augment = defineMethod({
  name: "augment",
  options,
  traits: () => ({ wraps: true, retrieves: true, validate: checkKnowledge }),
  run: async (cx, problem, { method, neighbours }) =>
    method(cx, augmented(cx, problem, await retrieve(cx, problem.value, neighbours))),
});

export function checkKnowledge({ hasKnowledge }: MethodSetup): void {
  if (hasKnowledge === false) throw new CoppiceError("input", NO_KNOWLEDGE);
}

export async function retrieve({ knowledge }: Context, problem: Problem, count: number): Promise<readonly Passage[]> {
  if (!knowledge) throw new CoppiceError("input", NO_KNOWLEDGE);
  const passages = await knowledge(questionOf(problem), count);
  if (Array.isArray(passages) && passages.every((one) => typeof one?.text === "string"))
    return passages.slice(0, count);
  throw new CoppiceError("input", "The retriever must return a list of { text, solution }.");
}

/** The question stays as it was asked, for the task's check and hints. */
export function augmented(cx: Context, problem: Thought<Problem>, passages: readonly Passage[]): Thought<Problem> {
  if (passages.length === 0) return problem;
  // A third of the room, which leaves the rest for the method's own quotations.
  const room = roomFor(cx, problem.value, 3 * passages.length);
  const shown = passages.map(({ text, solution }) =>
    clip(solution ? `A related question: ${text}\nIts solution: ${solution}` : text, room),
  );
  const content = `This material may help with my next message. Use only what applies.\n\n${shown.join("\n\n")}`;
  return cx.derive(problem, "augment", afterNote(problem.value, content, "I have read it."), problem.index);
}
