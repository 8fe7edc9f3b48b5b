/** Takes nodes out of a graph, and joins their children to their parents. Parents must come before children. */
export function hideNodes<T extends { readonly id: string; readonly parents: readonly string[] }>(
  nodes: readonly T[],
  isHidden: (node: T) => boolean,
): T[] {
  const standIns = new Map<string, readonly string[]>();
  const kept: T[] = [];
  for (const node of nodes) {
    const isAffected = node.parents.some((id) => standIns.has(id));
    const parents = isAffected ? [...new Set(node.parents.flatMap((id) => standIns.get(id) ?? id))] : node.parents;
    if (isHidden(node)) standIns.set(node.id, parents);
    else kept.push(isAffected ? { ...node, parents } : node);
  }
  return kept;
}
