import { z } from "zod";
import type { Context } from "../../core/method.ts";
import type { Solution } from "../../core/result.ts";
import type { Problem } from "../../core/task.ts";
import type { Thought } from "../../core/thought.ts";
import { askForAnswer } from "../answer-step.ts";
import { correcting, corrector } from "../correction/corrector.ts";
import { correctionOptions } from "../correction/settings.ts";
import { wholeReplies } from "../correction/subject.ts";
import { defineMethod, option } from "../define.ts";
import { selfCorrected } from "../fot/forest.ts";
import { checkJudge, PERFECT } from "../judges.ts";
import { critiqueStep, rewardJudge, rewriteStep } from "./steps.ts";
import { highest, isExpandable, merit, type Node, quality, topOfEachLayer, ucb } from "./ucb.ts";

const options = z.object({
  /** How many times an answer is chosen, criticised and rewritten. */
  rollouts: z.int().min(0).max(200).default(4),
  /** A node with this many children is expanded again only while none is as good as it is. */
  branches: option.count.default(3),
  /** The weight of exploration in UCB, against rewards from 0 to 100. */
  explore: z.number().min(0).default(1.4),
  /** The model that gives rewards when the task has no check. The default is the run's. */
  judge: option.model.optional(),
  ...correctionOptions,
});

interface Attempt extends Node {
  readonly answer: Thought<Solution>;
  /** One for each reward that was asked for, whether or not it came. */
  readonly marks: (number | undefined)[];
  /** What the task's check said of it. */
  feedback?: string;
}

/** Monte Carlo tree self-refine: each node is a whole answer, and each edge a critique and a rewrite. */
export const mctsr = defineMethod({
  name: "mctsr",
  options,
  traits: ({ rollouts }) => ({ repeats: rollouts }),
  run: search,
});

async function search(outer: Context, problem: Thought<Problem>, settings: z.output<typeof options>) {
  const { rollouts, branches, explore } = settings;
  const { cx, correction } = await correcting(outer, settings);
  const { review, learn } = corrector(cx, problem.value, wholeReplies(cx, problem.value), correction);
  const check = checkJudge(cx.task, problem.value);
  const nodes: Attempt[] = [];
  const solved = () => nodes.some(({ rewards }) => check && rewards.some((reward) => reward >= 100 * PERFECT));

  async function reward(node: Attempt): Promise<void> {
    const judge = check ?? rewardJudge(problem.value, settings.judge, node.marks.length);
    const [score] = await cx.score([node.answer], judge);
    node.marks.push(score && 100 * score.value);
    // A mark that never came must not drag down an answer that has others.
    const given = node.marks.filter((mark) => mark !== undefined);
    node.rewards = given.length > 0 ? given : [0];
    node.feedback = score?.feedback;
  }

  async function add(written: Thought<Solution> | undefined, parent?: Attempt): Promise<void> {
    if (!written) return;
    const node: Attempt = { answer: await review(written), parent, children: [], marks: [], rewards: [] };
    learn();
    await reward(node);
    parent?.children.push(node);
    nodes.push(node);
  }

  async function start(index: number): Promise<void> {
    const [fork = problem] = cx.fork(problem, 1, index);
    await add(await askForAnswer(cx, fork, { name: "answer", reason: true }));
  }

  async function expand(node: Attempt, rollout: number): Promise<void> {
    const criticise = cx.generate(node.answer, critiqueStep(cx, problem.value, node.feedback), { key: rollout });
    const [[critique]] = await Promise.all([criticise, reward(node)]);
    if (critique) await add((await cx.refine(critique, rewriteStep(cx, problem.value)))[0], node);
  }

  await start(0);
  if (nodes.length === 0 && cx.extensions.forest?.sparse) return undefined;
  let done = 0;
  while (done < rollouts && !solved() && !cx.stopped) {
    done++;
    const open = topOfEachLayer(nodes, cx.extensions.forest?.search.beam ?? Infinity).filter((one) =>
      isExpandable(one, branches),
    );
    const chosen = highest(open, (node) => ucb(node, explore));
    await (chosen ? expand(chosen, done) : start(done));
  }

  // A check says the same each time, so more visits are no reason to prefer an answer.
  const best = highest(nodes, (node) => (check ? quality(node) : merit(node, explore)));
  if (!best) return undefined;
  cx.prune(
    nodes.filter((node) => node !== best).map(({ answer }) => answer),
    "Another answer had a higher quality.",
  );
  const worth = `a quality of ${Number(quality(best).toFixed(1))} out of 100`;
  const decision = `The best of ${nodes.length} after ${done} ${done === 1 ? "rollout" : "rollouts"}, with ${worth}.`;
  return selfCorrected(cx, cx.derive(best.answer, "best", { ...best.answer.value, decision }));
}
