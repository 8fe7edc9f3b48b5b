import { CoppiceError } from "../core/errors.ts";
import { unknownName } from "../core/suggest.ts";
import type { Task } from "../core/task.ts";
import { alfworld } from "../tasks/alfworld.ts";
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
import { parseSpec, plainOptions, type Spec } from "./spec.ts";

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

/** `folder` is where a spec's relative paths start. */
export function resolveTask(task: Task | string = "general", folder = "."): Task {
  if (typeof task !== "string") {
    if (typeof task?.answer?.read === "function") return task;
    throw new CoppiceError("input", "A task is a name, or what defineTask returns.");
  }
  const spec: Spec = task.includes("(") ? parseSpec(task) : { name: task };
  const { name, options } = spec;
  const configure = Object.hasOwn(CONFIGURABLE, name) ? CONFIGURABLE[name] : undefined;
  if (configure) return configure(plainOptions(spec, folder) as never);
  const known = TASKS.find((one) => one.name === name);
  if (!known) throw unknownName("task", name, [...TASKS.map((one) => one.name), ...Object.keys(CONFIGURABLE)]);
  if (options?.size) throw new CoppiceError("input", `The task ${name} takes no options.`);
  return known;
}
