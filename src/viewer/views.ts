import { CoppiceError } from "../core/errors.ts";
import { questionOf } from "../core/task.ts";
import { renderHtml } from "../eval/html/page.ts";
import type { Report } from "../eval/report.ts";
import type { RunStore, StoredJob, StoredSolve, Trace } from "../store/types.ts";
import type { JobView, RunView, SolveView, ThoughtView } from "./api.ts";
import { cardsOf } from "./cards.ts";
import { spansOf } from "./spans.ts";
import { thoughtViews } from "./thought-view.ts";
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
    if (stored.kind !== "solve") return { run: jobView(stored, revision), thought: () => undefined };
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
    spans: spansOf(trace, began),
    episodes: episodesOf(trace.graph),
  };
}

function jobView({ header: _header, result, ...listing }: StoredJob, revision: string): JobView {
  const report = listing.kind === "eval" && result ? renderHtml(result as unknown as Report) : undefined;
  return { ...listing, revision, report };
}
