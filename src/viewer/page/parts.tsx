import { type ReactNode, useState } from "react";
import { duration, plural } from "../../eval/format.ts";
import type { RunStatus } from "../../store/types.ts";
import type { Card, Count, Kind, Offer, SolveView } from "../api.ts";
import { shareText } from "../text.ts";
import { useData } from "./hooks.ts";
import { Icon, type IconName } from "./icon.tsx";

/** What each view of a run is given. */
export interface Selecting {
  readonly run: SolveView;
  /** The id of the thought that is open. */
  readonly selected?: string;
  readonly onSelect: (thought?: string) => void;
}

const LONG_TEXT = 20_000;

export const KIND_NAMES: Readonly<Record<Kind, string>> = {
  problem: "Problem",
  fork: "Fork",
  generate: "Generated",
  merge: "Merge",
  refine: "Refinement",
  judge: "Judge's call",
  code: "Step in code",
  tool: "Tool call",
  vote: "Vote",
  pick: "A model's pick",
};

const STATUS_ICONS: Readonly<Record<RunStatus, IconName>> = {
  answered: "done",
  finished: "done",
  running: "running",
  waiting: "pause",
  interrupted: "pause",
  stopped: "stop",
  "no-answer": "none",
  failed: "failed",
  "failed-check": "failed",
};

export const timeText = (seconds: number): string =>
  seconds < 1 ? `${Math.round(seconds * 1000)} ms` : duration(seconds);

export function Status({ status }: { status: RunStatus }) {
  return (
    <span className={`status status-${status}`}>
      <Icon name={STATUS_ICONS[status]} />
      {status.replace("-", " ")}
    </span>
  );
}

export function Notice({ tone = "warn", children }: { tone?: "warn" | "bad"; children: ReactNode }) {
  return (
    <div className={`notice ${tone}`} role={tone === "bad" ? "alert" : "note"}>
      <Icon name="warning" />
      <div>{children}</div>
    </div>
  );
}

export function Empty({ title, children }: { title: string; children?: ReactNode }) {
  return (
    <div className="empty">
      <Icon name="coppice" />
      <h2>{title}</h2>
      {children}
    </div>
  );
}

export function Loading() {
  return (
    <p className="loading" role="status">
      Loading…
    </p>
  );
}

/** Text exactly as it was written. A browser takes seconds to lay out megabytes, so those wait to be asked for. */
export function Verbatim({ text, mono }: { text: string; mono?: boolean }) {
  const [whole, setWhole] = useState(false);
  const isCut = !whole && text.length > LONG_TEXT;
  return (
    <div className={mono ? "verbatim mono" : "verbatim"} dir="auto">
      {isCut ? text.slice(0, LONG_TEXT) : text}
      {isCut && (
        <button type="button" onClick={() => setWhole(true)}>
          Show all {plural(text.length, "character")}
        </button>
      )}
    </div>
  );
}

/** The first `rows` answers of a vote, as bars. */
export function Tally({ votes, rows = votes.length }: { votes: readonly Count[]; rows?: number }) {
  const total = votes.reduce((sum, { count }) => sum + count, 0);
  const shown = votes.length > rows ? votes.slice(0, rows - 1) : votes;
  const rest = votes.slice(shown.length);
  const others: Count = {
    answer: plural(rest.length, "other answer"),
    count: rest.reduce((sum, one) => sum + one.count, 0),
  };
  return (
    <span className="tally">
      {[...shown, ...(rest.length > 0 ? [others] : [])].map(({ answer, count, won }, place) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: two answers may be cut to the same text.
        <span key={place} className={won ? "tally-row won" : "tally-row"}>
          <span className="tally-bar" style={{ width: `${(100 * count) / total}%` }} />
          <bdi className="clip">{answer}</bdi>
          <b>{count}</b>
        </span>
      ))}
    </span>
  );
}

/** The winner's value in the `rows` most contested fields of a vote, with its share of the votes as a bar. */
export function FieldShares({ fields, rows }: { fields: NonNullable<Card["fields"]>; rows: number }) {
  const contested = fields.toSorted((a, b) => (a.votes[0]?.count ?? 0) - (b.votes[0]?.count ?? 0));
  return (
    <span className="tally">
      {contested.slice(0, rows).map(({ name, votes }) => (
        <span key={name} className="tally-row won">
          <span className="tally-bar" style={{ width: `calc(100% * ${shareText(votes)})` }} />
          <bdi className="clip">
            {name}: {votes[0]?.answer}
          </bdi>
          <b>{shareText(votes)}</b>
        </span>
      ))}
    </span>
  );
}

/** A command to type, with the flag that leads it to this viewer's store. */
export function Command({ text }: { text: string }) {
  const { data: offer } = useData<Offer>("offer");
  return <code className="typed">{offer && `${text}${offer.store}`}</code>;
}

export function Tabs({ tabs }: { tabs: readonly { name: string; href: string; current: boolean }[] }) {
  return (
    <nav className="tabs" aria-label="Views">
      {tabs.map(({ name, href, current }) => (
        <a key={name} href={href} aria-current={current ? "page" : undefined}>
          {name}
        </a>
      ))}
    </nav>
  );
}
