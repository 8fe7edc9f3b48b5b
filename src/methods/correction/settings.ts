import { z } from "zod";
import type { Task } from "../../core/task.ts";
import { option } from "../define.ts";

/** None has a default here, because a forest's settings come first. */
export const correctionOptions = {
  /** Score each step, and repair those that score badly. */
  correct: z.boolean().optional(),
  /** A step that scores under this, from 0 to 1, is repaired. */
  correctBelow: option.share.optional(),
  /** Use the task's `repair` rule. */
  repair: z.boolean().optional(),
  /** Score by log-probabilities where code cannot judge. Otherwise a model rates. */
  logprobs: z.boolean().optional(),
  /** Show the corrector the causes of earlier failures. */
  remember: z.boolean().optional(),
  /** The model that rates steps, in place of log-probabilities. */
  scorer: option.model.optional(),
  /** The model that repairs steps. */
  corrector: option.model.optional(),
};

export type CorrectionSettings = z.output<z.ZodObject<typeof correctionOptions>>;

/** The correction settings among a method's options. */
export function correctionIn(options: CorrectionSettings): CorrectionSettings {
  return Object.fromEntries(Object.entries(options).filter(([name]) => Object.hasOwn(correctionOptions, name)));
}

/** A task that checks both its moves and its answers has no use for them. */
export function wantsLogprobs(
  { check, tree }: Task,
  { correct, logprobs = true, scorer }: CorrectionSettings,
): boolean {
  return correct === true && logprobs && scorer === undefined && !(check && tree?.move);
}
