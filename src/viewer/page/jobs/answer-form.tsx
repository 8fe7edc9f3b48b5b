import { type KeyboardEvent, type SubmitEvent, useState } from "react";
import type { AnswerField } from "../../../eval/review/typed-answer.ts";
import { focused } from "../hooks.ts";

/** The text of each field that has been typed in, by its name. */
export type Typed = Readonly<Record<string, string>>;

const MATCHES_SHOWN = 8;

interface Props {
  readonly fields: readonly AnswerField[];
  readonly typed: Typed;
  /** Undefined closes the form. */
  readonly onType: (typed: Typed | undefined) => void;
  readonly onSave: (typed: Typed) => void;
}

const selected = (field: HTMLTextAreaElement | HTMLInputElement | null) => {
  focused(field);
  field?.select();
};

/** Where a person writes an answer that the model did not offer. */
export function AnswerForm({ fields, typed, onType, onSave }: Props) {
  // No label is picked until a key says which, since Enter also opens this form.
  const [place, setPlace] = useState(typed[""] ? 0 : -1);
  const labels = fields[0]?.name === "" ? fields[0].options : undefined;
  const matches = labels && matching(labels, typed[""] ?? "");
  const match = matches?.[place];

  function save(event: SubmitEvent): void {
    event.preventDefault();
    onSave({
      ...Object.fromEntries(fields.map(({ name, text }) => [name, labels ? "" : text])),
      ...typed,
      ...(match && { "": match }),
    });
  }

  function onKeyDown(event: KeyboardEvent<HTMLFormElement>): void {
    const { key, shiftKey, repeat, nativeEvent, target } = event;
    // Enter and Escape also end a word in an input method for Chinese or Japanese.
    if (nativeEvent.isComposing) return;
    if (key === "Escape") onType(undefined);
    else if (key === "Enter" && !shiftKey && !(target instanceof HTMLButtonElement))
      repeat || event.currentTarget.requestSubmit();
    else if (matches && key === "ArrowDown") setPlace(Math.min(place + 1, matches.length - 1));
    else if (matches && key === "ArrowUp") setPlace(Math.max(place - 1, 0));
    else return;
    event.preventDefault();
    event.stopPropagation();
  }

  return (
    <form className="answer-form" onSubmit={save} onKeyDown={onKeyDown}>
      {fields.map(({ name, text, options }, at) => {
        const Field = options ? "input" : "textarea";
        return (
          <label key={name} htmlFor={`field-${at}`}>
            {name || (labels ? "Type part of the label" : "The right answer")}
            <Field
              id={`field-${at}`}
              ref={at === 0 ? selected : undefined}
              dir="auto"
              autoComplete="off"
              list={options && !labels ? `options-${at}` : undefined}
              value={typed[name] ?? (labels ? "" : text)}
              onChange={({ target }) => {
                setPlace(target.value ? 0 : -1);
                onType({ ...typed, [name]: target.value });
              }}
            />
            {options && !labels && (
              <datalist id={`options-${at}`}>
                {options.map((option) => (
                  <option key={option} value={option} />
                ))}
              </datalist>
            )}
          </label>
        );
      })}
      {matches && (
        <div className="matches">
          {matches.map((label, at) => (
            <button
              key={label}
              type="button"
              tabIndex={-1}
              aria-current={at === place || undefined}
              onClick={() => onSave({ "": label })}
            >
              <bdi className="clip">{label}</bdi>
            </button>
          ))}
          {matches.length === 0 && <p className="muted">No label has these letters.</p>}
        </div>
      )}
      <div className="actions">
        <button type="submit" className="primary">
          <kbd>Enter</kbd> Save
        </button>
        <button type="button" onClick={() => onType(undefined)}>
          <kbd>Esc</kbd> Cancel
        </button>
      </div>
    </form>
  );
}

/** The labels that have every word, shortest first, so that a label that is typed whole is the one picked. */
function matching(labels: readonly string[], text: string): string[] {
  const words = text
    .toLowerCase()
    .split(/[\s_-]+/)
    .filter(Boolean);
  const found = labels.filter((label) => words.every((word) => label.toLowerCase().includes(word)));
  const rank = (label: string) => (label === text.trim() ? 0 : label.length);
  return (words.length > 0 ? found.toSorted((a, b) => rank(a) - rank(b)) : found).slice(0, MATCHES_SHOWN);
}
