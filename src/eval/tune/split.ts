import { duplicateKey } from "../../config/examples/neighbours.ts";
import { groupBy, hash } from "../../core/json.ts";
import type { Row } from "../../data/dataset.ts";

/** The rows that ask one question. They are never parted, or one would teach the answer that another certifies. */
export interface Question {
  readonly rows: readonly [TuneRow, ...TuneRow[]];
}

export interface TuneRow extends Row {
  /** It was not drawn at random, as when a person checked it for being doubtful. It may teach, but never test. */
  readonly teachOnly?: boolean;
  /** It is among the user's own examples. It may test, since it is never shown itself, but not certify. */
  readonly isExample?: boolean;
}

/** A question that is this many times as frequent as the mean, and a hundredth of the file, is too weighty to leave out. */
const FREQUENT = { times: 4, share: 0.01 };
const RANK = { teachOnly: 0, example: 1, ordinary: 2, frequent: 3 };

/** The same for questions that differ only in case, spacing or punctuation. */
function questionKey({ question, messages }: Row): string {
  // Pictures and earlier turns are part of what is asked.
  return messages ? hash(messages) : duplicateKey(question);
}

/**
 * The distinct questions, in an order that owes nothing to the file's order or to its labels. The search takes them
 * from the front and certifying from the back, so those that may not test come first, then those that may not certify.
 */
export function shuffled(rows: readonly TuneRow[], seed: number) {
  const groups = [...groupBy(rows, questionKey)];
  const frequent = Math.max((FREQUENT.times * rows.length) / groups.length, FREQUENT.share * rows.length);
  const placed = groups.map(([key, alike]) => {
    const rank = rankOf(alike, frequent);
    const drawn = alike.map((row) => ({ row, order: hash([seed, row.id, row.line]) })).sort(byOrder);
    return { rank, order: `${rank}${hash([seed, key])}`, rows: drawn.map(({ row }) => row) as [TuneRow] };
  });
  const questions: Question[] = placed.sort(byOrder).map(({ rows }) => ({ rows }));
  const upTo = (last: number) => placed.filter(({ rank }) => rank <= last).length;
  return { questions, cannotTest: upTo(RANK.teachOnly), cannotCertify: upTo(RANK.example) };
}

function rankOf(alike: readonly TuneRow[], frequent: number): number {
  if (alike.some((row) => row.teachOnly)) return RANK.teachOnly;
  if (alike.some((row) => row.isExample)) return RANK.example;
  return alike.length < frequent ? RANK.ordinary : RANK.frequent;
}

function byOrder(a: { order: string }, b: { order: string }): number {
  return a.order < b.order ? -1 : a.order > b.order ? 1 : 0;
}
