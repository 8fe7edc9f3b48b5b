import { hash, isRecord, type Json } from "../../core/json.ts";
import type { Usage } from "../../core/result.ts";
import type { Dataset } from "../../data/dataset.ts";
import type { JobStatus, RunStore, StoredJob } from "../../store/types.ts";
import type { Grader } from "../benchmark.ts";
import type { JobOptions } from "./options.ts";
import type { Variant } from "./trial.ts";

/** What a job is known by, beside its options. */
export interface JobWork {
  readonly kind: "eval" | "batch" | "tune";
  readonly dataset: Dataset;
  readonly variants: readonly Variant[];
  /** The user's own grader. */
  readonly grade?: Grader;
  /** What else sets this job apart from others on the same rows and variants. */
  readonly goal?: unknown;
}

/** Finds the job's id, and makes this process its owner in the store. A store that only journals keeps no jobs. */
export function claimJob(work: JobWork, options: JobOptions, store: Partial<RunStore> = {}) {
  const { kind, dataset, variants } = work;
  const jobOf = (id: string) => store.lookUp?.(id) as StoredJob | undefined;
  let id = options.runId === undefined ? idOf(work, options) : (jobOf(options.runId)?.header.rowsOf ?? options.runId);
  // A repeat is a new job, unless it goes on with one that was cut short.
  while (options.repeat && !options.runId && isFinished(jobOf(id))) id = hash([id]).slice(0, 12);
  const stored = jobOf(id);
  const finished = isFinished(stored) ? stored : undefined;
  const sources = variants[0]?.task.tools?.flatMap(({ sourceHash }) => sourceHash ?? []).join() || undefined;
  const epoch = (stored?.header.epoch ?? 0) + (finished || sources !== stored?.header.sources ? 1 : 0);

  const listed = (name: (variant: Variant) => string) => [...new Set(variants.map(name))].join(", ");
  const caption = {
    // Tuning starts with one method, and goes on to others.
    method: kind === "tune" ? "search" : listed((variant) => variant.spec),
    model: listed((variant) => variant.model.name),
    title: dataset.name,
  };
  const header = { runId: id, kind, ...caption, recipe: options.stored ?? {}, epoch, sources };
  store.startJob?.(header);

  return {
    id,
    epoch,
    /** What this job gave when it last finished. */
    earlierResult: finished?.result,

    /** A result with an id of its own is stored beside the earlier one. */
    finish(status: JobStatus, result: { readonly runId: string }, usage: Usage): void {
      if (finished && result.runId !== id) {
        store.finishJob?.(id, "finished", finished.result as Json, finished.usage ?? undefined);
        store.startJob?.({ ...header, runId: result.runId, rowsOf: id });
      }
      store.finishJob?.(result.runId, status, result, usage);
    },
  };
}

/** The same work has the same id, so that running it again resumes it. The total budget is left out, to be raised. */
function idOf(
  { kind, dataset, variants, grade, goal }: JobWork,
  { seed = 0, rowBudget = {}, repeat }: JobOptions,
): string {
  const tasks = variants.map(({ key, task }) => [key, task.name, task.instructions, task.answer.format]);
  const bases = variants.flatMap(({ knowledge }) => (knowledge ? [knowledge.id ?? "custom"] : []));
  const worlds = variants.flatMap(({ task }) =>
    [task.environment?.id ?? [], task.tools?.map(({ name }) => name) ?? []].flat(),
  );
  const asked = [...(grade ? [String(grade)] : []), ...(repeat ? [{ repeat }] : []), ...(goal ? [goal] : [])];
  return hash([kind, dataset.fingerprint, tasks, seed, rowBudget, ...bases, ...worlds, ...asked]).slice(0, 12);
}

function isFinished(job: StoredJob | undefined): boolean {
  return isRecord(job?.result) && job.result.status === "finished";
}
