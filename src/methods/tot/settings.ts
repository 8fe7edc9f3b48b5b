import { z } from "zod";
import { CoppiceError } from "../../core/errors.ts";
import { defined } from "../../core/json.ts";
import { refuseUnknown } from "../../core/suggest.ts";
import type { Task } from "../../core/task.ts";
import { correctionOptions } from "../correction/settings.ts";
import { option } from "../define.ts";
import type { TreeSettings } from "./hints.ts";

/** `TreeSettings` says what each means. None has a default here, because a task's hints come first. */
const searchOptions = {
  search: z.enum(["bfs", "dfs"]).optional(),
  step: z.enum(["sample", "propose", "refine"]).optional(),
  evaluate: z.enum(["value", "vote"]).optional(),
  depth: z.int().min(1).max(1000).optional(),
  branches: option.count.optional(),
  proposals: option.count.optional(),
  opinions: option.count.optional(),
  threshold: option.share.optional(),
  beam: option.count.optional(),
  select: z.enum(["greedy", "sample"]).optional(),
  visits: option.count.optional(),
  order: z.enum(["value", "proposed"]).optional(),
  merge: z.boolean().optional(),
  verify: z.boolean().optional(),
  stop: z.enum(["solved", "none"]).optional(),
  draft: z.boolean().optional(),
  reason: z.boolean().optional(),
  finisher: z.boolean().optional(),
} satisfies Record<keyof TreeSettings, z.ZodType>;

export const options = z.object({
  ...searchOptions,
  /** The model that values, votes and rates. The default is the run's. */
  judge: option.model.optional(),
  ...correctionOptions,
});

export type Options = z.output<typeof options>;

export type Settings = Required<TreeSettings> & Pick<Options, "judge">;

const code = z.custom((value) => typeof value === "function", "expected a function").optional();
const hintsSchema = z.object({
  ...searchOptions,
  lastMove: code,
  criterion: z.string().optional(),
  ...{ next: code, read: code, move: code, score: code, value: code, key: code, done: code, finish: code },
});

/** Above "impossible", and below one "likely" among dozens of them. */
const HOPELESS = 0.001;

/** Options win over a forest's settings, then the task's hints, then defaults that suit any question. */
export function settingsFor(task: Task, given: Options, forest?: TreeSettings): Settings {
  const chosen = { ...hintedSettings(task), ...forest, ...given };
  if (chosen.finisher) checkFinisher(task);
  if (chosen.step === "refine" && given.correct) {
    throw new CoppiceError("input", "tot(step=refine) corrects whole answers already. Leave out correct=true.");
  }
  const voting = chosen.evaluate === "vote";
  return {
    search: "bfs",
    step: "sample",
    evaluate: "value",
    depth: 3,
    branches: 3,
    proposals: 1,
    opinions: voting ? 3 : 1,
    // A state that wins no vote is not the best, but nobody has called it hopeless.
    threshold: voting ? 0 : HOPELESS,
    beam: 2,
    select: "greedy",
    visits: 12,
    order: "value",
    merge: true,
    verify: true,
    stop: "solved",
    draft: !task.tree?.finish,
    reason: true,
    finisher: false,
    ...chosen,
  };
}

export function checkFinisher({ name, tree }: Task): void {
  if (tree?.lastMove) return;
  const advice = "Leave it out, or use game24.";
  throw new CoppiceError("input", `finisher needs a tree.lastMove, and the task "${name}" has none. ${advice}`);
}

function hintedSettings({ name, tree }: Task): TreeSettings {
  const hints = defined(tree ?? {});
  refuseUnknown("tree hint", Object.keys(hints), Object.keys(hintsSchema.shape));
  const [issue] = hintsSchema.safeParse(tree ?? {}).error?.issues ?? [];
  if (issue) {
    throw new CoppiceError("input", `Correct tree.${issue.path.join(".")} in the task "${name}". ${issue.message}.`);
  }
  return Object.fromEntries(Object.entries(hints).filter(([field]) => Object.hasOwn(searchOptions, field)));
}
