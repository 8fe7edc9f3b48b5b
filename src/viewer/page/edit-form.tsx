import { type SubmitEvent, useState } from "react";
import { focused, submitOnControlEnter, useAction, useData } from "./hooks.ts";
import { Notice } from "./parts.tsx";
import { go } from "./route.ts";
import { post, runPath } from "./source.ts";

interface Props {
  readonly runId: string;
  readonly thought: string;
  readonly draft: string;
  readonly onCancel: () => void;
}

export function EditForm({ runId, thought, draft, onCancel }: Props) {
  const [text, setText] = useState(draft);
  const { busy, error, perform } = useAction();
  const { data: tools = [] } = useData<string[]>(`${runPath(runId)}/thoughts/${thought}/tools`);

  function runOn(event: SubmitEvent): void {
    event.preventDefault();
    void perform(async () => {
      const started = await post<{ runId: string }>(`${runPath(runId)}/edits`, { thought, text });
      go({ run: started.runId, tab: "compare" });
    });
  }

  return (
    // Escape would close the thought, and lose what has been typed.
    <form className="wording" onSubmit={runOn} onKeyDown={(event) => event.stopPropagation()}>
      <textarea
        ref={focused}
        aria-label="New text"
        rows={8}
        dir="auto"
        value={text}
        onChange={(event) => setText(event.target.value)}
        onKeyDown={submitOnControlEnter}
      />
      <small>This starts a new run. Only what follows from this thought is asked for again.</small>
      {tools.length > 0 && (
        <Notice>
          After this thought, the run called {tools.join(", ")}. That is not undone, and may be done again.
        </Notice>
      )}
      {error && <Notice tone="bad">{error}</Notice>}
      <div className="actions">
        <button type="submit" className="primary" aria-disabled={busy}>
          {busy ? "Starting…" : "Run on from here"}
        </button>
        <button type="button" onClick={onCancel}>
          Cancel
        </button>
      </div>
    </form>
  );
}
