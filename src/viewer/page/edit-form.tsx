import type { SubmitEvent } from "react";
import type { SolveView, ThoughtView } from "../api.ts";
import { focused, submitOnControlEnter, useAction, useData } from "./hooks.ts";
import { Notice } from "./parts.tsx";
import { go } from "./route.ts";
import { post, runPath } from "./source.ts";

/** What has been typed into the form. */
export interface Typed {
  readonly text: string;
  /** An agent's action, which is sent only with `acts`. */
  readonly action?: string;
  readonly acts?: boolean;
}

export function untouched({ draft = "", move }: ThoughtView): Typed {
  return move ? { text: move.words, action: move.action, acts: move.words === "" } : { text: draft };
}

interface Props {
  readonly run: SolveView;
  readonly thought: string;
  readonly typed: Typed;
  /** With nothing, the form closes. */
  readonly onChange: (typed: Typed | undefined) => void;
}

export function EditForm({ run: { runId, cards }, thought, typed, onChange }: Props) {
  const { text, action, acts } = typed;
  const { busy, error, perform } = useAction();
  const { data: tools = [] } = useData<string[]>(`${runPath(runId)}/thoughts/${thought}/tools`);

  function runOn(event: SubmitEvent): void {
    event.preventDefault();
    void perform(async () => {
      const whole = acts ? `${text}\n${action}`.trim() : text;
      const started = await post<{ runId: string }>(`${runPath(runId)}/edits`, { thought, text: whole });
      onChange(undefined);
      go({ run: started.runId, tab: "compare" });
    });
  }

  return (
    <form className="wording" onSubmit={runOn}>
      <textarea
        ref={focused}
        aria-label="New text"
        rows={action === undefined ? 8 : 3}
        dir="auto"
        value={text}
        onChange={(event) => onChange({ ...typed, text: event.target.value })}
        onKeyDown={submitOnControlEnter}
      />
      {action !== undefined && (
        <fieldset className="next-action" aria-label="What follows this thought">
          <label>
            <input type="radio" name="acts" checked={!acts} onChange={() => onChange({ ...typed, acts: false })} />
            The model chooses what to do next
          </label>
          <label>
            <input type="radio" name="acts" checked={acts} onChange={() => onChange({ ...typed, acts: true })} />
            Do this next, whatever the thought says
          </label>
          {acts && (
            <textarea
              className="mono"
              aria-label="Action"
              rows={2}
              value={action}
              onChange={(event) => onChange({ ...typed, action: event.target.value })}
              onKeyDown={submitOnControlEnter}
            />
          )}
        </fieldset>
      )}
      <small>
        This starts a new run. Only what follows from this thought is asked for again.
        {tools.length === 0 &&
          cards.some(({ kind }) => kind === "tool") &&
          " Tool calls that were made are not undone."}
      </small>
      {tools.length > 0 && (
        <Notice>
          After this thought, the run called {tools.join(", ")}. That is not undone. The same call will get its old
          result, and any other will be made.
        </Notice>
      )}
      {error && <Notice tone="bad">{error}</Notice>}
      <div className="actions">
        <button type="submit" className="primary" aria-disabled={busy}>
          {busy ? "Starting…" : "Run on from here"}
        </button>
        <button type="button" onClick={() => onChange(undefined)}>
          Discard
        </button>
      </div>
    </form>
  );
}
