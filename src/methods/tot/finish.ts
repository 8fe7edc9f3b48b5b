import { markedAnswers } from "../../answers/reading/markers.ts";
import { searchable } from "../../answers/reading/reply.ts";
import type { Context } from "../../core/method.ts";
import type { Solution } from "../../core/result.ts";
import { type Problem, questionOf } from "../../core/task.ts";
import type { Thought } from "../../core/thought.ts";
import { askForAnswer } from "../answer-step.ts";
import { withWorking } from "./prompts.ts";
import type { State } from "./tree.ts";

/** A state's answer: by the task's `finish` if it has one, or else as the last step states it, or else from the model. */
export async function answerOf(
  cx: Context,
  problem: Thought<Problem>,
  state: State,
  { mayAsk, reason }: { mayAsk: boolean; reason: boolean },
): Promise<Thought<Solution> | undefined> {
  const hints = cx.task.tree ?? {};
  const question = questionOf(problem.value);
  const { steps } = state.value;
  if (steps.length === 0) return undefined;
  const answer = hints.finish ? hints.finish({ question, steps }) : await statedAnswer(cx, steps, question);
  if (answer !== undefined) {
    // A finish that returns the last step itself would otherwise say it twice.
    const working = steps.filter((step) => step !== answer);
    const text = (hints.finish ? [...working, cx.task.answer.write(answer)] : steps).join("\n");
    return cx.derive(state, "finish", { answer, reply: { text } });
  }
  if (hints.finish || !mayAsk) return undefined;
  const worked = cx.derive([problem, state], "working", withWorking(problem.value, steps));
  return askForAnswer(cx, worked, { name: "finish", reason });
}

export function statesAnswer(steps: readonly string[]): boolean {
  return markedAnswers(searchable(steps.at(-1) ?? "")).length > 0;
}

/** A short answer is taken as the last step states it. Prose, or one that is not valid, needs a reply of its own. */
async function statedAnswer({ task }: Context, steps: readonly string[], question: string): Promise<unknown> {
  if (!statesAnswer(steps)) return undefined;
  const reading = await task.answer.read(steps.at(-1) ?? "", question);
  return "answer" in reading && !task.answer.isOpen?.(reading.answer) ? reading.answer : undefined;
}
