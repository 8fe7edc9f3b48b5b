import { atomsIn, type Formula } from "./formula.ts";

/** The paper's six, in the order of its table. */
export const TASK_TYPES = ["pick", "clean", "heat", "cool", "look", "pick-two"] as const;
export type TaskType = (typeof TASK_TYPES)[number];

const MARKS: readonly (readonly [predicate: string, type: TaskType])[] = [
  ["istoggled", "look"],
  ["isclean", "clean"],
  ["ishot", "heat"],
  ["iscool", "cool"],
  ["=", "pick-two"],
];

/** Read from the goal, so that a game keeps its type outside the folder that names it. */
export function taskTypeOf(goal: Formula): TaskType {
  const predicates = predicatesOf(goal);
  return MARKS.find(([predicate]) => predicates.has(predicate))?.[1] ?? "pick";
}

/** ALFWorld leaves these out of its benchmark. */
export function isSlicedOrMovable(goal: Formula): boolean {
  const predicates = predicatesOf(goal);
  return ["issliced", "inreceptacleobject", "isreceptacleobject"].some((predicate) => predicates.has(predicate));
}

function predicatesOf(goal: Formula): Set<string> {
  return new Set(atomsIn(goal).map(({ predicate }) => predicate));
}
