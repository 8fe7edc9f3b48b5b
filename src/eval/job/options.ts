import {
  type Choices,
  checkBudget,
  checkOptions,
  checkStore,
  optionNames,
  type WithRowBudget,
} from "../../config/prepare.ts";
import { type WithRecipe, withRecipe } from "../../config/recipe.ts";
import { checkValue, count } from "../../config/values.ts";
import { CoppiceError } from "../../core/errors.ts";
import type { RunEvent, Store } from "../../core/events.ts";
import type { JsonObject } from "../../core/json.ts";
import type { Budget, Usage } from "../../core/result.ts";
import type { Approver } from "../../core/tool.ts";
import type { DatasetOptions } from "../../data/dataset.ts";
import { ROW_READING } from "./data.ts";
import type { OpenRemote } from "./remote.ts";

export type { Data } from "./data.ts";

export interface JobProgress {
  /** In `tune`: what it is doing. The rows are then those of this round. */
  readonly stage?: string;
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
export interface JobOptions<A = unknown>
  extends Omit<Choices<A>, "model" | "method" | "memory">,
    WithRecipe,
    WithRowBudget,
    Pick<DatasetOptions, (typeof ROW_READING)[number]> {
  /** The default is the task of a published file, or else `general`. */
  readonly task?: Choices<A>["task"];
  /** Bounds what the whole job pays for, over all its attempts. `seconds` bounds this attempt. */
  readonly budget?: Budget;
  /** Model requests in flight at once, over all the models. A model's own lower `concurrency` still holds. */
  readonly concurrency?: number;
  /** The default is 0. */
  readonly seed?: number;
  /** With a store, the same call again pays only for what failed or never ran. */
  readonly store?: Store;
  /** The default is a hash of the rows, task, methods, models, seed, row budget and grader. */
  readonly runId?: string;
  /** Makes again the world-changing calls of every row, or of the rows with these ids. */
  readonly repeat?: boolean | readonly string[];
  /** Decides on calls that need approval. Without it, such a call fails its row. */
  readonly approve?: Approver;
  /** An .xlsx, .csv, .tsv or .jsonl file for the rows. */
  readonly out?: string;
  readonly signal?: AbortSignal;
  readonly onProgress?: (progress: JobProgress) => void;
  /** Hears each warning once, as soon as it is known. */
  readonly onWarning?: (message: string) => void;
  /** Hears the events of every row's run. */
  readonly onEvent?: (event: RunEvent) => void;
  /** @internal Kept with the job in the store, for `coppice resume`. It must hold no key. */
  readonly stored?: JsonObject;
  /** @internal Runs the trials in other processes. The command line fills it for `--queue`. */
  readonly remote?: OpenRemote;
}

const SHARED: readonly (keyof JobOptions)[] = [
  "concurrency",
  "store",
  "runId",
  "repeat",
  "approve",
  "out",
  ...ROW_READING,
  "signal",
  "onProgress",
  "onWarning",
  "onEvent",
];

/** Checks a job's options, and takes what they leave out from their recipe. `own` are those of this caller alone. */
export async function readOptions<Options extends JobOptions>(caller: string, given: Options, own: readonly string[]) {
  const { stored: _stored, remote: _remote, ...shown } = Object(given);
  const settings = optionNames("job").filter((name) => name !== "method");
  checkOptions(caller, given && shown, [...own, ...settings, ...SHARED]);
  checkValue(count, given.concurrency, "concurrency");
  checkBudget(given.rowBudget, "rowBudget");
  const { repeat = false } = given;
  if (typeof repeat !== "boolean" && !(Array.isArray(repeat) && repeat.every((id) => typeof id === "string"))) {
    throw new CoppiceError("input", 'repeat is true, or a list of row ids as text, such as ["17"].');
  }
  checkStore(given.store);
  return (await withRecipe(given, "job")) as Options & Pick<Choices, "method">;
}
