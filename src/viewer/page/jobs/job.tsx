import type { SyntheticEvent } from "react";
import type { JobView } from "../../jobs/api.ts";
import { useKeptScroll } from "../kept.ts";
import { Tabs } from "../parts.tsx";
import { hrefOf } from "../route.ts";
import { Facts } from "../run-header.tsx";
import { JOB_NAMES, RunList } from "../run-list.tsx";
import { CompareJobs } from "./compare-jobs.tsx";
import { Download } from "./download.tsx";
import type { JobRoute } from "./job-route.ts";
import { JobState } from "./job-state.tsx";
import { Review } from "./review.tsx";
import { Rows } from "./rows.tsx";

/** An evaluation, a batch or a search for a recipe. */
export function Job({ job, route }: { job: JobView; route: JobRoute }) {
  const { runId, kind, status, question, report, table } = job;
  const names = {
    ...(report && { report: "Report" }),
    rows: kind === "tune" ? "Runs" : "Rows",
    ...(table && status === "running" && { running: "Under way" }),
    ...(table && report && kind === "eval" && { compare: "Compare" }),
  };
  const tab = route.tab && Object.hasOwn(names, route.tab) ? route.tab : report ? "report" : "rows";
  const scroller = useKeptScroll(`job ${tab}`);
  if (route.tab === "review" && kind === "batch" && table) return <Review job={job} route={route} />;

  const tabs = Object.entries(names).map(([id, name]) => ({
    name,
    href: hrefOf({ run: runId, tab: id }),
    current: id === tab,
  }));
  return (
    <>
      <header className="run-header">
        <div className="run-about">
          <h1>
            {JOB_NAMES[kind]} of <bdi>{question}</bdi>
          </h1>
          <Facts run={job} />
        </div>
        {kind === "batch" && table && <Download job={job} />}
      </header>
      <JobState job={job} />
      {tabs.length > 1 && <Tabs tabs={tabs} />}
      {tab === "report" ? (
        <Report job={job} />
      ) : (
        <div key={tab} ref={scroller} className="sheet job-sheet">
          {tab === "compare" && <CompareJobs job={job} route={route} />}
          {tab === "running" && <RunList route={{ ...route, search: route.search || "running" }} parent={runId} />}
          {tab === "rows" &&
            (table ? (
              <Rows job={job} route={{ ...route, tab }} />
            ) : (
              <RunList route={{ ...route, tab }} parent={runId} />
            ))}
        </div>
      )}
    </>
  );
}

/** A report is a document of its own, with no script, that names its rows' runs. */
function Report({ job: { report } }: { job: JobView }) {
  function fitIn({ currentTarget: frame }: SyntheticEvent<HTMLIFrameElement>): void {
    // Its title is already above it.
    frame.contentDocument?.querySelector("h1")?.remove();
    frame.contentDocument?.body.style.setProperty("background", "none");
    for (const code of frame.contentDocument?.querySelectorAll("code") ?? []) {
      if (!/^r[\da-f]{15}-\w+$/.test(code.textContent)) continue;
      const href = new URL(hrefOf({ run: code.textContent }), location.href).href;
      code.replaceWith(Object.assign(document.createElement("a"), { href, target: "_top", textContent: "Open run" }));
    }
  }
  return (
    <iframe
      className="report"
      title="Report"
      sandbox="allow-same-origin allow-top-navigation-by-user-activation"
      srcDoc={report}
      onLoad={fitIn}
    />
  );
}
