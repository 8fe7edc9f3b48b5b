import { type ReactNode, useState } from "react";
import { plural, quantity } from "../../eval/format.ts";
import type { Card, SolveView, Standing, ThoughtView } from "../api.ts";
import { hideNodes } from "../hide-nodes.ts";
import { CallFacts, Prompt } from "./call.tsx";
import { Changes } from "./changes.tsx";
import { EditForm } from "./edit-form.tsx";
import { nowAndThen, useData } from "./hooks.ts";
import { Icon } from "./icon.tsx";
import type { Selecting } from "./parts.tsx";
import { KIND_NAMES, Loading, Notice, Tally, Verbatim } from "./parts.tsx";
import { runPath, snapshot } from "./source.ts";

const MOST_LINKS = 50;

const STANDINGS: Readonly<Record<Standing, string | undefined>> = {
  winning: "leads to the answer",
  open: undefined,
  pruned: "pruned",
  outvoted: "outvoted",
  failed: "dead end",
};

/** All that is known of one thought. */
export function Inspector({ run, card, onSelect }: Omit<Selecting, "selected"> & { card: Card }) {
  const path = `${runPath(run.runId)}/thoughts/${card.id}`;
  // Its scores may be still to come.
  const { data: thought, error } = useData<ThoughtView>(path, run.status === "running" ? nowAndThen : undefined);
  const standing = STANDINGS[card.standing];
  const unforked = hideNodes(run.cards, (other) => other.kind === "fork" && other !== card);
  const parents = new Set(unforked.find(({ id }) => id === card.id)?.parents);
  const judges = run.cards.filter((other) => other.kind === "judge" && other.parents.includes(card.id));

  const links = (title: string, cards: readonly Card[]) =>
    cards.length > 0 && (
      <Part title={title} open={cards.length <= 6} note={String(cards.length)}>
        {cards.slice(0, MOST_LINKS).map(({ id, kind, step, answer, gist }) => (
          <button key={id} type="button" className={`link kind-${kind}`} onClick={() => onSelect(id)}>
            <Icon name={kind} />
            <b>{step}</b>
            <bdi className="clip">{answer ?? gist}</bdi>
          </button>
        ))}
        {cards.length > MOST_LINKS && <p className="muted">The graph has {cards.length - MOST_LINKS} more.</p>}
      </Part>
    );

  return (
    <aside className="inspector" aria-label="Thought" onKeyDown={({ key }) => key === "Escape" && onSelect()}>
      <header>
        <h2 className={`clip kind-${card.kind}`}>
          <Icon name={card.kind} /> {card.step}
        </h2>
        <code className="muted" title={card.id}>
          {card.id.slice(0, 8)}
        </code>
        <button type="button" className="quiet" aria-label="Close" onClick={() => onSelect()}>
          <Icon name="failed" />
        </button>
      </header>
      <p className="tags">
        <span className="tag">{KIND_NAMES[card.kind]}</span>
        {standing && <span className={card.standing === "winning" ? "tag good" : "tag"}>{standing}</span>}
        {card.edited && <span className="tag person">by a person</span>}
      </p>
      {error && <Notice tone="bad">{error}</Notice>}
      {thought ? <Details run={run} card={card} thought={thought} /> : !error && <Loading />}
      {links(
        "Parents",
        run.cards.filter(({ id }) => parents.has(id)),
      )}
      {links("Judges' calls", judges)}
    </aside>
  );
}

function Details({ run, card, thought }: { run: SolveView; card: Card; thought: ThoughtView }) {
  const { text, before, scores, call, value, cause } = thought;
  const { reply } = call?.entry ?? {};
  return (
    <>
      <Wording run={run} thought={thought} />
      {card.votes && (
        <Part title="Tally" open>
          <Tally votes={card.votes} rows={MOST_LINKS} />
        </Part>
      )}
      {before !== undefined && (
        <Part title="What changed" open>
          <Changes before={before} after={text} />
        </Part>
      )}
      {scores.length > 0 && (
        <Part title="Scores" open>
          {scores.map(({ judge, value: mark, feedback, oracle }) => (
            <div key={judge} className="score-row">
              <b>{quantity(mark)}</b> by {judge} {oracle && <span className="tag warn">oracle</span>}
              {feedback && <Verbatim text={feedback} />}
            </div>
          ))}
        </Part>
      )}
      {call && <CallFacts call={call} />}
      {call?.request && (
        <Part title="Prompt" note={plural(call.request.messages.length, "message")}>
          <Prompt request={call.request} />
        </Part>
      )}
      {reply?.reasoning && (
        <Part title="Reasoning">
          <Verbatim text={reply.reasoning} mono />
        </Part>
      )}
      {reply && (
        <Part title="Raw reply" open={cause !== undefined || card.kind === "judge"}>
          <Verbatim text={[reply.text, reply.toolCalls && json(reply.toolCalls)].filter(Boolean).join("\n")} mono />
        </Part>
      )}
      {!cause && (
        <Part title={call ? "Parsed value" : "Value"} note={card.answer}>
          <Verbatim text={json(value)} mono />
        </Part>
      )}
    </>
  );
}

/** What the thought says, or the form that rewrites it. */
function Wording({ run, thought: { id, text, draft } }: { run: SolveView; thought: ThoughtView }) {
  const [editing, setEditing] = useState(false);
  if (editing && draft !== undefined) {
    return <EditForm runId={run.runId} thought={id} draft={draft} onCancel={() => setEditing(false)} />;
  }
  return (
    <div className="wording">
      <Verbatim text={text} />
      {!snapshot && draft === undefined && <small>No model wrote this, so it cannot be edited.</small>}
      {!snapshot && draft !== undefined && (
        <button type="button" onClick={() => setEditing(true)}>
          <Icon name="edit" />
          Edit and continue
        </button>
      )}
    </div>
  );
}

function Part({ title, note, open, children }: { title: string; note?: string; open?: boolean; children: ReactNode }) {
  return (
    <details className="part" open={open}>
      <summary>
        <span>{title}</span>
        <bdi className="clip">{note}</bdi>
      </summary>
      {children}
    </details>
  );
}

const json = (value: unknown): string => JSON.stringify(value, null, 2) ?? "";
