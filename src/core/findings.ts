import { reach } from "./graph.ts";
import type { Solution, Summary } from "./result.ts";
import type { Graph, Thought } from "./thought.ts";

/** The part of a run's summary that comes from its last thought and its graph. */
export function findings(last: Thought<Solution> | undefined, graph: Graph) {
  const deadEnds: { -readonly [Cause in keyof Summary["deadEnds"]]: number } = {};
  for (const { cause } of graph.deadEnds) deadEnds[cause] = (deadEnds[cause] ?? 0) + 1;
  const {
    answer = null,
    unit,
    agreement = null,
    fieldAgreement,
    votes,
    tie,
    decidedBy,
    evidence,
    citations,
    reply,
  } = last?.value ?? {};
  const oracle = graph.scores.some((score) => score.oracle) || undefined;
  return {
    answer,
    unit,
    agreement,
    probabilities: reply?.probabilities,
    fieldAgreement,
    votes,
    tie,
    decidedBy,
    evidence,
    citations,
    ungrounded: (citations ?? evidence)?.length === 0 || undefined,
    reply,
    thought: last?.id,
    ...(last && reach(graph, last.id)),
    oracle,
    deadEnds,
  };
}
