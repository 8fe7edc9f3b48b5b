import { atTop, evenly, graphWriter, pairwise } from "../../methods/got/graph/shapes.ts";
import type { GraphSettings, OperationGraph } from "../../methods/got/hints.ts";
import { chunksOf, cutByModel, type List, written } from "./lists.ts";
import { listIn } from "./problem.ts";
import { steps } from "./prompts.ts";

/** The samples for each step. */
const PAPER = { sort: 5, merge: 10, refineInner: 5, refineTop: 10 };
/** A small model seldom slips on this many numbers. Longer lists get longer pieces, to keep the graph within its limit. */
const PIECE = 8;
const MOST_PIECES = 64;
/** The most samples in each round for a piece that the check faults. */
const REPAIRS = [
  { step: "mend", samples: 1 },
  { step: "sort", samples: 3 },
  { step: "mend", samples: 3 },
];

/** Merge sort. The model sorts each piece, and in the paper's graph merges and refines them too. */
export function sortingGraph(question: string, { paper, split, parts }: GraphSettings): OperationGraph<List> {
  const graph = graphWriter<List>("check", paper);
  const list = listIn(question);
  const cut =
    paper || parts || split === "model"
      ? chunksOf(list, parts, "sorting")
      : evenly(list, Math.min(Math.floor(list.length / PIECE), MOST_PIECES));
  const draws = paper ? { samples: PAPER.sort } : { retries: 2 };
  const sorted = graph
    .split(cut.map(written), split === "model" ? cutByModel(cut, listIn, written) : undefined)
    .map((chunk, i) => graph.best(`sort ${i + 1}`, { op: "generate", inputs: [chunk], step: "sort", ...draws }));

  if (paper) {
    pairwise(sorted, (id, inputs, top) => {
      const step = { name: "merge", ...(top ? atTop(steps.merge, question) : steps.merge) };
      const merged = graph.best(`merge ${id}`, { op: "aggregate", inputs, step, samples: PAPER.merge });
      const refine = { step: "refine", samples: top ? PAPER.refineTop : PAPER.refineInner };
      return graph.refine(`refine ${id}.1`, merged, refine, top ? "old" : "new");
    });
  } else {
    const mended = sorted.map((first, i) =>
      REPAIRS.reduce((best, repair, round) => graph.refine(`mend ${i + 1}.${round + 1}`, best, repair, "old"), first),
    );
    graph.mergeInCode(mended, question, (lists) => lists.reduce(interleaved));
  }
  return { operations: graph.operations };
}

/** Takes the smaller head each time. It sorts nothing, so a piece's slips stay in the result. */
function interleaved(a: List, b: List): List {
  const merged: number[] = [];
  for (let i = 0, j = 0; i + j < a.length + b.length; ) {
    merged.push(((a[i] ?? Infinity) <= (b[j] ?? Infinity) ? a[i++] : b[j++]) as number);
  }
  return merged;
}
