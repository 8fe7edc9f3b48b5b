import { markedAnswers } from "../../answers/reading/markers.ts";
import { searchable } from "../../answers/reading/reply.ts";
import type { Context, Judge } from "../../core/method.ts";
import type { Solution } from "../../core/result.ts";
import { type Problem, questionOf } from "../../core/task.ts";
import type { Thought } from "../../core/thought.ts";
import { askForAnswer } from "../answer-step.ts";
import { checkJudge, PERFECT } from "../judges.ts";
import { withWorking } from "./prompts.ts";
import type { Settings } from "./settings.ts";
import { byValue, type Frontier, type State, statesOf, type Tree, type Valued } from "./tree.ts";

type Answer = Thought<Solution>;

/** Collects a search's finished states, turns them into answers, and chooses one. */
export interface Answers extends Pick<Tree, "isFinished" | "submit"> {
  /** The best answer. `draft` competes last, and alone only when the search was cut off. */
  choose(frontier: Frontier, draft: Answer | undefined): Promise<Answer | undefined>;
}

export function answers(cx: Context, problem: Thought<Problem>, settings: Settings): Answers {
  const hints = cx.task.tree ?? {};
  const question = questionOf(problem.value);
  const check: Judge<Solution> | undefined = checkJudge(cx.task, problem.value);
  const finished: Valued[] = [];
  const sources = new Map<Answer, State>();

  function isFinished({ value: { steps } }: State): boolean {
    return steps.length >= settings.depth || (hints.done?.({ question, steps }) ?? statesAnswer(steps));
  }

  async function finish(state: State, mayAsk: boolean): Promise<Answer | undefined> {
    const answer = await answerOf(cx, problem, state, { mayAsk, reason: settings.reason });
    if (answer) sources.set(answer, state);
    return answer;
  }

  /** The same state gives the same draw, so finishing it again costs nothing. */
  async function finishAll(states: readonly State[], mayAsk = true): Promise<Answer[]> {
    const all = await Promise.all(states.map((state) => finish(state, mayAsk)));
    return all.filter((answer) => answer !== undefined);
  }

  /** With no check to compare answers, only the best state that gives one is worth a call. */
  async function finishFirst(states: readonly State[], mayAsk = true): Promise<Answer[]> {
    for (const state of states) {
      const answer = await finish(state, mayAsk);
      if (answer) return [answer];
    }
    return [];
  }

  async function submit(rivals: readonly Valued[]): Promise<boolean> {
    const ends = rivals.filter(({ state }) => isFinished(state));
    finished.push(...ends);
    if (settings.stop === "none" || ends.length === 0) return false;
    if (!check) return ends[0]?.value === rivals[0]?.value;
    const scores = await cx.score(await finishAll(statesOf(ends)), check);
    return scores.some((score) => score && score.value >= PERFECT);
  }

  async function choose(frontier: Frontier, draft: Answer | undefined): Promise<Answer | undefined> {
    const ends = statesOf(byValue(finished));
    const gather = check ? finishAll : finishFirst;
    const found = await gather(ends);
    if (found.length === 0) found.push(...(await gather(frontier.states, !frontier.exhausted)));
    const cutOff = cx.stopped || cx.lost > 0;
    const rivals = draft && (found.length > 0 || cutOff) ? [...found, draft] : found;

    const best = check ? await cx.best(rivals, check) : rivals[0];
    const [score] = best && check ? await cx.score([best], check) : [];
    const winner = score && score.value <= 0 ? undefined : best;
    const source = winner && sources.get(winner);
    const losers = [...ends, ...found, ...(draft ? [draft] : [])].filter((one) => one !== winner && one !== source);
    cx.prune(losers, winner ? "The tree chose another answer." : "The tree found no answer that stands.");
    if (!winner) {
      // A forest goes on without this tree, and says so itself.
      if (cx.extensions.forest) return undefined;
      if (best) cx.warn("Every answer that the search found failed the task's check.");
      else if (!cutOff) cx.warn("Every branch was pruned or led to no answer. Try more branches or a lower threshold.");
      return undefined;
    }
    const origin = winner === draft ? "A draft made beside the search" : "The best path of the search";
    const verdict = score ? `, which scored ${Number(score.value.toFixed(3))} by the task's check` : "";
    return cx.derive(winner, "best", { ...winner.value, decision: `${origin}${verdict}.` });
  }

  return { isFinished, submit, choose };
}

/** A state's answer: by the task's `finish` if it has one, or else as the last step states it, or else from the model. */
async function answerOf(
  cx: Context,
  problem: Thought<Problem>,
  state: State,
  { mayAsk, reason }: { mayAsk: boolean; reason: boolean },
): Promise<Thought<Solution> | undefined> {
  const hints = cx.task.tree ?? {};
  const question = questionOf(problem.value);
  const { steps } = state.value;
  if (steps.length === 0) return undefined;
  const answer = hints.finish ? hints.finish({ question, steps }) : await statedAnswer(cx, steps, question);
  if (answer !== undefined) {
    // A finish that returns the last step itself would otherwise say it twice.
    const working = steps.filter((step) => step !== answer);
    const text = (hints.finish ? [...working, cx.task.answer.write(answer)] : steps).join("\n");
    return cx.derive(state, "finish", { answer, reply: { text } });
  }
  if (hints.finish || !mayAsk) return undefined;
  const worked = cx.derive([problem, state], "working", withWorking(problem.value, steps));
  return askForAnswer(cx, worked, { name: "finish", reason });
}

function statesAnswer(steps: readonly string[]): boolean {
  return markedAnswers(searchable(steps.at(-1) ?? "")).length > 0;
}

/** A short answer is taken as the last step states it. Prose, or one that is not valid, needs a reply of its own. */
async function statedAnswer({ task }: Context, steps: readonly string[], question: string): Promise<unknown> {
  if (!statesAnswer(steps)) return undefined;
  const reading = await task.answer.read(steps.at(-1) ?? "", question);
  return "answer" in reading && !task.answer.isOpen?.(reading.answer) ? reading.answer : undefined;
}
