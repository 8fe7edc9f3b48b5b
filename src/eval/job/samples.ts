import { statedOf } from "../../answers/voting/vote.ts";
import type { Entry } from "../../core/journal.ts";
import { isRecord } from "../../core/json.ts";
import type { Stated } from "../../core/task.ts";
import type { Graph, Lineage, Thought } from "../../core/thought.ts";
import { BY_RULE, RECHECK } from "../../methods/correction/by-rule.ts";
import { tokensOf } from "./usage.ts";

/** One sample of a vote. */
export interface Sample {
  /** Absent when the reply held none. */
  vote?: Stated & { readonly failsCheck: boolean };
  tokens: number;
}

const isRepair = (step: string) => step === BY_RULE || step === RECHECK;

function holdsAnswer(thought: Thought): thought is Thought<Stated> {
  return isRecord(thought.value) && "answer" in thought.value && "reply" in thought.value;
}

/** Every whole answer that a run came up with. A vote or a pick only repeats one, and is left out. */
export function candidatesOf({ thoughts, pruned }: Graph): Stated[] {
  const answers = thoughts.filter(holdsAnswer);
  const ids = new Set(answers.map(({ id }) => id));
  // A rule's repair is no new sample: it stands in place of the one that it mends.
  const dropped = new Set(pruned);
  const repairs = answers.filter(({ id, step }) => isRepair(step) && !dropped.has(id));
  const mended = new Map(repairs.map(({ parents, value }) => [parents[0], value]));
  return answers
    .filter(
      ({ operation, step, parents }) =>
        (operation !== "derive" && !isRepair(step)) || !parents.some((id) => ids.has(id)),
    )
    .map(({ id, value }) => statedOf(mended.get(id) ?? value));
}

/** The samples of a vote over single chains, in the order of their forks, without those that never came back. */
export function samplesOf(graph: Graph, entries: ReadonlyMap<string, Entry>): Sample[] {
  const forkOf = new Map<string | undefined, number>();
  const samples = new Map<number, Sample>();
  const failing = new Set(graph.scores.filter(({ value }) => value === 0).map(({ thought }) => thought));

  function sampleOf({ id, operation, step, parents, index, call = "" }: Lineage): Sample | undefined {
    const fork = operation === "fork" ? index : (forkOf.get(parents[0]) ?? 0);
    forkOf.set(id, fork);
    if (step === BY_RULE) return samples.get(fork);
    const { reply, stop } = entries.get(call) ?? {};
    if (!reply || stop || (operation !== "generate" && operation !== "refine")) return undefined;
    const sample = samples.get(fork) ?? { tokens: 0 };
    samples.set(fork, sample);
    sample.tokens += tokensOf(reply);
    return sample;
  }

  for (const thought of graph.thoughts) {
    const sample = sampleOf(thought);
    if (sample && holdsAnswer(thought) && !(isRepair(thought.step) && graph.pruned.includes(thought.id))) {
      sample.vote = { ...statedOf(thought.value), failsCheck: failing.has(thought.id) };
    }
  }
  for (const deadEnd of graph.deadEnds) sampleOf(deadEnd);
  return [...samples].sort(([a], [b]) => a - b).map(([, sample]) => sample);
}
