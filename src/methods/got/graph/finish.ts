import type { Context, Judge, Method } from "../../../core/method.ts";
import type { Solution } from "../../../core/result.ts";
import type { Problem } from "../../../core/task.ts";
import type { Thought } from "../../../core/thought.ts";
import { checkJudge, PERFECT } from "../../judges.ts";
import type { GraphOperation, State } from "../hints.ts";
import type { QuestionSlot } from "../question-slot.ts";
import type { Item } from "./operations.ts";
import { runGraph } from "./runner.ts";
import { graphWriter } from "./shapes.ts";

export interface FinishOptions {
  /** The most rounds of refinement. */
  readonly refinements?: number;
  /** What answers. The default is chain of thought. */
  readonly method?: Method;
}

/** Answers `brief`, then refines the answer until it passes the check, or reviews it once where there is none. */
export async function conclude(
  cx: Context,
  problem: Problem,
  slot: QuestionSlot,
  brief: Thought<State>,
  how: FinishOptions,
) {
  const check = wholeCheck(cx, problem);
  const { method, refinements = check ? 3 : 1 } = how;
  const answer: GraphOperation = { op: "generate", inputs: ["input"], method, retries: 1 };
  let graph: GraphOperation[] = [{ ...answer, id: "answer" }];
  if (check) {
    const writer = graphWriter(check, false);
    let incumbent = writer.best("answer", { ...answer, op: "generate" });
    for (let round = 1; round <= refinements; round++)
      incumbent = writer.refine(`refine ${round}`, incumbent, {}, "old");
    graph = writer.operations;
  } else {
    for (let round = 1; round <= refinements; round++) graph.push({ op: "improve", id: `refine ${round}` });
  }
  const [best] = (await runGraph(cx, slot, graph, [{ thought: brief }])).last;
  return best;
}

/** The task's check, held against the real question whatever the thought's own input. */
export function wholeCheck(cx: Context, problem: Problem): Judge<State> | undefined {
  const check = checkJudge(cx.task, problem);
  if (!check) return undefined;
  return {
    ...check,
    score: (inner, thought) => check.score(inner, { ...thought, value: { answer: thought.value.answer } }),
  };
}

export function toSolution(cx: Context, { thought, score }: Item, how: string): Thought<Solution> {
  const { answer, text = cx.task.answer.write(answer), missing } = thought.value;
  const scored = score === undefined || score === PERFECT ? "" : ` The answer scored ${Number(score.toFixed(3))}.`;
  const gaps = missing ? ` It was made without "${missing.join('", "')}", which gave nothing.` : "";
  return cx.derive(thought, "result", { answer, reply: { text }, decision: `${how}${scored}${gaps}` });
}
