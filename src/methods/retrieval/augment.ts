import { z } from "zod";
import { CoppiceError } from "../../core/errors.ts";
import { canonical } from "../../core/json.ts";
import { type Passage, sourceOf } from "../../core/knowledge.ts";
import type { Context } from "../../core/method.ts";
import { textOf } from "../../core/model.ts";
import { type Problem, questionOf } from "../../core/task.ts";
import type { Thought } from "../../core/thought.ts";
import { cot } from "../chain.ts";
import { defineMethod, option } from "../define.ts";
import { roomFor } from "../judges.ts";
import { afterNote, clip } from "../prompts.ts";
import type { MethodSetup } from "../traits.ts";

const NO_KNOWLEDGE = "There is no knowledge base to augment from. Give --knowledge FILE (knowledge).";

/** How much of a conversation a search looks back on. */
const EARLIER = { turns: 2, characters: 400 };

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

/** A follow-up is searched together with the questions before it, and alone too, since it may change the subject. */
export async function retrieve({ knowledge }: Context, problem: Problem, count: number): Promise<readonly Passage[]> {
  if (!knowledge) throw new CoppiceError("input", NO_KNOWLEDGE);
  const question = questionOf(problem);
  const asked = problem.messages.filter(({ role }) => role === "user").map(textOf);
  const earlier = asked.slice(-1 - EARLIER.turns, -1).map((turn) => clip(turn, EARLIER.characters));
  const queries = earlier.length > 0 ? [[...earlier, question].join("\n"), question] : [question];
  const lists = await Promise.all(queries.map((query) => knowledge(query, count)));
  if (!lists.every((list) => Array.isArray(list) && list.every((one) => typeof one?.text === "string"))) {
    throw new CoppiceError("input", "The retriever must return a list of { text, solution }.");
  }
  if (lists.length === 1) return lists.flat().slice(0, count);
  const inTurn = Array.from({ length: count }, (_, rank) => lists.flatMap((list) => list[rank] ?? [])).flat();
  return [...new Map(inTurn.map((passage) => [canonical(passage), passage])).values()].slice(0, count);
}

/** The question stays as it was asked, for the task's check and hints. */
export function augmented(cx: Context, problem: Thought<Problem>, passages: readonly Passage[]): Thought<Problem> {
  if (passages.length === 0) return problem;
  // A third of the room, which leaves the rest for the method's own quotations.
  const room = roomFor(cx, problem.value, 3 * passages.length);
  const shown = passages.map(({ text, solution, ...source }) => {
    const heading = source.file === undefined ? "" : `[${sourceOf(source)}]\n`;
    return heading + clip(solution ? `A related question: ${text}\nIts solution: ${solution}` : text, room);
  });
  const content = `This material may help with my next message. Use only what applies.\n\n${shown.join("\n\n")}`;
  return cx.derive(problem, "augment", afterNote(problem.value, content, "I have read it."), problem.index);
}
