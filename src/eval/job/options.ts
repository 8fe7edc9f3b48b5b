import type { Knowledge } from "../../config/knowledge.ts";
import type { ModelChoice } from "../../config/models.ts";
import { checkBudget, checkStore } from "../../config/solve.ts";
import { CoppiceError } from "../../core/errors.ts";
import type { RunEvent, Store } from "../../core/events.ts";
import type { JsonObject } from "../../core/json.ts";
import type { Budget, Usage } from "../../core/result.ts";
import { unknownName } from "../../core/suggest.ts";
import type { Task } from "../../core/task.ts";
import type { Tools } from "../../tools/tool-set.ts";
import type { DatasetOptions } from "../data/dataset.ts";
import type { OpenRemote } from "./remote.ts";

/** A path, the name of a public set, or the rows themselves. */
export type Data = string | Iterable<JsonObject>;

export interface JobProgress {
  /** Rows that are over, under every method. */
  readonly done: number;
  readonly total: number;
  readonly usage: Usage;
  /** From the rows so far that made a new call. */
  readonly secondsLeft: number | null;
  /** What all the rows will come to, at the mean of the first `rows`. */
  readonly projected: { readonly rows: number; readonly tokens: number; readonly costUsd: number | null } | null;
}

/** What `evaluate` and `batch` share. */
export interface JobOptions<A = unknown> extends Pick<DatasetOptions, "limit" | "offset" | "questionColumn"> {
  /** The default is the task of a published file, or else `general`. */
  readonly task?: Task<A> | string;
  /** Other models, by the names that a method spec calls them. */
  readonly models?: Readonly<Record<string, ModelChoice>>;
  /** What an agent may call, beside the task's own. */
  readonly tools?: Tools;
  /** What `fot` and `augment` retrieve from. */
  readonly knowledge?: Knowledge;
  /** Bounds what the whole job pays for, over all its attempts. `seconds` bounds this attempt. */
  readonly budget?: Budget;
  /** Bounds one row under one method. */
  readonly rowBudget?: Budget;
  /** Model requests in flight at once, over all the models. A model's own lower `concurrency` still holds. */
  readonly concurrency?: number;
  /** The default is 0. */
  readonly seed?: number;
  /** With a store, the same call again pays only for what failed or never ran. */
  readonly store?: Store;
  /** The default is a hash of the rows, task, methods, models, seed and row budget. */
  readonly runId?: string;
  /** A .csv, .tsv or .jsonl file for the rows. */
  readonly out?: string;
  readonly signal?: AbortSignal;
  readonly onProgress?: (progress: JobProgress) => void;
  /** Hears each warning once, as soon as it is known. */
  readonly onWarning?: (message: string) => void;
  /** Hears the events of every row's run. */
  readonly onEvent?: (event: RunEvent) => void;
  /** @internal Kept with the job in the store, for `coppice resume`. It must hold no key. */
  readonly recipe?: JsonObject;
  /** @internal Runs the trials in other processes. The command line fills it for `--queue`. */
  readonly remote?: OpenRemote;
}

const SHARED: readonly (keyof JobOptions)[] = [
  "task",
  "models",
  "tools",
  "knowledge",
  "budget",
  "rowBudget",
  "concurrency",
  "seed",
  "store",
  "runId",
  "out",
  "limit",
  "offset",
  "questionColumn",
  "signal",
  "onProgress",
  "onWarning",
  "onEvent",
];
const INTERNAL = ["recipe", "remote"];

export function checkOptions(caller: string, options: JobOptions, own: readonly string[]): void {
  const names = [...own, ...SHARED];
  const stray = Object.keys(options).find((name) => !names.includes(name) && !INTERNAL.includes(name));
  if (stray) throw unknownName(`option of ${caller}`, stray, names);
  const { seed = 0, concurrency = 1, budget = {}, rowBudget = {}, store } = options;
  if (!Number.isSafeInteger(seed)) throw new CoppiceError("input", `The seed must be a whole number, not ${seed}.`);
  if (!Number.isInteger(concurrency) || concurrency < 1) {
    throw new CoppiceError("input", `concurrency must be a whole number from 1, not ${concurrency}.`);
  }
  checkStore(store);
  checkBudget(budget);
  checkBudget(rowBudget);
}
