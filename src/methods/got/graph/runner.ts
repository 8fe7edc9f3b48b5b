import type { Context } from "../../../core/method.ts";
import type { GraphOperation } from "../hints.ts";
import type { QuestionSlot } from "../question-slot.ts";
import { INPUT, idOf, type Node, toNodes } from "./check.ts";
import type { Item } from "./operations.ts";
import * as operations from "./operations.ts";
import { judgeFinder } from "./scorers.ts";
import { actionOf } from "./steps.ts";

export interface Outcome {
  /** The thoughts of the last operation. */
  readonly last: readonly Item[];
  readonly outputs: ReadonlyMap<string, readonly Item[]>;
}

type Work = (cx: Context, inputs: readonly (readonly Item[])[]) => Item[] | Promise<Item[]>;

/** Runs a graph of operations on the thoughts in `start`. Each operation begins the moment that its inputs are ready. */
export async function runGraph(
  cx: Context,
  slot: QuestionSlot,
  graph: readonly GraphOperation[],
  start: readonly Item[],
): Promise<Outcome> {
  const judgeOf = judgeFinder(cx.task, slot);
  // Every name is looked up before anything is spent.
  const program = toNodes(graph).map((node) => ({ node, work: workOf(cx, slot, judgeOf, node) }));

  const pending = new Map([[INPUT, Promise.resolve(start)]]);
  for (const { node, work } of program) {
    const ready = Promise.all(node.inputs.map((id) => pending.get(id) ?? []));
    // A context of its own keeps what one operation sees of the budget apart from the timing of the others.
    const output = ready.then(async (inputs) => work(await cx.with({}), inputs));
    pending.set(node.id, output);
  }
  const outputs = new Map(await Promise.all([...pending].map(async ([id, output]) => [id, await output] as const)));
  return { last: outputs.get(graph.map(idOf).at(-1) ?? INPUT) ?? [], outputs };
}

function workOf(outer: Context, slot: QuestionSlot, judgeOf: ReturnType<typeof judgeFinder>, node: Node): Work {
  const { id, op } = node;
  switch (node.op) {
    case "generate":
    case "aggregate": {
      const until = node.until === undefined ? undefined : judgeOf({ id, op, scorer: node.until });
      const drawSpec = { ...node, until, action: actionOf(outer, slot, node) };
      if (op === "generate") return (cx, inputs) => operations.generate(cx, inputs.flat(), drawSpec);
      return (cx, inputs) => {
        const missing = node.inputs.filter((_, i) => inputs[i]?.length === 0);
        return operations.aggregate(cx, inputs.flat(), missing, drawSpec);
      };
    }
    case "improve": {
      const action = actionOf(outer, slot, node);
      return async (cx, inputs) =>
        (await Promise.all(inputs.flat().map((item) => operations.improve(cx, item, action, id)))).flat();
    }
    case "score": {
      const judge = judgeOf(node);
      return (cx, inputs) => operations.score(cx, inputs.flat(), judge);
    }
    case "validateAndImprove": {
      const judge = judgeOf(node);
      const retries = node.improve === false ? 0 : (node.tries ?? 3);
      const drawSpec = { id, retries, action: actionOf(outer, slot, node) };
      return (cx, inputs) =>
        Promise.all(
          inputs.flat().map(async (item) => operations.validateAndImprove(await cx.with({}), item, judge, drawSpec)),
        );
    }
    case "keepBestN":
      return (cx, inputs) => operations.keepBestN(cx, inputs.flat(), node.n ?? 1, node.higherIsBetter);
    case "keepValid":
      return (cx, inputs) => operations.keepValid(cx, inputs.flat());
    case "selector":
      return (cx, inputs) => operations.selector(cx, inputs.flat(), id, node.select);
  }
}
