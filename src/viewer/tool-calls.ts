import { hash } from "../core/json.ts";
import type { RunStore } from "../store/types.ts";

/** The tools that a run called after a thought, and that may have changed the world. An edit does not undo those. */
export async function toolsCalledAfter(store: RunStore, runId: string, thought: string): Promise<string[]> {
  const { thoughts } = store.trace(runId).graph;
  const history = await store.journal.read(thoughts[0]?.id ?? "");
  const own = history.filter((entry) => entry.runId === runId);
  // Only a call that is not safe to repeat is journalled as started.
  const started = new Set(own.filter(({ effect }) => effect?.state === "started").map(({ key }) => key));
  const results = new Set(
    own.flatMap(({ key, effect }) => (effect?.state === "done" && started.has(key) ? hash([key, effect.result]) : [])),
  );
  const after = new Set([thought]);
  for (const { id, parents } of thoughts) if (parents.some((parent) => after.has(parent))) after.add(id);
  return [...new Set(thoughts.filter(({ id }) => after.has(id) && results.has(id)).map(({ step }) => step))];
}
