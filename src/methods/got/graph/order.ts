export const MOST_OPERATIONS = 1000;

interface Vertex {
  readonly id: string;
  readonly inputs: readonly string[];
}

/** The vertices with each after its inputs, or what makes that impossible. `given` ids exist from the start. */
export function inOrder<V extends Vertex>(
  vertices: readonly V[],
  noun: string,
  given: readonly string[] = [],
): { readonly order: V[] } | { readonly error: string } {
  const readers = new Map<string, V[]>(given.map((id) => [id, []]));
  for (const { id } of vertices) {
    if (readers.has(id)) return { error: `The id "${id}" is taken. Give each ${noun} its own.` };
    readers.set(id, []);
  }
  const waiting = new Map<V, number>();
  for (const vertex of vertices) {
    const absent = vertex.inputs.find((id) => !readers.has(id));
    if (absent !== undefined) return { error: `The ${noun} "${vertex.id}" needs "${absent}", which does not exist.` };
    const needs = vertex.inputs.filter((id) => !given.includes(id));
    for (const id of needs) readers.get(id)?.push(vertex);
    waiting.set(vertex, needs.length);
  }

  const order = vertices.filter((vertex) => waiting.get(vertex) === 0);
  for (const { id } of order) {
    for (const reader of readers.get(id) ?? []) {
      waiting.set(reader, (waiting.get(reader) ?? 0) - 1);
      if (waiting.get(reader) === 0) order.push(reader);
    }
  }
  if (order.length === vertices.length) return { order };
  const cycle = findCycle(vertices.filter((vertex) => waiting.get(vertex) !== 0));
  return { error: `There is a cycle: ${cycle.map((id) => `"${id}"`).join(" needs ")}. Remove one of those links.` };
}

/** Each stuck vertex waits for another, so following them has to come round. */
function findCycle(stuck: readonly Vertex[]): string[] {
  const byId = new Map(stuck.map((vertex) => [vertex.id, vertex]));
  const path: string[] = [];
  let id = stuck[0]?.id ?? "";
  while (!path.includes(id)) {
    path.push(id);
    id = byId.get(id)?.inputs.find((input) => byId.has(input)) ?? id;
  }
  return [...path.slice(path.indexOf(id)), id];
}
