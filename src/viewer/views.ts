import type { Move } from "../core/environment.ts";
import { CoppiceError } from "../core/errors.ts";
import { groupBy } from "../core/json.ts";
import { questionOf } from "../core/task.ts";
import type { RunStore, StoredJob, StoredSolve, Trace } from "../store/types.ts";
import type { RunView, SolveView, ThoughtView } from "./api.ts";
import { isTypeable } from "./asked.ts";
import { cardsOf, kindOf } from "./cards.ts";
import { jobView } from "./jobs/job-view.ts";
import { timelineOf } from "./spans.ts";
import { actionsOf, fieldsOf, moveOf, type Node, thoughtText } from "./thought-text.ts";
import { episodesOf } from "./transcript.ts";

/** Enough for two runs side by side, in two tabs. */
const REMEMBERED = 4;
const QUESTION_CHARACTERS = 2000;

interface Views {
  readonly run: RunView;
  readonly thought: (id: string) => ThoughtView | undefined;
}

/** Reads runs as the page shows them. A run is read again only when it has changed. */
export function openViews(store: RunStore) {
  const recent = new Map<string, Views>();

  function read(id: string): Views {
    // First, so that whatever is written while the run is read makes the next revision differ.
    const revision = store.revision(id);
    const views = recent.get(revision) ?? build(store.get(id), revision);
    recent.delete(revision);
    recent.set(revision, views);
    for (const old of [...recent.keys()].slice(0, -REMEMBERED)) recent.delete(old);
    return views;
  }

  function build(stored: StoredSolve | StoredJob, revision: string): Views {
    if (stored.kind !== "solve") return { run: jobView(store, stored, revision), thought: () => undefined };
    const trace = store.trace(stored.runId);
    return { run: solveView(stored, trace, revision), thought: thoughtViews(trace) };
  }

  function thoughtOf({ run, thought }: Views, id: string): ThoughtView {
    const found = thought(id);
    if (!found) throw new CoppiceError("input", `Run ${run.runId} has no thought ${id}.`);
    const edit = run.kind === "solve" ? run.edit : undefined;
    return edit && found.replaces === edit.thought ? { ...found, before: draftIn(edit.runId, edit.thought) } : found;
  }

  function draftIn(runId: string, id: string): string | undefined {
    try {
      return read(runId).thought(id)?.draft;
    } catch (error) {
      // The run that was edited has been deleted.
      if (error instanceof CoppiceError && error.code === "input") return undefined;
      throw error;
    }
  }

  return {
    run: (id: string): RunView => read(id).run,
    thought: (runId: string, id: string): ThoughtView => thoughtOf(read(runId), id),
    /** A run and all its thoughts, from one state of the store. */
    whole(id: string) {
      const views = read(id);
      return { run: views.run, thought: (thought: string) => thoughtOf(views, thought) };
    },
  };
}

/** It leaves out the recipe, which names the user's folders, since a view may be shared. */
function solveView({ header, ...listing }: StoredSolve, trace: Trace, revision: string): SolveView {
  const { root, problem, task, seed, parent, edit } = header;
  const began = trace.times.get(root) ?? listing.startedAt;
  return {
    ...listing,
    revision,
    question: questionOf(problem).slice(0, QUESTION_CHARACTERS),
    task,
    seed,
    parent,
    edit,
    cards: cardsOf(trace.graph, listing.summary?.thought),
    began,
    ...timelineOf(trace, began, listing.summary?.usage),
    typeable: isTypeable(header),
    fromCode: !parent && header.recipe?.folder === undefined,
    episodes: episodesOf(trace.graph),
  };
}

/** Gives a function that finds all that is known of one thought or dead end. */
function thoughtViews({ graph, calls }: Trace): (id: string) => ThoughtView | undefined {
  const nodes = new Map<string, Node>([...graph.thoughts, ...graph.deadEnds].map((node) => [node.id, node]));
  const callsByKey = new Map(calls.map((call) => [call.key, call]));
  const listing = new Set(graph.thoughts.filter(({ part }) => part).map(({ call }) => call));
  const scores = groupBy(graph.scores, ({ thought }) => thought);

  function draftOf(node: Node): string | undefined {
    if ("edit" in node) return node.edit?.text;
    const entry = callsByKey.get(node.call ?? "")?.entry;
    if (!entry?.reply || entry.stop) return undefined;
    // An action that was asked for apart carries the thought before it, which an edit of the action cannot change.
    const move = moveOf(node);
    if (move && node.step === "action") return actionText(move);
    // A reply that lists several thoughts, or calls a tool, is not the text of this one.
    return listing.has(node.call) || move ? thoughtText(node) : entry.reply.text;
  }

  function beforeOf(node: Node): string | undefined {
    const parent = nodes.get(node.parents[0] ?? "");
    if (!parent || "cause" in node || kindOf(node) !== "refine" || "critique" in fieldsOf(node)) return undefined;
    // A critique carries the reply that it is about.
    const { of } = fieldsOf(parent);
    return typeof of === "string" ? of : thoughtText(parent);
  }

  return (id) => {
    const node = nodes.get(id);
    if (!node) return undefined;
    const common = { id, call: callsByKey.get(node.call ?? ""), scores: scores.get(id) ?? [], draft: draftOf(node) };
    if ("cause" in node) return { ...common, text: thoughtText(node), cause: node.cause };
    const text = node.edit?.text ?? thoughtText(node);
    const { thought: words = "", ...acts } = (node.step === "thought" && moveOf(node)) || {};
    const move = actionText(acts) ? { words, action: actionText(acts) } : undefined;
    return { ...common, text, move, value: node.value, before: beforeOf(node), replaces: node.edit?.of };
  };
}

/** What a move does, as an edit would write it. */
function actionText(move: Move): string {
  if (move.final !== undefined) return `Answer: ${move.final.replace(/^Answer: /, "")}`;
  return actionsOf(move)
    .map((action) => `Action: ${action}`)
    .join("\n");
}
