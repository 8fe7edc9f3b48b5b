import type { EventBody } from "./events.ts";
import type { Choice, DeadEnd, Graph, Lineage, Score, Thought } from "./thought.ts";

export interface GraphBuilder {
  /** Returns false for an event that says what the graph already holds. */
  add(event: EventBody): boolean;
  build(): Graph;
}

const compare = (a: string, b: string): number => (a < b ? -1 : a > b ? 1 : 0);
const byKey = <T>(map: Map<string, T>): [string, T][] => [...map].sort(([a], [b]) => compare(a, b));

/** Folds events, live or stored, into a graph. */
export function graphBuilder(): GraphBuilder {
  const nodes = new Map<string, Thought | DeadEnd>();
  const scores = new Map<string, Score>();
  const pruned = new Map<string, string | undefined>();
  const choices = new Map<string, Choice>();
  return {
    add(event) {
      if (event.type === "thought") return put(nodes, event.thought.id, event.thought);
      if (event.type === "dead-end") return put(nodes, event.deadEnd.id, event.deadEnd);
      if (event.type === "score") return put(scores, `${event.score.thought} ${event.score.judge}`, event.score);
      if (event.type === "choice") return put(choices, event.choice.thought, event.choice);
      if (event.type === "pruned") for (const id of event.thoughts) pruned.set(id, pruned.get(id) ?? event.reason);
      return true;
    },
    build() {
      const ordered = inLayers(nodes.values());
      const reasons = byKey(pruned).filter((entry): entry is [string, string] => entry[1] !== undefined);
      return {
        thoughts: ordered.filter((node): node is Thought => !("cause" in node)),
        deadEnds: ordered.filter((node): node is DeadEnd => "cause" in node),
        scores: byKey(scores).map(([, score]) => score),
        pruned: [...pruned.keys()].sort(),
        ...(reasons.length > 0 && { reasons: Object.fromEntries(reasons) }),
        ...(choices.size > 0 && { choices: byKey(choices).map(([, choice]) => choice) }),
      };
    },
  };
}

function put<T>(map: Map<string, T>, key: string, value: T): boolean {
  if (map.has(key)) return false;
  map.set(key, value);
  return true;
}

/** A thought and all that it descends from, parents first. */
export function ancestry({ thoughts }: Graph, id: string): Thought[] {
  const wanted = new Set([id]);
  const line: Thought[] = [];
  for (const thought of thoughts.toReversed()) {
    if (!wanted.delete(thought.id)) continue;
    line.push(thought);
    for (const parent of thought.parents) wanted.add(parent);
  }
  return line.reverse();
}

/** The volume and the latency of a thought, counted in thoughts that a model wrote. */
export function reach(graph: Graph, id: string): { volume: number; latency: number } {
  const hops = new Map<string, number>();
  let volume = 0;
  for (const thought of ancestry(graph, id)) {
    const written = thought.call ? 1 : 0;
    volume += written;
    hops.set(thought.id, written + thought.parents.reduce((most, parent) => Math.max(most, hops.get(parent) ?? 0), 0));
  }
  return { volume, latency: hops.get(id) ?? 0 };
}

/** Sorts by depth, then under the first parent. Parents must come before their children in `nodes`. */
function inLayers<T extends Lineage>(nodes: Iterable<T>): T[] {
  const depths = new Map<string, number>();
  const layers: T[][] = [];
  for (const node of nodes) {
    const depth = node.parents.reduce((deepest, id) => Math.max(deepest, (depths.get(id) ?? -1) + 1), 0);
    depths.set(node.id, depth);
    if (layers[depth]) layers[depth].push(node);
    else layers[depth] = [node];
  }
  const ordered: T[] = [];
  const ranks = new Map<string | undefined, number>();
  const under = (node: T): number => ranks.get(node.parents[0]) ?? 0;
  const inOrder = (a: T, b: T): number =>
    under(a) - under(b) ||
    compare(a.step, b.step) ||
    a.index - b.index ||
    (a.part ?? 0) - (b.part ?? 0) ||
    compare(a.id, b.id);
  for (const layer of layers) {
    for (const node of layer.length > 1 ? layer.sort(inOrder) : layer) {
      ranks.set(node.id, ordered.length);
      ordered.push(node);
    }
  }
  return ordered;
}
