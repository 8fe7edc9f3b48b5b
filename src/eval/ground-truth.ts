import type { Graph } from "../core/thought.ts";
import type { State } from "../methods/got/hints.ts";

export interface Solved<A = unknown> {
  /** The thought's id. */
  readonly thought: string;
  readonly step: string;
  readonly state: State<A>;
  readonly solved: boolean;
}

/**
 * The GroundTruth operation: says of each thought that holds an answer whether it is solved. It reads the graph of a
 * finished run, so a label cannot steer one. A test that throws means not solved.
 */
export function groundTruth<A>(graph: Graph, isSolved: (answer: A, input: string) => boolean): Solved<A>[] {
  return graph.thoughts.flatMap(({ id, step, value }) => {
    const state: State<A> = Object(value);
    if (state.answer === undefined || typeof state.input !== "string") return [];
    try {
      return [{ thought: id, step, state, solved: isSolved(state.answer, state.input) }];
    } catch {
      return [{ thought: id, step, state, solved: false }];
    }
  });
}
