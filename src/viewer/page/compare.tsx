import type { Edit } from "../../core/edits.ts";
import type { SolveView, ThoughtView } from "../api.ts";
import { asText } from "../text.ts";
import { Changes } from "./changes.tsx";
import { Graph } from "./graph/graph.tsx";
import { useData, useRun } from "./hooks.ts";
import { Empty, Loading, Notice, Status } from "./parts.tsx";
import { go, hrefOf } from "./route.ts";
import { runPath } from "./source.ts";

/** An edited run beside the run that it came from. */
export function Compare({ run, edit }: { run: SolveView; edit: Edit }) {
  const { data: original, error } = useRun(edit.runId);
  const { data: replaced } = useData<ThoughtView>(`${runPath(edit.runId)}/thoughts/${edit.thought}`);
  if (original?.kind !== "solve") {
    return error ? (
      <Empty title="The original run cannot be shown">
        <p role="alert">{error}</p>
      </Empty>
    ) : (
      <Loading />
    );
  }
  const earlier = new Set(original.cards.map(({ id }) => id));
  const fresh = run.cards.filter(({ id }) => !earlier.has(id));
  return (
    <div className="compare">
      <div className="the-edit">
        <span className="tag person">The edit</span>
        {replaced && <Changes before={replaced.draft ?? ""} after={edit.text} />}
        {original.cards.some(({ kind }) => kind === "tool") && <small>The original's tool calls are not undone.</small>}
        {run.summary && !fresh.some(({ edited }) => edited) && <Notice>This run did not reach the edit.</Notice>}
      </div>
      <Side name="Original" run={original} marks={new Map([[edit.thought, "replaced"]])} changed={edit.thought} />
      <Side
        name="Edited"
        run={run}
        marks={new Map(fresh.map(({ id }) => [id, "new"]))}
        changed={fresh.find(({ edited }) => edited)?.id}
      />
    </div>
  );
}

interface SideProps {
  readonly name: string;
  readonly run: SolveView;
  readonly marks: ReadonlyMap<string, string>;
  readonly changed: string | undefined;
}

function Side({ name, run, marks, changed }: SideProps) {
  const { runId, status, summary } = run;
  return (
    <section className="side" aria-label={name}>
      <header>
        <a href={hrefOf({ run: runId })}>{name}</a>
        <Status status={status} />
        {summary?.thought !== undefined && <bdi className="clip answer">{asText(summary.answer).slice(0, 200)}</bdi>}
      </header>
      <Graph run={run} marks={marks} changed={changed} onSelect={(thought) => thought && go({ run: runId, thought })} />
    </section>
  );
}
