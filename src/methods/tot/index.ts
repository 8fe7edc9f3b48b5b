import type { Context } from "../../core/method.ts";
import { type Problem, questionOf } from "../../core/task.ts";
import type { Thought } from "../../core/thought.ts";
import { askForAnswer } from "../answer-step.ts";
import { correcting } from "../correction/corrector.ts";
import type { CorrectionSettings } from "../correction/settings.ts";
import { defineMethod } from "../define.ts";
import { selfCorrected } from "../fot/forest.ts";
import { type Answers, answers } from "./answers.ts";
import { breadthFirst } from "./breadth-first.ts";
import { depthFirst } from "./depth-first.ts";
import { valueJudge, voteJudge } from "./evaluators.ts";
import { generator } from "./generators.ts";
import { refineInRounds } from "./refine.ts";
import { type Options, options, type Settings, settingsFor } from "./settings.ts";
import type { State, Tree } from "./tree.ts";

/** Tree of Thoughts: a generator, an evaluator and a search, each the task's own or a general one. */
export const tot = defineMethod({
  name: "tot",
  options,
  traits(given) {
    const { depth = 1, branches = 1, proposals = 1, opinions = 1, step } = given;
    return {
      repeats: depth * branches * proposals * opinions,
      stepwise: step !== "refine",
      validate: ({ task }) => settingsFor(task, given),
    };
  },
  run: searchTree,
});

async function searchTree(outer: Context, problem: Thought<Problem>, given: Options) {
  const settings = settingsFor(outer.task, given, outer.extensions.forest?.search);
  if (settings.step === "refine") return refineInRounds(outer, problem, settings);

  // A context of its own, so that the draft's timing cannot reach the search through `stopped`.
  const { cx, correction } = await correcting(outer, given);
  const found = answers(cx, problem, settings);
  const search = settings.search === "bfs" ? breadthFirst : depthFirst;
  const [draft, frontier] = await Promise.all([
    settings.draft ? askForAnswer(outer, problem, { name: "draft", reason: settings.reason }) : undefined,
    search(cx, buildTree(cx, problem, settings, correction, found), settings),
  ]);
  return selfCorrected(outer, await found.choose(frontier, draft));
}

function buildTree(
  cx: Context,
  problem: Thought<Problem>,
  settings: Settings,
  correction: CorrectionSettings,
  { isFinished, submit }: Answers,
): Tree {
  const question = questionOf(problem.value);
  // Two ways to one end can hold different answers.
  const key = (state: State) => {
    const { steps } = state.value;
    return (isFinished(state) ? undefined : cx.task.tree?.key?.({ question, steps })) ?? JSON.stringify(steps);
  };
  // The task's check overrules the judge, so a state that can be checked is never pruned on an opinion.
  const canBeChecked = (state: State) => cx.task.check !== undefined && isFinished(state);
  const tried = cx.extensions.forest?.tried;
  return {
    root: cx.derive(problem, "start", { steps: [] }),
    ...generator(cx, problem.value, settings, correction),
    judge: (settings.evaluate === "value" ? valueJudge : voteJudge)(problem.value, settings),
    key: settings.merge ? key : undefined,
    trials: tried && { has: (state) => tried.known.has(key(state)), add: (state) => tried.add(key(state)) },
    isHopeless: ({ state, value }) => value !== undefined && value < settings.threshold && !canBeChecked(state),
    isFinished,
    submit,
  };
}
