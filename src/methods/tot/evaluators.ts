import { readLabel, readPick } from "../../answers/reading/judgements.ts";
import { linesOf } from "../../answers/text.ts";
import type { Context, Judge, Step } from "../../core/method.ts";
import { type Problem, questionOf } from "../../core/task.ts";
import { found } from "../judges.ts";
import type { TreePrompt } from "./hints.ts";
import { listed, valuePrompt, votePrompt } from "./prompts.ts";
import type { Settings } from "./settings.ts";
import type { State, Steps } from "./tree.ts";

const LABELS = ["sure", "likely", "maybe", "impossible"] as const;
type Label = (typeof LABELS)[number];

/** The paper's 20, 1 and 0.001, scaled so that values run from 0 to 1 like every other score. */
const WEIGHTS: Record<Label, number> = { sure: 1, likely: 0.05, maybe: 0.05, impossible: 0.00005 };

/** Judges each state alone: in code where the task can, or else by the mean of a model's verdicts. */
export function valueJudge(problem: Problem, settings: Settings): Judge<Steps> {
  const question = questionOf(problem);
  return {
    name: "value",
    async score(cx, state) {
      const hints = cx.task.tree ?? {};
      const path = { question, steps: state.value.steps };
      const known = hints.score?.(path);
      if (known !== undefined) return known;

      const judge = await cx.with({ model: settings.judge });
      // Equal states must give equal prompts, which is what lets them share one draw whichever arrives first.
      const prompts = hints.value?.(path) ?? valuePrompt(judge, problem, hints.key?.(path) ?? listed(path.steps));
      const values = await Promise.all([prompts].flat().map((prompt) => meanVerdict(judge, state, prompt, settings)));
      const given = values.filter((value) => value !== undefined);
      return given.length > 0 ? Math.min(...given) : undefined;
    },
  };
}

async function meanVerdict(cx: Context, state: State, prompt: TreePrompt, settings: Settings) {
  const { opinions, merge, threshold } = settings;
  const step: Step<Steps, Label> = { name: "value", prompt: () => prompt, parse: ({ text }) => found(verdictOf(text)) };
  const verdicts = await cx.generate(state, step, { n: opinions, shared: merge });
  // No verdict at all, or a lone "impossible", is too little to give up a branch on.
  const isLoneNo = verdicts.length === 1 && verdicts[0]?.value === "impossible";
  if (verdicts.length === 0 || (isLoneNo && threshold > 0)) {
    verdicts.push(...(await cx.generate(state, step, { from: opinions, shared: merge })));
  }
  if (verdicts.length === 0) return undefined;
  // Summed by label, so that the same verdicts in another order tie exactly.
  const count = (label: Label) => verdicts.filter(({ value }) => value === label).length;
  return LABELS.reduce((sum, label) => sum + WEIGHTS[label] * count(label), 0) / verdicts.length;
}

/** The last line comes first, because the reasoning above it may quote the attempt's own "Answer:". */
function verdictOf(text: string): Label | undefined {
  return readLabel(linesOf(text).at(-1) ?? "", LABELS) ?? readLabel(text, LABELS);
}

/** Shows the model all the states together. Each is worth its share of the votes. */
export function voteJudge(problem: Problem, settings: Settings): Judge<Steps> {
  return {
    name: "vote",
    async compare(cx, states) {
      if (states.length === 1) return [1];
      const judge = await cx.with({ model: settings.judge });
      const step: Step<Steps[], number> = {
        name: "vote",
        prompt: (rivals) =>
          votePrompt(
            judge,
            problem,
            rivals.map(({ steps }) => steps),
          ),
        parse: ({ text }) => found(readPick(text, states.length)),
      };
      const votes = await judge.aggregate(states, step, { n: settings.opinions });
      if (votes.length === 0) return [];
      return states.map((_, i) => votes.filter(({ value }) => value === i).length / votes.length);
    },
  };
}
