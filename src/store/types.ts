import type { SubmittedBatch } from "../core/batches.ts";
import type { RunHeader, Store } from "../core/events.ts";
import type { Entry } from "../core/journal.ts";
import type { Json, JsonObject } from "../core/json.ts";
import type { ModelRequest, Progress } from "../core/model.ts";
import type { Status, Summary, Usage } from "../core/result.ts";
import type { Graph } from "../core/thought.ts";
import type { JobRows, Reviews, Uploads } from "./job-types.ts";

/** How an evaluation or a batch ended. */
export type JobStatus = Status | "finished";

/** A run with no end is `running` while its process lives, and `interrupted` after. */
export type RunStatus = JobStatus | "running";

/** What an evaluation or a batch was asked to do. Its rows are runs whose `parent` is its id. */
interface JobHeader {
  readonly runId: string;
  readonly kind: "eval" | "batch" | "tune";
  readonly method: string;
  readonly model: string;
  readonly title: string;
  /** The settings that start it again in another process. Never a key. */
  readonly recipe: JsonObject;
  /** @internal Goes up when a finished job is run again, so that read-only tools are called again. */
  readonly epoch?: number;
  /** @internal The hashes of what its tools read, whose change also raises the epoch. */
  readonly sources?: string;
  /** @internal The job under which this one's rows are stored, where that is another. */
  readonly rowsOf?: string;
}

/** @internal One run of a row. `text` is its `rowTextKey`, and `copy` numbers the rows that share that. */
export interface RowClaim {
  readonly text: string;
  readonly copy: number;
  readonly id: string;
  /** The name of the data file, unless the rows came from code. */
  readonly file: string | null;
  readonly runId: string;
  readonly jobId: string;
}

/** @internal */
export interface RowRuns {
  copiesOf(text: string): Pick<RowClaim, "copy" | "id" | "file">[];
  /** Holds the row for this run, and gives each earlier run's world-changing calls, or nothing while another job holds it. */
  claim(row: RowClaim): Entry[][] | undefined;
  /** The world-changing calls of the rows that had this id in a file of this name, and another text that `isGone`. */
  ofFormerTexts(row: RowClaim, isGone: (text: string) => boolean): Entry[];
  release(runId: string): void;
}

/** One line of a list of runs. */
export interface RunListing {
  readonly runId: string;
  readonly kind: "solve" | JobHeader["kind"];
  readonly status: RunStatus;
  readonly method: string;
  readonly model: string;
  /** The start of the question, on one line, or of a job's title. */
  readonly question: string;
  /** Null when there is none. */
  readonly answer: unknown;
  /** So far, for a run with no end. Null before its first reply. */
  readonly usage: Usage | null;
  /** When it was first started, in milliseconds since the epoch. */
  readonly startedAt: number;
  /** How long its latest attempt took. Null until that ends. */
  readonly seconds: number | null;
  /** @internal What a running run has waited for since its last reply, and when that was said. */
  readonly activity?: Progress & { readonly at: number };
}

export interface StoredSolve extends RunListing {
  readonly kind: "solve";
  readonly header: RunHeader;
  /** Absent until the latest attempt ends. */
  readonly summary?: Summary;
}

export interface StoredJob extends RunListing {
  readonly kind: JobHeader["kind"];
  readonly header: JobHeader;
  /** Absent until an attempt ends. A finished job's stays while it is run again. */
  readonly result?: Json;
}

export type StoredRun = StoredSolve | StoredJob;

/** One sample. A run that was killed can have an entry whose request was not yet written. */
export interface StoredCall {
  readonly key: string;
  readonly model?: string;
  readonly request?: ModelRequest;
  /** The latest. Absent while the call is in flight. */
  readonly entry?: Entry;
  /** Whether the reply came from the store. */
  readonly cached?: boolean;
  /** Milliseconds since the epoch. */
  readonly startedAt?: number;
  readonly endedAt?: number;
}

export interface ListOptions {
  /** With none, every run is listed. */
  readonly limit?: number;
  /** Lists the rows of the evaluation or batch that has this whole id, in place of the top-level runs. */
  readonly parent?: string;
  /** Words that must all be in a run's id, kind, status, method, model, answer or question. */
  readonly search?: string;
  /** The id of the last run of the page before. */
  readonly after?: string;
}

/** All that the latest attempt of a run did, from one state of the store. */
export interface Trace {
  readonly graph: Graph;
  readonly calls: readonly StoredCall[];
  /** When each thought and dead end came about, by its id, in milliseconds since the epoch. */
  readonly times: ReadonlyMap<string, number>;
  /** Every reply that counts toward the run's usage, from all its attempts, oldest first. A key can have several. */
  readonly charges: readonly { readonly key: string; readonly tokens: number; readonly costUsd: number | null }[];
}

/** The batches that jobs have sent to providers, until their replies are in the journal. */
export interface BatchTable {
  /** Returns once the record would outlast a power cut. */
  save(job: string, batch: SubmittedBatch): void;
  forget(label: string): void;
  all(): { readonly job: string; readonly batch: SubmittedBatch }[];
}

/** Ids and prefixes that match no run, or several, are an "input" error. */
export interface RunStore extends Store {
  /** Newest first. */
  list(options?: ListOptions): RunListing[];
  get(idOrPrefix: string): StoredRun;
  /** The graph of the latest attempt, as far as it got. */
  graph(idOrPrefix: string): Graph;
  /** In the order in which they were asked for. */
  calls(idOrPrefix: string): StoredCall[];
  /** @internal */
  trace(idOrPrefix: string): Trace;
  /** @internal Cheap to ask for, and different whenever the run's status, graph or calls are. */
  revision(idOrPrefix: string): string;
  /** @internal The process that is running it, in words. Undefined when none is. */
  runningIn(idOrPrefix: string): string | undefined;
  /** @internal The run or job with exactly this id. */
  lookUp(id: string): StoredRun | undefined;
  /** @internal */
  readonly rowRuns: RowRuns;
  /** @internal */
  readonly batches: BatchTable;
  /** @internal */
  readonly jobRows: JobRows;
  /** @internal */
  readonly reviews: Reviews;
  /** @internal */
  hasReviews(): boolean;
  /** @internal */
  readonly uploads: Uploads;
  /** @internal Call it again to resume. Refused while the job is running. */
  startJob(header: JobHeader): void;
  /** @internal `usage` is what lists show for the job. */
  finishJob(runId: string, status: JobStatus, result: Json, usage?: Usage): void;
  /** Erases a run, its rows and their replies. Refused while any is running. Returns how many runs went, rows included. */
  delete(id: string): number;
  /** The same for each top-level run that was last active before `date`. Skips what is running. */
  deleteOlderThan(date: Date): number;
  /** Runs still open in this store become `interrupted`. */
  close(): void;
}
