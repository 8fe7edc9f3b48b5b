import { atTop, graphWriter, pairwise } from "../../methods/got/graph/shapes.ts";
import type { GraphSettings, OperationGraph, State } from "../../methods/got/hints.ts";
import { chunksOf, cutByModel, type List, written } from "./lists.ts";
import { listIn } from "./problem.ts";
import { steps } from "./prompts.ts";
import { rejoined, stretchesOf } from "./stretches.ts";

type Writer = ReturnType<typeof graphWriter<List>>;

/** The most samples for each step. A list is of rounds, each of which works on the best attempt so far. */
const PAPER = { sort: 5, merge: 10, refineInner: 5, refineTop: 10 };
const CHEAP = { sort: 7, merge: 3, mend: [3, 4, 4], refine: [5, 5] };

/** Merge sort: split, sort each chunk, then merge neighbours, level by level. */
export function sortingGraph(question: string, { paper, split, parts }: GraphSettings): OperationGraph<List> {
  const graph = graphWriter<List>("check", paper);
  const cut = chunksOf(listIn(question), parts, "sorting");
  const samples = paper ? PAPER.sort : CHEAP.sort;
  const sorted = graph
    .split(cut.map(written), split === "model" ? cutByModel(cut, listIn, written) : undefined)
    .map((chunk, i) => graph.best(`sort ${i + 1}`, { op: "generate", inputs: [chunk], step: "sort", samples }));

  let [whole = "input"] = sorted;
  pairwise(sorted, (id, inputs, top) => {
    const step = { name: "merge", ...(top ? atTop(steps.merge, question) : steps.merge) };
    const merge = { op: "aggregate", inputs, step } as const;
    if (paper) {
      const merged = graph.best(`merge ${id}`, { ...merge, samples: PAPER.merge });
      const refine = { step: "refine", samples: top ? PAPER.refineTop : PAPER.refineInner };
      return graph.refine(`refine ${id}.1`, merged, refine, top ? "old" : "new");
    }
    // A merge that is nearly right is not drawn again: another would slip as often, and mending costs less.
    whole = graph.best(`merge ${id}`, { ...merge, samples: CHEAP.merge, until: "mendable", retries: 1 });
    return whole;
  });
  // What the stretches cannot mend, such as a number that was lost altogether, needs the whole input.
  if (!paper) inRounds(graph, "refine", mended(graph, whole, cut.length), "refine", CHEAP.refine);
  return { operations: graph.operations };
}

/** Corrects the faulty stretches of a list side by side. The list that they make competes with the old one. */
function mended(graph: Writer, whole: string, count: number): string {
  const select = (states: readonly State<List>[]) => states.flatMap((state) => stretchesOf(state, count));
  const all = graph.add("stretches", { op: "selector", inputs: [whole], select });
  const stretches = Array.from({ length: count }, (_, i) => {
    const stretch = graph.add(`stretch ${i + 1}`, { op: "selector", inputs: [all], select: [i] });
    return inRounds(graph, `mend ${i + 1}`, stretch, "mend", CHEAP.mend);
  });
  const joined = graph.add("rejoin", { op: "selector", inputs: [whole, ...stretches], select: rejoined });
  return graph.keep("rejoin", [whole, joined]);
}

/** Each round is one request, so that its prompt is paid for once. A perfect score skips the rest. */
function inRounds(graph: Writer, id: string, first: string, step: string, rounds: readonly number[]): string {
  return rounds.reduce(
    (best, samples, i) => graph.refine(`${id}.${i + 1}`, best, { step, samples, wave: samples }, "old"),
    first,
  );
}
