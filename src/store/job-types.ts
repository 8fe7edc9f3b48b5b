// The rows of evaluations and batches as the store keeps them, and people's reviews of those rows.
import type { Json, JsonObject } from "../core/json.ts";
import type { Usage } from "../core/result.ts";

/** What a person needs to know in order to give an answer of the task's kind. */
export interface AnswerForm {
  /** Its topic holds the reviews. */
  readonly id: string;
  readonly kind: string;
  readonly labels?: readonly string[];
  readonly schema?: JsonObject;
}

/** What holds for all of a job's rows. */
export interface JobTable {
  /** How many rows the input has. Each gives one line for each method. */
  readonly total: number;
  readonly methods: readonly string[];
  readonly fingerprint: string;
  /** A rule accepts or doubts each answer. */
  readonly isTuned?: boolean;
  /** The input's own columns. This and the rest are a batch's. */
  readonly columns?: readonly string[];
  readonly form?: AnswerForm;
  readonly hasCheck?: boolean;
}

export interface TableProgress {
  /** A job that has stages counts the rows of each afresh. */
  readonly stage?: string;
  readonly done: number;
  readonly total: number;
  readonly usage: Usage;
  readonly secondsLeft: number | null;
  /** When a row last ended, or else when the attempt began, in milliseconds since the epoch. */
  readonly at: number;
}

export interface RowInput {
  /** Counts from 0. */
  readonly position: number;
  readonly id: string;
  /** A hash of what the row asks. */
  readonly key: string;
  readonly question: string;
  /** What a table shows in place of a question that is a whole file. */
  readonly shown?: string;
  /** `question` is not all that the row asks: it has pictures or turns, which its run holds, or it could not be read. */
  readonly isPartial?: boolean;
  readonly label?: Json;
  readonly fields?: JsonObject;
  /** The numbers and dates that stand behind a workbook's text. */
  readonly numbers?: object;
}

/** How a row went under one method. */
export interface RowResult {
  readonly status: string;
  readonly answer: unknown;
  readonly unit?: string;
  readonly runId: string | null;
  /** A person should look at it. */
  readonly doubtful: boolean;
  readonly correct?: boolean;
  readonly metrics?: Readonly<Record<string, number>>;
  readonly accepted?: boolean | null;
  readonly confidence?: number | null;
  readonly agreement: number | null;
  readonly fieldAgreement?: Readonly<Record<string, number>>;
  readonly check?: number | null;
  readonly costUsd: number | null;
  readonly reason?: string | null;
}

export interface Review {
  readonly answer: unknown;
  /** The row is part of a random sample that has no gap, so it may certify. */
  readonly sampled: boolean;
}

export interface ReviewedInput extends Review, Pick<RowInput, "key" | "question" | "isPartial"> {
  readonly runId: string | null;
  /** A batch under a tuned recipe has the row. */
  readonly isTuned: boolean;
}

export interface StoredRow extends RowInput, RowResult {
  /** Counts from 0, over rows and their methods. */
  readonly line: number;
  readonly method: string;
  readonly review?: Review;
}

export const ROW_FILTERS = [
  "doubtful",
  "accepted",
  "reviewed",
  "corrected",
  "unreviewed",
  "unanswered",
  "right",
  "wrong",
  "missed",
] as const;
export type RowFilter = (typeof ROW_FILTERS)[number];

/** `random` is the same order every time, and has nothing to do with a row's place or answer. */
export const ROW_ORDERS = ["row", "answer", "label", "score", "status", "random"] as const;

export interface RowQuery {
  /** `doubtful` leaves out what has been reviewed, and `missed` is wrong under every method. */
  readonly show?: RowFilter;
  readonly method?: string;
  /** These two are JSON text. */
  readonly label?: string;
  readonly answer?: string;
  /** Words that must all be in the row's input or answer. */
  readonly search?: string;
  readonly sort?: (typeof ROW_ORDERS)[number];
  readonly descending?: boolean;
}

/** How many lines have a value, which is JSON text. A confusion has both. */
export interface Facet {
  readonly label?: string;
  readonly answer?: string;
  readonly count: number;
}

export interface RowWriter {
  /** Call it before the first row. Until then, the table is as an earlier attempt left it. */
  describe(table: JobTable): void;
  add(input: RowInput, results: readonly RowResult[]): void;
  note(progress: TableProgress): void;
  flush(): void;
  /** Rows that cannot be written stay waiting, so a later `flush` writes them or throws. */
  tryFlush(): void;
  /** Gives rows that were kept apart to the job with this id. */
  handTo(jobId: string): void;
}

/** Every id here is a whole one. */
export interface JobRows {
  /** With `apart`, the job's stored rows stay as they are until `handTo`. */
  writer(jobId: string, options: { apart: boolean }): RowWriter;
  /** Undefined for a job that has stored no rows. */
  table(jobId: string): JobTable | undefined;
  progress(jobId: string): TableProgress | undefined;
  /** Questions are cut short here, and fields left out. */
  page(jobId: string, query: RowQuery, offset: number, limit: number): StoredRow[];
  /** The lines that a query finds, in its order. `distinct` keeps one of those that ask the same. */
  lines(jobId: string, query: RowQuery, distinct?: boolean): number[];
  /** How many lines each filter finds among those that the rest of the query does. */
  counts(jobId: string, query: RowQuery): Record<RowFilter | "all" | "sampled", number>;
  /** The commonest first. */
  facets(jobId: string, of: "label" | "answer" | "confusion", query: RowQuery): Facet[];
  row(jobId: string, line: number): StoredRow | undefined;
  lineOfRun(jobId: string, runId: string): number | undefined;
  all(jobId: string): Iterable<StoredRow>;
}

export interface Topic {
  readonly form: string;
  readonly topic: string;
  readonly traits: JsonObject;
}

/** A review belongs to a question and a topic, and so to no one job. Each form of answer has one topic. */
export interface Reviews {
  topics(): Topic[];
  addTopic(topic: Topic): void;
  /** From now on both forms have one topic. Where both have reviewed a question, the later review holds. */
  merge(form: string, into: string): void;
  /** By their rows' keys. A label that the form no longer lists is left out. */
  of(form: AnswerForm): Map<string, Review>;
  /** The same with their questions, in a fixed order. */
  labelled(form: AnswerForm): ReviewedInput[];
  /** How many of a job's rows have a review under this other form, and none under their own. */
  countElsewhere(jobId: string, form: string): number;
  /** It is on the disk when this returns. `inSample` says that the row came up in the order `random`. */
  save(jobId: string, line: number, answer: unknown, inSample?: boolean): void;
  remove(jobId: string, line: number): void;
}

/** The inputs of the batches that the viewer started. Each is in a folder named by its hash, and goes with its last batch. */
export interface Uploads {
  /** Copies a file in, and returns its new path. */
  keep(hash: string, file: string): string;
  /** Erases the one with this hash, or all, unless a batch reads it. */
  eraseUnused(hash?: string): void;
}
