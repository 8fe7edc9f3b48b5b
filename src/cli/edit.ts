import type { Edit } from "../core/edits.ts";
import { hash } from "../core/json.ts";
import type { Graph, Thought } from "../core/thought.ts";
import type { RunStore } from "../store/index.ts";
import { prepareEdit } from "./edit-run.ts";
import { readProblem } from "./read-problem.ts";
import { withStore } from "./setup.ts";
import { type RunFlags, watch } from "./solve.ts";

/** `coppice edit ID THOUGHT TEXT`. Returns the exit code. */
export function editCommand(id: string, thought: string, given: string, flags: RunFlags): Promise<number> {
  return withStore(flags, async (store) => {
    const text = given === "-" ? await readProblem(given, undefined, flags.interactive) : given;
    const options = await prepareEdit(store, id, thought, text, flags);
    const edit = options.edit as Edit;
    const graph = store.graph(edit.runId);
    const changes = await changesAfter(store, graph, edit);
    if (changes.length > 0) {
      const tools = [...new Set(changes.map(({ step }) => step))].join(", ");
      process.stderr.write(
        `Warning: after that thought, run ${edit.runId} called ${tools}. That is not undone, and may be done again.\n`,
      );
    }
    const settled = new Set([...graph.thoughts, ...graph.deadEnds].map((node) => node.id));
    return watch(options, flags, settled);
  });
}

/** The calls that followed from the thought, and may have changed the world. Only such a call is journalled as started. */
async function changesAfter(store: RunStore, { thoughts }: Graph, { runId, thought }: Edit): Promise<Thought[]> {
  const history = await store.journal.read(thoughts[0]?.id ?? "");
  const own = history.filter((entry) => entry.runId === runId);
  const started = new Set(own.filter(({ effect }) => effect?.state === "started").map(({ key }) => key));
  const results = own.flatMap(({ key, effect }) =>
    effect?.state === "done" && started.has(key) ? [hash([key, effect.result])] : [],
  );
  const after = new Set([thought]);
  for (const { id, parents } of thoughts) if (parents.some((parent) => after.has(parent))) after.add(id);
  return thoughts.filter(({ id }) => after.has(id) && results.includes(id));
}
