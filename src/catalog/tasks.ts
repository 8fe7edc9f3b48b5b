import { CoppiceError } from "../core/errors.ts";
import { unknownName } from "../core/suggest.ts";
import type { Task } from "../core/task.ts";
import { choice, general } from "../tasks/basic.ts";
import { math } from "../tasks/math.ts";

const TASKS: readonly Task[] = [general, math, choice];

export function resolveTask(task: Task | string = "general"): Task {
  if (typeof task !== "string") {
    if (typeof task?.answer?.read === "function") return task;
    throw new CoppiceError("input", "A task is a name, or what defineTask returns.");
  }
  const names = TASKS.map(({ name }) => name);
  const known = TASKS[names.indexOf(task)];
  if (!known) throw unknownName("task", task, names);
  return known;
}
