import { isRecord } from "../core/json.ts";
import type { AnswerType } from "../core/task.ts";
import type { Ballot } from "./ballot.ts";
import { isCalls } from "./calls.ts";
import { isStructured, voteByField } from "./fields.ts";
import { isTied, tally } from "./tally.ts";

export type { Ballot } from "./ballot.ts";

/** Counts answers by meaning. Ties go to the first seen. Undefined when there are no answers. */
export async function vote<A>(type: AnswerType<A>, answers: readonly A[]): Promise<Ballot<A> | undefined> {
  // A tool call has no fields in common with an answer, so where one competes, answers are compared whole.
  const objects = isStructured(type) && !answers.some(isCalls) ? answers.filter(isRecord).length : 0;
  if (isStructured(type) && objects > answers.length / 2) return voteByField(type, answers);

  const groups = tally(answers, (a, b) => type.same(a, b));
  const votes = groups.map(({ first, count }) => ({ answer: answers[first] as A, count }));
  const [leader] = votes;
  if (!leader) return undefined;
  const hasMajority = leader.count > 1 && leader.count > answers.length / 2;
  const prose = hasMajority ? [] : votes.filter(({ answer }) => type.isOpen?.(answer));
  return {
    answer: leader.answer,
    winner: groups[0]?.first ?? 0,
    agreement: leader.count / answers.length,
    votes,
    tie: isTied(groups),
    contests: [votes.map(({ count }) => count)],
    open: prose.reduce((sum, { count }) => sum + count, 0) > answers.length / 2,
  };
}
