import { renderHtml } from "../../eval/html/page.ts";
import type { Report } from "../../eval/report.ts";
import { reviewsElsewhere } from "../../eval/review/topic.ts";
import { renderTuneHtml } from "../../eval/tune/html.ts";
import type { RunStore, StoredJob } from "../../store/types.ts";
import { isUpload } from "../../store/uploads.ts";
import type { JobView, Limits } from "./api.ts";

/** Rows start in order, so those under way are among the newest runs. */
const NEWEST_RUNS = 64;
const REPORTS = { eval: renderHtml, tune: renderTuneHtml, batch: undefined };

export function jobView(store: RunStore, { header, result, ...listing }: StoredJob, revision: string): JobView {
  const { runId, kind, status } = listing;
  const isRunning = status === "running";
  const table = store.jobRows.table(runId);
  const progress = store.jobRows.progress(runId);
  // A job that was finished keeps that result while it is run again, and after that attempt is killed.
  const ending: Partial<Report> & { out?: string } = Object(result).status === status ? Object(result) : {};
  const { data, folder, settings } = header.recipe;
  const { maxCost, maxCalls }: Limits = Object(settings);
  return {
    ...listing,
    revision,
    usage: listing.usage ?? progress?.usage ?? null,
    activity: isRunning
      ? store.list({ parent: runId, limit: NEWEST_RUNS }).find((run) => run.activity)?.activity
      : undefined,
    report: result ? REPORTS[kind]?.(result as never) : undefined,
    table: table && { total: table.total, methods: table.methods, isTuned: table.isTuned },
    progress,
    reason: ending.reason,
    // A report has them itself, and the page needs no advice to open it.
    warnings: (kind === "batch" && ending.warnings?.filter((text) => !text.includes("coppice view"))) || [],
    origin: folder === undefined ? "code" : isUpload(data) ? "page" : "command",
    limits: { maxCost, maxCalls },
    out: ending.out,
    elsewhere: table?.form && !isRunning ? reviewsElsewhere(store.reviews, runId, table.form.id) : undefined,
  };
}
