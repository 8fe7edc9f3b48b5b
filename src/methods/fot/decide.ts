import { readPick } from "../../answers/reading/judgements.ts";
import type { Ballot } from "../../answers/voting/vote.ts";
import type { Context, Judge } from "../../core/method.ts";
import type { Solution } from "../../core/result.ts";
import type { Problem } from "../../core/task.ts";
import type { Thought } from "../../core/thought.ts";
import { cot } from "../chain.ts";
import { checkJudge, found, ratingJudge, roomFor } from "../judges.ts";
import { clip, conversation, followedBy, numbered } from "../prompts.ts";
import { REASON } from "../tot/prompts.ts";
import { type Counter, describeAbstentions, outcomeOf, recordVote } from "../voting.ts";
import { isAccepted, type Tree } from "./grow.ts";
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

/** Decides among the active trees, and says how. Agreement is a share of all the trees, the inactive ones too. */
export async function decide(
  cx: Context,
  problem: Thought<Problem>,
  votes: Counter,
  trees: readonly Tree[],
  settings: Settings,
) {
  const active = trees.filter((tree) => typeof tree === "object");
  const answers = active.map(({ answer }) => answer);
  const counted = await votes.count(answers);
  if (!counted) return undefined;
  const accepted = active.find(isAccepted)?.answer;
  const { ballot, asked } = accepted ? { ballot: counted, asked: [] } : await votes.settle(answers, counted);
  const grown = trees.filter((tree) => tree !== "never-drawn").length;
  const { decidedBy, why, chosen, from }: Choice = accepted
    ? { decidedBy: "check", why: "The task's check accepted it.", chosen: accepted, from: [accepted] }
    : await choose(cx, problem, answers, { votes, ballot, grown }, settings);

  const group = chosen && ballot.groups.find((one) => one.includes(answers.indexOf(chosen)));
  const outcome = outcomeOf(answers, ballot, grown, group);
  // Prose that no other tree repeats has no share of the votes.
  const picked = chosen && { ...chosen.value, tie: undefined, agreement: ballot.open ? undefined : outcome.agreement };
  const inactive = describeAbstentions(trees.filter((tree) => typeof tree === "string"));
  const count = `${active.length} of ${grown} ${grown === 1 ? "tree was" : "trees were"} active`;
  const lost = cx.lost > 0 ? ` The provider failed ${cx.lost} ${cx.lost === 1 ? "call" : "calls"}.` : "";
  const decision = `${why} ${[count, ...inactive].join("; ")}.${lost}`;
  const { votes: tally, fieldAgreement } = outcome;
  const value = { ...(picked ?? outcome), votes: tally, fieldAgreement, decidedBy, decision };
  return recordVote(cx, cx.derive<Solution>([...from, ...asked], "decision", value), answers, ballot, group);
}

async function choose(
  cx: Context,
  root: Thought<Problem>,
  answers: readonly Answer[],
  { votes, ballot, grown }: { votes: Counter; ballot: Ballot; grown: number },
  { decide: rule, expert }: Settings,
): Promise<Choice> {
  const problem = root.value;
  const count = `${ballot.winners.length} of ${grown} trees${ballot.fields ? " on every field" : ""}`;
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

  // In the order of the trees, so that the order does not give away the count.
  const rivals = answers.filter((_, i) => ballot.groups.some(([first]) => first === i));
  if (ballot.winners.length > grown / 2 && (rule === "consensus" || rivals.length === 1)) {
    return { decidedBy: "majority", why: `It has a majority, with ${count}.`, from: answers };
  }
  if (rivals.length === 1) return byVote();
  if (cx.stopped) return byVote(stopped);
  // A model that judges its own replies does worse than their vote, but one more solution of its own can break a near tie.
  if (rule === "consensus" && expert === undefined && !ballot.open) {
    const close = ballot.groups.filter(({ length }) => length + 1 >= ballot.winners.length);
    if (close.length === 1) return byVote();
    const opinion = await cx.run(cot({ temperature: 0 }), cx.derive(root, "expert", problem));
    const joined = opinion && (await votes.count([...answers, opinion]));
    const agreeing = joined?.groups.find((group) => group.includes(answers.length));
    const chosen = agreeing && close.some((group) => group.includes(agreeing[0])) ? answers[agreeing[0]] : undefined;
    if (!opinion || !chosen) return byVote("The expert's own solution supported none of the leading answers. ");
    const why = "There was no majority, so the expert solved it afresh, and came to this answer.";
    return { decidedBy: "expert", why, chosen, from: [opinion, chosen] };
  }
  const pick = await askExpert(await cx.with({ model: expert }), problem, rivals);
  const chosen = pick && rivals[pick.value];
  if (!chosen) return byVote("The expert gave no choice. ");
  cx.prune(
    rivals.filter((rival) => rival !== chosen),
    "The expert chose another answer.",
  );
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
