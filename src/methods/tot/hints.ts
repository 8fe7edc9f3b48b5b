import type { ModelRequest } from "../../core/model.ts";

declare module "../../core/task.ts" {
  interface Task<A> {
    /** Steps for tree search. */
    readonly tree?: TreeHints<A>;
  }
}

/** How a tree is searched. A task's settings are the defaults of `tot`, whose own options win. */
export interface TreeSettings {
  /** Breadth-first keeps a beam of states. Depth-first follows one branch, and backtracks. */
  readonly search?: "bfs" | "dfs";
  /** `sample` draws a step a reply. `propose` lists several in one reply. `refine` corrects a whole answer. */
  readonly step?: "sample" | "propose" | "refine";
  /** `value` judges each state alone. `vote` compares them. */
  readonly evaluate?: "value" | "vote";
  /** The most steps on a path, or the rounds of `refine`. */
  readonly depth?: number;
  /** The most children of one state. */
  readonly branches?: number;
  /** For `propose`: how many lists are drawn for one state. */
  readonly proposals?: number;
  /** How many opinions are drawn for one value or one vote. */
  readonly opinions?: number;
  /** A state whose value, from 0 to 1, is under this is pruned. */
  readonly threshold?: number;
  /** For `bfs`: how many states of a layer are expanded. */
  readonly beam?: number;
  /** For `bfs`: keep the best states, or draw them in proportion to their values. */
  readonly select?: "greedy" | "sample";
  /** For `dfs`: the most states to visit. */
  readonly visits?: number;
  /** For `dfs`: try children by their value, or as the proposer ranked them. */
  readonly order?: "value" | "proposed";
  /** Treat equal states as one. */
  readonly merge?: boolean;
  /** Check each move with the task's `move`. */
  readonly verify?: boolean;
  /** `none` searches on after an answer that is good enough to end on. */
  readonly stop?: "solved" | "none";
  /** Draw one plain answer beside the search, to return if the budget ends it early. */
  readonly draft?: boolean;
  /** Whether the model reasons before it writes a whole answer. */
  readonly reason?: boolean;
  /** Let the task's `lastMove` play the last move in place of the model. */
  readonly finisher?: boolean;
}

/** A state of the search: the question, and the steps taken so far. */
export interface Path {
  readonly question: string;
  readonly steps: readonly string[];
}

/** A whole prompt. Nothing is added to it. */
export type TreePrompt = string | ModelRequest;

/** A step. Weights are summed over the lists that name it, and the heaviest steps come first. */
export type Proposal = string | { readonly step: string; readonly weight: number };

/** Whether a move is legal, or how it should be written, or why it is not legal. */
export type MoveResult = boolean | { readonly step: string } | { readonly error: string };

/** What a task knows about searching for its answers. General prompts stand in for whatever is left out. */
export interface TreeHints<A> extends TreeSettings {
  /** Asks for the next step, or under `propose` for a list of them. */
  next?(path: Path): TreePrompt;
  /** Finds the steps in a reply to `next`. */
  read?(reply: string, path: Path): readonly Proposal[];
  /** Checks in code a step that would follow `path`. */
  move?(step: string, path: Path): MoveResult;
  /** Values a state in code, from 0 to 1. `undefined` leaves it to the model. */
  score?(path: Path): number | undefined;
  /** Asks for a verdict of sure, likely or impossible. Given several prompts, a state is worth its worst verdict. */
  value?(path: Path): TreePrompt | readonly TreePrompt[];
  /** What a vote looks for. It completes "Which candidate …?" */
  readonly criterion?: string;
  /** Where a path stands, in words. Equal keys are one state, and the general evaluator reads this, not the steps. */
  key?(path: Path): string;
  /** For `finisher`: the last step, worked out in code, when only that one is left. */
  lastMove?(path: Path): string | undefined;
  /** Whether a path is complete before it reaches `depth`. */
  done?(path: Path): boolean;
  /** The answer that a path holds, if any. A search that ends early offers incomplete paths too. */
  finish?(path: Path): A | undefined;
}
