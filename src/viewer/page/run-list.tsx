import { useEffect, useRef, useState } from "react";
import { money } from "../../eval/format.ts";
import type { RunListing } from "../../store/types.ts";
import type { RunPage } from "../api.ts";
import { asText, provisionalName } from "../text.ts";
import { nowAndThen, useData } from "./hooks.ts";
import { Icon } from "./icon.tsx";
import { Command, Empty, Loading, Notice, Status, timeText } from "./parts.tsx";
import { amend, hrefOf, type Route } from "./route.ts";

const TYPING_MS = 200;
export const JOB_NAMES = { eval: "Evaluation", batch: "Batch", tune: "Tuning" };
const ACTIVITIES = {
  download: "Downloading…",
  convert: "Converting…",
  load: "Loading…",
  retry: "Retrying…",
  batch: "Waiting for a batch…",
};
export const STARTED = new Intl.DateTimeFormat(undefined, {
  month: "short",
  day: "numeric",
  hour: "numeric",
  minute: "2-digit",
});

/** The top-level runs, or the rows of the evaluation or batch `parent`. */
export function RunList({ route, parent }: { route: Route; parent?: string }) {
  const { search = "", after } = route;
  const query = new URLSearchParams({ search, ...(parent && { parent }), ...(after && { after }) });
  const { data, error } = useData<RunPage>(`runs?${query}`, nowAndThen);
  const last = data?.runs.at(-1);
  return (
    <>
      <div className="list-top">
        {!parent && <h1>Runs</h1>}
        <Search route={route} label="Search runs" placeholder="Search questions, answers, methods, models" />
      </div>
      {error && <Notice tone="bad">{error}</Notice>}
      {!data && !error && <Loading />}
      {data && (last ? <Table runs={data.runs} /> : <NoRuns search={search} parent={parent} />)}
      <nav className="pages" aria-label="Pages">
        {after && (
          <a className="button" href={hrefOf({ ...route, after: undefined })}>
            Newest
          </a>
        )}
        {data?.more && (
          <a className="button" href={hrefOf({ ...route, after: last?.runId })}>
            Older
          </a>
        )}
      </nav>
    </>
  );
}

export function Search({ route, label, placeholder }: { route: Route; label: string; placeholder: string }) {
  const { search = "" } = route;
  const latest = useRef(route);
  latest.current = route;
  const input = useRef<HTMLInputElement>(null);
  /** Set from a key press until the address has caught up. */
  const [typed, setTyped] = useState<string>();

  useEffect(() => {
    if (typed === undefined) return;
    const timer = setTimeout(() => {
      amend({ ...latest.current, after: undefined, search: typed });
      setTyped(undefined);
    }, TYPING_MS);
    return () => clearTimeout(timer);
  }, [typed]);

  useEffect(() => {
    function focusOnSlash(event: KeyboardEvent): void {
      if (event.key !== "/" || event.target === input.current) return;
      event.preventDefault();
      input.current?.focus();
    }
    addEventListener("keydown", focusOnSlash);
    return () => removeEventListener("keydown", focusOnSlash);
  }, []);

  return (
    <label className="search">
      <Icon name="search" />
      <input
        ref={input}
        type="search"
        aria-label={label}
        placeholder={placeholder}
        value={typed ?? search}
        onChange={(event) => setTyped(event.target.value)}
      />
      <kbd>/</kbd>
    </label>
  );
}

function Table({ runs }: { runs: readonly RunListing[] }) {
  return (
    <table className="runs">
      <thead>
        <tr>
          {["Status", "Question", "Answer", "Method", "Model", "Cost", "Time", "Started"].map((name) => (
            <th key={name} className={`column-${name.toLowerCase()}`}>
              {name}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {runs.map((run) => (
          <Row key={run.runId} run={run} />
        ))}
      </tbody>
    </table>
  );
}

function Row({ run }: { run: RunListing }) {
  const { runId, kind, status, question, answer, method, model, usage, seconds, startedAt } = run;
  return (
    <tr>
      <td>
        <Status status={status} />
      </td>
      <td>
        <a href={hrefOf({ run: runId })} title={`${question}\n${method} on ${model}`}>
          {kind !== "solve" && <span className="tag">{JOB_NAMES[kind]}</span>}
          <bdi>{question || runId}</bdi>
        </a>
      </td>
      <td
        className={status === "answered" ? "strong" : "muted"}
        title={run.activity?.message ?? (answer === null ? undefined : provisionalName(status))}
      >
        {run.activity && ACTIVITIES[run.activity.stage]}
        {answer !== null && <bdi>{asText(answer).slice(0, 200)}</bdi>}
      </td>
      <td>{method}</td>
      <td className="muted">{model}</td>
      <td className="column-cost muted">{usage && (usage.costUsd === null ? "unknown" : money(usage.costUsd))}</td>
      <td className="column-time muted">{seconds !== null && timeText(seconds)}</td>
      <td className="column-started muted">{STARTED.format(startedAt)}</td>
    </tr>
  );
}

function NoRuns({ search, parent }: { search: string; parent?: string }) {
  if (search) {
    return (
      <Empty title="No run matches">
        <p>Every word has to be in a run's id, status, method, model, question or answer.</p>
      </Empty>
    );
  }
  if (parent) return <Empty title="No rows yet" />;
  return (
    <Empty title="No runs yet">
      <p>
        <a href={hrefOf({ ask: "1" })}>Ask a question here</a>, or start one in a terminal and watch it grow:
      </p>
      <p className="command">
        <Command text='coppice solve "What is 17 * 23?"' />
      </p>
      <p>
        If your runs are kept elsewhere, start the viewer with <code>--store DIR</code>.
      </p>
    </Empty>
  );
}
