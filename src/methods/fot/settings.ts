import { z } from "zod";
import { correctionOptions } from "../correction/settings.ts";
import { option } from "../define.ts";
import { neighbours } from "../retrieval/augment.ts";
import { tot } from "../tot/index.ts";

export const options = z.object({
  /** What each tree runs. A list is dealt out in turn. */
  tree: option.methods.default(tot()),
  /** The trees' models, dealt out in turn. The default is the run's. */
  models: option.models.optional(),
  /** The most trees. */
  size: z.int().min(1).max(1000).default(4),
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
  /** The model that chooses between answers, or marks them for `decide=score`. The default is the run's. */
  expert: option.model.optional(),
  /** Let the task's code play the last move of a `tot` tree. */
  finisher: z.boolean().default(false),
});

export type Settings = z.output<typeof options>;
