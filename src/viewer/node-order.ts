import { groupBy } from "../core/json.ts";
import type { Graph } from "../core/thought.ts";
import { isObserved, type Node } from "./thought-text.ts";

const isResult = (node: Node): boolean => node.operation === "act" || ("value" in node && isObserved(node.value));

/** Thoughts and dead ends, parents first. The results of one move stand together, in the order of its calls. */
export function inCallOrder({ thoughts, deadEnds }: Graph): Node[] {
  const nodes = [...thoughts, ...deadEnds];
  const results = groupBy(nodes.filter(isResult), ({ parents }) => parents[0] ?? "");
  return nodes.flatMap((node) => {
    const together = isResult(node) ? results.get(node.parents[0] ?? "") : undefined;
    if (!together) return [node];
    return together[0] === node ? together.toSorted((a, b) => a.index - b.index) : [];
  });
}

/** Keeps the order, but for moving each node after the last of its parents. */
export function parentsFirst<T extends { id: string; parents: readonly string[] }>(nodes: readonly T[]): T[] {
  const unplaced = new Set(nodes.map(({ id }) => id));
  const waiting = new Map<string, T[]>();
  const ordered: T[] = [];
  for (const node of nodes) {
    const due = [node];
    for (const next of due) {
      const parent = next.parents.findLast((id) => unplaced.has(id));
      if (parent === undefined) {
        unplaced.delete(next.id);
        ordered.push(next);
        due.push(...(waiting.get(next.id) ?? []));
      } else if (!waiting.get(parent)?.push(next)) waiting.set(parent, [next]);
    }
  }
  return [...ordered, ...nodes.filter(({ id }) => unplaced.has(id))];
}
