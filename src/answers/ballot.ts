import type { Vote } from "../core/result.ts";

/** The outcome of a vote. */
export interface Ballot<A> {
  readonly answer: A;
  /** The index of the first sample that gave the answer, or that came closest to it. */
  readonly winner: number;
  /** The answer's share of the samples. For an object, the share of its least agreed field. */
  readonly agreement: number;
  /** Most votes first. */
  readonly votes: Vote<A>[];
  readonly tie: boolean;
  /** The answer's share for each field that was voted on, by dotted path. */
  readonly fieldAgreement?: Record<string, number>;
  /** Vote counts, descending, for each thing that early stopping waits on: the answer, or each voted field. */
  readonly contests: number[][];
  /** The answers are mostly prose that cannot be matched, so a model has to pick. */
  readonly open: boolean;
}
