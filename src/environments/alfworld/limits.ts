import { CoppiceError } from "../../core/errors.ts";

/** Each is many times what the published games need. */
export const LIMITS = {
  /** Of brackets in PDDL, and of rules that expand other rules. */
  depth: 40,
  /** Characters in one word of PDDL. */
  word: 2000,
  /** Words and brackets in one precondition, effect, goal or query. */
  formula: 500,
  /** Facts looked at, and pieces of text made, for one command. */
  work: 500_000,
  /** Characters in one observation. */
  text: 50_000,
} as const;

/** Counts work, and throws when there has been too much. */
export type Meter = (work?: number) => void;

export function meter(): Meter {
  let left = LIMITS.work;
  return (work = 1) => {
    left -= work;
    if (left < 0) throw badGame(`its rules take more than ${LIMITS.work} steps to work out`);
  };
}

export function badGame(why: string): CoppiceError {
  return new CoppiceError("input", `This ALFWorld game cannot be played: ${why}. Give an intact game.tw-pddl file.`);
}
