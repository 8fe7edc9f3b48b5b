import { type Citation, sourceOf } from "../../core/knowledge.ts";
import { money, plural } from "../../eval/format.ts";
import type { StoredRow } from "../../store/job-types.ts";
import type { RunView, SolveView } from "../api.ts";
import { asText, provisionalName } from "../text.ts";
import { Activity } from "./activity.tsx";
import { useAction, useNow } from "./hooks.ts";
import { Icon } from "./icon.tsx";
import { Grade, useRowOf } from "./jobs/grade.tsx";
import { isCorrected, Verdict } from "./jobs/row-parts.tsx";
import { Command, Notice, Status, timeText } from "./parts.tsx";
import { hrefOf } from "./route.ts";
import { post, runPath, snapshot } from "./source.ts";

export function RunHeader({ run }: { run: SolveView }) {
  return run.parent && !snapshot ? <RowHeader run={run} /> : <Header run={run} />;
}

function RowHeader({ run }: { run: SolveView }) {
  return <Header run={run} row={useRowOf(run)} />;
}

function Header({ run, row }: { run: SolveView; row?: StoredRow }) {
  return (
    <>
      <header className="run-header">
        <div className="run-about">
          <h1 dir="auto" title={run.question}>
            {run.question}
          </h1>
          <Facts run={run} row={row} />
        </div>
        <Outcome run={run} row={row} />
      </header>
      <Sources citations={run.summary?.citations ?? []} />
      <Notices run={run} />
    </>
  );
}

export function Facts({ run, row }: { run: RunView; row?: StoredRow }) {
  const { runId, status, method, model, usage, seconds } = run;
  const isLive = status === "running" && !snapshot;
  const now = useNow(isLive);
  const stop = useAction();
  const elapsed = isLive && run.kind === "solve" ? Math.max(0, now - run.began) / 1000 : seconds;
  const parent = run.kind === "solve" && !snapshot ? run.parent : undefined;
  const tokens =
    usage && `${usage.estimated ? "about " : ""}${plural(usage.inputTokens + usage.outputTokens, "token")}`;
  return (
    <>
      <div className="facts">
        {row?.correct === undefined || status !== "answered" ? <Status status={status} /> : <Verdict row={row} />}
        <span className="strong" title={run.kind === "solve" ? `Task ${run.task}, seed ${run.seed}` : undefined}>
          {method}
        </span>
        <span>{model}</span>
        {usage && (
          <>
            <span>
              {plural(usage.calls, "call")}
              {usage.cachedCalls > 0 && ` (${usage.cachedCalls} stored)`}
            </span>
            <span>{tokens}</span>
            <span>{money(usage.costUsd)}</span>
          </>
        )}
        {elapsed !== null && <span>{timeText(elapsed)}</span>}
        {parent && <a href={hrefOf({ run: parent, tab: "rows" })}>A row of {parent}</a>}
        {isLive && (
          <button type="button" onClick={() => stop.perform(() => post(`${runPath(runId)}/stop`))}>
            <Icon name="stop" />
            {stop.busy ? "Stopping…" : "Stop"}
          </button>
        )}
      </div>
      {isLive && stop.error && <Notice tone="bad">{stop.error}</Notice>}
    </>
  );
}

