import { z } from "zod";
import { type Tools, toolsOf } from "../../tools/tool-set.ts";
import { option } from "../define.ts";

export const actOptions = {
  /** Beside those of the task and the run. */
  tools: z
    .custom<Tools>()
    .transform((tools) => toolsOf(tools))
    .optional(),
  /** The most steps. The default is the environment's, or 12. */
  steps: option.count.optional(),
  /** The default is `native` for tools where the model has tool calls, and else `text`. `paper` forgives nothing. */
  protocol: z.enum(["text", "native", "paper"]).optional(),
  /** Which of the environment's sets of worked examples to show. */
  set: option.count.default(1),
  /** How many worked examples to show. The default is the whole set. */
  examples: z.int().min(0).optional(),
  /** The most characters of one observation. The default is 8,000, or less in a small context. */
  observation: z.int().min(100).optional(),
  /** Answer from what has been seen when the steps or the budget run out. */
  conclude: z.boolean().default(true),
  /** Let a vote or a forest run tools that change the world, once in each sample. */
  multiply: z.boolean().default(false),
  temperature: option.temperature.optional(),
};

export const reactOptions = {
  ...actOptions,
  /** `dense` is a thought before every action, and `sparse` when the model chooses. `monologue` is the ablation. */
  thoughts: z.enum(["dense", "sparse", "monologue"]).optional(),
};

export type Settings = z.output<z.ZodObject<typeof actOptions>> & {
  readonly thoughts?: "dense" | "sparse" | "monologue" | "none";
};
