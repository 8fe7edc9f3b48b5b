import { groupBy, isRecord } from "../core/json.ts";
import type { Vote } from "../core/result.ts";
import type { Choice, Graph, Operation } from "../core/thought.ts";
import { BY_RULE } from "../methods/correction/by-rule.ts";
import type { Card, Count, Kind } from "./api.ts";
import { inCallOrder, parentsFirst } from "./node-order.ts";
import { choicesOf, isUnrecorded, standingsOf } from "./standings.ts";
import { asText, oneLine } from "./text.ts";
import { callBehind, fieldsOf, isProblem, type Node, pickedBy, thoughtText } from "./thought-text.ts";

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
  const choices = choicesOf(graph);
  const byId = new Map<string | undefined, Node>(graph.thoughts.map((thought) => [thought.id, thought]));
  const cards = inCallOrder(graph).map((node): Card => {
    const { id, step, index, parents, operation } = node;
    const fields = fieldsOf(node);
    const choice = choices.get(id);
    const standing = standings.get(id) ?? "open";
    const picked = byId.get(pickedBy(node));
    const gist = gistOf(node, byId.get(parents[0]));
    const reason = standing === "pruned" ? graph.reasons?.[id] : undefined;
    const { answer } = picked ? fieldsOf(picked) : fields;
    return {
      id,
      kind: kindOf(node),
      step,
      index,
      parents: choice ? parentsOf(node, choice, byId) : parents,
      standing,
      gist,
      answer: answer === undefined ? undefined : oneLine(asText(answer), ANSWER),
      scores: scores.get(id)?.map(({ judge, value }) => ({ judge, value })),
      reason: reason === gist ? undefined : reason,
      ...talliesOf(node, choice),
      unrecorded: ("value" in node && isUnrecorded(node, choices)) || undefined,
      edited: "edit" in node || undefined,
      poses: (operation === "derive" && isProblem(fields)) || undefined,
    };
  });
  return parentsFirst(cards);
}

/** Every candidate leads to the choice, but one that a model picked among does so through that model's call. */
function parentsOf({ parents }: Node, { winners, losers }: Choice, byId: ReadonlyMap<string | undefined, Node>) {
  const pickers = parents.flatMap((id) => byId.get(id) ?? []).filter(pickedBy);
  const shown = new Set(pickers.flatMap((picker) => picker.parents));
  return [...new Set([...parents, ...winners, ...losers])].filter((id) => !shown.has(id));
}

function gistOf(node: Node, parent: Node | undefined): string {
  if (node.operation === "fork") return "";
  const call = callBehind(node, parent);
  return oneLine(`${call ? `${oneLine(call, 40)} → ` : ""}${thoughtText(node)}`, GIST);
}

function talliesOf(node: Node, choice: Choice | undefined): Pick<Card, "votes" | "fields"> {
  const votes = votesOf(node);
  const { place, fields } = choice?.tally ?? {};
  return {
    votes: votes && countsOf(votes, place),
    fields: fields && Object.entries(fields).map(([name, own]) => ({ name, votes: countsOf(own, 0) })),
  };
}

function countsOf(votes: readonly Vote[], winner: number | undefined): Count[] {
  const counts = votes.map(({ answer, unit, count }, place) => ({
    answer: oneLine(unit ? `${asText(answer)} ${unit}` : asText(answer), ANSWER),
    count,
    won: place === winner || undefined,
  }));
  return counts.sort((a, b) => Number(!a.won) - Number(!b.won));
}

export function kindOf(node: Node): Kind {
  if (votesOf(node)) return "vote";
  if (pickedBy(node)) return "pick";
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
