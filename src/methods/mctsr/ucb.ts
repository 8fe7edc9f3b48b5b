import { mean } from "../statistics.ts";

/** A whole answer in the search tree. Its rewards run from 0 to 100, and it has at least one. */
export interface Node {
  readonly parent?: Node;
  readonly children: Node[];
  rewards: readonly number[];
}

/** Halfway between the worst reward and the mean, so that one harsh mark counts. */
export function quality({ rewards }: Node): number {
  return (Math.min(...rewards) + (mean(rewards) ?? 0)) / 2;
}

/** Back-propagation. It is worked out from the leaves each time, so a new reward reaches every ancestor. */
export function backedUp(node: Node): number {
  if (node.children.length === 0) return quality(node);
  return (quality(node) + Math.max(...node.children.map(backedUp))) / 2;
}

export function ucb(node: Node, explore: number): number {
  const parentVisits = node.parent?.rewards.length ?? 0;
  return backedUp(node) + explore * Math.sqrt(Math.log(parentVisits + 1) / (node.rewards.length + 0.00001));
}

/** A node is used up once it has `limit` children and one of them is as good as it is. */
export function isExpandable(node: Node, limit: number): boolean {
  return node.children.length < limit || Math.max(...node.children.map(quality)) < quality(node);
}

/** What the final choice maximises. */
export function merit(node: Node, explore: number): number {
  return 0.5 * Math.min(...node.rewards) + 0.3 * node.rewards.length + 0.2 * ucb(node, explore);
}

/** Sparse activation: the `top` nodes of each layer by quality, in the order given. */
export function topOfEachLayer<N extends Node>(nodes: readonly N[], top: number): N[] {
  const depthOf = (node: Node): number => (node.parent ? depthOf(node.parent) + 1 : 0);
  const taken: number[] = [];
  const active = new Set<N>();
  for (const node of nodes.toSorted((a, b) => quality(b) - quality(a))) {
    const depth = depthOf(node);
    taken[depth] = (taken[depth] ?? 0) + 1;
    if (taken[depth] <= top) active.add(node);
  }
  return nodes.filter((node) => active.has(node));
}

/** Ties go to the earliest. */
export function highest<N>(nodes: readonly N[], value: (node: N) => number): N | undefined {
  const values = nodes.map(value);
  return nodes[values.indexOf(Math.max(...values))];
}
