import { resolve } from "node:path";
import { CoppiceError } from "../core/errors.ts";
import { unknownName } from "../core/suggest.ts";
import type { Task } from "../core/task.ts";
import { alfworld } from "../tasks/alfworld/index.ts";
import { choice, general } from "../tasks/basic.ts";
import { crossword } from "../tasks/crossword/index.ts";
import { fever } from "../tasks/fever.ts";
import { game24 } from "../tasks/game24/index.ts";
import { hotpotqa } from "../tasks/hotpotqa.ts";
import { intersection } from "../tasks/intersection/index.ts";
import { keywords } from "../tasks/keywords/index.ts";
import { math } from "../tasks/math.ts";
import { merge } from "../tasks/merge/index.ts";
import { sorting } from "../tasks/sorting/index.ts";
import { webshop } from "../tasks/webshop/index.ts";
import { writing } from "../tasks/writing.ts";
import { parseSpec, type Spec } from "./spec.ts";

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
  alfworld,
];

/** Tasks that take options, as in `hotpotqa(corpus=pages.json)`. */
const CONFIGURABLE: Readonly<Record<string, (options: never) => Task>> = { hotpotqa, fever, webshop };
const PATHS = ["corpus", "catalogue", "attributes"];

/** `folder` is where a spec's relative paths start. */
export function resolveTask(task: Task | string = "general", folder = "."): Task {
  if (typeof task !== "string") {
    if (typeof task?.answer?.read === "function") return task;
    throw new CoppiceError("input", "A task is a name, or what defineTask returns.");
  }
  const { name, options = new Map<string, Spec>() } = task.includes("(") ? parseSpec(task) : { name: task };
  if (Object.hasOwn(CONFIGURABLE, name)) {
    const given = [...options].map(([key, value]) => [
      key,
      PATHS.includes(key) ? resolve(folder, value.name) : value.name,
    ]);
    return CONFIGURABLE[name]?.(Object.fromEntries(given) as never) as Task;
  }
  const known = TASKS.find((one) => one.name === name);
  if (!known) throw unknownName("task", name, [...TASKS.map((one) => one.name), ...Object.keys(CONFIGURABLE)]);
  if (options.size > 0) throw new CoppiceError("input", `The task ${name} takes no options.`);
  return known;
}
