import type { Context, Method } from "../core/method.ts";
import { methodName } from "../core/run.ts";
import { mustBePlayed, type Problem } from "../core/task.ts";
import { estimatePrompt } from "../core/tokens.ts";
import { divide } from "../methods/got/divide/index.ts";
import { withinContext } from "../methods/got/fit.ts";
import { got } from "../methods/got/index.ts";
import { nearest } from "../methods/nearest.ts";
import { conversation } from "../methods/prompts.ts";
import { methodsWithin, traitsOf } from "../methods/traits.ts";
import { methodCatalog } from "./methods.ts";

/** A tokenizer may find this much more than the estimate. */
const MARGIN = 1.1;
/** For the method's own instructions, and a short reply. */
const RESERVED_TOKENS = 600;

/** The same method, except that a problem too long for it is divided, where the run would have failed. */
export function dividingLongInput(method: Method): Method {
  const dividing: Method = async (cx, problem) => {
    if (!isTooLong(cx, problem.value) || !readsWhole(method)) return method(cx, problem);
    const { name, contextTokens } = cx.model;
    cx.warn(`An input too long for the ${contextTokens} tokens of ${name} was read in parts, and answered from notes.`);
    // Worked examples answer whole inputs, and would mislead about a part.
    const plain = cx.task.neighbours ? await cx.with({ task: { ...cx.task, neighbours: undefined } }) : cx;
    return divide(withinContext(plain), problem, {});
  };
  return Object.assign(dividing, method, { spec: methodName(method) });
}

function isTooLong({ model: { contextTokens }, task }: Context, problem: Problem): boolean {
  // Notes cannot stand in for tools, and a task with a graph of its own says itself how it is divided.
  if (!contextTokens || mustBePlayed(task) || task.tools?.length || problem.tools?.length || task.graph?.build)
    return false;
  const size = estimatePrompt({ messages: conversation(task, problem), schema: task.answer.schema });
  return size * MARGIN > contextTokens - Math.min(RESERVED_TOKENS, contextTokens / 8);
}

/** Graph of Thoughts reads in parts by itself, and so may a method of the user's. `nearest` may need no call. */
function readsWhole(method: Method): boolean {
  const builtIn = methodCatalog();
  const factories = methodsWithin(method).map((one) => builtIn.get(traitsOf(one).name ?? ""));
  return factories.every((factory) => factory !== undefined && factory !== got && factory !== nearest);
}
