import { useEffect, useState } from "react";
import { messageOf } from "../../../core/errors.ts";
import { plural } from "../../../eval/format.ts";
import type { JobView, RowView } from "../../jobs/api.ts";
import { useAction, useData } from "../hooks.ts";
import { Empty, Loading, Notice } from "../parts.tsx";
import { amend, go, hrefOf } from "../route.ts";
import { get, post } from "../source.ts";
import { type JobRoute, jobPath, queryOf } from "./job-route.ts";
import { useKeys } from "./keys.ts";
import { type Decision, ReviewAnswer } from "./review-answer.tsx";
import { ReviewDocument } from "./review-document.tsx";

/** Steps through the rows that the route's filters find. */
export function Review({ job, route }: { job: JobView; route: JobRoute }) {
  const path = `${jobPath(job.runId)}/queue?${queryOf(route)}`;
  const { data: queue, error } = useData<number[]>(path);
  if (!queue) return error ? <Notice tone="bad">{error}</Notice> : <Loading />;
  return <Steps key={path} job={job} route={route} found={queue} />;
}

function Steps({ job, route, found }: { job: JobView; route: JobRoute; found: readonly number[] }) {
  const { runId } = job;
  const isSample = route.sort === "random";
  const [queue] = useState(() => {
    const opened = Number(route.row);
    return route.row === undefined || found.includes(opened) ? found : [opened, ...found];
  });
  const [step, setStep] = useState({ at: Math.max(0, queue.indexOf(Number(route.row))) });
  const { at } = step;
  const { row, isCurrent, error: unread } = useRow(runId, queue[at], step);
  const { busy, error, perform } = useAction();
  const [decided, setDecided] = useState<readonly number[]>([]);
  const table: JobRoute = isSample ? { run: runId, tab: "rows" } : { ...route, tab: "rows", row: undefined };
  const isOver = at >= queue.length;

  function moveTo(place: number): void {
    const next: JobRoute = { ...route, row: queue[place]?.toString() };
    setStep({ at: place });
    amend(next);
  }

  /** The next row comes only once this one is stored, and no key acts on a row that is not yet on the screen. */
  const isReady = isOver || (isCurrent && !busy);
  const whenReady = (action: () => Promise<void> | void) => () => {
    if (isReady) void perform(async () => action());
  };
  const decide = (decision: Decision, onStored?: () => void) =>
    whenReady(async () => {
      await post(`${jobPath(runId)}/rows/${row?.line}/review`, { ...decision, key: row?.key, inSample: isSample });
      onStored?.();
      setDecided([...decided.filter((place) => place !== at), at]);
      moveTo(at + 1);
    })();
  const canSkip = !isOver && (!isSample || row?.review !== undefined);
  const back = whenReady(() => moveTo(Math.max(0, at - 1)));
  const skip = whenReady(() => (canSkip ? moveTo(at + 1) : undefined));
  const undone = !isOver && row?.review ? at : decided.at(-1);
  const undo = whenReady(async () => {
    if (undone === undefined) return;
    const path = `${jobPath(runId)}/rows/${queue[undone]}`;
    await post(`${path}/undo`, { key: (await get<RowView>(path))?.key });
    setDecided(decided.filter((place) => place !== undone));
    moveTo(undone);
  });

  const actions: Record<string, () => void> = { ArrowLeft: back, ArrowRight: skip, u: undo, Escape: () => go(table) };
  useKeys(actions);

  return (
    <>
      <header className="review-bar">
        <a href={hrefOf(table)} className="clip">
          All rows of <bdi>{job.question}</bdi>
        </a>
        <h1>{isSample ? "A random sample" : route.show === "doubtful" ? "Doubtful rows" : "Review"}</h1>
        {!isOver && (
          <span className="muted" role="status">
            {isSample
              ? `${decided.length} added so far`
              : `${(at + 1).toLocaleString("en-US")} of ${queue.length.toLocaleString("en-US")}`}
          </span>
        )}
        {!isSample && <progress aria-label="Rows passed" value={at} max={queue.length} />}
        <span className="spacer" />
        <Key name="←" label="Back" onClick={back} disabled={at === 0} />
        <Key name="→" label="Skip" onClick={skip} disabled={!canSkip} />
        <Key name="U" label="Undo" onClick={undo} disabled={undone === undefined} />
      </header>
      {(unread || (isOver && error)) && <Notice tone="bad">{unread ?? error}</Notice>}
      {isOver ? (
        <Empty title={queue.length === 0 ? "Nothing to review" : "That was the last row"}>
          {decided.length > 0 && <p>{plural(decided.length, "review")} stored.</p>}
          <a className="button primary" href={hrefOf({ run: runId, tab: "rows" })}>
            See all rows
          </a>
        </Empty>
      ) : (
        row && (
          <div className="review" data-line={row.line} aria-busy={!isReady}>
            <ReviewDocument key={row.line} row={row} />
            <ReviewAnswer key={row.key} row={row} isSample={isSample} error={error} onDecide={decide} />
          </div>
        )
      )}
    </>
  );
}

/** The row that was read last. It is read again whenever `step` is a new object. */
function useRow(runId: string, line: number | undefined, step: object) {
  const [read, setRead] = useState<{ step?: object; row?: RowView; error?: string }>({});
  useEffect(() => {
    if (line === undefined) return;
    const leaving = new AbortController();
    get<RowView>(`${jobPath(runId)}/rows/${line}`, leaving.signal).then(
      (row) => setRead({ step, row }),
      (error) => leaving.signal.aborted || setRead({ step, error: messageOf(error) }),
    );
    return () => leaving.abort();
  }, [runId, line, step]);
  return { ...read, isCurrent: read.step === step };
}

function Key({
  name,
  label,
  onClick,
  disabled,
}: {
  name: string;
  label: string;
  onClick: () => void;
  disabled: boolean;
}) {
  return (
    <button type="button" className="quiet" aria-disabled={disabled} onClick={onClick}>
      <kbd>{name}</kbd> {label}
    </button>
  );
}
