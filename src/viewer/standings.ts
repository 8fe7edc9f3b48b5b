import type { Choice, DeadEnd, Graph, Thought } from "../core/thought.ts";
import type { Standing } from "./api.ts";
import { fieldsOf } from "./thought-text.ts";

/** The steps that settle among their parents, so that not all of those lead to the answer. */
const CHOOSING_STEPS = ["vote", "decision", "back-off"];

/** It settled among several thoughts, and nothing says for which. */
export function isUnrecorded(thought: Thought, choices: ReadonlyMap<string, Choice>): boolean {
  const { id, operation, step, parents } = thought;
  const { votes } = fieldsOf(thought);
  const isUnanimous = step !== "back-off" && Array.isArray(votes) && votes.length === 1;
  return (
    operation === "derive" && CHOOSING_STEPS.includes(step) && parents.length > 1 && !isUnanimous && !choices.has(id)
  );
}

export function choicesOf({ choices = [] }: Graph): Map<string, Choice> {
  return new Map(choices.map((choice) => [choice.thought, choice]));
}

/** What became of each thought and dead end, by what its method recorded. `answer` holds the run's answer. */
export function standingsOf(graph: Graph, answer: string | undefined): Map<string, Standing> {
  const pruned = new Set(graph.pruned);
  const outvoted = new Set(graph.choices?.flatMap(({ losers }) => losers));
  const winning = leadingTo(graph, answer, pruned);
  const standings = new Map<string, Standing>();
  for (const { id, parents } of graph.thoughts) {
    const inherited = parents.length > 0 && parents.every((parent) => standings.get(parent) === "pruned");
    if (winning.has(id)) standings.set(id, "winning");
    else if (outvoted.has(id)) standings.set(id, "outvoted");
    else standings.set(id, pruned.has(id) || inherited ? "pruned" : "open");
  }
  for (const deadEnd of graph.deadEnds) standings.set(deadEnd.id, standingOfDeadEnd(deadEnd));
  return standings;
}

function standingOfDeadEnd({ cause, detail }: DeadEnd): Standing {
  if (cause !== "stopped") return "failed";
  return detail === "waiting" ? "waiting" : "stopped";
}

function leadingTo(graph: Graph, answer: string | undefined, pruned: ReadonlySet<string>): Set<string> {
  const byId = new Map(graph.thoughts.map((thought) => [thought.id, thought]));
  const choices = choicesOf(graph);
  const path = new Set(answer === undefined ? [] : [answer]);
  /** A model that picked among the candidates has the losers as parents too, so the path does not run through it. */
  const pickers: string[] = [];

  function sourcesOf(thought: Thought): readonly string[] {
    const { id, operation, parents } = thought;
    const choice = choices.get(id);
    if (choice) {
      const losers = new Set(choice.losers);
      const winners = new Set(choice.winners);
      const sawLosers = (other: string) => byId.get(other)?.parents.some((parent) => losers.has(parent));
      const others = parents.filter((parent) => !losers.has(parent) && !winners.has(parent));
      pickers.push(...others.filter(sawLosers));
      return [...winners, ...others.filter((other) => !sawLosers(other))];
    }
    if (isUnrecorded(thought, choices)) return [];
    const kept = parents.filter((parent) => !pruned.has(parent));
    return operation === "derive" && kept.length > 0 ? kept : parents;
  }

  for (const id of path) {
    const thought = byId.get(id);
    for (const source of thought ? sourcesOf(thought) : []) path.add(source);
  }
  return new Set([...path, ...pickers]);
}
