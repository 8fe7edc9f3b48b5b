import { z } from "zod";
import type { Method } from "../../core/method.ts";
import type { Problem, Task } from "../../core/task.ts";
import { cot } from "../chain.ts";
import { correctionOptions } from "../correction/settings.ts";
import { option } from "../define.ts";
import { program, suitsProgram } from "../program/index.ts";
import { neighbours } from "../retrieval/augment.ts";
import { tot } from "../tot/index.ts";

export const options = z.object({
  /** What each tree runs. A list is dealt out in turn. The default is a mix that suits the problem. */
  tree: option.methods.optional(),
  /** The trees' models, dealt out in turn. The default is the run's. */
  models: option.models.optional(),
  /** The most trees. The default is 4, or 8 of the chains and programs that take one call each. */
  size: z.int().min(1).max(1000).optional(),
  /** Trees that start together. The default is as few as could settle the answer. */
  wave: option.count.optional(),
  /** `none` grows every tree, even once the answer is settled. */
  stop: z.enum(["settled", "none"]).default("settled"),
  /** Expand only the best nodes of a layer, and give a tree with no valid node no vote. */
  sparse: z.boolean().default(true),
  /** Under `sparse`: how many nodes of a layer are expanded. The default is the task's beam, or 2. */
  beam: option.count.optional(),
  /** Give each tree passages of its own. The default is to, when the run has a knowledge base. */
  augment: z.boolean().optional(),
  neighbours: neighbours.default(1),
  ...correctionOptions,
  /** `consensus` takes a majority, and asks the expert when there is none. */
  decide: z.enum(["consensus", "vote", "score", "expert"]).default("consensus"),
  /** The model that chooses between answers, or marks them. Without one, `consensus` has the run's work it out again. */
  expert: option.model.optional(),
  /** Let the task's code play the last move of a `tot` tree. */
  finisher: z.boolean().default(false),
});

export type Options = z.output<typeof options>;

export type Settings = Options & {
  readonly tree: Method | readonly Method[];
  readonly size: number;
  /** The trees lean on the task's checks, and ask for few opinions. */
  readonly byTrial?: boolean;
  /** A small lead settles the vote, short of a majority of all the trees. */
  readonly byLead?: boolean;
};

export const TREES = 4;
const CHEAP_TREES = 8;
export const DEFAULT_TREES = { chain: cot(), program: program(), search: tot() };

/** Trees outvote each other's mistakes only where they make different ones, so by default they are of unlike kinds. */
export function settingsFor(task: Task, problem: Problem, given: Options): Settings {
  const { chain, program, search } = DEFAULT_TREES;
  const { tree, size = TREES } = given;
  if (tree) return { ...given, tree, size };
  if (given.beam || !given.sparse) return { ...given, tree: search, size };
  if (task.tree) return { ...given, tree: search, size, byTrial: suitsTrial(task) };
  if (!suitsProgram(task, problem)) return { ...given, tree: [chain, search], size };
  return { ...given, tree: [chain, program, chain], size: given.size ?? CHEAP_TREES, byLead: !task.check };
}

/** One call lists a state's moves, and code checks them and the answer. */
function suitsTrial({ check, tree: { move, step, search = "bfs", evaluate = "value" } = {} }: Task): boolean {
  return check !== undefined && move !== undefined && step === "propose" && search === "bfs" && evaluate === "value";
}
