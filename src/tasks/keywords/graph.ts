import type { Judge } from "../../core/method.ts";
import { atTop, graphWriter, pairwise } from "../../methods/got/graph/shapes.ts";
import type { GraphSettings, OperationGraph, State } from "../../methods/got/hints.ts";
import { unitsOf } from "../../methods/got/split.ts";
import { type Counts, countErrors, sumOf } from "./counts.ts";
import { cutStep, steps } from "./prompts.ts";

/** The paper's graph for sentences has 32 slots, so five levels of merges however few sentences there are. */
const SENTENCE_LEVELS = 5;

/** Whether a merge is the sum of its inputs. It needs no knowledge of countries. */
export const addsUp: Judge<State<Counts>> = {
  name: "sum",
  score: (_, { value: { answer, merged } }) => answer && merged && 1 / (1 + countErrors(answer, sumOf(merged))),
};

/** Split, count in each piece, then add up neighbours and validate the sum, level by level. */
export function keywordsGraph(
  question: string,
  { paper, split, load, ...given }: GraphSettings,
): OperationGraph<Counts> {
  const { parts = Math.max(4, Math.ceil(load * 3)) } = given;
  const sentences = unitsOf(question.trim(), "sentences");
  const pieces = parts === "sentences" ? sentences : passages(sentences, parts);
  const words = (text: string) => text.trim().split(/\s+/).join(" ");
  const whole = (cut: readonly string[]) => words(cut.join(" ")) === words(question);
  const graph = graphWriter<Counts>("check", paper);

  const step = parts === "sentences" ? "countSentence" : "count";
  const counts = graph
    .split(pieces, split === "model" ? { step: cutStep(pieces.length), whole } : undefined)
    .map((piece, i) => graph.best(`count ${i + 1}`, { op: "generate", inputs: [piece], step, samples: 10 }));

  const add = (id: string, inputs: readonly string[], top: boolean): string => {
    const step = { name: "merge", ...(top ? atTop(steps.merge, question) : steps.merge) };
    graph.add(`merge ${id}`, { op: "aggregate", inputs, step, samples: 3, until: paper ? undefined : "sum" });
    if (!paper) {
      // Only the nearest sum is worth repairing.
      graph.add(`score sums ${id}`, { op: "score", scorer: "sum" });
      graph.add(`best sum ${id}`, { op: "keepBestN" });
    }
    const valid = graph.add(`validate ${id}`, { op: "validateAndImprove", scorer: "sum", step: "correct", tries: 3 });
    return graph.keep(`merge ${id}`, [valid]);
  };
  pairwise(counts, add, paper && parts === "sentences" ? SENTENCE_LEVELS : 0);
  return { operations: graph.operations };
}

/** Runs of whole sentences, as even as their number allows. */
function passages(sentences: readonly string[], wanted: number): string[] {
  const count = Math.min(wanted, sentences.length);
  const start = (i: number) => Math.round((i * sentences.length) / count);
  return Array.from({ length: count }, (_, i) => sentences.slice(start(i), start(i + 1)).join(""));
}
