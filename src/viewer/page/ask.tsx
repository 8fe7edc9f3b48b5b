import type { SubmitEvent } from "react";
import type { Field, Offer } from "../api.ts";
import { focused, submitOnControlEnter, useAction, useData } from "./hooks.ts";
import { Notice } from "./parts.tsx";
import { go } from "./route.ts";
import { post } from "./source.ts";

export function Ask() {
  const { data: offer } = useData<Offer>("offer");
  const { busy, error, perform } = useAction();

  function ask(event: SubmitEvent<HTMLFormElement>): void {
    event.preventDefault();
    const given = [...new FormData(event.currentTarget)].filter(([, value]) => value !== "");
    void perform(async () => go({ run: (await post<{ runId: string }>("runs", Object.fromEntries(given))).runId }));
  }

  return (
    <form className="ask" onSubmit={ask}>
      <h1>Ask a question</h1>
      <label>
        Question
        <textarea ref={focused} name="question" rows={7} dir="auto" required onKeyDown={submitOnControlEnter} />
      </label>
      <div className="ask-choices">
        {offer?.fields.map((field) => (
          <Choice key={field.name} {...field} />
        ))}
      </div>
      {error && <Notice tone="bad">{error}</Notice>}
      <div className="actions">
        <button type="submit" className="primary" aria-disabled={busy}>
          {busy ? "Starting…" : "Ask"}
        </button>
        <p className="muted">
          Model: <b>{offer?.model}</b>. The flags of <code>coppice view</code> set the model and the budget.
        </p>
      </div>
    </form>
  );
}

function Choice({ name, usual, options }: Field) {
  return (
    <div>
      <label>
        {name.charAt(0).toUpperCase() + name.slice(1)}
        <input name={name} list={`${name}s`} placeholder={usual} autoComplete="off" spellCheck={false} />
      </label>
      <datalist id={`${name}s`}>
        {options.map((option) => (
          <option key={option} value={option} />
        ))}
      </datalist>
    </div>
  );
}
