import type { Edit } from "../core/edits.ts";
import { CoppiceError } from "../core/errors.ts";
import type { Store } from "../core/events.ts";
import { ancestry } from "../core/graph.ts";
import type { Result } from "../core/result.ts";
import { methodName, newRunId } from "../core/run.ts";
import type { DeadEnd, Graph, Thought } from "../core/thought.ts";
import { quote } from "../files/problem.ts";
import type { RunStore, StoredSolve } from "../store/types.ts";
import { checkOptions, type Prepared, prepare } from "./prepare.ts";
import { type RunOptions, run } from "./run.ts";
import { overRecipe, SOLVE_OPTIONS, type SolveOptions } from "./solve.ts";

/** The model, task and method must be those of the run that is edited. */
export interface EditOptions<A = unknown> extends Omit<SolveOptions<A>, "store" | "seed" | "runId" | "replay"> {
  readonly store: RunStore;
}

export const NOT_REACHED =
  "This run did not reach the edited thought, so the edit had no effect. A lower budget, or a call that had failed and now worked, can do that.";

const OPTIONS = SOLVE_OPTIONS.filter((name) => !["seed", "runId", "replay"].includes(name));

/** Starts a new run from a stored one, with `text` in place of a thought. Both ids may be prefixes. */
export async function edit<A = string>(
  runId: string,
  thought: string,
  text: string,
  options: EditOptions<A>,
): Promise<Result<A>> {
  if (typeof options?.store?.graph !== "function") {
    throw new CoppiceError("input", "An edit needs the store that holds the run: { store: openStore(folder) }.");
  }
  checkOptions("edit", options, OPTIONS);
  const { store, context, approve, review, signal, onEvent } = options;
  const original = editableRun(store, runId);
  const change = editOf(store, original, thought, text);
  const prepared = await prepare(await overRecipe({ ...options, budget: options.budget ?? original.header.budget }));
  const edited = await editedRun(store, original, change, prepared);
  const result = (await run({ ...edited, context, approve, review, signal, onEvent })) as Result<A>;
  return isApplied(change, result.graph) ? result : { ...result, warnings: [...result.warnings, NOT_REACHED] };
}

export function editableRun(store: RunStore, id: string): StoredSolve {
  const stored = store.get(id);
  if (stored.kind !== "solve") {
    const advice = "Edit one of its rows: --out lists each row's runId.";
    throw new CoppiceError("input", `${stored.runId} is a whole ${stored.kind}, with no thoughts. ${advice}`);
  }
  if (stored.status === "running") {
    throw new CoppiceError("input", `Run ${stored.runId} is still running. Stop it, or let it finish.`);
  }
  return stored;
}

/** Finds the thought, and refuses one that a person cannot rewrite. */
export function editOf(store: RunStore, { runId }: StoredSolve, prefix: string, text: string): Edit {
  if (typeof text !== "string" || !text.trim()) {
    throw new CoppiceError("input", "The new text is empty. Give what the thought should have said.");
  }
  const graph = store.graph(runId);
  const [node, ...others] = [...graph.thoughts, ...graph.deadEnds].filter(({ id }) => prefix && id.startsWith(prefix));
  if (!node) {
    throw new CoppiceError("input", `Run ${runId} has no thought ${quote(prefix)}. List them: coppice show ${runId}`);
  }
  if (others.length > 0) {
    throw new CoppiceError("input", `Several thoughts of ${runId} start with ${quote(prefix)}. Give more of the id.`);
  }
  if (isWritten(node)) return { runId, thought: node.id, text };
  const nearest = ancestry(graph, node.parents[0] ?? "").findLast(isWritten);
  const advice = nearest ? ` The nearest before it that can is ${nearest.id.slice(0, 8)} (${nearest.step}).` : "";
  throw new CoppiceError("input", `No model wrote ${prefix} (${node.step}), so it cannot be edited.${advice}`);
}

/** The options of the new run. Nothing is stored or spent before the edit is known to fit. */
export async function editedRun(store: RunStore, original: StoredSolve, change: Edit, prepared: Prepared) {
  const { problem, seed } = original.header;
  const options: RunOptions = { ...prepared, problem, seed };
  await rehearse(store, original, change, options);
  return { ...options, store, runId: newRunId(), edit: change } satisfies RunOptions;
}

export function isApplied({ thought }: Edit, { thoughts }: Graph): boolean {
  return thoughts.some(({ edit }) => edit?.of === thought);
}

/** A reply that could not be used can be rewritten too. */
function isWritten(node: Thought | DeadEnd): boolean {
  if ("cause" in node) return node.cause !== "lost" && node.cause !== "stopped";
  return node.call !== undefined || node.edit !== undefined;
}

/** Replays the original with the edit in it. A replay calls no model and no tool, and ends at the first new call. */
async function rehearse(store: RunStore, { runId, header }: StoredSolve, change: Edit, options: RunOptions) {
  const history = await store.journal.read(header.root);
  const withEdit = [...history, { runId, key: change.thought, review: { text: change.text, isNew: true } }];
  const scratch: Store = { journal: { read: async () => withEdit, append: async () => {} }, record() {} };
  const { graph, reason } = await run({ ...options, runId, store: scratch, replay: true });
  if (isApplied(change, graph)) return;
  // The thought is there as it was, so it is the text that did not fit.
  if ([...graph.thoughts, ...graph.deadEnds].some(({ id }) => id === change.thought)) {
    throw new CoppiceError("input", reason);
  }
  const was = `${header.method} on ${header.model}, task ${header.task}`;
  const now = `${methodName(options.method)} on ${options.model.name}, task ${options.task.name}`;
  const cause =
    was === now
      ? "Its prompts, tools, files or model settings have changed since. Restore them, or solve it afresh."
      : `It was ${was}, and this is ${now}. Give the same as before.`;
  throw new CoppiceError("input", `Run ${runId} no longer leads to thought ${change.thought.slice(0, 8)}. ${cause}`);
}
