// What the server sends to the pages of evaluations and batches. Any string may be a model's or a user's text.
import type { AnswerField } from "../../eval/review/typed-answer.ts";
import type { Facet, JobRows, JobTable, StoredRow, TableProgress } from "../../store/job-types.ts";
import type { RunListing, StoredJob } from "../../store/types.ts";

export interface JobView extends RunListing {
  readonly kind: StoredJob["kind"];
  readonly revision: string;
  /** An HTML document, once the job has ended. A batch has none. */
  readonly report?: string;
  /** Absent until its rows begin, and for a job of version 0.1.0. */
  readonly table?: Pick<JobTable, "total" | "methods" | "isTuned">;
  readonly progress?: TableProgress;
  /** Why it ended early or is incomplete. */
  readonly reason?: string;
  readonly warnings: readonly string[];
  /** Where it was started, and so where it can be continued. */
  readonly origin: "command" | "page" | "code";
  readonly limits: Limits;
  /** The file that its rows were written to. */
  readonly out?: string;
  /** Reviews of its rows that were made under other instructions. */
  readonly elsewhere?: { readonly form: string; readonly rows: number };
}

export interface RowsView {
  readonly revision: string;
  readonly rows: readonly StoredRow[];
  readonly counts: ReturnType<JobRows["counts"]>;
}

export interface FacetsView {
  /** An evaluation's labels, or a batch's answers. */
  readonly classes: readonly Facet[];
  readonly confusions: readonly Facet[];
}

/** An answer that a person can pick. `share` is of the samples, or else the model's probability. */
export interface Candidate {
  readonly answer: unknown;
  readonly share?: number;
}

/** One row, with all that is needed to judge its answer. */
export interface RowView extends StoredRow {
  /** Set where the row is a conversation. */
  readonly turns?: readonly { readonly role: string; readonly text: string }[];
  /** Data URLs of the pictures that the model was shown. */
  readonly images: readonly string[];
  /** The model's answer comes first. */
  readonly candidates: readonly Candidate[];
  /** The form for another answer, filled with the one that stands. */
  readonly form: readonly AnswerField[];
  readonly fieldAgreement?: Readonly<Record<string, number>>;
  readonly reply?: string;
}

/** A file that was dropped on the page. */
export interface UploadView {
  readonly id: string;
  readonly name: string;
  readonly sheets: readonly string[];
  readonly sheet?: string;
  readonly columns: readonly string[];
  /** Those that a question would be made of, were none chosen. */
  readonly usual: readonly string[];
  readonly total: number;
  /** The cells of its first rows. */
  readonly preview: readonly (readonly string[])[];
}

/** A way to answer that the page may pick. With no `file`, it is as the command was started. */
export interface RecipeOffer {
  readonly file?: string;
  readonly summary: string;
}

export interface Limits {
  readonly maxCost?: number;
  readonly maxCalls?: number;
}

export interface BatchRequest extends Limits {
  readonly sheet?: string;
  readonly columns: readonly string[];
  readonly recipe?: string;
  readonly instructions?: string;
}
