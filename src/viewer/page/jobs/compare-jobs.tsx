import type { ChangedRow, Changes } from "../../../eval/compare/changes.ts";
import { plural } from "../../../eval/format.ts";
import type { RunPage } from "../../api.ts";
import type { JobView } from "../../jobs/api.ts";
import { useData } from "../hooks.ts";
import { Empty, Loading, Notice } from "../parts.tsx";
import { amend, hrefOf } from "../route.ts";
import { STARTED } from "../run-list.tsx";
import { type JobRoute, jobPath } from "./job-route.ts";
import { cellText } from "./row-parts.tsx";

const ROWS_SHOWN = 200;

/** The rows that this evaluation fixed and broke, against another. */
export function CompareJobs({ job, route }: { job: JobView; route: JobRoute }) {
  const { data, error } = useData<RunPage>("runs?search=eval");
  if (!data) return error ? <Notice tone="bad">{error}</Notice> : <Loading />;
  const others = data.runs.filter(
    ({ kind, status, runId }) => kind === "eval" && status !== "running" && runId !== job.runId,
  );
  const earlier = others.find(({ question, startedAt }) => question === job.question && startedAt <= job.startedAt);
  const against = route.against ?? (earlier ?? others[0])?.runId;
  if (against === undefined) {
    return (
      <Empty title="Nothing to compare with">
        <p>Evaluate the same rows again with another prompt, method or model, and the changes are listed here.</p>
      </Empty>
    );
  }
  const choose = (id: string): JobRoute => ({ ...route, against: id });
  return (
    <div className="comparison">
      <label>
        Before
        <select value={against} onChange={({ target }) => amend(choose(target.value))}>
          {!others.some(({ runId }) => runId === against) && <option>{against}</option>}
          {others.map(({ runId, question, method, model, startedAt }) => (
            <option key={runId} value={runId}>
              {question}: {method} on {model}, {STARTED.format(startedAt)} ({runId})
            </option>
          ))}
        </select>
      </label>
      <Outcome key={against} path={`${jobPath(job.runId)}/compare/${encodeURIComponent(against)}`} />
    </div>
  );
}

function Outcome({ path }: { path: string }) {
  const { data, error } = useData<Changes>(path);
  if (!data) return error ? <Notice tone="bad">{error}</Notice> : <Loading />;
  return (
    <>
      {data.warnings.length > 0 && <Notice>{data.warnings.join(" ")}</Notice>}
      {data.methods.map(({ old, new: now, verdict, worse, distinguishable, broken, fixed }) => (
        <section key={now} className="comparison">
          <p className={`comparison-verdict ${worse ? "bad" : distinguishable ? "good" : ""}`}>
            <b>{old === now ? now : `${old}, then ${now}`}.</b> {verdict}
          </p>
          <ChangedRows title="Broken" rows={broken} />
          <ChangedRows title="Fixed" rows={fixed} />
        </section>
      ))}
    </>
  );
}

function ChangedRows({ title, rows }: { title: string; rows: readonly ChangedRow[] }) {
  if (rows.length === 0) return null;
  const answerOf = ({ answer, runId }: ChangedRow["old"]) => (
    <td>
      <a href={runId ? hrefOf({ run: runId }) : undefined} title={cellText(answer)}>
        <bdi>{cellText(answer) || "no answer"}</bdi>
      </a>
    </td>
  );
  return (
    <table className="job-rows changed-rows">
      <caption>
        {title}: {plural(rows.length, "row")}
        {rows.length > ROWS_SHOWN && `, of which the first ${ROWS_SHOWN}. "coppice compare --json" lists all`}
      </caption>
      <thead>
        <tr>
          <th className="column-id">Row</th>
          <th>Question</th>
          <th className="column-value">Label</th>
          <th className="column-value">Before</th>
          <th className="column-value">Now</th>
        </tr>
      </thead>
      <tbody>
        {rows.slice(0, ROWS_SHOWN).map((row) => (
          <tr key={`${row.id} ${row.new.runId}`}>
            <td className="muted">{row.id}</td>
            <td dir="auto" title={row.question}>
              {cellText(row.question)}
            </td>
            <td dir="auto">{cellText(row.label)}</td>
            {answerOf(row.old)}
            {answerOf(row.new)}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
