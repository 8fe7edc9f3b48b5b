import type { Move, Observed } from "../../core/environment.ts";
import type { Thought } from "../../core/thought.ts";

const MOVE_FIELDS = ["thought", "action", "calls", "opaque", "final"];

/** Whether an agent thinks, acts or answers in this thought. */
export function isMove(thought: Thought): thought is Thought<Move> {
  const { step, value } = thought;
  if ((step !== "thought" && step !== "action") || !(value instanceof Object)) return false;
  return Object.keys(value).every((field) => MOVE_FIELDS.includes(field));
}

/** Whether this thought holds what came of an agent's action. */
export function isObserved(thought: Thought): thought is Thought<Observed> {
  const { value } = thought;
  return value instanceof Object && "action" in value && "observation" in value;
}
