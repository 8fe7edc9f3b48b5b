import type { GraphSettings, OperationGraph } from "../../core/graph-hints.ts";
import { atTop, graphWriter, pairwise } from "../../methods/got/shapes.ts";
import { chunksOf, cutByModel, type List, written } from "./lists.ts";
import { listIn } from "./problem.ts";
import { steps } from "./prompts.ts";

/** The most samples for each step. `refine` lists rounds, each of which works on the best list so far. */
const PAPER = { sort: 5, inner: { merge: 10, refine: [5] }, top: { merge: 10, refine: [10] } };
/**
 * Only the last refinement sees the whole input and can mend any error, so it gets what the inner levels save. Its
 * rounds build on each other, and each is one request, so that its long prompt is paid for once.
 */
const CHEAP = { sort: 7, inner: { merge: 2, refine: [] }, top: { merge: 2, refine: [2, 4, 4, 4, 4] } };

/** Merge sort: split, sort each chunk, then merge neighbours and refine, level by level. */
export function sortingGraph(question: string, { paper, split, parts }: GraphSettings): OperationGraph<List> {
  const list = listIn(question);
  const draws = paper ? PAPER : CHEAP;
  const graph = graphWriter<List>("check", paper);
  const refined = (id: string, first: string, rounds: readonly number[], top: boolean) =>
    rounds.reduce(
      (best, samples, i) =>
        graph.refine(`refine ${id}.${i + 1}`, best, { step: "refine", samples, wave: samples }, top ? "old" : "new"),
      first,
    );

  const cut = chunksOf(list, parts, "sorting");
  const sorted = graph
    .split(cut.map(written), split === "model" ? cutByModel(cut, listIn, written) : undefined)
    .map((chunk, i) =>
      graph.best(`sort ${i + 1}`, { op: "generate", inputs: [chunk], step: "sort", samples: draws.sort }),
    );

  pairwise(sorted, (id, inputs, top) => {
    const { merge, refine } = top ? draws.top : draws.inner;
    const step = { name: "merge", ...(top ? atTop(steps.merge, question) : steps.merge) };
    return refined(
      id,
      graph.best(`merge ${id}`, { op: "aggregate", inputs, step, samples: merge, retries: paper ? 0 : 2 }),
      refine,
      top,
    );
  });
  const [only, second] = sorted;
  if (only && !second && !paper) refined("1", only, CHEAP.top.refine, true);
  return { operations: graph.operations };
}
