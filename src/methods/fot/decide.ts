import { readPick } from "../../answers/judgements.ts";
import { type Ballot, vote } from "../../answers/vote.ts";
import type { Context, Judge } from "../../core/method.ts";
import type { Solution } from "../../core/result.ts";
import type { Problem } from "../../core/task.ts";
import type { Thought } from "../../core/thought.ts";
import { checkJudge, found, ratingJudge, roomFor } from "../judges.ts";
import { clip, conversation, followedBy, numbered } from "../prompts.ts";
import { REASON } from "../tot/prompts.ts";
import { type Grown, hasFailed, isAccepted } from "./grow.ts";
import type { Settings } from "./settings.ts";

type Answer = Thought<Solution>;

interface Choice {
  readonly decidedBy: NonNullable<Solution["decidedBy"]>;
  readonly why: string;
  /** Without it, the vote's winner stands. */
  readonly chosen?: Answer;
  /** The thoughts that the choice rests on. */
  readonly from: readonly Thought[];
}

export function ballotOf(cx: Context, active: readonly Grown[]): Promise<Ballot<unknown> | undefined> {
  const answers = active.map(({ answer }) => answer.value.answer);
  return vote(cx.task.answer, answers);
}

/** Decides among the active trees, and says how. */
export async function decide(
  cx: Context,
  problem: Problem,
  active: readonly Grown[],
  grown: number,
  settings: Settings,
) {
  const ballot = await ballotOf(cx, active);
  if (!ballot) return undefined;
  const { decidedBy, why, chosen, from } = await choose(cx, problem, active, ballot, settings);
  const winner = active.find(({ answer }) => answer === chosen) ?? (active[ballot.winner] as Grown);
  if (hasFailed(winner)) cx.warn("The answer failed the task's check. With sparse=false, such answers have a vote.");

  const { answer, reply, evidence } = winner.answer.value;
  const { votes, agreement, fieldAgreement, tie } = ballot;
  const counted = chosen
    ? { answer, agreement: shareOf(cx, answer, ballot, active.length) }
    : { answer: ballot.answer, agreement, fieldAgreement, tie };
  const trees = `${active.length} of ${grown} ${grown === 1 ? "tree was" : "trees were"} active.`;
  const lost = cx.lost > 0 ? ` The provider failed ${cx.lost} ${cx.lost === 1 ? "call" : "calls"}.` : "";
  const decision = `${why} ${trees}${lost}`;
  return cx.derive<Solution>(from, "decision", { ...counted, reply, evidence, votes, decidedBy, decision });
}

/** Prose has no share of the votes. An object that the ballot lists under another wording has at least its own. */
function shareOf({ task }: Context, answer: unknown, { open, votes }: Ballot<unknown>, voters: number) {
  return open ? undefined : (votes.find((one) => task.answer.same(one.answer, answer))?.count ?? 1) / voters;
}

async function choose(
  cx: Context,
  problem: Problem,
  active: readonly Grown[],
  ballot: Ballot<unknown>,
  { decide: rule, expert }: Settings,
): Promise<Choice> {
  const accepted = active.find(isAccepted)?.answer;
  if (accepted) return { decidedBy: "check", why: "The task's check accepted it.", chosen: accepted, from: [accepted] };

  const answers = active.map(({ answer }) => answer);
  const share = `${Math.round(ballot.agreement * answers.length)} of ${answers.length} votes`;
  const count = ballot.fieldAgreement && !ballot.open ? `at least ${share} on every field` : share;
  const byVote = (lead = ""): Choice => ({
    decidedBy: "vote",
    why: `${lead}It won with ${count}${ballot.tie ? ", in a tie that goes to the earliest tree" : ""}.`,
    from: answers,
  });
  if (rule === "vote") return byVote();
  // A run that waits for a person has more trees to come, so a model's choice now would be paid for twice.
  const stopped = "The run stopped before a model could choose. ";
  if (rule === "score") {
    if (cx.stopped && !cx.task.check) return byVote(stopped);
    const judge: Judge<Solution> = checkJudge(cx.task, problem) ?? ratingJudge(problem, expert);
    const scored = (await cx.score(answers, judge)).some((score) => score !== undefined);
    const chosen = scored ? await cx.best(answers, judge) : undefined;
    if (!chosen) return byVote("No answer could be scored. ");
    return { decidedBy: "score", why: `It scored highest by ${judge.name}.`, chosen, from: [chosen] };
  }

  const firsts = ballot.votes.map(({ answer }) => answers.findIndex(({ value }) => value.answer === answer));
  // In the order of the trees, so that the order does not give away the count.
  const rivals = answers.filter((_, i) => firsts.includes(i));
  if (rivals.length === 1 || (rule === "consensus" && ballot.agreement > 0.5)) {
    return { decidedBy: "majority", why: `It has a majority, with ${count}.`, from: answers };
  }
  if (cx.stopped) return byVote(stopped);
  const pick = await askExpert(await cx.with({ model: expert }), problem, rivals);
  const chosen = pick && rivals[pick.value];
  if (!chosen) return byVote("The expert gave no choice. ");
  cx.prune(rivals.filter((rival) => rival !== chosen));
  const lead = rule === "consensus" ? "There was no majority, so the" : "The";
  return {
    decidedBy: "expert",
    why: `${lead} expert chose among ${rivals.length} answers.`,
    chosen,
    from: [pick, chosen],
  };
}

async function askExpert(cx: Context, problem: Problem, rivals: readonly Answer[]) {
  const room = roomFor(cx, problem, rivals.length);
  const [pick] = await cx.aggregate(rivals, {
    name: "expert",
    prompt(solutions) {
      const texts = solutions.map(({ reply, evidence = [] }) => {
        const seen = evidence.map(({ action, observation }) => `${action} gave: ${observation}\n`);
        return clip(seen.join("") + reply.text, room);
      });
      const text = `Here are ${texts.length} replies that disagree.\n\n${numbered("Candidate", texts)}\n\nCheck the reasoning of each. Say in one sentence which is right, and why. Then write a last line with "Best:" and that candidate's number, not its answer.`;
      return {
        messages: followedBy(conversation(cx.task, problem), text),
        grammar: `root ::= ${REASON} "Best: " (${texts.map((_, i) => `"${i + 1}"`).join(" | ")})`,
      };
    },
    parse: ({ text }) => found(readPick(text, rivals.length)),
  });
  return pick;
}
