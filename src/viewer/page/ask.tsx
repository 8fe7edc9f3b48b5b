import type { SubmitEvent } from "react";
import type { Asked, Field, Offer } from "../api.ts";
import { focused, submitOnControlEnter, useAction, useData } from "./hooks.ts";
import { useKept } from "./kept.ts";
import { Loading, Notice } from "./parts.tsx";
import { amend, go } from "./route.ts";
import { post, runPath } from "./source.ts";

/** The form for a question, which starts with that of the run `from`. */
export function Ask({ from }: { from?: string }) {
  return from ? <AskAgain from={from} /> : <Form name="ask" initial={{}} />;
}

function AskAgain({ from }: { from: string }) {
  const { data, error } = useData<Asked>(`${runPath(from)}/asked`);
  if (data) return <Form name={`ask ${from}`} initial={data} />;
  return error ? <Notice tone="bad">{error}</Notice> : <Loading />;
}

function Form({ name, initial }: { name: string; initial: Asked }) {
  const { data: offer } = useData<Offer>("offer");
  const { busy, error, perform } = useAction();
  const [typed, setTyped] = useKept(name, initial);

  function ask(event: SubmitEvent<HTMLFormElement>): void {
    event.preventDefault();
    const given = Object.entries(typed).filter(([, value]) => value !== "");
    void perform(async () => {
      const { runId } = await post<{ runId: string }>("runs", Object.fromEntries(given));
      setTyped(undefined);
      // Back then finds this question, and the next new one an empty form.
      amend({ ask: "1", from: runId });
      go({ run: runId });
    });
  }

  return (
    <form className="ask" onSubmit={ask}>
      <h1>Ask a question</h1>
      <label>
        Question
        <textarea
          aria-label="Question"
          ref={focused}
          value={typed.question ?? ""}
          onChange={({ target }) => setTyped({ ...typed, question: target.value })}
          rows={7}
          dir="auto"
          required
          onKeyDown={submitOnControlEnter}
        />
      </label>
      <div className="ask-choices">
        {offer?.fields.map((field) => (
          <Choice
            key={field.name}
            {...field}
            value={typed[field.name] ?? ""}
            onChange={(value) => setTyped({ ...typed, [field.name]: value })}
          />
        ))}
      </div>
      {error && <Notice tone="bad">{error}</Notice>}
      <div className="actions">
        <button type="submit" className="primary" aria-disabled={busy}>
          {busy ? "Starting…" : "Ask"}
        </button>
        <p className="muted">
          Model: <b>{offer?.model}</b>. The flags of <code>coppice view</code> set the model, tools and budget.
        </p>
      </div>
    </form>
  );
}

function Choice({
  name,
  usual,
  options,
  value,
  onChange,
}: Field & { value: string; onChange: (value: string) => void }) {
  return (
    <div>
      <label>
        {name.charAt(0).toUpperCase() + name.slice(1)}
        <input
          value={value}
          onChange={({ target }) => onChange(target.value)}
          list={`${name}s`}
          placeholder={usual}
          autoComplete="off"
          spellCheck={false}
        />
      </label>
      <datalist id={`${name}s`}>
        {options.map((option) => (
          <option key={option} value={option} />
        ))}
      </datalist>
    </div>
  );
}
