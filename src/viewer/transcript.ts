import type { Graph } from "../core/thought.ts";
import type { Line } from "./api.ts";
import { inCallOrder } from "./node-order.ts";
import { actionsOf, callBehind, fieldsOf, isObserved, moveOf, type Node, thoughtText } from "./thought-text.ts";

/** Each episode of an agent, line by line. A run with no agent in it has none. */
export function episodesOf(graph: Graph): Line[][] {
  const episodes: Line[][] = [];
  const episodeOf = new Map<string, Line[]>();
  const byId = new Map<string | undefined, Node>(graph.thoughts.map((thought) => [thought.id, thought]));
  for (const node of inCallOrder(graph)) {
    let episode = node.parents.map((id) => episodeOf.get(id)).find(Boolean);
    const isTurn = "cause" in node ? episode || node.operation === "act" : moveOf(node) || isObserved(node.value);
    if (!isTurn) continue;
    if (!episode) {
      episode = [];
      episodes.push(episode);
    }
    episodeOf.set(node.id, episode);
    const of = callBehind(node, byId.get(node.parents[0]));
    episode.push(...linesOf(node, episode.at(-1)).map((line) => ({ ...line, of })));
  }
  return episodes.filter((lines) => lines.length > 0);
}

function linesOf(node: Node, last: Line | undefined): Line[] {
  const line = (role: Line["role"], text: string): Line => ({
    thought: node.id,
    role,
    text,
    edited: "edit" in node || undefined,
    fault: fieldsOf(node).fault !== undefined || undefined,
  });
  if ("cause" in node) return [line(node.detail === "waiting" ? "Waiting" : "Stopped", thoughtText(node))];
  if (isObserved(node.value)) return node.value.observation ? [line("Observation", node.value.observation)] : [];
  const { thought, final, ...move } = moveOf(node) ?? {};
  // An action that was asked for apart carries the thought before it.
  const isNew = thought && !(node.step === "action" && last?.text === thought);
  return [
    ...(isNew ? [line("Thought", thought)] : []),
    ...actionsOf(move).map((action) => line("Action", action)),
    ...(final === undefined ? [] : [line("Answer", final.replace(/^Answer: /, ""))]),
  ];
}
