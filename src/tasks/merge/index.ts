import { CoppiceError } from "../../core/errors.ts";
import type { AnswerType } from "../../core/task.ts";
import { atTop, countOf, graphWriter } from "../../methods/got/graph/shapes.ts";
import type { GraphSettings, OperationGraph } from "../../methods/got/hints.ts";
import { chunks } from "../../methods/got/split.ts";
import { defineTask } from "../define.ts";
import { documentsIn, readMerged, withDocuments } from "./documents.ts";
import { GOAL, steps } from "./prompts.ts";
import { quality } from "./rating.ts";

/** A draft is judged beside its documents, so both have to fit. */
const FULLEST = 0.8;

function build(question: string, { paper, split, load, ...given }: GraphSettings): OperationGraph<string> | undefined {
  const documents = documentsIn(question);
  const parts = countOf(given.parts, "merge");
  if (load > FULLEST && !paper && parts === undefined) return undefined;
  if (split === "model" && !paper) throw new CoppiceError("input", "The merge task has no split for a model to make.");
  const graph = graphWriter<string>("quality", paper);

  if ((parts ?? 1) === 1) {
    // The paper's GoT: the best three drafts of the whole, combined, then refined.
    const drafts = graph.keep("draft", [graph.draw("draft", { op: "generate", step: "draft", samples: 5 })], 3);
    const combined = graph.draw("combine", { op: "aggregate", inputs: [drafts], step: "combine", samples: 5 });
    graph.refine("refine", graph.keep("combine", [drafts, combined]), { step: "refine", samples: 10 }, "old");
  } else {
    // Its GoT2: a draft of each group of documents, joined, then refined.
    const groups = chunks(documents, Math.ceil(documents.length / (parts ?? 1)));
    const inputs = graph
      .split(groups.map((group) => withDocuments(question, group)))
      .map((group, i) => graph.best(`draft ${i + 1}`, { op: "generate", inputs: [group], step: "draft", samples: 5 }));
    const joined = graph.best("join", { op: "aggregate", inputs, step: atTop(steps.join, question), samples: 5 });
    graph.refine("refine", joined, { step: "refine", samples: 5 }, "new");
  }
  return { operations: graph.operations };
}

const document: AnswerType<string> = {
  kind: "document",
  format: "End your reply with the whole merged document, between <merged> and </merged>.",
  read(text) {
    const answer = readMerged(text);
    return answer ? { answer } : { error: "The reply holds no document." };
  },
  write: (answer) => `<merged>\n${answer}\n</merged>`,
  same: (a, b) => a === b,
  isOpen: () => true,
};

export const merge = defineTask({
  name: "merge",
  answer: document,
  instructions: GOAL,
  validate: (question) => void documentsIn(question),
  tree: { step: "refine" },
  graph: { split: "paragraphs", steps, scorers: { quality }, build },
});
