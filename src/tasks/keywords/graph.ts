import type { Judge } from "../../core/method.ts";
import { atTop, evenly, graphWriter, pairwise } from "../../methods/got/graph/shapes.ts";
import type { GraphSettings, GraphStep, OperationGraph, State } from "../../methods/got/hints.ts";
import { unitsOf } from "../../methods/got/split.ts";
import { type Counts, countErrors, sumOf, tallied } from "./counts.ts";
import { cutStep, steps } from "./prompts.ts";

/** The paper's graph for sentences has 32 slots, so five levels of merges however few sentences there are. */
const SENTENCE_LEVELS = 5;
/** Past this, a piece has several, to keep the graph within its limit. */
const MOST_SENTENCES = 100;

/** Whether a merge is the sum of its inputs. It needs no knowledge of countries. */
export const addsUp: Judge<State<Counts>> = {
  name: "sum",
  score: (_, { value: { answer, merged } }) => answer && merged && 1 / (1 + countErrors(answer, sumOf(merged))),
};

/** Whether each name is in the piece as often as was counted. It needs no knowledge of countries, and finds no omission. */
const isInText: Judge<State<Counts>> = {
  name: "in-text",
  score: (_, { value: { answer, input } }) => answer && 1 / (1 + countErrors(answer, occurrences(answer, input))),
};

/** Split, count in each piece, then add up: in code, or in the paper's graph by the model, with each sum validated. */
export function keywordsGraph(question: string, { paper, split, load, parts }: GraphSettings): OperationGraph<Counts> {
  const sentences = unitsOf(question.trim(), "sentences");
  const usual = Math.max(paper || split === "model" ? 4 : MOST_SENTENCES, Math.ceil(load * 3));
  const pieces = evenly(sentences, parts === "sentences" ? Infinity : (parts ?? usual)).map((run) => run.join(""));
  const words = (text: string) => text.trim().split(/\s+/).join(" ");
  const whole = (cut: readonly string[]) => words(cut.join(" ")) === words(question);
  const graph = graphWriter<Counts>(paper ? "check" : isInText, paper);

  const name = (paper ? parts === "sentences" : pieces.length === sentences.length) ? "countSentence" : "count";
  const draws = paper ? { step: name, samples: 10 } : { step: { name, ...heldToText(steps[name]) }, samples: 4 };
  const counts = graph
    .split(pieces, split === "model" ? { step: cutStep(pieces.length), whole } : undefined)
    .map((piece, i) => graph.best(`count ${i + 1}`, { op: "generate", inputs: [piece], ...draws }));

  const add = (id: string, inputs: readonly string[], top: boolean): string => {
    const step = { name: "merge", ...(top ? atTop(steps.merge, question) : steps.merge) };
    graph.add(`merge ${id}`, { op: "aggregate", inputs, step, samples: 3 });
    const valid = graph.add(`validate ${id}`, { op: "validateAndImprove", scorer: "sum", step: "correct", tries: 3 });
    return graph.keep(`merge ${id}`, [valid]);
  };
  if (paper) pairwise(counts, add, parts === "sentences" ? SENTENCE_LEVELS : 0);
  else graph.mergeInCode(counts, question, sumOf);
  return { operations: graph.operations };
}

/** A small model names the country of each city that it reads. What the piece does not hold is dropped. */
function heldToText(step: GraphStep<Counts>): GraphStep<Counts> {
  return {
    ...step,
    async parse(reply, state, inputs) {
      return (await step.parse(reply, state, inputs)).map(({ answer = {} }) => {
        const held = occurrences(answer, state.input);
        return { answer: tallied(Object.entries(answer).filter(([name]) => Object.hasOwn(held, name))) };
      });
    },
  };
}

/** How often the text holds each of these names, as whole words. */
function occurrences(counts: Counts, text: string): Counts {
  const spaced = (words: string) =>
    ` ${words
      .split(/[^\p{L}\p{N}]+/u)
      .filter(Boolean)
      .join("  ")} `;
  return tallied(Object.keys(counts).map((name) => [name, spaced(text).split(spaced(name)).length - 1]));
}
