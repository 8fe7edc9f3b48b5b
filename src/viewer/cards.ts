import { canonical, groupBy, isRecord } from "../core/json.ts";
import type { Vote } from "../core/result.ts";
import type { Graph, Operation, Thought } from "../core/thought.ts";
import { BY_RULE } from "../methods/correction/by-rule.ts";
import { mean } from "../methods/statistics.ts";
import type { Card, Kind, Standing } from "./api.ts";
import { asText, oneLine } from "./text.ts";
import { fieldsOf, isProblem, type Node, thoughtText } from "./thought-text.ts";

const GIST = 140;
const ANSWER = 80;

const KINDS: Readonly<Record<Operation, Kind>> = {
  root: "problem",
  fork: "fork",
  generate: "generate",
  aggregate: "merge",
  refine: "refine",
  score: "judge",
  derive: "code",
  act: "tool",
};

/** Every thought and dead end of a graph. `answer` is the id of the thought that holds the run's answer. */
export function cardsOf(graph: Graph, answer: string | undefined): Card[] {
  const standings = standingsOf(graph, answer);
  const scores = groupBy(graph.scores, ({ thought }) => thought);
  return [...graph.thoughts, ...graph.deadEnds].map((node) => {
    const { id, step, index, parents, operation } = node;
    const fields = fieldsOf(node);
    return {
      id,
      kind: kindOf(node),
      step,
      index,
      parents,
      standing: standings.get(id) ?? "failed",
      gist: operation === "fork" ? "" : oneLine(thoughtText(node), GIST),
      answer: fields.answer === undefined ? undefined : oneLine(asText(fields.answer), ANSWER),
      score: mean(scores.get(id)?.map(({ value }) => value) ?? []),
      votes: votesOf(node)?.map(({ answer, count }) => ({ answer: oneLine(asText(answer), ANSWER), count })),
      edited: "edit" in node || undefined,
      poses: (operation === "derive" && isProblem(fields)) || undefined,
    };
  });
}

export function kindOf(node: Node): Kind {
  if (votesOf(node)) return "vote";
  if (node.operation !== "derive") return KINDS[node.operation];
  return node.step === BY_RULE ? "refine" : "code";
}

/** A step that only passes a result on, such as a fallback, has its tally too but is no vote. */
function votesOf(node: Node): Vote[] | undefined {
  const { votes } = fieldsOf(node);
  const isVote = (one: unknown): one is Vote => isRecord(one) && typeof one.count === "number";
  const counted = node.step === "vote" || node.step === "decision" || node.parents.length > 2;
  return counted && Array.isArray(votes) && votes.length > 0 && votes.every(isVote) ? votes : undefined;
}

function standingsOf({ thoughts, pruned: prunedIds }: Graph, answer = ""): Map<string, Standing> {
  const byId = new Map(thoughts.map((thought) => [thought.id, thought]));
  const pruned = new Set(prunedIds);
  const outvoted = new Set<string>();
  const winning = new Set([answer]);
  for (const thought of thoughts.toReversed()) {
    const rivals = thought.parents.flatMap((id) => byId.get(id) ?? []);
    const lost = votesOf(thought) ? outvoted : pruned;
    for (const { id } of losersOf(thought, rivals)) lost.add(id);
    if (!winning.has(thought.id)) continue;
    // Code that chooses among thoughts has the losers as parents too, but the answer does not come from them.
    const chosen = thought.parents.filter((id) => !outvoted.has(id) && !pruned.has(id));
    for (const id of thought.operation === "derive" && chosen.length > 0 ? chosen : thought.parents) winning.add(id);
  }

  const standings = new Map<string, Standing>();
  for (const { id, parents } of thoughts) {
    const inherited = parents.length > 0 && parents.every((parent) => standings.get(parent) === "pruned");
    if (winning.has(id)) standings.set(id, "winning");
    else if (pruned.has(id) || inherited) standings.set(id, "pruned");
    else standings.set(id, outvoted.has(id) ? "outvoted" : "open");
  }
  return standings;
}

/** The parents whose answer a vote or a decision went against. */
function losersOf(thought: Thought, parents: readonly Thought[]): Thought[] {
  const { answer, decision, fieldAgreement } = fieldsOf(thought);
  const votes = votesOf(thought);
  // In a vote field by field, every sample may have given part of the answer.
  if (parents.length < 2 || fieldAgreement || !(votes || decision)) return [];
  const won = canonical(answer);
  // A vote counts by meaning, so a spelling that is not in its tally may be the winner's.
  const tallied = new Set(votes?.map((vote) => canonical(vote.answer)));
  return parents.filter((parent) => {
    const given = fieldsOf(parent).answer;
    return given !== undefined && canonical(given) !== won && (!votes || tallied.has(canonical(given)));
  });
}
