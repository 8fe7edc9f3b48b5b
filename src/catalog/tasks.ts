import { CoppiceError } from "../core/errors.ts";
import { unknownName } from "../core/suggest.ts";
import type { Task } from "../core/task.ts";
import { choice, general } from "../tasks/basic.ts";
import { crossword } from "../tasks/crossword/index.ts";
import { game24 } from "../tasks/game24/index.ts";
import { intersection } from "../tasks/intersection/index.ts";
import { keywords } from "../tasks/keywords/index.ts";
import { math } from "../tasks/math.ts";
import { merge } from "../tasks/merge/index.ts";
import { sorting } from "../tasks/sorting/index.ts";
import { writing } from "../tasks/writing.ts";

const TASKS: readonly Task[] = [
  general,
  math,
  choice,
  game24,
  crossword,
  writing,
  sorting,
  intersection,
  keywords,
  merge,
];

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
