import { plural } from "../../../eval/format.ts";
import type { StoredRow } from "../../../store/job-types.ts";
import type { JobView, RowsView } from "../../jobs/api.ts";
import { PAGE_ROWS } from "../../jobs/paging.ts";
import { useData } from "../hooks.ts";
import { Command, Empty, Loading, Notice } from "../parts.tsx";
import { hrefOf } from "../route.ts";
import { type JobRoute, jobPath, queryOf, useLast } from "./job-route.ts";
import { RowFilters } from "./row-filters.tsx";
import { cellText, isCorrected, shareText, Verdict } from "./row-parts.tsx";

const whileItChanges = (view: RowsView | undefined) => ({
  ms: 500,
  query: view && `&known=${encodeURIComponent(view.revision)}`,
});

/** The table of a batch's rows, or of an evaluation's under each method. */
export function Rows({ job, route }: { job: JobView; route: JobRoute }) {
  const { data, error } = useData<RowsView>(`${jobPath(job.runId)}/rows?${queryOf(route, "page")}`, whileItChanges);
  const view = useLast(data);
  if (!view) return error ? <Notice tone="bad">{error}</Notice> : <Loading />;
  const found = view.counts[(route.show ?? "all") as keyof RowsView["counts"]] ?? 0;
  return (
    <>
      {job.kind === "batch" && <ToReview job={job} route={route} counts={view.counts} />}
      <RowFilters job={job} route={route} counts={view.counts} />
      {error && <Notice tone="bad">{error}</Notice>}
      {view.rows.length > 0 ? (
        <Table job={job} route={route} rows={view.rows} isStale={!data} />
      ) : (
        <Empty title={queryOf(route, "page").size > 0 ? "No row matches" : "No rows yet"} />
      )}
      <Pages route={route} found={found} />
    </>
  );
}

function ToReview({ job, route, counts }: { job: JobView; route: JobRoute; counts: RowsView["counts"] }) {
  const { runId, status, table, out } = job;
  const { doubtful, reviewed, unreviewed, sampled, all } = counts;
  const { answer, search } = route;
  const doubts: JobRoute = { run: runId, tab: "review", show: "doubtful", sort: "score", answer, search };
  const sample: JobRoute = { run: runId, tab: "review", show: "unreviewed", sort: "random" };
  // A sample of some of the rows would say nothing of the rest.
  const canSample = status !== "running" && all === table?.total && unreviewed > 0;
  return (
    <div className="to-review">
      {doubtful > 0 && (
        <a className="button primary" href={hrefOf(doubts)}>
          Review {plural(doubtful, "doubtful row")}
        </a>
      )}
      {canSample && (
        <a className="button" href={hrefOf(sample)}>
          {sampled > 0 ? `Add to the random sample of ${sampled.toLocaleString("en-US")}` : "Review a random sample"}
        </a>
      )}
      <p className="muted">
        {out && reviewed > 0 && job.origin === "command" ? (
          <>
            The download has every review. <bdi>{out}</bdi> gets them from <Command text={`coppice resume ${runId}`} />
          </>
        ) : (
          "Each review is a label for the next tune. Only a random sample can certify an error rate."
        )}
      </p>
    </div>
  );
}

function Table({
  job,
  route,
  rows,
  isStale,
}: {
  job: JobView;
  route: JobRoute;
  rows: readonly StoredRow[];
  isStale: boolean;
}) {
  const isBatch = job.kind === "batch";
  const isTuned = job.table?.isTuned;
  const hasMethods = (job.table?.methods.length ?? 0) > 1;
  const heading = (name: string, column: string, sort?: string) => (
    <Heading route={route} {...{ name, column, sort }} />
  );

  function hrefFor({ line, runId }: StoredRow): string | undefined {
    const inReview: JobRoute = { ...route, tab: "review", page: undefined, row: String(line) };
    return isBatch ? hrefOf(inReview) : runId === null ? undefined : hrefOf({ run: runId });
  }

  return (
    <table className="runs job-rows" aria-busy={isStale}>
      <thead>
        <tr>
          {heading("Row", "id", "row")}
          {heading(isBatch ? "Input" : "Question", "input")}
          {hasMethods && heading("Method", "method")}
          {!isBatch && heading("Label", "value", "label")}
          {heading("Answer", isBatch ? "result" : "value", "answer")}
          {heading(isTuned ? "Confidence" : "Agreement", "share", "score")}
          {heading(isBatch ? "State" : "Grade", "verdict", "status")}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr key={row.line}>
            <td className="muted">
              <bdi>{row.id}</bdi>
            </td>
            <td>
              <a href={hrefFor(row)} title={row.question}>
                <bdi>{cellText(row.question) || "(empty)"}</bdi>
              </a>
            </td>
            {hasMethods && <td className="muted">{row.method}</td>}
            {!isBatch && (
              <td>
                <bdi>{cellText(row.label)}</bdi>
              </td>
            )}
            <td>
              <bdi className="strong">{cellText(row.review?.answer ?? row.answer)}</bdi>{" "}
              {isCorrected(row) && <del className="muted">{cellText(row.answer)}</del>}
              {row.answer === null && !row.review && <span className="muted">{row.reason}</span>}
            </td>
            <td className="column-share muted">{shareText(isTuned ? row.confidence : row.agreement)}</td>
            <td>
              <Verdict row={row} />
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function Heading({ route, name, column, sort }: { route: JobRoute; name: string; column: string; sort?: string }) {
  const isSorted = sort === (route.sort ?? "row");
  const way = route.descending ? "descending" : "ascending";
  const sorted: JobRoute = { ...route, sort, descending: isSorted && !route.descending ? "1" : "", page: "" };
  return (
    <th className={`column-${column}`} aria-sort={isSorted ? way : undefined}>
      {sort ? <a href={hrefOf(sorted)}>{name}</a> : name}
    </th>
  );
}

function Pages({ route, found }: { route: JobRoute; found: number }) {
  const page = Number(route.page ?? 0);
  if (page === 0 && found <= PAGE_ROWS) return null;
  const link = (name: string, to: number) => {
    const paged: JobRoute = { ...route, page: to > 0 ? String(to) : "" };
    return (
      <a className="button" href={hrefOf(paged)}>
        {name}
      </a>
    );
  };
  const [first, last] = [page * PAGE_ROWS + 1, Math.min(found, (page + 1) * PAGE_ROWS)];
  return (
    <nav className="pages" aria-label="Pages">
      {page > 0 && link("Previous", page - 1)}
      {first <= last && (
        <span className="muted">
          {first.toLocaleString("en-US")} to {last.toLocaleString("en-US")} of {found.toLocaleString("en-US")}
        </span>
      )}
      {last < found && link("Next", page + 1)}
    </nav>
  );
}
