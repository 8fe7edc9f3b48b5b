import type { SubmitEvent } from "react";
import { duration, plural } from "../../../eval/format.ts";
import type { JobView } from "../../jobs/api.ts";
import { useAction, useNow } from "../hooks.ts";
import { Icon } from "../icon.tsx";
import { Command, Notice } from "../parts.tsx";
import { post } from "../source.ts";
import { jobPath } from "./job-route.ts";
import { LimitFields, limitsIn } from "./limits.tsx";

const QUIET_SECONDS = 15;
/** The advice that ends the reason of a stopped job, which the next step takes the place of. */
const RAISE = / Raise (--[\w-]+) \(budget.*$/;
const KILLED = "Its process ended without a word: it was killed, it crashed, or the machine went down.";

/** How far a job has come, why it ended where it did, and what to do next. */
export function JobState({ job }: { job: JobView }) {
  const { status, reason, warnings, elsewhere } = job;
  const isWhole = status === "finished" && reason === undefined;
  return (
    <div className="notices job-state">
      {status === "running" && <Progress job={job} />}
      {status !== "running" && !isWhole && (
        <Notice tone={status === "failed" ? "bad" : "warn"}>
          <p>
            {(job.origin === "code" ? reason : reason?.replace(RAISE, "")) ?? KILLED}{" "}
            {status !== "finished" && doneText(job)}
          </p>
          <NextStep job={job} />
        </Notice>
      )}
      {warnings.length > 0 && (
        <Notice>
          {warnings.map((warning) => (
            <p key={warning}>{warning}</p>
          ))}
        </Notice>
      )}
      {!job.table && !job.progress && status === "finished" && job.kind !== "tune" && (
        <Notice>An earlier version stored only the runs of these rows. To filter or review them, run it again.</Notice>
      )}
      {elsewhere && <Elsewhere runId={job.runId} {...elsewhere} />}
    </div>
  );
}

function doneText({ progress }: JobView): string {
  if (!progress) return "";
  const { stage, done, total } = progress;
  return `${stage ? `${stage}: ` : ""}${done.toLocaleString("en-US")} of ${plural(total, "row")} done.`;
}

function Progress({ job }: { job: JobView }) {
  const { progress, activity } = job;
  const quiet = (useNow(true) - (progress?.at ?? Infinity)) / 1000;
  const left = progress?.secondsLeft;
  const isQuiet = quiet > QUIET_SECONDS;
  return (
    <div className={isQuiet || activity?.stage === "retry" ? "notice warn" : "notice busy"} role="status">
      <Icon name="running" />
      <div>
        <progress aria-label="Rows done" value={progress?.done} max={progress?.total} /> {doneText(job)}{" "}
        {isQuiet ? `No run has ended for ${duration(quiet)}.` : !!left && `About ${duration(left)} left.`}{" "}
        {activity?.message}
      </div>
    </div>
  );
}

function NextStep({ job: { runId, origin, reason = "", limits } }: { job: JobView }) {
  const { busy, error, perform } = useAction();
  if (origin === "code")
    return <p>It was started from code. Run that code again with the same store, and it goes on.</p>;
  if (origin === "command") {
    const raised = RAISE.test(reason) ? ` ${RAISE.exec(reason)?.[1]} N` : "";
    return (
      <p>
        To run only the rows that are left: <Command text={`coppice resume ${runId}${raised}`} />
      </p>
    );
  }
  function resume(event: SubmitEvent<HTMLFormElement>): void {
    event.preventDefault();
    const limits = limitsIn(event.currentTarget);
    void perform(() => post(`${jobPath(runId)}/resume`, limits));
  }
  return (
    <form className="resume" onSubmit={resume}>
      <LimitFields key={JSON.stringify(limits)} {...limits} />
      <button type="submit" aria-disabled={busy}>
        Run the rows that are left
      </button>
      {error && <span role="alert">{error}</span>}
    </form>
  );
}

function Elsewhere({ runId, form, rows }: { runId: string; form: string; rows: number }) {
  const { error, perform } = useAction();
  return (
    <Notice>
      <div className="resume">
        A person has answered {plural(rows, "row")} here under other instructions or labels, so those answers are not
        used.
        <button type="button" onClick={() => perform(() => post(`${jobPath(runId)}/adopt`, { form }))}>
          It is the same question: use them
        </button>
        {error && <span role="alert">{error}</span>}
      </div>
    </Notice>
  );
}
