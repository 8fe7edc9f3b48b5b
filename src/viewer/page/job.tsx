import type { SyntheticEvent } from "react";
import type { JobView } from "../api.ts";
import { Tabs } from "./parts.tsx";
import { hrefOf, type Route } from "./route.ts";
import { Facts } from "./run-header.tsx";
import { RunList } from "./run-list.tsx";

/** An evaluation or a batch. */
export function Job({ job, route }: { job: JobView; route: Route }) {
  const { runId, kind, question, report } = job;
  const showsReport = report !== undefined && route.tab !== "rows";
  const tabs = [
    ...(report ? [{ name: "Report", href: hrefOf({ run: runId }), current: showsReport }] : []),
    { name: "Rows", href: hrefOf({ run: runId, tab: "rows" }), current: !showsReport },
  ];

  /** The report is a document of its own, with no script, that names its rows' runs. */
  function fitIn({ currentTarget: frame }: SyntheticEvent<HTMLIFrameElement>): void {
    // Its title is already above it.
    frame.contentDocument?.querySelector("h1")?.remove();
    for (const code of frame.contentDocument?.querySelectorAll("code") ?? []) {
      if (!/^\w+-\w+$/.test(code.textContent) || !code.textContent.endsWith(`-${runId}`)) continue;
      const href = new URL(hrefOf({ run: code.textContent }), location.href).href;
      code.replaceWith(Object.assign(document.createElement("a"), { href, target: "_top", textContent: "Open run" }));
    }
  }

  return (
    <>
      <header className="run-header">
        <div className="run-about">
          <h1>
            {{ eval: "Evaluation", batch: "Batch", tune: "Tuning" }[kind]} of <bdi>{question}</bdi>
          </h1>
          <Facts run={job} />
        </div>
      </header>
      <Tabs tabs={tabs} />
      {showsReport ? (
        <iframe
          className="report"
          title="Report"
          sandbox="allow-same-origin allow-top-navigation-by-user-activation"
          srcDoc={report}
          onLoad={fitIn}
        />
      ) : (
        <div className="sheet">
          <RunList route={{ ...route, tab: "rows" }} parent={runId} />
        </div>
      )}
    </>
  );
}
