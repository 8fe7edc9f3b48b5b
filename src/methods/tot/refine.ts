import type { Context, Judge, ModelRef, Step } from "../../core/method.ts";
import type { Solution } from "../../core/result.ts";
import type { Problem, Task } from "../../core/task.ts";
import type { Score, Thought } from "../../core/thought.ts";
import { answerRequest, answerTypeFor, askForAnswer, solutionParser } from "../answer-step.ts";
import { judgeFinder } from "../got/graph/scorers.ts";
import { questionSlot } from "../got/question-slot.ts";
import { checkJudge, PERFECT, ratingJudge } from "../judges.ts";
import { correctionLead } from "./prompts.ts";
import type { Settings } from "./settings.ts";

type Answer = Thought<Solution>;

/** Rounds of best-of-k corrections of a whole answer: the tree that the Graph of Thoughts paper compares with. */
export async function refineInRounds(cx: Context, problem: Thought<Problem>, settings: Settings) {
  const { depth, branches, stop, reason } = settings;
  const judge: Judge<Solution> =
    checkJudge(cx.task, problem.value) ??
    qualityJudge(cx.task, problem.value, settings.judge) ??
    ratingJudge(problem.value, settings.judge);
  let best: Answer | undefined;
  let score: Score | undefined;
  let round = 0;

  async function attempt(index: number): Promise<Answer[]> {
    if (best) {
      // The round is the key, so that an incumbent that survives is corrected afresh.
      return cx.refine(best, correction(cx, problem.value, reason, score?.feedback), { from: index, key: round });
    }
    const [fork = problem] = cx.fork(problem, 1, round * branches + index);
    const answer = await askForAnswer(cx, fork, { name: "answer", reason });
    return answer ? [answer] : [];
  }

  while (round < depth && !cx.stopped && (stop === "none" || (score?.value ?? 0) < PERFECT)) {
    const attempts = Array.from({ length: branches }, async (_, i) => {
      const answers = await attempt(i);
      await cx.score(answers, judge);
      return answers;
    });
    const fresh = (await Promise.all(attempts)).flat();
    best = await cx.best(best ? [best, ...fresh] : fresh, judge);
    [score] = await cx.score(best ? [best] : [], judge);
    round++;
  }

  if (!best) return undefined;
  if (!score) cx.warn("No answer could be scored, so the answer is the first.");
  const scored = score ? `which scored ${Number(score.value.toFixed(3))} by ${judge.name}` : "unscored";
  const decision = `The best after ${round} ${round === 1 ? "round" : "rounds"} of ${branches}, ${scored}.`;
  return cx.derive(best, "best", { ...best.value, decision });
}

/** The task's scorer named `quality`, so that a tree and a graph that are compared select by the same measure. */
function qualityJudge(task: Task, problem: Problem, model: ModelRef | undefined): Judge<Solution> | undefined {
  if (!task.graph?.scorers?.quality) return undefined;
  const slot = questionSlot(problem);
  const quality = judgeFinder(task, slot)({ id: "quality", op: "score", scorer: "quality" });
  if (!("score" in quality)) return undefined;
  return {
    name: quality.name,
    oracle: quality.oracle,
    async score(cx, thought) {
      const { answer, reply } = thought.value;
      const value = { input: slot.question, answer, text: reply.text };
      return quality.score(await cx.with({ model }), { ...thought, value });
    },
  };
}

function correction(cx: Context, problem: Problem, reason: boolean, feedback?: string): Step<Solution, Solution> {
  const type = answerTypeFor(cx, problem);
  const asking = { name: "correct", reason };
  return {
    name: asking.name,
    prompt: ({ answer }) => answerRequest(cx, problem, asking, correctionLead(type.write(answer), feedback)),
    parse: solutionParser(cx.task, problem),
  };
}
