import { fieldsOf } from "../../answers/typed/fields.ts";
import { type Choices, taskOf } from "../../config/prepare.ts";
import { resolveTask } from "../../config/tasks.ts";
import type { JsonObject } from "../../core/json.ts";
import type { Task } from "../../core/task.ts";
import { type DatasetOptions, openDataset } from "../../data/dataset.ts";
import { GAME_FORMAT } from "../../data/games.ts";
import { problem, quote } from "../../files/problem.ts";
import type { Benchmark } from "../benchmark.ts";
import { BENCHMARKS } from "../benchmarks/index.ts";
import { guardOwnExamples } from "../own-examples.ts";

/** A path, the name of a public set, or the rows themselves. */
export type Data = string | Iterable<JsonObject>;

/** The options that say which rows are read and what each asks. Labelled rows take more. */
export const ROW_READING = ["limit", "offset", "sheet", "questionColumn", "questionTemplate", "fileColumn"] as const;
export const READING = [...ROW_READING, "answerColumn", "groupBy", "decimal"] as const;
export type Reading = Pick<DatasetOptions, (typeof READING)[number]>;

/** Opens the rows, and settles the task: the one named, or else the one that a published file is for. */
export async function openData(data: Data, choices: Omit<Choices, "model">, options: DatasetOptions) {
  const given = choices.task === undefined ? undefined : resolveTask(choices.task);
  const own = given && benchmarkOf(given);
  const dataset = await openDataset(data, {
    ...options,
    fields: given && fieldsOf(given.answer),
    labelled: options.labelled && (own?.needsLabel ?? true),
    formats: [...(own?.formats ?? []), ...BENCHMARKS.flatMap(({ formats = [] }) => formats)],
  });
  const task = given ?? resolveTask(dataset.format?.task);
  if (dataset.format === GAME_FORMAT && !task.environment?.load) {
    throw problem(dataset.name, `these are ALFWorld games, which the task ${task.name} cannot play. Leave out --task.`);
  }
  const documents = choices.acceptance?.fileColumn;
  if (
    documents &&
    !options.fileColumn &&
    dataset.columns.includes(documents) &&
    !dataset.questionColumns.includes(documents)
  ) {
    const cause = `the recipe was tuned with the documents that the column ${quote(documents)} names`;
    throw problem(dataset.name, `${cause}. Give that column to --file-column.`);
  }
  return {
    dataset: guardOwnExamples(dataset, choices.examples),
    task: taskOf({ ...choices, task }),
    benchmark: benchmarkOf(task),
  };
}

/** A user's task may happen to share a name with ours, and then its answers have another form. */
function benchmarkOf({ name, answer }: Task): Benchmark | undefined {
  const benchmark = BENCHMARKS.find(({ task }) => task === name);
  return benchmark && resolveTask(name).answer.format === answer.format ? benchmark : undefined;
}

/** Of a job's options or flags, those that say how its rows are read. */
export function readingOf(options: Reading): Reading {
  return Object.fromEntries(READING.flatMap((name) => (options[name] === undefined ? [] : [[name, options[name]]])));
}
