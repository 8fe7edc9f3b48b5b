import type { Context, Method } from "../../../core/method.ts";
import type { Problem, Task } from "../../../core/task.ts";
import type { Thought } from "../../../core/thought.ts";
import { called } from "../../define.ts";
import type { GraphOperation, Sampling, Scoring, Writing } from "../hints.ts";
import { questionSlot } from "../question-slot.ts";
import { conclude, toSolution } from "./finish.ts";
import { type Item, ranked } from "./operations.ts";
import { toCombine } from "./prompts.ts";
import { runGraph } from "./runner.ts";
import { judgeFinder } from "./scorers.ts";
import { isAttempt, namedStep } from "./steps.ts";

export function methodsIn(graph: readonly GraphOperation[]): Method[] {
  return graph.flatMap((operation) => ("method" in operation && operation.method ? [called(operation.method)] : []));
}

/** Throws for a step or a scorer that the graph names and the task lacks. */
export function checkNames(graph: readonly GraphOperation[], task: Task): void {
  const judgeOf = judgeFinder(task, questionSlot({ messages: [] }));
  for (const operation of graph) {
    const { step, scorer, until }: Writing<unknown> & Scoring<unknown> & Sampling<unknown> = Object(operation);
    if (typeof step === "string") namedStep(task, step);
    for (const name of [scorer, until]) if (typeof name === "string") judgeOf({ ...operation, id: name, scorer: name });
  }
}

/** Runs a graph that was written before the run, by a person or by the task. */
export async function runDeclared(cx: Context, problem: Thought<Problem>, graph: readonly GraphOperation[]) {
  // A task's own graph is not known until now, so this is the first chance to find a model that is missing.
  const named = methodsIn(graph).flatMap(({ models = [] }) => models);
  await Promise.all(named.map((model) => cx.with({ model })));
  const slot = questionSlot(problem.value);
  const { question } = slot;
  const start = { thought: cx.derive(problem, "input", { input: question }) };
  const { last, outputs } = await runGraph(cx, slot, graph, [start]);
  const how = `A graph of ${graph.length} operations.`;

  // KeepBestN has ranked its thoughts already, perhaps with the lowest first.
  const order = graph.at(-1)?.op === "keepBestN" ? last : ranked(last);
  const candidates = order.toSorted((a, b) => Number(a.valid === false) - Number(b.valid === false));
  const [best] = candidates;
  const arePieces = new Set(candidates.map(({ thought }) => thought.value.input)).size > 1;
  if (best?.valid === false) cx.warn("The answer did not pass validation.");
  if (best && best.thought.value.answer !== undefined && !arePieces && !(cx.stopped && isPart(best, question))) {
    return toSolution(cx, best, how);
  }

  // The graph ended in text that is not yet an answer to the whole question.
  const sources = (arePieces ? candidates : candidates.slice(0, 1)).map(({ thought }) => thought);
  const attempts = sources.map(({ value }) => value).filter(isAttempt);
  if (attempts.length > 0) {
    const brief = cx.derive(sources, "gather", { input: toCombine(question, attempts) });
    const answer = await conclude(cx, problem.value, slot, brief, { refinements: 0 });
    if (answer) return toSolution(cx, answer, how);
  }
  if (!cx.stopped) return undefined;
  const earlier = bestSoFar([...outputs.values()], question, graph);
  return earlier && toSolution(cx, earlier, "The graph did not finish. This is its best answer to the whole question.");
}

function isPart({ thought }: Item, question: string): boolean {
  return thought.value.input !== question;
}

/** An answer to a part is never passed off as an answer to the whole. */
function bestSoFar(outputs: readonly (readonly Item[])[], question: string, graph: readonly GraphOperation[]) {
  const items = outputs.toReversed().flat();
  const invalid = new Set(items.filter(({ valid }) => valid === false).map(({ thought }) => thought.id));
  const whole = items.filter((item) => {
    const { id, value } = item.thought;
    return value.answer !== undefined && !value.note && !isPart(item, question) && !invalid.has(id);
  });
  const lowerWins = graph.some((operation) => operation.op === "keepBestN" && operation.higherIsBetter === false);
  return ranked(whole, !lowerWins)[0];
}
