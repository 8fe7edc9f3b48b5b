import { readPick } from "../../../answers/reading/judgements.ts";
import type { Context, Method } from "../../../core/method.ts";
import type { Solution } from "../../../core/result.ts";
import type { Problem } from "../../../core/task.ts";
import type { Thought } from "../../../core/thought.ts";
import { cot } from "../../chain.ts";
import { checkJudge, found, roomFor } from "../../judges.ts";
import { program, suitsProgram } from "../../program/index.ts";
import { clip, conversation, followedBy, numbered } from "../../prompts.ts";
import { type Counter, counter } from "../../voting.ts";

type Answer = Thought<Solution>;

interface Rivals {
  readonly direct: Answer;
  readonly planned: Answer;
  /** Set once a program has been tried, with its answer if it gave one. */
  readonly byProgram?: { readonly answer?: Answer };
}

interface Finding {
  readonly replaces: boolean;
  readonly agrees?: boolean;
  readonly why: string;
  readonly from?: readonly Thought[];
}

/**
 * Sets a program beside the direct answer, where that is the only evidence that could replace it. If the two agree, no
 * plan could win, so `confirmed` is the run's answer.
 */
export async function crossCheck(cx: Context, problem: Thought<Problem>, direct: Answer) {
  const votes = counter(cx, problem.value);
  if (cx.task.check || !suitsProgram(cx.task, problem.value) || (await votes.count([direct]))?.open) return {};
  const opinion = await secondOpinion(cx, problem, program());
  if (!opinion || !(await agree(votes, direct, opinion))) return { byProgram: { answer: opinion } };
  const decision = "A program agrees with the direct answer, so no plan was made. got(direct=false) always plans.";
  const confirmed = cx.derive([direct, opinion], "confirm", { ...direct.value, decision });
  return { confirmed: cx.choose(confirmed, [direct, opinion], [direct, opinion]) };
}

/** A plan's answer takes the place of the direct one only on evidence: the check's, or an independent opinion's. */
export async function challenge(cx: Context, problem: Thought<Problem>, rivals: Rivals) {
  const { direct, planned } = rivals;
  const { replaces, agrees, why, from = [] } = await weigh(cx, problem, rivals);
  const [kept, other] = replaces ? [planned, direct] : [direct, planned];
  const decision = `${planned.value.decision} ${why}`;
  const result = cx.derive([kept, other, ...from], replaces ? "replace" : "confirm", { ...kept.value, decision });
  return cx.choose(result, [direct, planned], agrees ? [direct, planned] : [kept]);
}

async function weigh(cx: Context, problem: Thought<Problem>, { direct, planned, byProgram }: Rivals): Promise<Finding> {
  const verdict = (replaces: boolean, evidence: string, from?: readonly Thought[]) => ({
    replaces,
    why: replaces ? `Its answer replaced the direct one: ${evidence}.` : `The direct answer stands: ${evidence}.`,
    from,
  });
  const votes = counter(cx, problem.value);
  const ballot = await votes.count([direct, planned]);
  if (ballot?.winners.length === 2)
    return { replaces: false, agrees: true, why: "Its answer agrees with the direct one." };

  const check = checkJudge(cx.task, problem.value);
  const [before, after] = check ? await cx.score([direct, planned], check) : [];
  if (before && after && before.value !== after.value) {
    return verdict(
      after.value > before.value,
      `the task's check scores ${after.value > before.value ? "it" : "that"} higher`,
    );
  }
  if (ballot?.open) {
    const picks = await Promise.all([prefer(cx, problem, [direct, planned]), prefer(cx, problem, [planned, direct])]);
    const replaces = picks[0]?.value === 1 && picks[1]?.value === 0;
    const evidence = replaces
      ? "the model prefers it in either order"
      : "the model has no firm preference for the plan's";
    return verdict(replaces, evidence, picks.flatMap(found));
  }
  const method = !byProgram && suitsProgram(cx.task, problem.value) ? program() : cot();
  const third = byProgram?.answer ?? (await secondOpinion(cx, problem, method));
  const replaces = third !== undefined && (await agree(votes, planned, third));
  const evidence = replaces
    ? "a second opinion agrees with it"
    : "no second opinion supports the plan's, which differs";
  return verdict(replaces, evidence, found(third));
}

async function agree(votes: Counter, one: Answer, other: Answer): Promise<boolean> {
  return (await votes.count([one, other]))?.winners.length === 2;
}

function secondOpinion(cx: Context, problem: Thought<Problem>, method: Method) {
  return cx.run(method, cx.derive(problem, `second opinion by ${method.spec}`, problem.value));
}

async function prefer(cx: Context, { value: problem }: Thought<Problem>, rivals: readonly Answer[]) {
  const [pick] = await cx.aggregate(rivals, {
    name: "prefer",
    prompt(solutions) {
      const texts = solutions.map(({ reply }) => clip(reply.text, roomFor(cx, problem, 2)));
      const asked = `${numbered("Reply", texts)}\n\nWhich reply is more correct and complete? Write only "Best:" and its number.`;
      return { messages: followedBy(conversation(cx.task, problem), asked), grammar: 'root ::= "Best: " [12]' };
    },
    parse: ({ text }) => found(readPick(text, 2)),
  });
  return pick;
}
