import { atTop, graphWriter, pairwise } from "../../methods/got/graph/shapes.ts";
import type { GraphSettings, OperationGraph } from "../../methods/got/hints.ts";
import { defineTask } from "../define.ts";
import { chunksOf, cutByModel, differences, type List, listAnswer } from "../sorting/lists.ts";
import { intersectionErrors, posed, setsIn } from "./problem.ts";
import { setB, steps, withB } from "./prompts.ts";

/** Cut B, intersect each chunk with A, then join the results: in code, or in the paper's graph by the model. */
function build(question: string, { paper, split, parts }: GraphSettings): OperationGraph<List> {
  const [a, b] = setsIn(question);
  const graph = graphWriter<List>("check", paper);

  const cut = chunksOf(b, parts, "intersection");
  const common = graph
    .split(
      cut.map((chunk) => posed(a, chunk)),
      split === "model" ? cutByModel(cut, setB, withB) : undefined,
    )
    .map((chunk, i) =>
      graph.best(`intersect ${i + 1}`, {
        op: "generate",
        inputs: [chunk],
        step: "intersect",
        samples: paper ? 5 : 10,
      }),
    );

  if (!paper) {
    graph.mergeInCode(common, question, (lists) => [...new Set(lists.flat())]);
    return { operations: graph.operations };
  }
  pairwise(common, (id, inputs, top) => {
    const step = { name: "merge", ...(top ? atTop(steps.merge, question) : steps.merge) };
    return graph.best(`merge ${id}`, { op: "aggregate", inputs, step, samples: b.length > 64 ? 5 : 10 });
  });
  return { operations: graph.operations };
}

export const intersection = defineTask({
  name: "intersection",
  answer: listAnswer((a, b) => differences(a, b) === 0),
  instructions: "List the numbers that are in both lists, each once.",
  examples: [
    {
      question: posed([12, 5, 30, 8, 21], [8, 3, 21, 14]),
      reasoning: "I go through B.\n8 is in A. 3 is not. 21 is in A. 14 is not.",
      answer: [8, 21],
    },
  ],
  validate: (question) => void setsIn(question),
  check(answer, question) {
    const errors = intersectionErrors(answer, question);
    // To name them would hand the model the answer.
    return { score: 1 / (1 + errors), feedback: errors > 0 ? `Numbers wrong, missing or repeated: ${errors}.` : "" };
  },
  oracle: true,
  tree: { step: "refine" },
  graph: { steps, build },
});
