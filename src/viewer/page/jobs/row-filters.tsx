import type { Facet } from "../../../store/job-types.ts";
import type { FacetsView, JobView, RowsView } from "../../jobs/api.ts";
import { useData } from "../hooks.ts";
import { amend, hrefOf } from "../route.ts";
import { Search } from "../run-list.tsx";
import { type JobRoute, jobPath, queryOf, useLast } from "./job-route.ts";
import { cellText } from "./row-parts.tsx";

type Counts = RowsView["counts"];

const seldom = () => ({ ms: 10_000 });
const named = (json = "null") => cellText(JSON.parse(json)).slice(0, 60) || "no answer";

export function RowFilters({ job, route, counts }: { job: JobView; route: JobRoute; counts: Counts }) {
  const { method, label, answer } = route;
  const isBatch = job.kind === "batch";
  const methods = job.table?.methods ?? [];
  const path = `${jobPath(job.runId)}/facets?${queryOf({ method })}`;
  const facets = useLast(useData<FacetsView>(path, job.status === "running" ? seldom : undefined).data);
  const narrowed = (change: JobRoute): JobRoute => ({ ...route, ...change, page: undefined });
  const shown: Partial<Record<keyof Counts, string | false>> = isBatch
    ? {
        all: "All",
        doubtful: "To review",
        accepted: job.table?.isTuned ? "Accepted" : "Answered",
        reviewed: "Reviewed",
        corrected: "Corrected",
      }
    : { all: "All", right: "Right", wrong: "Wrong", missed: methods.length > 1 && "Missed by every method" };
  const option = (facet: Facet, name: string) => ({
    name: `${name} (${facet.count.toLocaleString("en-US")})`,
    change: { label: facet.label, answer: facet.answer },
  });

  /** A list whose first entry is no filter. */
  function choice(title: string, none: JobRoute, options: readonly { name: string; change: JobRoute }[]) {
    const isChosen = (change: JobRoute) =>
      Object.entries(change).every(([name, value]) => route[name as keyof JobRoute] === value);
    const at = options.findIndex(({ change }) => isChosen(change));
    return (
      <select
        aria-label={title}
        value={at}
        onChange={({ target }) => amend(narrowed(options[Number(target.value)]?.change ?? none))}
      >
        <option value={-1}>Any {title.toLowerCase()}</option>
        {options.map(({ name, change }, index) => (
          <option key={JSON.stringify(change)} value={index}>
            {name}
          </option>
        ))}
      </select>
    );
  }

  const noClass = { label: undefined, answer: undefined };
  const { classes = [], confusions = [] } = facets ?? {};
  return (
    <div className="row-filters">
      <nav className="chips" aria-label="Filters">
        {Object.entries({ ...shown, unanswered: counts.unanswered > 0 && "No answer" }).map(
          ([id, name]) =>
            name && (
              <a
                key={id}
                href={hrefOf(narrowed({ show: id === "all" ? undefined : id }))}
                aria-current={id === (route.show ?? "all") || undefined}
              >
                {name} <b>{counts[id as keyof Counts].toLocaleString("en-US")}</b>
              </a>
            ),
        )}
      </nav>
      {methods.length > 1 &&
        choice(
          "Method",
          { method: undefined },
          methods.map((name) => ({ name, change: { method: name } })),
        )}
      {(classes.length > 1 || label || answer) &&
        choice(
          isBatch ? "Answer" : "Label",
          noClass,
          classes.map((one) => option(one, named(one.label ?? one.answer))),
        )}
      {confusions.length > 0 &&
        choice(
          "Confusion",
          noClass,
          confusions.map((one) => option(one, `${named(one.label)} → ${named(one.answer)}`)),
        )}
      <Search route={narrowed({})} label="Search rows" placeholder="Search rows" />
    </div>
  );
}
