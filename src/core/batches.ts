import type { Json } from "./json.ts";

/** Where the replies to one request of a batch belong in the journal. */
export interface LineOwner {
  readonly root: string;
  readonly runId: string;
  /** One for each sample. */
  readonly keys: readonly string[];
  /** A budget lowered its limit, so a reply that reaches that is not the model's own. */
  readonly isClipped?: boolean;
}

/** All that another process needs to find a batch at its provider, and to read its results. It holds no prompt. */
export interface SubmittedBatch {
  /** Our name for it, which is chosen before it is sent. */
  readonly label: string;
  readonly modelId: string;
  /** When it was sent, in milliseconds since the epoch. */
  readonly at: number;
  /** The provider's name for it. Without one, it may or may not have arrived. */
  readonly id?: string;
  /** The provider has said once that it knows no such batch. */
  readonly wasMissing?: boolean;
  /** The different ways in which its requests were made. */
  readonly calls: readonly Json[];
  readonly lines: readonly (LineOwner & { readonly call: number })[];
}

/** What a job gives its models for their batches. */
export interface BatchKeeper {
  /** Fires when the job is over. */
  readonly signal: AbortSignal;
  /** Returns once the record would outlast a power cut. */
  save(batch: SubmittedBatch): void;
  forget(label: string): void;
  say(message: string): void;
}