function Outcome({ run, row }: { run: SolveView; row?: StoredRow }) {
  const { status, summary, spans } = run;
  const grade = row && <Grade run={run} row={row} />;
  if (summary?.thought !== undefined) {
    const answer = `${asText(summary.answer).slice(0, 2000)}${summary.unit ? ` (${summary.unit})` : ""}`;
    const provisional = provisionalName(status, summary.accepted);
    const isWrong = row && (row.correct === false || isCorrected(row));
    return (
      <section
        className={`outcome ${isWrong ? "wrong" : provisional ? "provisional" : "answered"}`}
        aria-label="Answer"
      >
        <h2>
          {provisional ?? (summary.accepted ? "Accepted answer" : "Answer")}
          {typeof summary.confidence === "number" && (
            <span title="How often labelled rows that scored alike were right">
              confidence {Math.floor(summary.confidence * 100)}%
            </span>
          )}
        </h2>
        <p className={answer.length > 28 ? "answer long" : "answer"} dir="auto" title={answer}>
          {answer}
        </p>
        {status === "answered" && <p className="reason">{summary.reason}</p>}
        {grade}
      </section>
    );
  }
  const inFlight = spans.filter(({ end }) => end === undefined).length;
  return (
    <section className="outcome" aria-label="Answer">
      <h2>Answer</h2>
      <p className="answer muted">{["running", "waiting"].includes(status) ? "Not yet" : "None"}</p>
      {status === "running" && <p className="reason">{plural(inFlight, "call")} under way</p>}
      {grade}
    </section>
  );
}

function Sources({ citations }: { citations: readonly Citation[] }) {
  if (citations.length === 0) return null;
  return (
    <ul className="sources" aria-label="Sources">
      {citations.map(({ quote, ...source }) => (
        <li key={`${sourceOf(source)} ${quote}`}>
          <q dir="auto">{quote}</q> <bdi className="muted">{sourceOf(source)}</bdi>
        </li>
      ))}
    </ul>
  );
}

function Notices({ run }: { run: SolveView }) {
  const { status, summary, cards } = run;
  if (status === "running") return <div className="notices">{!snapshot && <Activity run={run} />}</div>;
  const { reason = "Its process ended before the run did.", pending = [], warnings = [] } = summary ?? {};
  const cautions = [
    ...(summary?.ungrounded
      ? [`Ungrounded: ${summary.citations ? "nothing in the documents" : "no observation"} supports this answer.`]
      : []),
    ...(summary?.oracle ? ["An oracle steered this run: its scorer works out the true answer."] : []),
    ...(cards.some(({ unrecorded }) => unrecorded)
      ? ["This run did not record which thoughts won its vote, so none of them is marked."]
      : []),
    ...warnings,
  ];
  return (
    <div className="notices">
      {status !== "answered" && (
        <Notice tone={status.startsWith("failed") ? "bad" : "warn"}>
          {reason}
          {pending.map(({ id, tool, input }) => (
            <code key={id} className="pending">
              {tool} {asText(input)}
            </code>
          ))}
          {!snapshot && <NextStep run={run} />}
        </Notice>
      )}
      {cautions.length > 0 && (
        <Notice>
          {cautions.map((caution) => (
            <p key={caution}>{caution}</p>
          ))}
        </Notice>
      )}
    </div>
  );
}

const LIMIT_FLAGS = {
  calls: "--max-calls N",
  tokens: "--max-tokens N",
  cost: "--max-cost USD",
  time: "--timeout SECONDS",
};

/** What to do about a run that has no final answer. */
function NextStep({ run: { runId, status, summary, parent, typeable, fromCode } }: { run: SolveView }) {
  const resume = `coppice resume ${parent ?? runId}`;
  const limit = summary?.limit && LIMIT_FLAGS[summary.limit];
  if (status === "waiting" && !fromCode) {
    return (
      <p className="next-step">
        <span>
          To allow it: <Command text={`${resume} --approve`} />
        </span>
        <span>
          To refuse: <Command text={`${resume} --deny`} />
        </span>
      </p>
    );
  }
  const canResume = limit || ["interrupted", "failed", "waiting"].includes(status);
  return (
    <p className="next-step">
      {typeable && (
        <a className="button" href={hrefOf({ ask: "1", from: runId })}>
          Ask again
        </a>
      )}
      {canResume && (
        <span>
          To continue, keeping the replies so far:{" "}
          {fromCode ? (
            <code>solve(…, {`{ store, runId: "${runId}" }`})</code>
          ) : (
            <Command text={limit ? `${resume} ${limit}` : resume} />
          )}
        </span>
      )}
    </p>
  );
}
