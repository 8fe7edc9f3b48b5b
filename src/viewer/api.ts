// What the server sends to the page, and a shared file holds. Any string may be a model's or a user's text.
import type { SettingsWith } from "../config/settings.ts";
import type { Edit } from "../core/edits.ts";
import type { Summary, Vote } from "../core/result.ts";
import type { DeadEnd, Score } from "../core/thought.ts";
import type { RunListing, StoredCall } from "../store/types.ts";
import type { JobView } from "./jobs/api.ts";

/** The kind of a thought, which picks its icon and colour. */
export type Kind = "problem" | "fork" | "generate" | "merge" | "refine" | "judge" | "code" | "tool" | "vote" | "pick";

/**
 * What became of a thought. `winning` leads to the answer, and `open` was neither chosen nor given up. The last three
 * are calls that gave no thought: one that `failed`, one `waiting` for approval, and one that the run `stopped` before.
 */
export type Standing = "winning" | "open" | "pruned" | "outvoted" | "failed" | "waiting" | "stopped";

/** One row of a tally. */
export interface Count extends Vote<string> {
  readonly won?: boolean;
}

/** A thought or a dead end, as the graph shows it. */
export interface Card {
  readonly id: string;
  readonly kind: Kind;
  readonly step: string;
  readonly index: number;
  readonly parents: readonly string[];
  readonly standing: Standing;
  /** The start of what it says, on one line. */
  readonly gist: string;
  readonly answer?: string;
  /** Each judge has a scale of its own. */
  readonly scores?: readonly Pick<Score, "judge" | "value">[];
  /** Why it was pruned. */
  readonly reason?: string;
  /** The winner comes first. */
  readonly votes?: readonly Count[];
  /** The same for each field of a vote on objects. */
  readonly fields?: readonly { readonly name: string; readonly votes: readonly Count[] }[];
  /** It settled among its parents, and the run does not say for which. */
  readonly unrecorded?: boolean;
  /** A person wrote it. */
  readonly edited?: boolean;
  /** It poses a problem to an inner method. */
  readonly poses?: boolean;
}

/** A call to a model or a tool. Times are milliseconds from the start of the run's latest attempt. */
export interface Span {
  readonly step: string;
  readonly kind: Kind;
  readonly start: number;
  /** Absent while it is in flight. */
  readonly end?: number;
  /** The first thought that it gave. */
  readonly thought?: string;
  /** A model replied, so it counts as one of the run's calls. */
  readonly replied?: boolean;
  readonly tokens: number;
  /** Null when the price is unknown. */
  readonly costUsd: number | null;
  /** Its reply came from the store. */
  readonly stored?: boolean;
}

/** One line of an agent's transcript. */
export interface Line {
  readonly thought: string;
  readonly role: "Thought" | "Action" | "Observation" | "Answer" | "Waiting" | "Stopped";
  readonly text: string;
  /** The action that it is the result of, where a move had several. */
  readonly of?: string;
  readonly edited?: boolean;
  /** The action was malformed, or did nothing. */
  readonly fault?: boolean;
}

export interface SolveView extends RunListing {
  readonly kind: "solve";
  readonly revision: string;
  readonly task: string;
  readonly seed: number;
  /** The evaluation or batch that it is a row of. */
  readonly parent?: string;
  readonly edit?: Edit;
  readonly summary?: Summary;
  /** Parents come before children. */
  readonly cards: readonly Card[];
  /** When the latest attempt began, in milliseconds since the epoch. */
  readonly began: number;
  readonly spans: readonly Span[];
  /** Replies that count toward its usage, and have no span. */
  readonly unused: readonly (Pick<Span, "tokens" | "costUsd"> & { readonly name: string; readonly calls: number })[];
  /** The form for a question can ask it again. */
  readonly typeable: boolean;
  /** A program started it, so no command can resume it. */
  readonly fromCode: boolean;
  readonly episodes: readonly (readonly Line[])[];
}

export type RunView = SolveView | JobView;

export interface ThoughtView {
  readonly id: string;
  /** Its full text. */
  readonly text: string;
  /** Absent for a dead end. */
  readonly value?: unknown;
  readonly cause?: DeadEnd["cause"];
  readonly call?: StoredCall;
  readonly scores: readonly Score[];
  /** The id of the thought that a person wrote it in place of. */
  readonly replaces?: string;
  /** What it said before it was refined or edited. */
  readonly before?: string;
  /** The text that an edit starts from. Absent where no model wrote it, so that it cannot be edited. */
  readonly draft?: string;
  /** The two parts of `draft`, where an agent thought and acted in one reply. */
  readonly move?: { readonly words: string; readonly action: string };
}

export interface RunPage {
  readonly runs: readonly RunListing[];
  readonly more: boolean;
}

/** A question from the page. What it leaves out is as the command was started. */
export type Question = { readonly question: string } & SettingsWith<{ form: object }>;

/** What the form for a question holds, by the names of its fields. */
export type Asked = Readonly<Record<string, string>>;

/** What the form for a question offers. */
export interface Offer {
  readonly model: string;
  /** What to add to a command so that it finds this store, as in " --store results". */
  readonly store: string;
  readonly fields: readonly Field[];
}

/** A setting of the form. `usual` is what a question is asked with when it is left empty. */
export interface Field {
  readonly name: string;
  readonly usual: string;
  readonly options: readonly string[];
}
