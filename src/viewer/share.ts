import { CoppiceError } from "../core/errors.ts";
import type { RunStore } from "../store/types.ts";
import { pageDocument } from "./document.ts";
import { openViews } from "./views.ts";

/** A run as one HTML file that works with no server. For an evaluation, that is its report. */
export function sharedPage(store: RunStore, id: string): string {
  const { run, thoughts } = openViews(store).whole(id);
  if (run.kind !== "solve") {
    if (run.report) return run.report;
    const why = run.kind === "batch" ? "A batch has no report" : `This evaluation is ${run.status}, with no report yet`;
    throw new CoppiceError("input", `${why}. Give the id of one of its rows, which "coppice view" lists.`);
  }
  const path = `runs/${encodeURIComponent(run.runId)}`;
  const answers = thoughts.map((thought) => [`${path}/thoughts/${thought.id}`, thought]);
  return pageDocument({ runId: run.runId, answers: { [path]: run, ...Object.fromEntries(answers) } });
}
