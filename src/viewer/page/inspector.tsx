import type { ReactNode } from "react";
import { plural, quantity } from "../../eval/format.ts";
import type { Card, SolveView, Standing, ThoughtView } from "../api.ts";
import { hideNodes } from "../hide-nodes.ts";
import { provisionalName } from "../text.ts";
import { CallFacts, Prompt } from "./call.tsx";
import { Changes } from "./changes.tsx";
import { EditForm, type Typed, untouched } from "./edit-form.tsx";
import { nowAndThen, useData } from "./hooks.ts";
import { Icon } from "./icon.tsx";
import { useKept, useKeptScroll } from "./kept.ts";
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
  waiting: "waits for approval",
  stopped: "not made",
};

/** All that is known of one thought. */
export function Inspector({ run, card, onSelect }: Omit<Selecting, "selected"> & { card: Card }) {
  const path = `${runPath(run.runId)}/thoughts/${card.id}`;
  // Its scores may be still to come.
  const { data: thought, error } = useData<ThoughtView>(path, run.status === "running" ? nowAndThen : undefined);
  const standing = STANDINGS[card.standing];
  const tone =
    { winning: provisionalName(run.status, run.summary?.accepted) ? "warn" : "good", waiting: "warn" }[
      card.standing as string
    ] ?? "";
  const scroller = useKeptScroll(card.id);
  const unforked = hideNodes(run.cards, (other) => other.kind === "fork" && other !== card);
  const parents = new Set(unforked.find(({ id }) => id === card.id)?.parents);
  const judges = run.cards.filter((other) => other.kind === "judge" && other.parents.includes(card.id));

  const links = (title: string, cards: readonly Card[]) =>
    cards.length > 0 && (
      <Part of={card.id} title={title} open={cards.length <= 6} note={String(cards.length)}>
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
    <aside
      ref={scroller}
      className="inspector"
      aria-label="Thought"
      onKeyDown={({ key }) => key === "Escape" && onSelect()}
    >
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
        {standing && <span className={`tag ${tone}`}>{standing}</span>}
        {card.edited && <span className="tag person">by a person</span>}
      </p>
      {card.reason && <p className="why">{card.reason}</p>}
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
      {card.fields && (
        <Part of={card.id} title="Tally by field" open>
          {card.fields.map(({ name, votes }) => (
            <div key={name} className="field-tally">
              <h3>{name}</h3>
              <Tally votes={votes} rows={5} />
            </div>
          ))}
        </Part>
      )}
      {card.votes && (
        <Part of={card.id} title={card.fields ? "Whole answers" : "Tally"} open={!card.fields}>
          <Tally votes={card.votes} rows={MOST_LINKS} />
        </Part>
      )}
      {before !== undefined && (
        <Part of={card.id} title="What changed" open>
          <Changes before={before} after={text} />
        </Part>
      )}
      {scores.length > 0 && (
        <Part of={card.id} title="Scores" open>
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
        <Part of={card.id} title="Prompt" note={plural(call.request.messages.length, "message")}>
          <Prompt request={call.request} />
        </Part>
      )}
      {reply?.reasoning && (
        <Part of={card.id} title="Reasoning">
          <Verbatim text={reply.reasoning} mono />
        </Part>
      )}
      {reply && (
        <Part
          of={card.id}
          title="Raw reply"
          open={cause !== undefined || card.kind === "judge" || card.kind === "pick"}
        >
          <Verbatim text={[reply.text, reply.toolCalls && json(reply.toolCalls)].filter(Boolean).join("\n")} mono />
        </Part>
      )}
      {!cause && (
        <Part of={card.id} title={call ? "Parsed value" : "Value"} note={card.answer}>
          <Verbatim text={json(value)} mono />
        </Part>
      )}
    </>
  );
}

/** What the thought says, or the form that rewrites it. */
function Wording({ run, thought }: { run: SolveView; thought: ThoughtView }) {
  const { id, text, draft } = thought;
  const [typed, setTyped] = useKept<Typed | undefined>(`edit ${run.runId} ${id}`, undefined);
  if (typed) return <EditForm run={run} thought={id} typed={typed} onChange={setTyped} />;
  return (
    <div className="wording">
      <Verbatim text={text} />
      {!snapshot && draft === undefined && <small>No model wrote this, so it cannot be edited.</small>}
      {!snapshot && draft !== undefined && (
        <button type="button" onClick={() => setTyped(untouched(thought))}>
          <Icon name="edit" />
          Edit and continue
        </button>
      )}
    </div>
  );
}

interface PartProps {
  /** The id of its thought. */
  readonly of: string;
  readonly title: string;
  readonly note?: string;
  readonly open?: boolean;
  readonly children: ReactNode;
}

function Part({ of, title, note, open = false, children }: PartProps) {
  const [isOpen, setOpen] = useKept(`part ${of} ${title}`, open);
  return (
    <details className="part" open={isOpen} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        <span>{title}</span>
        <bdi className="clip">{note}</bdi>
      </summary>
      {children}
    </details>
  );
}

const json = (value: unknown): string => JSON.stringify(value, null, 2) ?? "";
