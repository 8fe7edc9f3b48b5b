import type { Edit } from "./edits.ts";
import type { Journal } from "./journal.ts";
import type { JsonObject } from "./json.ts";
import type { ModelRequest, Progress } from "./model.ts";
import type { Budget, Summary, Usage, Vote } from "./result.ts";
import type { Problem } from "./task.ts";
import type { Choice, DeadEnd, Score, Thought } from "./thought.ts";

/** What a run was asked to do. */
export interface RunHeader {
  /** The id of the root thought, under which its calls are journalled. */
  readonly root: string;
  readonly problem: Problem;
  readonly seed: number;
  readonly method: string;
  readonly model: string;
  readonly task: string;
  readonly budget: Budget;
  /** The settings that rebuild the model, task and method in another process. Never a key. */
  readonly recipe?: JsonObject;
  /** The id of the evaluation or batch that this run is a row of. */
  readonly parent?: string;
  /** This run began as an edit of another. */
  readonly edit?: Edit;
}

export type EventBody =
  /** Sent again when a run is resumed, and then so is every thought and score. */
  | { readonly type: "run-started"; readonly header: RunHeader }
  | { readonly type: "progress"; readonly progress: Progress }
  /** `keys` has one journal key for each sample of this request, stored samples included. */
  | {
      readonly type: "request";
      readonly keys: readonly string[];
      readonly model: string;
      readonly request: ModelRequest;
    }
  /** `usage` is the run's so far. */
  | { readonly type: "reply"; readonly key: string; readonly cached: boolean; readonly usage: Usage }
  | { readonly type: "thought"; readonly thought: Thought }
  | { readonly type: "dead-end"; readonly deadEnd: DeadEnd }
  | { readonly type: "score"; readonly score: Score }
  | { readonly type: "pruned"; readonly thoughts: readonly string[]; readonly reason?: string }
  | { readonly type: "choice"; readonly choice: Choice }
  | { readonly type: "votes"; readonly votes: readonly Vote[] }
  | { readonly type: "warning"; readonly message: string }
  | { readonly type: "run-finished"; readonly summary: Summary };

/** Plain JSON. `at` is milliseconds since the epoch. */
export type RunEvent = EventBody & { readonly runId: string; readonly at: number };

/** Where runs are kept. `openStore`, from "coppice/store", gives one. */
export interface Store {
  /** @internal Only the journal has to be durable, since a resumed run derives the rest again. */
  readonly journal: Journal;
  /** @internal May hold events back, but writes a run's start and end before it returns. Throws on failure. */
  record(event: RunEvent): void;
  /** @internal The user chose to keep this run's text on this machine's disk. A journal in memory is no such choice. */
  readonly onDisk?: boolean;
  /** A run never closes its store. That is for whoever opened it. */
  close?(): void;
}
