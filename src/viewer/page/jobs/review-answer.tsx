import type { RowView } from "../../jobs/api.ts";
import { asText } from "../../text.ts";
import { useKept } from "../kept.ts";
import { Notice, Verbatim } from "../parts.tsx";
import { hrefOf } from "../route.ts";
import { AnswerForm, type Typed } from "./answer-form.tsx";
import { useKeys } from "./keys.ts";
import { cellText, isCorrected, isSame, shareText, Verdict } from "./row-parts.tsx";

export type Decision = { readonly answer: unknown } | { readonly typed: Typed };

interface Props {
  readonly row: RowView;
  readonly isSample: boolean;
  readonly error?: string;
  readonly onDecide: (decision: Decision, onStored?: () => void) => void;
}

const isRecord = (value: unknown): value is Record<string, unknown> => Object(value) === value && !Array.isArray(value);

/** The answer that stands, those that competed with it, and the ways to settle the row. */
export function ReviewAnswer({ row, isSample, error, onDecide }: Props) {
  const { candidates, form, review, reply, runId } = row;
  const [typed, setTyped] = useKept<Typed | undefined>(
    `correction ${row.key} ${form.map(({ name }) => name)}`,
    undefined,
  );
  const [showsReply, setShowsReply] = useKept("shows reply", false);
  const standing = review?.answer ?? row.answer;
  const pick = (answer: unknown) => () => onDecide({ answer }, () => setTyped(undefined));
  const write = () => setTyped(typed ?? {});
  useKeys({
    ...Object.fromEntries(candidates.map(({ answer }, at) => [at + 1, pick(answer)])),
    Enter: standing === null || typed ? write : pick(standing),
    e: write,
    r: () => setShowsReply(!showsReply),
  });

  return (
    <aside className="review-answer" aria-label="Answer">
      <div className="review-facts">
        <Verdict row={row} />
        {typeof row.confidence === "number" && <span>Confidence {shareText(row.confidence)}</span>}
        {row.agreement !== null && <span>Agreement {shareText(row.agreement)}</span>}
        <span className="spacer" />
        {runId && <a href={hrefOf({ run: runId })}>Open run</a>}
      </div>
      {row.reason && <Notice>{row.reason}</Notice>}
      {error && <Notice tone="bad">{error}</Notice>}
      {typed ? (
        <AnswerForm
          fields={form}
          typed={typed}
          onType={setTyped}
          onSave={(all) => onDecide({ typed: all }, () => setTyped(undefined))}
        />
      ) : (
        <>
          <Standing row={row} answer={standing} />
          <div className="actions">
            {standing !== null && (
              <button type="button" className="primary" onClick={pick(standing)}>
                <kbd>Enter</kbd> Confirm
              </button>
            )}
            <button type="button" onClick={write}>
              <kbd>E</kbd>{" "}
              {standing === null
                ? "Write the answer"
                : form[0]?.options && form.length === 1
                  ? "Find another"
                  : "Correct it"}
            </button>
          </div>
        </>
      )}
      {candidates.some(({ answer }) => !isSame(answer, standing)) && (
        <section className="candidates" aria-label="Competing answers">
          <h2>Or pick one</h2>
          {candidates.map(({ answer, share }, at) => (
            <button
              key={JSON.stringify(answer)}
              type="button"
              title={asText(answer).slice(0, 2000)}
              onClick={pick(answer)}
            >
              <span className="candidate-bar" style={{ width: `${(share ?? 0) * 100}%` }} />
              <kbd>{at + 1}</kbd>
              <bdi>{differenceOf(answer, standing)}</bdi>
              <span className="muted">{shareText(share)}</span>
            </button>
          ))}
        </section>
      )}
      {reply && (
        <section className="review-reply">
          <button type="button" className="quiet" aria-expanded={showsReply} onClick={() => setShowsReply(!showsReply)}>
            <kbd>R</kbd> {showsReply ? "Hide" : "Show"} the model's reply
          </button>
          {showsReply && <Verbatim text={reply} />}
        </section>
      )}
      {isSample && (
        <p className="review-note">
          Rows come in random order and cannot be skipped, since a sample without the hard ones would certify too much.
          Stop whenever you like.
        </p>
      )}
    </aside>
  );
}

function Standing({ row, answer }: { row: RowView; answer: unknown }) {
  if (answer === null) return <p className="standing muted">No answer</p>;
  const was = isCorrected(row) && <p className="muted">The model said: {cellText(row.answer) || "nothing"}</p>;
  if (!isRecord(answer)) {
    const text = `${asText(answer)}${row.unit && !was ? ` (${row.unit})` : ""}`;
    return (
      <div className={text.length > 60 ? "standing long" : "standing"}>
        <Verbatim text={text} />
        {was}
      </div>
    );
  }
  return (
    <div className="standing long">
      <dl>
        {row.form.map(({ name, text }) => {
          const share = row.review ? 1 : (row.fieldAgreement?.[name] ?? 1);
          return (
            <div key={name}>
              <dt>{name}</dt>
              <dd dir="auto">{text || <span className="muted">empty</span>}</dd>
              {share < 1 && <dd className="tag warn">{shareText(share)} agree</dd>}
            </div>
          );
        })}
      </dl>
      {was}
    </div>
  );
}

/** Objects mostly differ in a field or two, which would be lost among the rest. */
function differenceOf(answer: unknown, standing: unknown): string {
  if (!isRecord(answer) || !isRecord(standing)) return cellText(answer);
  const names = Object.keys({ ...standing, ...answer }).filter((name) => !isSame(answer[name], standing[name]));
  return names.map((name) => `${name}: ${cellText(answer[name]) || "empty"}`).join(", ") || "As above";
}
