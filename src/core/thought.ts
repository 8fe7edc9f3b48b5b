export type Operation = "root" | "fork" | "generate" | "aggregate" | "refine" | "score" | "derive" | "act";

/** Where a thought stands in the graph. */
export interface Lineage {
  /** A hash of how it was derived, never of when. */
  readonly id: string;
  readonly operation: Operation;
  readonly step: string;
  readonly parents: readonly string[];
  /** Which sample, fork or derived value of its step this is. */
  readonly index: number;
  /** Which value of its reply this is, after the first. */
  readonly part?: number;
  /** The journal key of the call that wrote it. */
  readonly call?: string;
}

/** An immutable JSON value, and how it came about. */
export interface Thought<T = unknown> extends Lineage {
  readonly value: T;
  /** A person wrote `text`, in place of the thought `of`. */
  readonly edit?: { readonly of: string; readonly text: string };
}

/**
 * A call that gave no thought. `unparsable`, `truncated` and `refusal` are the model's mistakes, `lost` is the
 * provider's, and `stopped` means that the run's budget, deadline or signal came first, or that a call waits for a person.
 */
export interface DeadEnd extends Lineage {
  readonly cause: "unparsable" | "truncated" | "refusal" | "lost" | "stopped";
  readonly detail?: string;
}

/** One judge's opinion of one thought. Higher wins. */
export interface Score {
  readonly thought: string;
  readonly judge: string;
  readonly value: number;
  readonly feedback?: string;
  /** The judge worked out the true answer. */
  readonly oracle?: boolean;
}

/** How a vote or a judge settled among thoughts, by their ids. */
export interface Choice {
  /** The thought that holds the outcome. */
  readonly thought: string;
  readonly winners: readonly string[];
  readonly losers: readonly string[];
  /** Set by the built-in votes. */
  readonly tally?: {
    /** Which of the outcome's `votes` is the winner's. */
    readonly place: number;
    /** In a vote on objects, each field's votes, by dotted path. The winner's value comes first. */
    readonly fields?: Readonly<Record<string, readonly { readonly answer: unknown; readonly count: number }[]>>;
  };
}

/** Everything that a run thought, in an order that does not depend on timing. Parents come before children. */
export interface Graph {
  readonly thoughts: readonly Thought[];
  readonly deadEnds: readonly DeadEnd[];
  readonly scores: readonly Score[];
  /** The ids of thoughts that lost a selection. */
  readonly pruned: readonly string[];
  /** Why, by id, where the method said. */
  readonly reasons?: Readonly<Record<string, string>>;
  /** Absent when the method recorded none. */
  readonly choices?: readonly Choice[];
}
