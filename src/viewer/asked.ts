import { SETTINGS } from "../config/settings.ts";
import type { RunHeader } from "../core/events.ts";
import { isRecord } from "../core/json.ts";
import { questionOf } from "../core/task.ts";
import type { StoredSolve } from "../store/types.ts";
import type { Asked } from "./api.ts";

/** Whether the form can hold all of a run's problem: one text, with no conversation, picture or world. */
export function isTypeable({ problem, parent }: RunHeader): boolean {
  const [only, ...others] = problem.messages;
  return !parent && problem.world === undefined && others.length === 0 && typeof only?.content === "string";
}

/** A run's question and settings, as far as the form for a question takes them. */
export function askedOf({ header }: StoredSolve): Asked {
  const given = isRecord(header.recipe?.settings) ? header.recipe.settings : { method: header.method };
  const fields = Object.entries(SETTINGS).flatMap(([name, { form }]) => {
    const value = given[name];
    return typeof value === "string" && form?.accepts.test(value) ? [[name, value]] : [];
  });
  return { ...Object.fromEntries(fields), question: questionOf(header.problem) };
}
