import type { StoredRow } from "../../../store/job-types.ts";
import type { SolveView } from "../../api.ts";
import { nowAndThen, useData } from "../hooks.ts";
import { hrefOf } from "../route.ts";
import { type JobRoute, jobPath } from "./job-route.ts";
import { cellText, isCorrected, Verdict } from "./row-parts.tsx";

/** The row of an evaluation or a batch that this run answered. The run itself never holds a label. */
export function useRowOf({ parent = "", runId }: SolveView): StoredRow | undefined {
  const { data } = useData<Partial<StoredRow>>(`${jobPath(parent)}/runs/${encodeURIComponent(runId)}`, nowAndThen);
  return data?.line === undefined ? undefined : (data as StoredRow);
}

/** A run's grade and label, or what a person said of its answer. */
export function Grade({ run, row }: { run: SolveView; row: StoredRow }) {
  const inReview: JobRoute = { run: run.parent, tab: "review", row: String(row.line) };
  return (
    <p className="grade">
      {(row.correct === undefined || row.status !== "answered") && <Verdict row={row} />}
      {row.label !== undefined && (
        <span className="clip" title={cellText(row.label)}>
          Label: <bdi className="strong">{cellText(row.label)}</bdi>
        </span>
      )}
      {isCorrected(row) && (
        <span className="clip">
          to <bdi className="strong">{cellText(row.review?.answer)}</bdi>
        </span>
      )}
      {row.correct === undefined && row.label === undefined && <a href={hrefOf(inReview)}>Review</a>}
    </p>
  );
}
