import type { Passage } from "../../core/knowledge.ts";
import type { Context } from "../../core/method.ts";
import type { Solution } from "../../core/result.ts";
import type { Problem } from "../../core/task.ts";
import type { Thought } from "../../core/thought.ts";
import { corrector } from "../correction/corrector.ts";
import type { Lessons } from "../correction/lessons.ts";
import { correctionIn, wantsLogprobs } from "../correction/settings.ts";
import { wholeReplies } from "../correction/subject.ts";
import { checkJudge, PERFECT } from "../judges.ts";
import { augmented } from "../retrieval/augment.ts";
import type { TreeSettings } from "../tot/hints.ts";
import { type Abstention, abstention } from "../voting.ts";
import type { Forest, Tried } from "./forest.ts";
import { DEFAULT_TREES, type Settings } from "./settings.ts";

/** An active tree's answer. */
export interface Grown {
  readonly answer: Thought<Solution>;
  /** The spec of the method that wrote it. A correction is a chain, whatever it replaced. */
  readonly method?: string;
  /** By the task's check. */
  readonly score?: number;
}

/** A tree's answer, or why it is inactive. */
export type Tree = Grown | Abstention;

/** What the trees of a wave start with. */
interface WaveInput {
  readonly lessons: Lessons;
  readonly tried: Tried;
  /** Nearest first. Each tree takes the next few, so that no two have the same. */
  readonly passages: readonly Passage[];
}

/** Grows tree `index` from its own root. */
export async function growTree(
  outer: Context,
  root: Thought<Problem>,
  { lessons, tried, passages }: WaveInput,
  settings: Settings,
): Promise<Tree> {
  const { index } = root;
  const correction = { correct: true, ...outer.extensions.forest?.correction, ...correctionIn(settings) };
  const forest: Forest = {
    sparse: settings.sparse,
    search: searchSettings(outer, index, settings),
    correction,
    tried: settings.byTrial ? tried : undefined,
    corrected: new Set(),
    acted: false,
  };
  const tree = inTurn(settings.tree, index);
  const model = inTurn(settings.models, index);
  // What an agent observes corrects it, so nothing would read its log-probabilities.
  const ofAnswer = tree.acts ? { ...correction, logprobs: false } : correction;
  const cx = await outer.with({
    model,
    extensions: { forest, lessons },
    logprobs: wantsLogprobs(outer.task, ofAnswer),
  });

  /** The graph says why. */
  function inactive(reason: string, answer?: Thought<Solution>): Abstention {
    cx.prune([root, cx.derive(answer ? [root, answer] : root, "inactive", { tree: index + 1, reason }, index)], reason);
    return answer ? "failed-check" : abstention(cx);
  }

  const { neighbours } = settings;
  const problem = augmented(cx, root, passages.slice(index * neighbours, (index + 1) * neighbours));
  const found = await cx.run(tree, problem);
  if (!found) return inactive(whyNoAnswer(cx));
  const answer =
    forest.acted || forest.corrected.has(found.value.reply)
      ? found
      : await corrector(cx, problem.value, wholeReplies(cx, problem.value), ofAnswer).review(found);
  const check = checkJudge(cx.task, root.value);
  const [score] = check ? await cx.score([answer], check) : [];
  const grown = { answer, method: (answer.id === found.id ? tree : DEFAULT_TREES.chain).spec, score: score?.value };
  return settings.sparse && hasFailed(grown) ? inactive("Its answer failed the task's check.", answer) : grown;
}

export function isAccepted({ score = 0 }: Grown): boolean {
  return score >= PERFECT;
}

export function hasFailed({ score = 1 }: Grown): boolean {
  return score <= 0;
}

function whyNoAnswer({ stopped, lost }: Context): string {
  if (stopped) return "The run stopped first.";
  return lost > 0 ? `It has no answer, and the provider failed ${lost} of its calls.` : "It has no valid node.";
}

function searchSettings({ task }: Context, index: number, { sparse, beam, finisher, byTrial }: Settings): TreeSettings {
  return {
    ...(sparse ? { beam: beam ?? task.tree?.beam ?? 2 } : { beam: Infinity, threshold: 0 }),
    // One draft is enough to give a stopped forest an answer.
    ...(index > 0 && { draft: false }),
    ...(finisher && { finisher }),
    ...(byTrial && { opinions: 1 }),
  };
}

function inTurn<T>(given: T | readonly T[], index: number): T {
  return Array.isArray(given) ? given[index % given.length] : (given as T);
}
